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
/// What a policy costs in the table that finds it.
const ENTRY_BYTES: usize = 64;
/// This many bodies are remembered, so that one that many hosts share is seldom parsed again.
const MAX_BODIES: usize = 14_000;
/// A corpus that has needed one in this many of a census's hosts is likely to need most of them.
const PRELOAD_AT_ONE_IN: usize = 12;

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

impl Versions {
    fn as_slice(&self) -> &[Version] {
        match self {
            Self::One(version) => version,
            Self::Many(versions) => versions,
        }
    }
}

/// Hosts and texts are known by a 128-bit hash with a random seed, which is smaller and quicker to compare.
pub(crate) type Hash = [u64; 2];

pub(crate) struct HostCache {
    censuses: Vec<Census>,
    /// Until a row has a date of its own, only the version that was in force at this time is kept.
    only_at: Option<Time>,
    seed: u64,
    hosts: HashMap<Hash, Versions>,
    by_text: HashMap<Hash, Weak<Policy>>,
    by_body: HashMap<(usize, BodyId), Weak<Policy>>,
    policy_bytes: usize,
    /// After this many more hosts have been loaded one by one, the rest are loaded in their stored order.
    loads_before_preload: Option<usize>,
}

impl HostCache {
    pub(crate) fn new(censuses: Vec<Census>, only_at: Time) -> Result<Self, StoreError> {
        let sizes = censuses.iter().map(Census::domain_count);
        let domains: usize = sizes.sum::<Result<_, _>>()?;
        let (hosts, by_text, by_body) = Default::default();
        Ok(Self {
            censuses,
            only_at: Some(only_at),
            seed: fastrand::u64(..),
            hosts,
            by_text,
            by_body,
            policy_bytes: 0,
            loads_before_preload: (domains < MAX_HOSTS).then_some(domains / PRELOAD_AT_ONE_IN),
        })
    }

    /// Says that later questions may be about any time.
    pub(crate) fn keep_every_version(&mut self) {
        if self.only_at.take().is_some() {
            self.hosts.clear();
        }
    }

    #[inline]
    pub(crate) fn key(&self, host: &str) -> Hash {
        self.hash(host.as_bytes())
    }

    #[inline]
    pub(crate) fn cached(&self, key: Hash) -> Option<&[Version]> {
        self.hosts.get(&key).map(Versions::as_slice)
    }

    pub(crate) fn versions(
        &mut self,
        host: &str,
        agents: &[Agent],
    ) -> Result<&[Version], StoreError> {
        let key = self.key(host);
        if !self.hosts.contains_key(&key) {
            if self.loads_before_preload == Some(0) {
                self.preload(agents)?;
            }
            self.loads_before_preload = self.loads_before_preload.and_then(|it| it.checked_sub(1));
            self.make_room();
            let versions = self.load(host, agents)?;
            self.hosts.insert(key, versions);
        }
        Ok(self.hosts[&key].as_slice())
    }

    /// Loads hosts until memory is full. Reading a census in its own order takes half the time for each.
    fn preload(&mut self, agents: &[Agent]) -> Result<(), StoreError> {
        for census in 0..self.censuses.len() {
            let mut last = 0;
            while let Some((id, host)) = self.censuses[census].domain_after(last)? {
                if self.is_full() {
                    return Ok(());
                }
                let key = self.key(&host);
                // A damaged answer is reported when a row needs it.
                if !self.hosts.contains_key(&key)
                    && let Ok(versions) = self.load(&host, agents)
                {
                    self.hosts.insert(key, versions);
                }
                last = id;
            }
        }
        Ok(())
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
            self.policy_bytes += policy.bytes + ENTRY_BYTES;
            policy
        });
        if self.by_body.len() == MAX_BODIES {
            self.by_body.clear();
        }
        self.by_body.insert((census, body), Arc::downgrade(&policy));
        Ok(Some(policy))
    }

    fn is_full(&self) -> bool {
        self.hosts.len() >= MAX_HOSTS || self.policy_bytes >= MAX_POLICY_BYTES
    }

    /// Forgets hosts at random, since in a shuffled corpus the last use says nothing of the next.
    fn make_room(&mut self) {
        if !self.is_full() {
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
        self.by_text.retain(|_, policy| policy.strong_count() > 0);
        let policies = self.by_text.values().filter_map(Weak::upgrade);
        self.policy_bytes =
            version_bytes + policies.map(|it| it.bytes + ENTRY_BYTES).sum::<usize>();
    }

    #[inline]
    fn hash(&self, bytes: &[u8]) -> Hash {
        let hash = xxh3_128_with_seed(bytes, self.seed);
        [hash as u64, (hash >> 64) as u64]
    }
}
