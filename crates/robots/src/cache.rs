//! How long to keep a robots.txt, and what holds during an outage (RFC 9309, sections 2.3.1.4
//! and 2.4). The caller supplies the clock and does the fetching.

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use crate::cache_headers::CacheHeaders;
use crate::robots::Provenance;
use crate::{Fetch, Options, Robots};

const DAY: Duration = Duration::from_secs(86_400);
const LONG_OUTAGE: Duration = Duration::from_secs(30 * 86_400);
const FIRST_RETRY: Duration = Duration::from_secs(60);
const SLOWEST_RETRY: Duration = Duration::from_secs(3600);

/// A cache for one origin's robots.txt. It says when to fetch again, and which rules apply meanwhile.
///
/// | After | Rules | Until |
/// |---|---|---|
/// | a 2xx, or a 4xx but 429 | the answer's | its cache headers say; 24 hours at most, and by default |
/// | a 429, a 5xx or no answer | the last answer's; with none, everything is disallowed | `Retry-After` says; else as long again as the outage has lasted, from a minute to an hour |
/// | 30 days of those | the last answer's; with none, everything is allowed | the same |
///
/// An answer marked `no-store` or `must-revalidate` is not used during an outage. An outage is taken to
/// last from one failed fetch to the next, unless [`Self::max_gap_in_outage`] limits that.
///
/// ```
/// use std::time::{Duration, SystemTime};
/// use gatepost_robots::{CachedRobots, Fetch, Options};
///
/// let start = SystemTime::now();
/// let file = Fetch::Response { status: 200, body: b"User-agent: *\nDisallow: /a" };
/// let mut cached = CachedRobots::new(Options::new());
/// cached.update(start, file, [("Cache-Control", "max-age=600")]);
///
/// let later = start + Duration::from_secs(601);
/// assert!(cached.fresh(later).is_none());
/// let robots = cached.update(later, Fetch::Failed, []);
/// assert!(robots.is_allowed("FooBot", "/b") && !robots.is_allowed("FooBot", "/a"));
/// ```
#[derive(Clone, Debug)]
pub struct CachedRobots {
    options: Options,
    current: Option<CacheEntry>,
    /// The rules of the last response, if they may be used after they expire.
    fallback: Option<Arc<Robots>>,
    outage_since: Option<SystemTime>,
    max_gap_in_outage: Duration,
}

#[derive(Clone, Debug)]
struct CacheEntry {
    robots: Arc<Robots>,
    since: SystemTime,
    lifetime: Duration,
}

impl CachedRobots {
    /// An empty cache, which will read files with `options`.
    pub fn new(options: Options) -> Self {
        let max_gap_in_outage = Duration::MAX;
        Self { options, current: None, fallback: None, outage_since: None, max_gap_in_outage }
    }

    /// Counts a failure as the start of a new outage if it comes this long after the last one.
    /// Without a limit, two failures a month apart pass for the 30-day outage that opens a site.
    #[must_use]
    pub fn max_gap_in_outage(self, gap: Duration) -> Self {
        Self { max_gap_in_outage: gap, ..self }
    }

    /// The rules, or `None` if it is time to fetch. A clock that was set back also gives `None`.
    pub fn fresh(&self, now: SystemTime) -> Option<Arc<Robots>> {
        let entry = self.current.as_ref()?;
        let is_fresh = now.duration_since(entry.since).is_ok_and(|age| age < entry.lifetime);
        is_fresh.then(|| Arc::clone(&entry.robots))
    }

    /// When the next fetch is due; `None` before the first.
    pub fn expires_at(&self) -> Option<SystemTime> {
        self.current.as_ref().and_then(|entry| entry.since.checked_add(entry.lifetime))
    }

    /// When the current outage began, if the last fetch failed.
    pub fn outage_since(&self) -> Option<SystemTime> {
        self.outage_since
    }

    /// Records a fetch made at `now`, with its response's headers, and returns the rules that now apply.
    pub fn update<'h>(
        &mut self,
        now: SystemTime,
        fetch: Fetch<'_>,
        headers: impl IntoIterator<Item = (&'h str, &'h str)>,
    ) -> Arc<Robots> {
        let headers = CacheHeaders::new(headers, now);
        let (robots, lifetime) = if fetch.provenance() == Provenance::Unreachable {
            let gap = self.current.as_ref().and_then(|last| now.duration_since(last.since).ok());
            self.outage_since.take_if(|_| gap >= Some(self.max_gap_in_outage));
            let began = *self.outage_since.get_or_insert(now);
            let outage = now.duration_since(began).unwrap_or_default();
            let is_long = outage >= LONG_OUTAGE;
            let provenance =
                if is_long { Provenance::Unavailable } else { Provenance::Unreachable };
            let without_file = || Arc::new(Robots::new(b"", self.options, provenance));
            let robots = self.fallback.clone().unwrap_or_else(without_file);
            (robots, headers.retry_after().unwrap_or(outage.clamp(FIRST_RETRY, SLOWEST_RETRY)))
        } else {
            let robots = Arc::new(Robots::from_fetch(fetch, self.options));
            let may_go_stale =
                headers.directive("no-store").or(headers.directive("must-revalidate")).is_none();
            (self.fallback, self.outage_since) = (may_go_stale.then(|| Arc::clone(&robots)), None);
            (robots, headers.lifetime().unwrap_or(DAY))
        };
        self.current = Some(CacheEntry {
            robots: Arc::clone(&robots),
            since: now,
            lifetime: lifetime.min(DAY),
        });
        robots
    }
}
