//! Judging requests by a robots.txt.

use gatepost_crawlers::{Crawler, Obedience};
use gatepost_robots::{AgentRules, Robots, Rule};
use jiff::{SignedDuration, Timestamp};

use crate::LogsError;
use crate::entry::{Entry, bare_host};

/// How long RFC 9309 lets a crawler keep the file.
const CACHE_LIFE: SignedDuration = SignedDuration::from_hours(24);

pub struct Policy {
    robots: Robots,
    pub(crate) source: String,
    /// The host that served it, without `www.`.
    pub(crate) host: Option<String>,
    pub(crate) since: Option<Timestamp>,
    /// What the reader should know before trusting it.
    pub caveat: Option<String>,
}

impl Policy {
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
        // A copy that is asked of the server itself, by its address, is for any name that it has.
        let host = url.and_then(url::Url::domain).filter(|&name| name != "localhost");
        Ok(Self {
            robots,
            source,
            host: host.map(|name| name.trim_start_matches("www.").to_owned()),
            since,
            caveat: None,
        })
    }

    pub(crate) fn judged_from(&self) -> Option<Timestamp> {
        self.since.map(|since| since.checked_add(CACHE_LIFE).unwrap_or(Timestamp::MAX))
    }

    /// A robots.txt speaks for its own host alone.
    pub(crate) fn is_for(&self, entry: &Entry<'_>) -> bool {
        self.host.as_ref().is_none_or(|own| {
            let host = bare_host(&entry.host);
            host.is_empty()
                || host.trim_start_matches("www.") == own
                || crate::proxy::address(&host).is_some()
        })
    }

    pub(crate) fn rules_for(&self, crawler: &Crawler) -> Option<AgentRules<'_>> {
        Some(crawler.rules(&self.robots))
            .filter(|rules| crawler.obeys != Obedience::OwnTokenOnly || rules.is_named())
    }
}

pub(crate) fn broken_rule<'r>(rules: &AgentRules<'r>, entry: &Entry<'_>) -> Option<Rule<'r>> {
    let decision = Some(&entry.target)
        .filter(|target| !target.is_empty())
        .map(|target| rules.decide(target))?;
    decision.rule().filter(|_| !decision.is_allowed())
}
