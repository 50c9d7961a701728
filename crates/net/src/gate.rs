//! A caller's say over each hop of a request.

use std::time::Duration;

use gatepost_evidence::{Exchange, Failure};
use url::Url;

use crate::Checked;

/// Decides whether and when a URL may be requested: robots.txt and politeness live behind this.
/// Time spent at the gate does not count against the request's deadline.
pub trait Gate {
    /// Held while the hop is under way.
    type Permit;

    fn admit(&self, url: &Url) -> impl Future<Output = Result<Self::Permit, Failure>>;

    /// Where to connect, if the gate has already looked the host up.
    fn addresses(_permit: &Self::Permit) -> Option<&Checked> {
        None
    }

    /// Awaited before a body grows past the size that [`BODY_STEPS`](crate::BODY_STEPS) has at
    /// `step`, so that many requests together can keep within some memory.
    fn make_room(&self, _step: usize) -> impl Future<Output = ()> {
        async {}
    }

    /// Shown each attempt as it ends, with the pause that a retry would wait, so that other
    /// requests to a struggling host can hold back too.
    fn observe(&self, _attempt: &Exchange, _pause: Option<Duration>) {}
}

/// Admits everything at once. The guard still applies.
pub struct Open;

impl Gate for Open {
    type Permit = ();

    async fn admit(&self, _: &Url) -> Result<(), Failure> {
        Ok(())
    }
}
