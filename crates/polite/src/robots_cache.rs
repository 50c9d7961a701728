//! One origin's entry in the robots.txt cache. [`CachedRobots`] decides when the rules expire. The
//! entry records the fetches behind the rules, so that another process can replay them.

use std::ops::Range;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use base64::Engine;
use base64::prelude::BASE64_STANDARD as BASE64;
use gatepost_evidence::{Failure, Probe};
use gatepost_robots::{CacheHeaders, CachedRobots, DEFAULT_MAX_BYTES, Fetch, Options, Robots};
use serde::{Deserialize, Serialize};
use url::Url;

use crate::cache::{DiskCache, HeapSize, origin_key};
use crate::gate::Rules;

/// A file that forbids caching is still reused for this long, or every redirect would fetch it again.
const UNCACHEABLE_LIFETIME: Duration = Duration::from_secs(10);
/// Failures that lie further apart than this count as separate outages.
const MAX_GAP_IN_OUTAGE: Duration = Duration::from_secs(7 * 86_400);

#[derive(Default)]
pub(crate) struct RobotsEntry {
    history: History,
    /// The rules, or why the origin accepts no connection.
    current: Option<Result<Rules, Failure>>,
    validity: Option<Range<SystemTime>>,
    /// The last request for robots.txt that this process made.
    pub probe: Option<Probe>,
}

impl HeapSize for RobotsEntry {
    /// Counts the three copies of the body: raw, in Base64, and parsed.
    fn heap_size(&self) -> usize {
        let response = self.probe.as_ref().and_then(|probe| probe.file.response.as_ref());
        response.map_or(0, |response| response.body.len())
            + self.history.answer.as_ref().map_or(0, |answer| 3 * answer.body.len())
    }
}

impl RobotsEntry {
    /// The current rules, or `None` if it is time to fetch robots.txt.
    pub(crate) fn fresh(&self) -> Option<Result<Rules, Failure>> {
        self.validity.as_ref()?.contains(&SystemTime::now()).then(|| self.current.clone())?
    }

    /// Takes the history that another process has stored, if that is newer than ours.
    pub(crate) async fn load(&mut self, disk: &Arc<DiskCache>, url: &Url, user_agent: &str) {
        let Some(mut stored) = disk.read::<History>(origin_key("robots", url)).await else {
            return;
        };
        stored.keep_what_applies_to(user_agent);
        if let Some(latest) = stored.latest()
            && self.history.latest().is_none_or(|ours| ours.at < latest.at)
            && let (cached, Some(robots)) = stored.replay()
        {
            self.current = Some(Ok(Rules { robots, last_fetch_outcome: latest.describe() }));
            self.validity = cached.expires_at().map(|expiry| latest.at..expiry);
            self.history = stored;
        }
    }

    /// Stores the history, unless the last fetch failed on our side or has `no-store`.
    pub(crate) async fn save(&self, disk: &Arc<DiskCache>, url: &Url) {
        let may_store = self.probe.as_ref().is_some_and(|Probe { file, .. }| {
            file.cause().is_none_or(|cause| !cause.is_on_our_side())
                && file.cache_headers().directive("no-store").is_none()
        });
        if may_store {
            disk.write(origin_key("robots", url), self.history.clone()).await;
        }
    }

    /// Takes in a new fetch of robots.txt, and returns the rules that hold after it.
    pub(crate) fn update(
        &mut self,
        probe: Probe,
        user_agent: &str,
        min_lifetime: Duration,
    ) -> Result<Rules, Failure> {
        let now = SystemTime::now();
        let (rules, expiry) = match probe.file.connection_failure() {
            Some(failure) => (Err(failure.clone()), now),
            None => {
                let (rules, expiry) = self.history.add(RecordedFetch::of(&probe, user_agent, now));
                (Ok(rules), expiry.filter(|&it| it > now).unwrap_or(now + UNCACHEABLE_LIFETIME))
            }
        };
        self.validity = Some(now..expiry.max(now + min_lifetime));
        self.probe = Some(probe);
        self.current.insert(rules).clone()
    }
}

/// The fetches that decide an origin's rules. This is the form that is stored on disk.
#[derive(Clone, Default, Deserialize, Serialize)]
struct History {
    /// The last fetch that gave a file, or said that there is none.
    answer: Option<RecordedFetch>,
    /// If fetches have failed since: the time of the first failure, and the latest failure.
    outage: Option<(SystemTime, RecordedFetch)>,
}

impl History {
    fn latest(&self) -> Option<&RecordedFetch> {
        self.outage.as_ref().map(|(_, fetch)| fetch).or(self.answer.as_ref())
    }

    /// A file or a 404 holds for every client, but a refusal may have been meant for one User-Agent.
    fn keep_what_applies_to(&mut self, user_agent: &str) {
        let is_for_another = |fetch: &RecordedFetch| {
            fetch.user_agent != user_agent && !matches!(fetch.status, Some(200..300 | 404 | 410))
        };
        self.answer.take_if(|fetch| is_for_another(fetch));
        self.outage.take_if(|(_, fetch)| is_for_another(fetch));
    }

    /// Returns a cache that has seen this history, and the rules that it ended with.
    fn replay(&self) -> (CachedRobots, Option<Arc<Robots>>) {
        let mut cached = CachedRobots::new(Options::new());
        let mut robots = self.answer.as_ref().map(|answer| answer.apply_to(&mut cached));
        if let Some((since, latest)) = &self.outage {
            cached.update(*since, Fetch::Failed, []);
            robots = Some(latest.apply_to(&mut cached));
        }
        (cached, robots)
    }

    /// Returns the rules that hold after `fetch`, and when they expire.
    fn add(&mut self, fetch: RecordedFetch) -> (Rules, Option<SystemTime>) {
        let mut cached = self.replay().0.max_gap_in_outage(MAX_GAP_IN_OUTAGE);
        let rules =
            Rules { robots: fetch.apply_to(&mut cached), last_fetch_outcome: fetch.describe() };
        match cached.outage_since() {
            Some(since) => self.outage = Some((since, fetch)),
            None => *self = Self { answer: Some(fetch), outage: None },
        }
        (rules, cached.expires_at())
    }
}

#[derive(Clone, Deserialize, Serialize)]
struct RecordedFetch {
    at: SystemTime,
    user_agent: String,
    status: Option<u16>,
    error: Option<String>,
    /// Only the headers that bear on caching.
    headers: Vec<(String, String)>,
    /// The body in Base64, since it need not be UTF-8.
    body: String,
}

impl RecordedFetch {
    fn of(probe: &Probe, user_agent: &str, at: SystemTime) -> Self {
        let (status, body) = match probe.as_robots_fetch() {
            // One byte past the parser's size limit is kept, to show whether it cuts a line.
            Fetch::Response { status: status @ 200..300, body } => {
                (Some(status), &body[..body.len().min(DEFAULT_MAX_BYTES + 1)])
            }
            Fetch::Response { status, .. } => (Some(status), &[][..]),
            _ => (None, &[][..]),
        };
        let headers = probe.file.response.iter().flat_map(|response| response.headers.iter());
        let headers = headers.filter(|(name, _)| CacheHeaders::NAMES.contains(name));
        Self {
            at,
            user_agent: user_agent.to_owned(),
            status,
            error: probe.file.failure.as_ref().map(|failure| failure.detail.clone()),
            headers: headers.map(|(name, value)| (name.to_owned(), value.to_owned())).collect(),
            body: BASE64.encode(body),
        }
    }

    fn describe(&self) -> String {
        let status = || self.status.map(|status| format!("status {status}"));
        self.error.clone().or_else(status).unwrap_or_default()
    }

    fn apply_to(&self, cached: &mut CachedRobots) -> Arc<Robots> {
        let body = BASE64.decode(&self.body).ok();
        let fetch = match (self.status, body.as_deref()) {
            (Some(status), Some(body)) => Fetch::Response { status, body },
            _ => Fetch::Failed,
        };
        let headers = self.headers.iter().map(|(name, value)| (name.as_str(), value.as_str()));
        cached.update(self.at, fetch, headers)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_outage_that_was_seen_to_last_a_month_opens_a_site() {
        let is_open_after_failures_on = |days: &[u64]| {
            let mut history = History::default();
            let rules = Vec::from_iter(days.iter().map(|day| {
                let at = SystemTime::UNIX_EPOCH + Duration::from_secs(day * 86_400);
                let (user_agent, headers, body) = Default::default();
                let status = Some(503);
                history.add(RecordedFetch { at, status, error: None, user_agent, headers, body }).0
            }));
            rules[days.len() - 1].robots.is_allowed("ABot", "/")
        };
        assert!(!is_open_after_failures_on(&[0, 31]));
        assert!(is_open_after_failures_on(&[0, 6, 12, 18, 24, 30]));
    }
}
