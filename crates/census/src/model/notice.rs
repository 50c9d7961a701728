//! Warnings about our own side of a run, such as an outage or a lost worker.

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

const PAUSED: &str = "so the run is paused, and no site is blamed; it goes on by itself once";

/// Notices are logged as they happen, and stored with the session for the report.
#[derive(Clone, Debug, Eq, PartialEq, strum::IntoStaticStr, strum::VariantNames)]
#[strum(serialize_all = "kebab-case")]
#[derive(thiserror::Error)]
pub(crate) enum Notice {
    #[error("site owners cannot reach you; give --contact URL or an e-mail address")]
    NoContact,
    #[error("concurrency is cut to {} to fit the limit of {} open files; `ulimit -n` raises that", grouped(*to), grouped(*descriptors as usize))]
    ConcurrencyCut { to: usize, descriptors: u64 },
    #[error(
        "the resolver hands out fake addresses ({name} is at {address}, in 198.18.0.0/15), as a VPN or proxy client does; the guard refuses them, so stop and name a real resolver with --dns"
    )]
    FakeAddresses { name: String, address: IpAddr },
    #[error("this machine is out of descriptors or ports; those domains wait, and concurrency is {} for now", grouped(*concurrency))]
    Shortage { concurrency: usize },
    #[error("DNS or connect failures jumped; slowing down to {} domains a second and redoing that window", grouped(*rate))]
    SlowedDown { rate: usize },
    #[error(
        "our network is down: the resolver does not answer, {PAUSED} it does (--dns names another)"
    )]
    ResolverDown,
    #[error("our network is down: no host accepts a connection, {PAUSED} one does")]
    NetworkDown,
    #[error(
        "our network is down: no host can be reached through --proxy, {PAUSED} one can (check the proxy's address and password)"
    )]
    ProxyDown,
    #[error("the guard has refused {} in a row, which are stored as unreachable; check the resolver and --allow-net, then `census recheck --reason guard`", count(*domains, "domain"))]
    AllRefused { domains: usize },
    #[error("the network is back; redoing what failed meanwhile")]
    NetworkBack,
    #[error("the census has not probed {} of the list, which a recheck therefore leaves out", count(*domains, "domain"))]
    NotInCensus { domains: usize },
    #[error("{problem}. Nothing is lost, and this goes on by itself once it answers")]
    QueueLost { problem: String },
    #[error("Redis is back")]
    QueueBack,
    #[error("Redis has lost this run's streams; what is not stored is handed out again")]
    QueueEmptied,
    #[error("no worker is taking work; start `gatepost census worker` with the same --queue")]
    NoWorker,
    #[error("a worker has gone silent for longer than --lease; the rest of its work is handed out again (batches: {})", grouped(*batches))]
    LeaseExpired { batches: usize },
    #[error(
        "workers kept dying on {}, so that is set aside; the same command tries it again",
        join_some(domains, 10)
    )]
    SetAside { domains: Vec<String> },
    #[error("a batch of results {problem}; its domains are handed out again")]
    BadResults { problem: String },
    #[error("{problem}; it is left to other workers")]
    Incompatible { problem: String },
    #[error(
        "this process stood still for {seconds} s, so what was under way is given back, and no site is blamed"
    )]
    Frozen { seconds: u64 },
    #[error("finishing the domains under way, and giving the rest back")]
    Draining,
    #[error("worker {worker}: {text}")]
    FromWorker { worker: String, text: String },
}
