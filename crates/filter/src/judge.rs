//! Decides about one URL at a time.

use std::path::PathBuf;

use gatepost_census::{Census, StoreError, Time};
use gatepost_crawlers::{Registry, Token};
use gatepost_evidence::State;
use gatepost_robots::Use;

use crate::cache::HostCache;
use crate::policy::{Agent, Refusal};
use crate::target::Target;
use crate::{Decision, Reason, RowDate};

#[derive(Clone, Debug)]
pub struct JudgeOptions {
    pub censuses: Vec<PathBuf>,
    /// Product tokens. A row is kept only if every one of them may have it.
    pub agents: Vec<String>,
    pub purpose: Option<Use>,
    /// The time for rows without a date of their own. By default the latest answer counts.
    pub as_of: Option<Time>,
}

pub struct Judge {
    agents: Vec<Agent>,
    purpose: Option<Use>,
    as_of: Option<Time>,
    cache: HostCache,
    /// Whether any row has had a date of its own.
    has_seen_dates: bool,
}

/// Checks that `text` is a product token. A whole User-Agent string would match no group, and get the rules for `*`.
pub fn parse_agent(text: &str) -> Result<String, String> {
    match text.trim() {
        "*" => Ok("*".to_owned()),
        token => Token::try_from(token.to_owned()).map(|token| token.to_string()),
    }
}

impl Judge {
    pub fn new(options: JudgeOptions, registry: &Registry) -> Result<Self, StoreError> {
        let censuses =
            options.censuses.iter().map(|path| Census::open(path)).collect::<Result<_, _>>()?;
        let agent = |token: String| {
            let fallback = registry.get(&token).and_then(|crawler| crawler.fallback.as_deref());
            Agent { fallback: fallback.map(str::to_owned), token }
        };
        let (agents, mut cache) =
            (options.agents.into_iter().map(agent).collect(), HostCache::new(censuses));
        cache.set_only_time(Some(options.as_of.unwrap_or(Time::MAX)));
        Ok(Self {
            agents,
            purpose: options.purpose,
            as_of: options.as_of,
            cache,
            has_seen_dates: false,
        })
    }

    pub fn decide(&mut self, url: &str, date: RowDate) -> Result<Decision<'_>, StoreError> {
        let (decision, agent) = self.decide_target(Target::of(url).as_ref(), date)?;
        Ok(Decision { agent: agent.map(|nth| self.token(nth)), ..decision })
    }

    /// Returns the decision without its agent, and that agent's number.
    pub(crate) fn decide_target(
        &mut self,
        target: Option<&Target<'_>>,
        date: RowDate,
    ) -> Result<(Decision<'static>, Option<usize>), StoreError> {
        let unknown = |reason| Ok((Decision::because(reason), None));
        let Some(Target { host, path }) = target else { return unknown(Reason::InvalidUrl) };
        let time = match (date, self.as_of) {
            (RowDate::At(time), _) | (_, Some(time)) => time,
            (RowDate::NotAsked, None) => Time::MAX,
            (RowDate::Invalid, None) => return unknown(Reason::InvalidDate),
        };
        if matches!(date, RowDate::At(_)) && !std::mem::replace(&mut self.has_seen_dates, true) {
            self.cache.set_only_time(None);
        }
        let versions = self.cache.versions(host, &self.agents)?;
        let Some(version) = versions.iter().rfind(|version| version.observed_at <= time) else {
            return unknown(if versions.is_empty() {
                Reason::NotInCensus
            } else {
                Reason::NoEarlierAnswer
            });
        };
        let refusal =
            version.policy.as_ref().and_then(|it| it.refusal(path, &self.agents, self.purpose));
        let reason = match (&refusal, version.state) {
            (Some(Refusal { reason, .. }), _) => *reason,
            (None, State::Present) => Reason::Allowed,
            (None, State::Absent) => Reason::NoRobotsTxt,
            (None, State::Blocked) => Reason::RobotsBlocked,
            (None, State::Error) => Reason::RobotsError,
            (None, State::Skipped) => Reason::RobotsSkipped,
            (None, State::Unreachable) => Reason::RobotsUnreachable,
        };
        let (agent, line) = refusal.map(|it| (it.agent, it.line)).unzip();
        let observed_at = Some(version.observed_at);
        Ok((Decision { line: line.flatten(), observed_at, ..Decision::because(reason) }, agent))
    }

    pub(crate) fn token(&self, agent: usize) -> &str {
        &self.agents[agent].token
    }

    /// Whether some host stated usage preferences, which count only for a purpose.
    pub(crate) fn has_ignored_preferences(&self) -> bool {
        self.purpose.is_none() && self.cache.has_seen_preferences
    }
}
