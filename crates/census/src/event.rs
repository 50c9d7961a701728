//! What a run tells its user while it goes.

use std::fmt;
use std::net::IpAddr;

use gatepost_text::{count, grouped};

use crate::{ListSummary, Tally};

pub enum Event<'a> {
    /// A list has been read.
    Listed(&'a ListSummary),
    Notice(&'a Notice),
    /// Once before the first request, then a few times a second.
    Progress(&'a Progress),
}

#[derive(Clone, Debug, Default)]
pub struct Progress {
    /// What is stored, control groups and earlier sittings included.
    pub tally: Tally,
    pub in_flight: usize,
    /// Domains that wait for their address, or for another try.
    pub waiting: usize,
    pub is_paused: bool,
}

/// Something on our side. Those that come while probing are stored with the sitting.
#[derive(Clone, Debug, Eq, PartialEq, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum Notice {
    NoContact,
    ConcurrencyCut { to: usize, descriptors: u64 },
    FakeAddresses { name: String, address: IpAddr },
    Shortage { concurrency: usize },
    SlowedDown { rate: usize },
    ResolverDown,
    NetworkDown,
    NetworkBack,
    NotInCensus { domains: usize },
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
            Self::NotInCensus { domains } => write!(
                f,
                "the census has not probed {} of the list, which a recheck therefore leaves out",
                count(*domains, "domain")
            ),
            Self::NetworkBack => f.write_str("the network is back; redoing what failed meanwhile"),
        }
    }
}
