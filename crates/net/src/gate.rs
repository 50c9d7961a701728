//! Lets a caller delay or refuse each hop of a request.

use std::time::Duration;

use gatepost_evidence::{Exchange, Failure};
use url::Url;

use crate::CheckedAddresses;

/// Decides whether and when a URL may be requested, as for robots.txt and politeness. Time spent at
/// the gate does not count against the request's deadline.
pub trait Gate {
    /// The permit is held until the hop ends.
    type Permit;

    fn admit(&self, url: &Url) -> impl Future<Output = Result<Self::Permit, Failure>>;

    /// Where to connect, if the gate has already looked the host up.
    fn addresses(_permit: &Self::Permit) -> Option<&CheckedAddresses> {
        None
    }

    /// Awaited before a body grows past [`BODY_SIZE_TIERS`](crate::BODY_SIZE_TIERS)`[tier]`, so
    /// that many requests can share a memory budget.
    fn reserve_memory(&self, _tier: usize) -> impl Future<Output = ()> {
        async {}
    }

    /// This is called as each attempt ends, with the pause before any retry, so that other requests
    /// to a struggling host can wait too.
    fn observe(&self, _attempt: &Exchange, _pause: Option<Duration>) {}
}

/// Admits everything at once. The SSRF guard still applies.
pub struct OpenGate;

impl Gate for OpenGate {
    type Permit = ();

    async fn admit(&self, _: &Url) -> Result<(), Failure> {
        Ok(())
    }
}
