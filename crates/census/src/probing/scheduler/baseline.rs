//! The level of failures that is the sites' own.

use crate::probing::failure::{PerSuspect, SuspectFailure};

/// About how many domains it is taken over.
const HORIZON_DOMAINS: f64 = 2000.0;

/// The share of domains that fail by their own fault, as a fading count.
pub(super) struct Baseline {
    domains: f64,
    failed: PerSuspect<f64>,
}

impl Baseline {
    /// A starting guess, which one window outweighs.
    pub(super) const INITIAL: Self = Self { domains: 100.0, failed: [2.0, 10.0] };

    /// What passing trouble on the way costs any run.
    const MIN_SHARE: f64 = 0.02;

    /// Four standard deviations and a little more, so that chance alone hardly ever passes it.
    pub(super) fn max_failures(&self, suspect: SuspectFailure, attempts: usize) -> f64 {
        let expected =
            attempts as f64 * (self.failed[suspect as usize] / self.domains).max(Self::MIN_SHARE);
        expected + 4.0 * expected.sqrt() + 3.0
    }

    /// A failure that a retry has cured must not let a resolver sink slowly and unnoticed.
    pub(super) fn remove_failure(&mut self, suspect: SuspectFailure) {
        self.failed[suspect as usize] = (self.failed[suspect as usize] - 1.0).max(0.0);
    }

    pub(super) fn add(&mut self, domains: usize, failed: PerSuspect<usize>) {
        let fade = (HORIZON_DOMAINS / (self.domains + domains as f64)).min(1.0);
        self.domains = (self.domains + domains as f64) * fade;
        self.failed = [0, 1].map(|suspect| (self.failed[suspect] + failed[suspect] as f64) * fade);
    }
}
