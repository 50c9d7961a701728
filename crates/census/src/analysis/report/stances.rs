//! Counts what robots.txt files say to each crawler.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use gatepost_crawlers::{Purpose, Registry};
use serde::Serialize;

use super::counts::{Count, CountAndShare};
use crate::error::StoreResult;
use crate::model::{History, Weights};
use crate::store::{self, Census};

/// Stance ids are counted first and looked up later, at most this many at a time.
const SETS_HELD: usize = 100_000;

#[derive(Debug, Serialize)]
pub struct Stances {
    /// How many domains have a definite robots.txt state.
    pub domains: usize,
    /// The crawlers, with the most often blocked first.
    pub crawlers: Vec<CrawlerStances>,
}

#[derive(Debug, Serialize)]
pub struct CrawlerStances {
    pub token: String,
    /// The operator and purpose are `None` if the current registry does not have the crawler.
    pub operator: Option<String>,
    pub purpose: Option<Purpose>,
    pub major: bool,
    pub allowed: CountAndShare,
    pub partial: CountAndShare,
    pub blocked: CountAndShare,
    pub named: CountAndShare,
}

#[derive(Default)]
struct Counts {
    by_access: [Count; 3],
    named: Count,
}

#[derive(Default)]
pub(super) struct Counter {
    domains: usize,
    sets: HashMap<i64, Count>,
    crawlers: BTreeMap<String, Counts>,
}

impl Counter {
    pub(super) fn add(
        &mut self,
        census: &Census,
        one: Count,
        history: &History,
    ) -> StoreResult<()> {
        if let Some(id) = history.stances() {
            self.domains += 1;
            *self.sets.entry(id).or_default() += one;
        }
        if self.sets.len() == SETS_HELD { self.read_sets(census) } else { Ok(()) }
    }

    pub(super) fn finish(
        mut self,
        census: &Census,
        registry: &Registry,
        weights: &Weights,
    ) -> StoreResult<Stances> {
        self.read_sets(census)?;
        let mut crawlers = Vec::from_iter(self.crawlers);
        crawlers.sort_by_key(|(_, Counts { by_access: [.., blocked], .. })| {
            Reverse(blocked.weighted(weights))
        });
        let describe = |(token, Counts { by_access, named }): (String, Counts)| {
            let crawler = registry.get(&token);
            let whole = by_access[0] + by_access[1] + by_access[2];
            let [allowed, partial, blocked] = by_access.map(|count| count.of(whole, weights));
            CrawlerStances {
                token,
                operator: crawler.map(|crawler| crawler.operator.clone()),
                purpose: crawler.map(|crawler| crawler.serves()),
                major: crawler.is_some_and(|crawler| crawler.major),
                allowed,
                partial,
                blocked,
                named: named.of(whole, weights),
            }
        };
        let crawlers = crawlers.into_iter().map(describe).collect();
        Ok(Stances { domains: self.domains, crawlers })
    }

    fn read_sets(&mut self, census: &Census) -> StoreResult<()> {
        for (id, count) in self.sets.drain() {
            for (token, stance) in store::stance_set(census, id)? {
                let counts = self.crawlers.entry(token).or_default();
                counts.by_access[stance.access as usize] += count;
                if stance.named {
                    counts.named += count;
                }
            }
        }
        Ok(())
    }
}
