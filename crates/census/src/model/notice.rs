//! Warnings about our own side of a run, such as an outage or a lost worker.

use std::fmt;
use std::net::IpAddr;

use gatepost_text::{count, grouped, join_some};
use serde::{Deserialize, Serialize};

use super::time::Time;

/// A notice as it is stored.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub(crate) struct StoredNotice {
    pub at: Time,
    pub kind: String,
    pub text: String,
}

impl From<&Notice> for StoredNotice {
    fn from(notice: &Notice) -> Self {
        Self { at: Time::now(), kind: <&str>::from(notice).to_owned(), text: notice.to_string() }
    }
}

/// Notices are logged as they happen, and stored with the session for the report.
#[derive(Clone, Debug, Eq, PartialEq, strum::IntoStaticStr, strum::VariantNames)]
#[strum(serialize_all = "kebab-case")]
pub enum Notice {
    NoContact,
    ConcurrencyCut { to: usize, descriptors: u64 },
    FakeAddresses { name: String, address: IpAddr },
    Shortage { concurrency: usize },
    SlowedDown { rate: usize },
    ResolverDown,
    NetworkDown,
    ProxyDown,
    AllRefused { domains: usize },
    NetworkBack,
    NotInCensus { domains: usize },
    QueueLost { problem: String },
    QueueBack,
    QueueEmptied,
    NoWorker,
    LeaseExpired { batches: usize },
    SetAside { domains: Vec<String> },
    BadResults { problem: String },
    Incompatible { problem: String },
    Frozen { seconds: u64 },
    Draining,
    FromWorker { worker: String, text: String },
}

impl fmt::Display for Notice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const PAUSED: &str =
            "so the run is paused, and no site is blamed; it goes on by itself once";
        match self {
            Self::NoContact => {
                f.write_str("site owners cannot reach you; give --contact URL or an e-mail address")
            }
            Self::ConcurrencyCut { to, descriptors } => write!(
                f,
                "concurrency is cut to {} to fit the limit of {} open files; `ulimit -n` raises that",
                grouped(*to),
                grouped(*descriptors as usize)
            ),
            Self::FakeAddresses { name, address } => write!(
                f,
                "the resolver hands out fake addresses ({name} is at {address}, in 198.18.0.0/15), as a VPN or proxy client does; the guard refuses them, so stop and name a real resolver with --dns"
            ),
            Self::Shortage { concurrency } => write!(
                f,
                "this machine is out of descriptors or ports; those domains wait, and concurrency is {} for now",
                grouped(*concurrency)
            ),
            Self::SlowedDown { rate } => write!(
                f,
                "DNS or connect failures jumped; slowing down to {} domains a second and redoing that window",
                grouped(*rate)
            ),
            Self::ResolverDown => write!(
                f,
                "our network is down: the resolver does not answer, {PAUSED} it does (--dns names another)"
            ),
            Self::NetworkDown => {
                write!(f, "our network is down: no host accepts a connection, {PAUSED} one does")
            }
            Self::ProxyDown => write!(
                f,
                "our network is down: no host can be reached through --proxy, {PAUSED} one can (check the proxy's address and password)"
            ),
            Self::AllRefused { domains } => write!(
                f,
                "the guard has refused {} in a row, which are stored as unreachable; check the resolver and --allow-net, then `census recheck --reason guard`",
                count(*domains, "domain")
            ),
            Self::NotInCensus { domains } => write!(
                f,
                "the census has not probed {} of the list, which a recheck therefore leaves out",
                count(*domains, "domain")
            ),
            Self::QueueLost { problem } => {
                write!(f, "{problem}. Nothing is lost, and this goes on by itself once it answers")
            }
            Self::QueueBack => f.write_str("Redis is back"),
            Self::QueueEmptied => f.write_str(
                "Redis has lost this run's streams; what is not stored is handed out again",
            ),
            Self::NoWorker => f.write_str(
                "no worker is taking work; start `gatepost census worker` with the same --queue",
            ),
            Self::LeaseExpired { batches } => write!(
                f,
                "a worker has gone silent for longer than --lease; the rest of its work is handed out again (batches: {})",
                grouped(*batches)
            ),
            Self::SetAside { domains } => write!(
                f,
                "workers kept dying on {}, so that is set aside; the same command tries it again",
                join_some(domains, 10)
            ),
            Self::BadResults { problem } => {
                write!(f, "a batch of results {problem}; its domains are handed out again")
            }
            Self::Incompatible { problem } => write!(f, "{problem}; it is left to other workers"),
            Self::Frozen { seconds } => write!(
                f,
                "this process stood still for {seconds} s, so what was under way is given back, and no site is blamed"
            ),
            Self::Draining => {
                f.write_str("finishing the domains under way, and giving the rest back")
            }
            Self::FromWorker { worker, text } => write!(f, "worker {worker}: {text}"),
            Self::NetworkBack => f.write_str("the network is back; redoing what failed meanwhile"),
        }
    }
}
