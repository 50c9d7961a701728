//! What differs between the jobs that use a polite client, and between their requests.

use std::time::Duration;

use gatepost_evidence::Failure;
use gatepost_robots::Use;
use tokio::time::Instant;
use url::Url;

/// How much a client asks of sites, and how long it waits for them.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// The most requests in flight over all origins. One origin gets four, unless it is the user's own.
    pub concurrency: usize,
    /// The longest single pause to wait out. A request that would wait longer is denied.
    pub max_wait: Duration,
    /// The client gives up on an origin once its Crawl-delay has added up to more than this.
    pub max_total_crawl_delay: Duration,
    /// The client gives up on an origin after this many timeouts and 429s in a row.
    pub max_failures_in_a_row: usize,
    /// An origin's robots.txt, or the failure to connect to it, is reused for at least this long.
    pub min_robots_lifetime: Duration,
}

impl Limits {
    /// For a client that lives long: it follows cache headers, and never gives up on an origin.
    pub const LONG_LIVED: Self = Self {
        concurrency: tokio::sync::Semaphore::MAX_PERMITS,
        max_wait: Duration::from_secs(60),
        max_total_crawl_delay: Duration::MAX,
        max_failures_in_a_row: usize::MAX,
        min_robots_lifetime: Duration::ZERO,
    };

    /// For one run of a command: it reads each robots.txt once, and gives up on a failing origin.
    pub const ONE_RUN: Self = Self {
        max_failures_in_a_row: 16,
        min_robots_lifetime: Duration::from_secs(86_400),
        ..Self::LONG_LIVED
    };
}

/// Which URLs a job may request at all, and which are on the user's own site.
pub trait Scope: Send + Sync {
    /// Fails if the job must not request `url`. It is asked at every redirect too.
    fn check(&self, url: &Url) -> Result<(), Failure>;

    /// Whether the user owns the site, so that neither robots.txt nor a long `Retry-After` applies.
    fn is_own_site(&self, _url: &Url) -> bool {
        false
    }
}

/// How long a request may wait for its turn, and whether it is retried.
#[derive(Clone, Copy, Debug, Default)]
pub enum WaitPolicy {
    /// Wait up to [`Limits::max_wait`] once the request is first in its origin's queue, and retry.
    #[default]
    Full,
    /// Wait as long, but do not retry, because the caller has another way to get the content.
    NoRetry,
    /// Wait until this deadline, and do not retry. It suits a file that is only nice to have.
    Until(Instant),
}

/// The options of one request.
#[derive(Clone, Copy, Debug, Default)]
pub struct RequestOptions {
    /// What the response is for. A URL for which robots.txt disallows that use is denied.
    pub purpose: Option<Use>,
    pub wait: WaitPolicy,
}

impl From<WaitPolicy> for RequestOptions {
    fn from(wait: WaitPolicy) -> Self {
        Self { purpose: None, wait }
    }
}
