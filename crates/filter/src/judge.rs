//! Decides about URLs by the robots.txt files of their hosts.

use std::path::PathBuf;

use gatepost_census::{Census, StoreError, Time};
use gatepost_crawlers::{Registry, Token};
use gatepost_evidence::State;
use gatepost_robots::Use;

use crate::cache::{Hash, HostCache, Version};
use crate::policy::{Agent, Policy};
use crate::target::Target;
use crate::{Decision, Outcome, Reason, RowDate};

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
    has_seen_preferences: bool,
    /// Advice on agents that look mistyped.
    pub(crate) agent_notes: Vec<String>,
}

struct Question<'u> {
    target: Target<'u>,
    key: Hash,
    time: Time,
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
        let note = |token: &String| {
            let meant = registry.near_miss(token)?;
            Some(format!("{token} is not a crawler that gatepost knows; did you mean {meant}?"))
        };
        Ok(Self {
            agent_notes: options.agents.iter().filter_map(note).collect(),
            agents: options.agents.into_iter().map(agent).collect(),
            purpose: options.purpose,
            as_of: options.as_of,
            cache: HostCache::new(censuses, options.as_of.unwrap_or(Time::MAX))?,
            has_seen_preferences: false,
        })
    }

    pub fn decide(&mut self, url: &str, date: RowDate) -> Result<Decision<'_>, StoreError> {
        Ok(self.decide_all([(url, date)].into_iter())?[0])
    }

    /// Decides about many rows at once. Most of a row's time is spent waiting for memory, so the hosts
    /// are looked up in one tight loop, and the rows that share a policy are then matched together.
    pub(crate) fn decide_all<'u>(
        &mut self,
        rows: impl Iterator<Item = (&'u str, RowDate)>,
    ) -> Result<Vec<Decision<'_>>, StoreError> {
        let questions = Vec::from_iter(rows.map(|(url, date)| self.question(url, date)));
        let Self { agents, purpose, cache, has_seen_preferences, .. } = self;
        let mut decisions = Vec::with_capacity(questions.len());
        let (mut to_match, mut to_load) = (Vec::with_capacity(questions.len()), Vec::new());
        let cached = Vec::from_iter(questions.iter().map(|it| cache.cached(it.as_ref().ok()?.key)));
        for (nth, (question, versions)) in questions.iter().zip(cached).enumerate() {
            let (decision, policy) = match question {
                Ok(question) => match versions {
                    Some(versions) => decide_by_host(versions, question.time),
                    None => {
                        to_load.push((nth, question));
                        (Decision::because(Reason::NotInCensus), None)
                    }
                },
                Err(reason) => (Decision::because(*reason), None),
            };
            decisions.push(decision);
            to_match.push((policy, nth, question.as_ref().map_or("", |it| &it.target.path)));
        }
        to_match.retain(|(policy, ..)| policy.is_some());
        to_match.sort_unstable_by_key(|(policy, ..)| address_of(*policy));
        for rows in to_match.chunk_by(|one, other| address_of(one.0) == address_of(other.0)) {
            let Some(policy) = rows[0].0 else { continue };
            *has_seen_preferences |= policy.has_preferences;
            let matcher = policy.matcher(agents, *purpose);
            for &(_, nth, path) in rows {
                matcher.apply(path, &mut decisions[nth]);
            }
        }
        for (nth, Question { target, time, .. }) in to_load {
            let policy;
            (decisions[nth], policy) = decide_by_host(cache.versions(&target.host, agents)?, *time);
            if let Some(policy) = policy {
                *has_seen_preferences |= policy.has_preferences;
                policy.matcher(agents, *purpose).apply(&target.path, &mut decisions[nth]);
            }
        }
        Ok(decisions)
    }

    /// Whether a census has a definite answer from `host`, at the time that rows without a date use.
    pub(crate) fn has_answer(&mut self, host: &str) -> Result<bool, StoreError> {
        let versions = self.cache.versions(host, &self.agents)?;
        let (decision, _) = decide_by_host(versions, self.as_of.unwrap_or(Time::MAX));
        Ok(decision.outcome != Outcome::Unknown)
    }

    /// Whether some host stated usage preferences, which count only for a purpose.
    pub(crate) fn has_ignored_preferences(&self) -> bool {
        self.purpose.is_none() && self.has_seen_preferences
    }

    /// Returns what to look up for a row, or why it cannot be decided. Like the other steps for each
    /// row it is inlined, so that its result is not copied.
    #[inline(always)]
    fn question<'u>(&mut self, url: &'u str, date: RowDate) -> Result<Question<'u>, Reason> {
        let target = Target::of(url).ok_or(Reason::InvalidUrl)?;
        let time = match (date, self.as_of) {
            (RowDate::At(time), _) => {
                self.cache.keep_every_version();
                time
            }
            (_, Some(time)) => time,
            (RowDate::NotAsked, None) => Time::MAX,
            (RowDate::Invalid, None) => return Err(Reason::InvalidDate),
        };
        Ok(Question { key: self.cache.key(&target.host), target, time })
    }
}

/// Returns the decision that holds unless the policy, if there is one, refuses the row's path.
#[inline]
fn decide_by_host(versions: &[Version], time: Time) -> (Decision<'static>, Option<&Policy>) {
    let Some(version) = versions.iter().rfind(|version| version.observed_at <= time) else {
        let reason =
            if versions.is_empty() { Reason::NotInCensus } else { Reason::NoEarlierAnswer };
        return (Decision::because(reason), None);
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
    (Decision { observed_at, ..Decision::because(reason) }, version.policy.as_deref())
}

fn address_of(policy: Option<&Policy>) -> *const Policy {
    policy.map_or(std::ptr::null(), std::ptr::from_ref)
}
