//! The scheduler's state for one domain, which is kept between attempts.

use std::net::IpAddr;
use std::time::Instant;

use gatepost_evidence::Failure;
use gatepost_net::CheckedAddresses;
use url::Host;

use super::domain_probes::DomainProbes;
use super::failure::SuspectFailure;
use crate::model::{Domain, Time};

/// Real domains are postponed once or twice. The limit stops endless redirects to new hosts.
const MAX_POSTPONEMENTS: u8 = 50;

#[derive(Default)]
pub(crate) struct Task {
    pub domain: Domain,
    pub taken_at: Time,
    pub probes: Option<Box<DomainProbes>>,
    pub(super) lookups: Vec<Lookup>,
    /// The addresses that the domain is known to need. It starts only with a permit for each.
    pub addresses: Vec<IpAddr>,
    /// Why the next attempt is made.
    pub(super) next_kind: AttemptKind,
    /// How many attempts were completed.
    pub(super) attempts: u32,
    /// How many retries have been made since an attempt last made progress.
    pub(super) retries: u32,
    /// The highest `DomainProbes::settled` so far, by which progress is measured.
    pub(super) settled: usize,
    /// How many attempts were repeated because the failure may have been ours.
    pub(super) redos: u32,
    pub(super) postponements: u8,
}

impl Task {
    pub(super) fn new(domain: Domain) -> Self {
        Self { domain, taken_at: Time::now(), ..Self::default() }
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

    /// Returns roughly how much memory the task takes.
    pub(super) fn bytes(&self) -> usize {
        2 * size_of::<Self>() + self.probes.as_ref().map_or(0, |probes| probes.bytes())
    }
}

#[derive(Clone, Copy, Debug, Default, Eq, PartialEq)]
pub(super) enum AttemptKind {
    #[default]
    First,
    /// The last attempt failed in a window whose failures were probably ours.
    Redo,
    /// The last failure was blamed on the site. Most retries fail again, so their failures are not
    /// counted against our network.
    Retry(Option<SuspectFailure>),
}

/// The result of resolving a host, kept so that a domain looks each name up only once.
pub(super) struct Lookup {
    pub host: Host,
    pub result: Result<CheckedAddresses, Failure>,
    pub at: Instant,
}
