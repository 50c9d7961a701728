//! The level of failures that is the sites' own.

use super::health::{Doubt, PerDoubt};

/// About how many domains it is taken over.
const MEMORY: f64 = 2000.0;

/// The share of domains that fail by their own fault, as a fading count.
pub(super) struct Usual {
    domains: f64,
    failed: PerDoubt<f64>,
}

impl Usual {
    /// A starting guess, which one window outweighs.
    pub(super) const ON_THE_WEB: Self = Self { domains: 100.0, failed: [2.0, 10.0] };

    /// What passing trouble on the way costs any run.
    const LEAST: f64 = 0.02;

    /// Four standard deviations and a little more, so that chance alone hardly ever passes it.
    pub(super) fn most(&self, doubt: Doubt, attempts: usize) -> f64 {
        let expected =
            attempts as f64 * (self.failed[doubt as usize] / self.domains).max(Self::LEAST);
        expected + 4.0 * expected.sqrt() + 3.0
    }

    /// A failure that a retry has cured must not let a resolver sink slowly and unnoticed.
    pub(super) fn take_back(&mut self, doubt: Doubt) {
        self.failed[doubt as usize] = (self.failed[doubt as usize] - 1.0).max(0.0);
    }

    pub(super) fn add(&mut self, domains: usize, failed: PerDoubt<usize>) {
        let fade = (MEMORY / (self.domains + domains as f64)).min(1.0);
        self.domains = (self.domains + domains as f64) * fade;
        self.failed = [0, 1].map(|doubt| (self.failed[doubt] + failed[doubt] as f64) * fade);
    }
}
