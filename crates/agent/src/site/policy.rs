//! An origin's robots.txt over time. The rules of caching are `CachedRobots`'s; this keeps what it
//! was told, so that another process can tell it the same.

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use base64::Engine;
use base64::prelude::BASE64_STANDARD as BASE64;
use gatepost_evidence::Probe;
use gatepost_robots::{CachedRobots, DEFAULT_MAX_BYTES, Fetch, Options, Robots, Som};
use serde::{Deserialize, Serialize};
use url::Url;

use super::{Patience, Web, key};
use crate::cache::Weigh;
use crate::{Error, Refusal, RefusalKind, Terms};

/// A file that may not be cached still serves one process this long, or each hop would fetch it.
const UNCACHEABLE_FOR: Duration = Duration::from_secs(10);
/// Two failures a month apart are not the month-long outage that opens a site.
const OUTAGE_FORGOTTEN_AFTER: Duration = Duration::from_secs(7 * 86_400);
const CACHE_HEADERS: [&str; 5] = ["age", "cache-control", "date", "expires", "retry-after"];

#[derive(Default)]
pub(super) struct Policy {
    record: Record,
    current: Option<Current>,
}

struct Current {
    rules: Rules,
    since: SystemTime,
    until: SystemTime,
}

#[derive(Clone)]
pub(crate) struct Rules {
    pub robots: Arc<Robots>,
    /// What became of the last request, during an outage.
    trouble: String,
}

/// It is stored in this form.
#[derive(Default, Deserialize, Serialize)]
struct Record {
    answer: Option<Attempt>,
    /// When an outage began, and its latest attempt.
    outage: Option<(SystemTime, Attempt)>,
}

#[derive(Deserialize, Serialize)]
struct Attempt {
    at: SystemTime,
    user_agent: String,
    status: Option<u16>,
    error: Option<String>,
    headers: Vec<(String, String)>,
    /// In Base64.
    body: String,
}

impl Weigh for Policy {
    fn bytes(&self) -> usize {
        self.record.answer.as_ref().map_or(0, |answer| 3 * answer.body.len())
    }
}

impl Web {
    /// An error if the origin cannot be reached at all, which is then the reason to give.
    pub(crate) async fn rules(&self, url: &Url, patience: Patience) -> Result<Rules, Error> {
        let (site, key, user_agent) =
            (self.site(url), key("robots", url), &self.settings().user_agent);
        let mut policy = site.policy.lock().await;
        if policy.fresh().is_none()
            && let Some(record) = self.disk.as_ref().and_then(|disk| disk.read::<Record>(&key))
        {
            policy.adopt(record.seen_by(user_agent));
        }
        if let Some(rules) = policy.fresh() {
            return Ok(rules);
        }
        let probe = self.get_robots(url, patience).await?;
        let is_outage = match probe.policy_of_another_host(Options::new()) {
            Ok(robots) => robots.is_unreachable(),
            Err(failure) => return Err(Error::network(url, &failure)),
        };
        let rules = policy.add(Attempt::of(&probe, user_agent), is_outage);
        let may_be_stored = probe.file.cause().is_none_or(|cause| !cause.is_on_our_side())
            && probe
                .file
                .response
                .as_ref()
                .is_none_or(|it| it.headers.cache_directive("no-store").is_none());
        if let Some(disk) = self.disk.as_ref().filter(|_| may_be_stored) {
            disk.write(&key, &policy.record);
        }
        Ok(rules)
    }
}

impl Policy {
    fn fresh(&self) -> Option<Rules> {
        let current = self.current.as_ref()?;
        (current.since..current.until).contains(&SystemTime::now()).then(|| current.rules.clone())
    }

    fn adopt(&mut self, record: Record) {
        if record.latest().map(|it| it.at) > self.record.latest().map(|it| it.at) {
            (self.current, self.record) = (record.replay(), record);
        }
    }

    fn add(&mut self, attempt: Attempt, is_outage: bool) -> Rules {
        let is_recent = |last: &Attempt| {
            attempt.at.duration_since(last.at).is_ok_and(|gap| gap < OUTAGE_FORGOTTEN_AFTER)
        };
        let outage = self.record.outage.take().filter(|(_, last)| is_recent(last));
        let outage_since = outage.map_or(attempt.at, |(since, _)| since);
        if is_outage {
            self.record.outage = Some((outage_since, attempt));
        } else {
            self.record.answer = Some(attempt);
        }
        let current = self.current.insert(self.record.replay().expect("it has an attempt"));
        if current.until <= current.since {
            current.until = current.since + UNCACHEABLE_FOR;
        }
        current.rules.clone()
    }
}

impl Record {
    fn latest(&self) -> Option<&Attempt> {
        self.outage.as_ref().map(|(_, attempt)| attempt).or(self.answer.as_ref())
    }

    /// A file or a 404 is for everyone, but a refusal may have been for one User-Agent.
    fn seen_by(mut self, user_agent: &str) -> Self {
        let is_anothers = |it: &Attempt| {
            it.user_agent != user_agent && !matches!(it.status, Some(200..300 | 404 | 410))
        };
        self.answer.take_if(|answer| is_anothers(answer));
        self.outage.take_if(|(_, attempt)| is_anothers(attempt));
        self
    }

    fn replay(&self) -> Option<Current> {
        let mut cached = CachedRobots::new(Options::new());
        let mut robots = self.answer.as_ref().map(|answer| answer.tell(&mut cached));
        if let Some((since, attempt)) = &self.outage {
            cached.update(*since, Fetch::Failed, []);
            robots = Some(attempt.tell(&mut cached));
        }
        let latest = self.latest()?;
        let trouble =
            latest.error.clone().or(latest.status.map(|status| format!("status {status}")));
        let rules = Rules { robots: robots?, trouble: trouble.unwrap_or_default() };
        Some(Current { rules, since: latest.at, until: cached.expires_at().unwrap_or(latest.at) })
    }
}

impl Attempt {
    fn of(probe: &Probe, user_agent: &str) -> Self {
        let (status, body) = match probe.as_robots_fetch() {
            // One byte more than is read shows whether the limit cuts a line.
            Fetch::Response { status: status @ 200..300, body } => {
                (Some(status), &body[..body.len().min(DEFAULT_MAX_BYTES + 1)])
            }
            Fetch::Response { status, .. } => (Some(status), &[][..]),
            _ => (None, &[][..]),
        };
        let headers = probe.file.response.iter().flat_map(|response| response.headers.iter());
        let headers = headers.filter(|(name, _)| CACHE_HEADERS.contains(name));
        Self {
            at: SystemTime::now(),
            user_agent: user_agent.to_owned(),
            status,
            error: probe.file.failure.as_ref().map(|failure| failure.detail.clone()),
            headers: headers.map(|(name, value)| (name.to_owned(), value.to_owned())).collect(),
            body: BASE64.encode(body),
        }
    }

    fn tell(&self, cached: &mut CachedRobots) -> Arc<Robots> {
        let body = BASE64.decode(&self.body).ok();
        let fetch = self
            .status
            .zip(body.as_deref())
            .map_or(Fetch::Failed, |(status, body)| Fetch::Response { status, body });
        cached.update(
            self.at,
            fetch,
            self.headers.iter().map(|(name, value)| (name.as_str(), value.as_str())),
        )
    }
}

impl Rules {
    pub(crate) fn permit(&self, token: &str, url: &Url) -> Result<(), Box<Refusal>> {
        let decision = self.robots.decide(token, url.as_str());
        let (kind, rule, message) = match decision.rule() {
            _ if decision.is_allowed() => return Ok(()),
            Some(rule) => {
                let message = format!(
                    "robots.txt disallows it for {token} by `{rule}` on line {}",
                    rule.line()
                );
                (RefusalKind::Disallowed, rule.to_string(), message)
            }
            None => {
                let message = format!(
                    "robots.txt is unreachable ({}), which disallows everything; try again later",
                    self.trouble
                );
                (RefusalKind::RobotsUnreachable, self.trouble.clone(), message)
            }
        };
        Err(Box::new(Refusal {
            url: url.clone(),
            kind,
            rule,
            line: decision.line(),
            terms: Terms::default(),
            message,
        }))
    }

    /// Unless `SOM-Paywall` says not to ask the endpoint for this page.
    pub(crate) fn som_for(&self, page: &Url) -> Option<Som> {
        let mut paywalls = self
            .robots
            .records()
            .filter(|record| record.name().eq_ignore_ascii_case("som-paywall"));
        let is_paid = paywalls.any(|record| {
            record.value().split_whitespace().any(|pattern| path_matches(pattern, page))
        });
        self.robots.som().filter(|_| !is_paid)
    }

    /// Between two requests.
    pub(crate) fn delay(&self, token: &str) -> Duration {
        self.robots.for_agent(token).crawl_delay().unwrap_or_default()
    }
}

/// As the pattern of a rule in robots.txt would.
pub(crate) fn path_matches(pattern: &str, url: &Url) -> bool {
    gatepost_robots::Pattern::new(pattern).matches(url.as_str())
}

#[test]
fn only_an_outage_that_was_seen_to_last_opens_a_site() {
    let is_open_after = |days: &[u64]| {
        let mut policy = Policy::default();
        let rules = Vec::from_iter(days.iter().map(|day| {
            let at = SystemTime::UNIX_EPOCH + Duration::from_secs(day * 86_400);
            let (user_agent, headers, body) = Default::default();
            policy.add(
                Attempt { at, status: Some(503), error: None, user_agent, headers, body },
                true,
            )
        }));
        rules[days.len() - 1].robots.is_allowed("ABot", "/")
    };
    assert!(!is_open_after(&[0, 31]));
    assert!(is_open_after(&[0, 6, 12, 18, 24, 30]));
}
