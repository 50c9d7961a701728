//! Counts what robots.txt files say to each crawler.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use gatepost_crawlers::{Crawler, Purpose, Registry};
use gatepost_evidence::State;
use serde::Serialize;

use super::counts::{Count, CountAndShare};
use crate::error::StoreResult;
use crate::model::{BAND_NAMES, File, History, StanceSet, Weights};
use crate::store::{self, Census};

/// Stance ids are counted first and looked up later, at most this many at a time.
const SETS_HELD: usize = 50_000;

#[derive(Debug, Serialize)]
pub struct Stances {
    #[serde(flatten)]
    pub all: StanceSummary,
    /// The same without the domains whose robots.txt came from another site.
    pub of_own_site: StanceSummary,
    pub bands: Vec<BandStances>,
    /// The same for the domains whose llms.txt is present, and for those where it is absent.
    pub with_llms_txt: StanceSummary,
    pub without_llms_txt: StanceSummary,
}

#[derive(Debug, Serialize)]
pub struct BandStances {
    pub name: &'static str,
    #[serde(flatten)]
    pub summary: StanceSummary,
}

#[derive(Debug, Serialize)]
pub struct StanceSummary {
    /// How many domains have a definite robots.txt state. Every share here is a share of those.
    pub domains: usize,
    /// Domains that block at least one AI crawler, in any way.
    pub blocks_any_ai: CountAndShare,
    pub blocks_any_ai_by_name: CountAndShare,
    /// Domains that disallow `/` for `*`.
    pub closes_root: CountAndShare,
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
    pub blocked_by_name: CountAndShare,
    /// Blocked by the rules for `*`, or by those of the crawler that it falls back to.
    pub blocked_by_wildcard: CountAndShare,
    /// `/` is disallowed, whether or not other pages are allowed.
    pub closes_root: CountAndShare,
}

/// The sets of domains for which stances are counted.
#[derive(Clone, Copy)]
enum Subset {
    All,
    OwnSite,
    WithLlms,
    WithoutLlms,
}

type PerSubset<T> = [T; 4];

#[derive(Default)]
struct CrawlerCounts {
    by_access: [Count; 3],
    named: Count,
    blocked_by_name: Count,
    closes_root: Count,
}

#[derive(Default)]
struct Counts {
    domains: Count,
    blocks_any_ai: Count,
    blocks_any_ai_by_name: Count,
    closes_root: Count,
    crawlers: BTreeMap<String, CrawlerCounts>,
}

#[derive(Default)]
pub(super) struct Counter {
    sets: HashMap<i64, PerSubset<Count>>,
    counts: PerSubset<Counts>,
}

impl Counter {
    /// `closes_root` says whether the domain's robots.txt disallows `/` for `*`.
    pub(super) fn add(
        &mut self,
        census: &Census,
        registry: &Registry,
        one: Count,
        history: &History,
        closes_root: bool,
    ) -> StoreResult<()> {
        let Some(id) = history.stances() else { return Ok(()) };
        let llms = history.current(File::Llms).map(|found| found.state());
        let subsets = [
            (Subset::All, true),
            (Subset::OwnSite, !history.is_off_site(File::Robots)),
            (Subset::WithLlms, llms == Some(State::Present)),
            (Subset::WithoutLlms, llms == Some(State::Absent)),
        ];
        let set = self.sets.entry(id).or_default();
        for (subset, _) in subsets.into_iter().filter(|&(_, is_in)| is_in) {
            set[subset as usize] += one;
            self.counts[subset as usize].closes_root += one.when(closes_root);
        }
        if self.sets.len() == SETS_HELD { self.read_sets(census, registry) } else { Ok(()) }
    }

    pub(super) fn finish(
        mut self,
        census: &Census,
        registry: &Registry,
        weights: &Weights,
    ) -> StoreResult<Stances> {
        self.read_sets(census, registry)?;
        let summary =
            |subset: Subset, band| self.counts[subset as usize].summary(band, registry, weights);
        let bands = BAND_NAMES.into_iter().enumerate();
        let bands =
            bands.map(|(nth, name)| BandStances { name, summary: summary(Subset::All, Some(nth)) });
        Ok(Stances {
            all: summary(Subset::All, None),
            of_own_site: summary(Subset::OwnSite, None),
            bands: bands.filter(|band| band.summary.domains > 0).collect(),
            with_llms_txt: summary(Subset::WithLlms, None),
            without_llms_txt: summary(Subset::WithoutLlms, None),
        })
    }

    fn read_sets(&mut self, census: &Census, registry: &Registry) -> StoreResult<()> {
        for (id, domains) in self.sets.drain() {
            let set = store::stance_set(census, id)?;
            for (counts, domains) in self.counts.iter_mut().zip(domains) {
                counts.add(&set, domains, registry);
            }
        }
        Ok(())
    }
}

impl Counts {
    fn add(&mut self, set: &StanceSet, domains: Count, registry: &Registry) {
        let is_ai = |token| registry.get(token).is_some_and(Crawler::serves_ai);
        let mut blocked_ai = set.iter().filter(|(token, it)| it.is_blocked() && is_ai(token));
        self.domains += domains;
        self.blocks_any_ai += domains.when(blocked_ai.clone().next().is_some());
        self.blocks_any_ai_by_name += domains.when(blocked_ai.any(|(_, stance)| stance.named));
        for (token, stance) in set {
            let counts = self.crawlers.entry(token.clone()).or_default();
            counts.by_access[stance.access as usize] += domains;
            counts.named += domains.when(stance.named);
            counts.blocked_by_name += domains.when(stance.named && stance.is_blocked());
            counts.closes_root += domains.when(stance.closes_root());
        }
    }

    fn summary(
        &self,
        band: Option<usize>,
        registry: &Registry,
        weights: &Weights,
    ) -> StanceSummary {
        let kept = |count: Count| band.map_or(count, |band| count.in_band(band));
        let portion = |count, whole| kept(count).of(kept(whole), weights);
        let mut crawlers = Vec::from_iter(&self.crawlers);
        crawlers.sort_by_key(|(_, CrawlerCounts { by_access: [.., blocked], .. })| {
            Reverse(kept(*blocked).weighted(weights))
        });
        let describe = |(token, counts): (&String, &CrawlerCounts)| {
            let (crawler, [allowed, partial, blocked]) = (registry.get(token), counts.by_access);
            let portion = |count| portion(count, allowed + partial + blocked);
            CrawlerStances {
                token: token.clone(),
                operator: crawler.map(|crawler| crawler.operator.clone()),
                purpose: crawler.map(|crawler| crawler.serves()),
                major: crawler.is_some_and(|crawler| crawler.major),
                allowed: portion(allowed),
                partial: portion(partial),
                blocked: portion(blocked),
                named: portion(counts.named),
                blocked_by_name: portion(counts.blocked_by_name),
                blocked_by_wildcard: portion(blocked - counts.blocked_by_name),
                closes_root: portion(counts.closes_root),
            }
        };
        StanceSummary {
            domains: kept(self.domains).total(),
            blocks_any_ai: portion(self.blocks_any_ai, self.domains),
            blocks_any_ai_by_name: portion(self.blocks_any_ai_by_name, self.domains),
            closes_root: portion(self.closes_root, self.domains),
            crawlers: crawlers.into_iter().map(describe).collect(),
        }
    }
}
