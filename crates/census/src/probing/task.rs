//! A domain on its way through the run.

use std::net::IpAddr;
use std::time::Instant;

use gatepost_evidence::Failure;
use gatepost_net::Checked;
use url::Host;

use super::domain_probes::DomainProbes;
use super::failure::SuspectFailure;
use crate::model::{Domain, Time};

/// Real domains are postponed once or twice. This stops one whose redirects find ever new hosts.
const MAX_POSTPONEMENTS: u8 = 50;

pub(crate) struct Task {
    pub domain: Domain,
    pub taken_at: Time,
    pub probes: Option<Box<DomainProbes>>,
    pub(super) lookups: Vec<Lookup>,
    /// The addresses that it is known to need. It starts only when each has a seat for it.
    pub addresses: Vec<IpAddr>,
    /// Why the next attempt is made.
    pub(super) next_kind: AttemptKind,
    /// Attempts that have gone through.
    pub(super) attempts: u32,
    /// Attempts repeated for the site's sake, since one last settled a file.
    pub(super) retries: u32,
    /// How many files were settled by then.
    pub(super) settled: usize,
    /// Attempts repeated because the fault may have been ours.
    pub(super) redos: u32,
    pub(super) postponements: u8,
}

impl Task {
    pub(super) fn new(domain: Domain) -> Self {
        Self {
            domain,
            taken_at: Time::now(),
            probes: None,
            lookups: Vec::new(),
            addresses: Vec::new(),
            next_kind: AttemptKind::First,
            attempts: 0,
            retries: 0,
            settled: 0,
            redos: 0,
            postponements: 0,
        }
    }

    pub(crate) fn is_repeat(&self) -> bool {
        self.attempts > 0
    }

    pub(crate) fn has_been_retried(&self) -> bool {
        self.retries > 0
    }

    pub(super) fn give_up_waiting(&mut self) {
        self.postponements = MAX_POSTPONEMENTS;
    }

    pub(crate) fn may_wait(&self) -> bool {
        self.postponements < MAX_POSTPONEMENTS
    }

    /// Roughly the memory that it takes.
    pub(super) fn bytes(&self) -> usize {
        2 * size_of::<Self>() + self.probes.as_ref().map_or(0, |probes| probes.bytes())
    }
}

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(super) enum AttemptKind {
    First,
    /// After a failure in a bad window.
    Redo,
    /// After a failure that seemed the site's. Most fail again, which says nothing of us.
    Retry(Option<SuspectFailure>),
}

/// The result of resolving a host, kept so that a domain looks each name up only once.
pub(super) struct Lookup {
    pub host: Host,
    pub result: Result<Checked, Failure>,
    pub at: Instant,
}
