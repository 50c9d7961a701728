//! How long to keep a robots.txt, and what holds during an outage (RFC 9309, sections 2.3.1.4
//! and 2.4). The caller supplies the clock and does the fetching.

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use crate::robots::Provenance;
use crate::{Fetch, Options, Robots};

const DAY: Duration = Duration::from_secs(86_400);
const LONG_OUTAGE: Duration = Duration::from_secs(30 * 86_400);
const FIRST_RETRY: Duration = Duration::from_secs(60);
const SLOWEST_RETRY: Duration = Duration::from_secs(3600);

/// One origin's robots.txt over time.
///
/// | After | Rules | Until |
/// |---|---|---|
/// | a 2xx, or a 4xx but 429 | the answer's | its cache headers say; 24 hours at most, and by default |
/// | a 429, a 5xx or no answer | the last answer's; with none, everything is disallowed | `Retry-After` says; else as long again as the outage has lasted, from a minute to an hour |
/// | 30 days of those | the last answer's; with none, everything is allowed | the same |
///
/// An answer marked `no-store` or `must-revalidate` is not used during an outage. An outage is taken to
/// last from one failed fetch to the next, so start anew for a site that you have not asked in weeks.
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
    current: Option<Entry>,
    /// The last answer, if it may outlive its lifetime.
    fallback: Option<Arc<Robots>>,
    outage_since: Option<SystemTime>,
}

#[derive(Clone, Debug)]
struct Entry {
    robots: Arc<Robots>,
    since: SystemTime,
    lifetime: Duration,
}

impl CachedRobots {
    /// An empty cache, which will read files with `options`.
    pub fn new(options: Options) -> Self {
        Self { options, current: None, fallback: None, outage_since: None }
    }

    /// The rules, or `None` if it is time to fetch. A clock that was set back also gives `None`.
    pub fn fresh(&self, now: SystemTime) -> Option<Arc<Robots>> {
        let entry = self.current.as_ref()?;
        now.duration_since(entry.since)
            .is_ok_and(|age| age < entry.lifetime)
            .then(|| Arc::clone(&entry.robots))
    }

    /// When the next fetch is due; `None` before the first.
    pub fn expires_at(&self) -> Option<SystemTime> {
        self.current.as_ref().and_then(|entry| entry.since.checked_add(entry.lifetime))
    }

    /// When the first of the latest run of failed fetches was made.
    pub fn outage_since(&self) -> Option<SystemTime> {
        self.outage_since
    }

    /// Takes in a fetch made at `now`, with its response's headers, and gives the rules that hold.
    pub fn update<'h>(
        &mut self,
        now: SystemTime,
        fetch: Fetch<'_>,
        headers: impl IntoIterator<Item = (&'h str, &'h str)>,
    ) -> Arc<Robots> {
        let headers = CacheHeaders { all: headers.into_iter().collect(), now };
        let (robots, lifetime) = if fetch.provenance() == Provenance::Unreachable {
            let outage =
                now.duration_since(*self.outage_since.get_or_insert(now)).unwrap_or_default();
            let provenance = if outage < LONG_OUTAGE {
                Provenance::Unreachable
            } else {
                Provenance::Unavailable
            };
            let robots = self
                .fallback
                .clone()
                .unwrap_or_else(|| Arc::new(Robots::new(b"", self.options, provenance)));
            (robots, headers.retry_after().unwrap_or(outage.clamp(FIRST_RETRY, SLOWEST_RETRY)))
        } else {
            let robots = Arc::new(Robots::from_fetch(fetch, self.options));
            let may_go_stale =
                headers.directive("no-store").or(headers.directive("must-revalidate")).is_none();
            (self.fallback, self.outage_since) = (may_go_stale.then(|| Arc::clone(&robots)), None);
            (robots, headers.lifetime().unwrap_or(DAY))
        };
        self.current =
            Some(Entry { robots: Arc::clone(&robots), since: now, lifetime: lifetime.min(DAY) });
        robots
    }
}

struct CacheHeaders<'h> {
    all: Vec<(&'h str, &'h str)>,
    now: SystemTime,
}

impl<'h> CacheHeaders<'h> {
    /// What is left of the response's freshness, as RFC 9111 reckons it for a private cache.
    fn lifetime(&self) -> Option<Duration> {
        if self.directive("no-store").or(self.directive("no-cache")) == Some("") {
            return Some(Duration::ZERO);
        }
        // An `Expires` that is no date, such as `0`, lies in the past.
        let expires =
            || self.values("expires").next().map(|date| self.time_until(date).unwrap_or_default());
        let age = self.values("age").next().and_then(seconds).unwrap_or_default();
        Some(self.directive("max-age").and_then(seconds).or_else(expires)?.saturating_sub(age))
    }

    fn retry_after(&self) -> Option<Duration> {
        let value = self.values("retry-after").next()?;
        seconds(value).or_else(|| self.time_until(value))
    }

    fn directive(&self, wanted: &str) -> Option<&'h str> {
        let mut directives = self
            .values("cache-control")
            .flat_map(|value| value.split(','))
            .map(|part| part.split_once('=').unwrap_or((part, "")));
        directives
            .find(|(name, _)| name.trim().eq_ignore_ascii_case(wanted))
            .map(|(_, value)| value.trim().trim_matches('"'))
    }

    /// By the server's clock where it shows it, since ours may differ.
    fn time_until(&self, date: &str) -> Option<Duration> {
        let now = self
            .values("date")
            .next()
            .and_then(|date| httpdate::parse_http_date(date).ok())
            .unwrap_or(self.now);
        Some(httpdate::parse_http_date(date).ok()?.duration_since(now).unwrap_or_default())
    }

    fn values(&self, wanted: &'static str) -> impl Iterator<Item = &'h str> {
        self.all
            .iter()
            .filter(move |(name, _)| name.eq_ignore_ascii_case(wanted))
            .map(|(_, value)| value.trim())
    }
}

fn seconds(digits: &str) -> Option<Duration> {
    let is_number = !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit());
    is_number.then(|| Duration::from_secs(digits.parse().unwrap_or(u64::MAX)))
}
