//! The baseline rate of failures that are the sites' own fault.

use crate::probing::failure::{PerSuspect, SuspectFailure};

/// The baseline is an average over roughly this many recent domains.
const HORIZON_DOMAINS: f64 = 2000.0;

/// Exponentially decaying counts of all domains, and of those that failed.
pub(super) struct Baseline {
    domains: f64,
    failed: PerSuspect<f64>,
}

impl Baseline {
    /// A starting guess, which the first window outweighs.
    pub(super) const INITIAL: Self = Self { domains: 100.0, failed: [2.0, 10.0] };

    /// The baseline is never below this, since any run meets some transient failures.
    const MIN_SHARE: f64 = 0.02;

    /// Returns the baseline plus four standard deviations, which chance hardly ever exceeds.
    pub(super) fn max_failures(&self, suspect: SuspectFailure, attempts: usize) -> f64 {
        let expected =
            attempts as f64 * (self.failed[suspect as usize] / self.domains).max(Self::MIN_SHARE);
        expected + 4.0 * expected.sqrt() + 3.0
    }

    /// Uncounts a failure whose retry succeeded, so a slowly failing resolver is still noticed.
    pub(super) fn remove_failure(&mut self, suspect: SuspectFailure) {
        self.failed[suspect as usize] = (self.failed[suspect as usize] - 1.0).max(0.0);
    }

    pub(super) fn add(&mut self, domains: usize, failed: PerSuspect<usize>) {
        let fade = (HORIZON_DOMAINS / (self.domains + domains as f64)).min(1.0);
        self.domains = (self.domains + domains as f64) * fade;
        self.failed = [0, 1].map(|suspect| (self.failed[suspect] + failed[suspect] as f64) * fade);
    }
}
