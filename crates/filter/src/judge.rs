//! Decides about URLs by the robots.txt files of their hosts.

use std::path::PathBuf;
use std::sync::Arc;

use gatepost_census::{Census, StoreError, Time};
use gatepost_crawlers::{Registry, Token};
use gatepost_evidence::State;
use gatepost_robots::Use;

use crate::cache::HostCache;
use crate::policy::{Agent, Policy, Refusal};
use crate::target::Target;
use crate::{Decision, Reason, RowDate};

/// Rows that wait to be matched keep their policies in memory, even those that the cache has dropped.
const MAX_WAITING_BYTES: usize = 32 << 20;
/// All the censuses together keep this much of their files in memory.
const PAGE_CACHE_KIB: usize = 48 << 10;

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
        let open = |path: &PathBuf| {
            let census = Census::open(path)?;
            census.set_cache_size(PAGE_CACHE_KIB / options.censuses.len()).map(|()| census)
        };
        let censuses = options.censuses.iter().map(open).collect::<Result<_, _>>()?;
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
        Ok(self.decide_all([(url, date)].into_iter())?[0])
    }

    /// Decides about many rows at once. Most of a row's time is spent waiting for memory, so the hosts
    /// are looked up in one loop, and the rows that share a policy are then matched together.
    pub(crate) fn decide_all<'u>(
        &mut self,
        rows: impl Iterator<Item = (&'u str, RowDate)>,
    ) -> Result<Vec<Decision<'_>>, StoreError> {
        let rows = Vec::from_iter(rows.map(|(url, date)| (Target::of(url), date)));
        self.cache.prefetch(rows.iter().filter_map(|(target, _)| Some(&*target.as_ref()?.host)));
        let (mut decisions, mut refusals) = (Vec::with_capacity(rows.len()), Vec::new());
        let (mut waiting, mut waiting_bytes) = (Vec::new(), 0);
        for (nth, (target, date)) in rows.iter().enumerate() {
            let (decision, policy) = self.look_up(target.as_ref(), *date)?;
            decisions.push(decision);
            if let Some((policy, target)) = policy.zip(target.as_ref()) {
                waiting_bytes += policy.bytes;
                waiting.push((policy, nth, &*target.path));
            }
            if waiting_bytes > MAX_WAITING_BYTES || nth + 1 == rows.len() {
                waiting.sort_unstable_by_key(|(policy, ..)| Arc::as_ptr(policy));
                refusals.extend(waiting.drain(..).filter_map(|(policy, nth, path)| {
                    Some((nth, policy.refusal(path, &self.agents, self.purpose)?))
                }));
                waiting_bytes = 0;
            }
        }
        for (nth, refusal) in refusals {
            decisions[nth] = self.with_refusal(decisions[nth], refusal);
        }
        Ok(decisions)
    }

    /// Returns the decision that holds unless the policy, if there is one, refuses the row's path.
    pub(crate) fn look_up(
        &mut self,
        target: Option<&Target<'_>>,
        date: RowDate,
    ) -> Result<(Decision<'static>, Option<Arc<Policy>>), StoreError> {
        let unknown = |reason| Ok((Decision::because(reason), None));
        let Some(Target { host, .. }) = target else { return unknown(Reason::InvalidUrl) };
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
        let reason = match version.state {
            State::Present => Reason::Allowed,
            State::Absent => Reason::NoRobotsTxt,
            State::Blocked => Reason::RobotsBlocked,
            State::Error => Reason::RobotsError,
            State::Skipped => Reason::RobotsSkipped,
            State::Unreachable => Reason::RobotsUnreachable,
        };
        let observed_at = Some(version.observed_at);
        Ok((Decision { observed_at, ..Decision::because(reason) }, version.policy.clone()))
    }

    fn with_refusal<'j>(
        &'j self,
        decision: Decision<'j>,
        Refusal { reason, agent, line }: Refusal,
    ) -> Decision<'j> {
        let (agent, observed_at) = (Some(&*self.agents[agent].token), decision.observed_at);
        Decision { agent, line, observed_at, ..Decision::because(reason) }
    }

    /// Whether some host stated usage preferences, which count only for a purpose.
    pub(crate) fn has_ignored_preferences(&self) -> bool {
        self.purpose.is_none() && self.cache.has_seen_preferences
    }
}
