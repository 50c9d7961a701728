//! Loads each host's answers from the censuses, and keeps as many as fit in memory.

use std::sync::{Arc, Weak};

use foldhash::HashMap;
use gatepost_census::{BodyId, Census, HostAnswer, StoreError, Time};
use gatepost_evidence::State;
use xxhash_rust::xxh3::xxh3_128_with_seed;

use crate::policy::{Agent, Policy, relevant_lines};

/// This is the most that a table of 2 million slots holds.
const MAX_HOSTS: usize = 1_800_000;
const MAX_POLICY_BYTES: usize = 110 << 20;
/// What a policy costs in the tables that find it.
const ENTRY_BYTES: usize = 128;

/// A host's robots.txt from one time on.
pub(crate) struct Version {
    pub observed_at: Time,
    pub state: State,
    /// `None` if the answer has no rule for the agents.
    pub policy: Option<Arc<Policy>>,
}

/// A host's versions, the earliest first. Most hosts have one, which then needs no allocation.
enum Versions {
    One([Version; 1]),
    Many(Box<[Version]>),
}

/// Hosts and texts are known by a 128-bit hash with a random seed, which is smaller and quicker to compare.
type Hash = [u64; 2];

pub(crate) struct HostCache {
    censuses: Vec<Census>,
    /// If no row has a date of its own, only the version that was in force at this time is kept.
    only_at: Option<Time>,
    seed: u64,
    hosts: HashMap<Hash, Versions>,
    by_text: HashMap<Hash, Weak<Policy>>,
    by_body: HashMap<(usize, BodyId), Weak<Policy>>,
    policy_bytes: usize,
    pub has_seen_preferences: bool,
}

impl HostCache {
    pub(crate) fn new(censuses: Vec<Census>) -> Self {
        let (hosts, by_text, by_body) = Default::default();
        let seed = fastrand::u64(..);
        Self {
            censuses,
            only_at: None,
            seed,
            hosts,
            by_text,
            by_body,
            policy_bytes: 0,
            has_seen_preferences: false,
        }
    }

    /// Says that every later question is about `time`, or with `None` that they are about any time.
    pub(crate) fn set_only_time(&mut self, time: Option<Time>) {
        if self.only_at.is_some() && self.only_at != time {
            self.hosts.clear();
        }
        self.only_at = time;
    }

    /// Brings the hosts' entries into the processor's cache. In a tight loop, the reads overlap.
    pub(crate) fn prefetch<'h>(&self, hosts: impl Iterator<Item = &'h str>) {
        let keys = Vec::from_iter(hosts.map(|host| self.hash(host.as_bytes())));
        let is_single = |key: &&Hash| matches!(self.hosts.get(*key), Some(Versions::One(_)));
        std::hint::black_box(keys.iter().filter(is_single).count());
    }

    pub(crate) fn versions(
        &mut self,
        host: &str,
        agents: &[Agent],
    ) -> Result<&[Version], StoreError> {
        let key = self.hash(host.as_bytes());
        if !self.hosts.contains_key(&key) {
            self.make_room();
            let versions = self.load(host, agents)?;
            self.hosts.insert(key, versions);
        }
        Ok(match &self.hosts[&key] {
            Versions::One(version) => version,
            Versions::Many(versions) => versions,
        })
    }

    fn load(&mut self, host: &str, agents: &[Agent]) -> Result<Versions, StoreError> {
        let mut answers = Vec::new();
        for (nth, census) in self.censuses.iter().enumerate() {
            answers.extend(census.robots_answers(host)?.into_iter().map(|answer| (nth, answer)));
        }
        answers.sort_by_key(|(_, answer)| answer.observed_at);
        // The merge rule of a census: only a definite answer replaces a definite one.
        let mut has_definite = false;
        answers.retain(|(_, answer)| {
            has_definite |= answer.state.is_definite();
            answer.state.is_definite() || !has_definite
        });
        if let Some(time) = self.only_at {
            answers.truncate(answers.partition_point(|(_, it)| it.observed_at <= time).max(1));
            answers.drain(..answers.len().saturating_sub(1));
        }
        let version = |(census, HostAnswer { observed_at, state, body })| {
            let body = body.filter(|_| state.is_definite());
            let policy = body.map(|body| self.policy(census, body, agents)).transpose()?.flatten();
            Ok(Version { observed_at, state, policy })
        };
        let versions: Vec<Version> =
            answers.into_iter().map(version).collect::<Result<_, StoreError>>()?;
        self.policy_bytes += size_of::<Version>() * versions.len().saturating_sub(1);
        Ok(versions.try_into().map_or_else(|all: Vec<_>| Versions::Many(all.into()), Versions::One))
    }

    fn policy(
        &mut self,
        census: usize,
        body: BodyId,
        agents: &[Agent],
    ) -> Result<Option<Arc<Policy>>, StoreError> {
        if let Some(known) = self.by_body.get(&(census, body)).and_then(Weak::upgrade) {
            return Ok(Some(known));
        }
        let text = relevant_lines(&self.censuses[census].body(body)?, agents);
        if text.is_empty() {
            return Ok(None);
        }
        let key = self.hash(&text);
        let policy = self.by_text.get(&key).and_then(Weak::upgrade).unwrap_or_else(|| {
            let policy = Arc::new(Policy::new(&text, agents));
            self.by_text.insert(key, Arc::downgrade(&policy));
            self.policy_bytes += policy.bytes;
            policy
        });
        self.by_body.insert((census, body), Arc::downgrade(&policy));
        self.policy_bytes += ENTRY_BYTES;
        self.has_seen_preferences |= policy.has_preferences;
        Ok(Some(policy))
    }

    /// Forgets hosts at random, since in a shuffled corpus the last use says nothing of the next.
    fn make_room(&mut self) {
        if self.hosts.len() < MAX_HOSTS && self.policy_bytes < MAX_POLICY_BYTES {
            return;
        }
        let mut version_bytes = 0;
        self.hosts.retain(|_, versions| {
            let is_kept = fastrand::u8(..8) > 0;
            if let (true, Versions::Many(versions)) = (is_kept, versions) {
                version_bytes += size_of_val(&**versions);
            }
            is_kept
        });
        // The bodies only save a look-up, so they make room first.
        self.by_body = HashMap::default();
        self.by_text.retain(|_, policy| policy.strong_count() > 0);
        let policies = self.by_text.values().filter_map(Weak::upgrade);
        self.policy_bytes =
            version_bytes + policies.map(|it| it.bytes + ENTRY_BYTES).sum::<usize>();
    }

    fn hash(&self, bytes: &[u8]) -> Hash {
        let hash = xxh3_128_with_seed(bytes, self.seed);
        [hash as u64, (hash >> 64) as u64]
    }
}
