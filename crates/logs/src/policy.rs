//! Checks logged requests for violations of a robots.txt.

use gatepost_crawlers::{Crawler, Obedience};
use gatepost_robots::{AgentRules, Robots, Rule};
use jiff::{SignedDuration, Timestamp};

use crate::LogsError;
use crate::address::parse_address;
use crate::entry::{LogEntry, bare_host};

/// How long RFC 9309 lets a crawler keep the file.
const MAX_CACHE_AGE: SignedDuration = SignedDuration::from_hours(24);

pub struct RobotsPolicy {
    robots: Robots,
    pub(crate) source: String,
    /// The host that served it, without `www.`.
    pub(crate) host: Option<String>,
    pub(crate) since: Option<Timestamp>,
    /// A warning about how the file was obtained, which the report repeats.
    pub caveat: Option<String>,
}

impl RobotsPolicy {
    /// `url` is where it was fetched, and `since` when it was published.
    pub fn new(
        robots: Robots,
        source: String,
        url: Option<&url::Url>,
        since: Option<Timestamp>,
    ) -> Result<Self, LogsError> {
        if robots.is_unreachable() {
            return Err(LogsError::PolicyUnreachable(source));
        }
        // A file that was fetched by IP address or from localhost applies to every host name.
        let host = url.and_then(url::Url::domain).filter(|&name| name != "localhost");
        let host = host.map(|name| name.trim_start_matches("www.").to_owned());
        Ok(Self { robots, source, host, since, caveat: None })
    }

    /// When violations start to count: once every cached copy of the previous file has expired.
    pub(crate) fn judged_from(&self) -> Option<Timestamp> {
        self.since.map(|since| since.checked_add(MAX_CACHE_AGE).unwrap_or(Timestamp::MAX))
    }

    /// A robots.txt applies only to its own host.
    pub(crate) fn is_for(&self, entry: &LogEntry<'_>) -> bool {
        let Some(own) = &self.host else { return true };
        let host = bare_host(&entry.host);
        host.is_empty() || host.trim_start_matches("www.") == own || parse_address(&host).is_some()
    }

    pub(crate) fn rules_for(&self, crawler: &Crawler) -> Option<AgentRules<'_>> {
        Some(crawler.rules(&self.robots))
            .filter(|rules| crawler.obeys != Obedience::OwnTokenOnly || rules.is_named())
    }
}

pub(crate) fn violated_rule<'r>(rules: &AgentRules<'r>, entry: &LogEntry<'_>) -> Option<Rule<'r>> {
    let decision = (!entry.target.is_empty()).then(|| rules.decide(&entry.target))?;
    decision.rule().filter(|_| !decision.is_allowed())
}
