//! Finds bursts: windows in which unrelated domains answer alike and have no file, as when a Wi-Fi
//! portal answers for all of them. Such answers look definite, so no failure rate shows them.

mod features;
mod segments;

use std::collections::{BTreeMap, HashMap};

pub use self::features::BurstSign;
use self::features::{Feature, Features, could_be_a_portal, features_of, has_no_address};
use self::segments::{Segment, SegmentFinder};
use super::scan::MIN_REST;
use super::{Anomaly, AnomalyStatus, Rate, Sign, recheck_command};
use crate::analysis::StoredSelection;
use crate::error::{StoreError, StoreResult};
use crate::model::{Filter, History, Pass, PassKind, StoredObservation, Time};
use crate::store::{self, Census, Scope};

/// A list may have a few domains of one owner in a row.
const MIN_DOMAINS_IN_RUN: usize = 10;
/// In a recheck each domain has also changed, so fewer are enough.
const MIN_DOMAINS_IN_RECHECK: usize = 5;
/// A smaller run may be of one owner's domains alone.
const MIN_DOMAINS_IN_WHOLE_RUN: usize = 50;
/// A feature must be this many times as common in a burst as in the rest of the run.
const MIN_RATIO: f64 = 3.0;

struct Burst {
    pass: Pass,
    worker: String,
    features: Vec<Feature>,
    /// The first and the last time at which one of its domains was probed.
    times: [Time; 2],
    rate: Rate,
    baseline: Rate,
    /// How many of its domains there are, how many have a later answer, and how many a trusted one.
    domains: usize,
    rechecked: usize,
    mended: usize,
}

/// Finds the bursts of the run and its rechecks.
pub(crate) fn find_bursts(census: &Census) -> StoreResult<Vec<Anomaly>> {
    judge(census, |_| Ok(()))
}

/// Finds the bursts, and stores which observations belong to one, so that those replace no other.
pub(crate) fn mark_bursts(census: &Census) -> StoreResult<Vec<Anomaly>> {
    census.atomically(|| {
        let mut marked_before = store::domains_with_suspects(census)?;
        let anomalies = judge(census, |history| {
            marked_before.remove(&history.id);
            store::mark_suspects(census, history)
        })?;
        for id in marked_before {
            let mut history = store::find_history(census, Scope::Id(id))?.unwrap_or_default();
            history.observations.iter_mut().for_each(|it| it.is_suspect = false);
            store::mark_suspects(census, &history)?;
        }
        Ok(anomalies)
    })
}

/// Calls `take` with each domain that is in a burst, whose observations are marked accordingly.
fn judge(
    census: &Census,
    mut take: impl FnMut(&History) -> StoreResult<()>,
) -> StoreResult<Vec<Anomaly>> {
    let mut scan = Scan { census, bursts: Vec::new() };
    if !store::is_import(census)? {
        scan.add_pass(Pass::RUN)?;
    }
    for pass in store::passes_of_kind(census, PassKind::Recheck)? {
        if !store::pass_record::<StoredSelection>(census, pass)?.selection.trust_bursts {
            scan.add_pass(pass)?;
        }
    }
    if !scan.bursts.is_empty() {
        store::each_history::<StoreError>(census, Scope::All, |history| {
            if scan.mark(history)? { take(history) } else { Ok(()) }
        })?;
    }
    Ok(scan.bursts.iter().map(|burst| burst.describe(census)).collect())
}

struct Scan<'c> {
    census: &'c Census,
    bursts: Vec<Burst>,
}

impl Scan<'_> {
    fn add_pass(&mut self, pass: Pass) -> StoreResult<()> {
        let candidates = self.candidates(pass)?;
        if candidates.is_empty() {
            return Ok(());
        }
        let in_run = self.rates_in_run(candidates.iter().map(|(_, segment)| &segment.value))?;
        let mut baselines = in_run.clone();
        for (_, Segment { value, rate, .. }) in candidates.iter().filter(|_| pass == Pass::RUN) {
            baselines
                .entry(value.clone())
                .and_modify(|baseline| *baseline = baseline.without(*rate));
        }
        let is_all_portal = pass == Pass::RUN && self.is_all_portal(&in_run)?;
        for (worker, segment) in candidates {
            let (baseline, run) = (baselines[&segment.value], in_run[&segment.value]);
            let stands_out = baseline.domains as f64 >= (MIN_REST * run.domains as f64).max(1.0)
                && segment.rate.share() >= MIN_RATIO * baseline.share()
                && segment.rate.is_abnormal(baseline);
            if stands_out || is_all_portal {
                self.add_burst(pass, worker, segment, baseline);
            }
        }
        Ok(())
    }

    /// A portal that answers for a whole run leaves nothing to compare with. It shows in that nearly
    /// every domain has only plain HTTP and one more sign, and none has a file or even a 404.
    fn is_all_portal(&self, rates: &HashMap<Feature, Rate>) -> StoreResult<bool> {
        let is_general =
            |rate: &Rate| rate.failed >= MIN_DOMAINS_IN_WHOLE_RUN && rate.share() >= 1.0 - MIN_REST;
        Ok(rates.get(&Feature::PlainHttp).is_some_and(is_general)
            && rates.values().filter(|rate| is_general(rate)).count() > 1
            && !store::run_has_file_or_404(self.census)?)
    }

    /// Reads each worker's domains in the list's order. By time of probe, the domains of a shared
    /// address would seem to come together, since they wait for it.
    fn candidates(&self, pass: Pass) -> StoreResult<Vec<(String, Segment<Feature>)>> {
        let (scope, min_hits) = match pass {
            Pass::RUN => (Scope::All, MIN_DOMAINS_IN_RUN),
            _ => (Scope::SelectedBy(pass), MIN_DOMAINS_IN_RECHECK),
        };
        let mut workers = BTreeMap::new();
        store::each_history::<StoreError>(self.census, scope, |history| {
            let Some(nth) = history.observations.iter().position(|it| it.pass == pass) else {
                return Ok(());
            };
            let observation = &history.observations[nth];
            if history.is_listed && !has_no_address(observation) {
                let new = || [(); 3].map(|()| SegmentFinder::new(min_hits));
                let finders = workers.entry(observation.worker.clone()).or_insert_with(new);
                for (finder, feature) in finders.iter_mut().zip(self.new_features(history, nth)?) {
                    finder.push(feature, observation.probed_at);
                }
            }
            Ok(())
        })?;
        let segments = |(worker, finders): (String, [SegmentFinder<Feature>; 3])| {
            let segments = finders.into_iter().flat_map(SegmentFinder::finish);
            segments.map(move |segment| (worker.clone(), segment))
        };
        Ok(workers.into_iter().flat_map(segments).collect())
    }

    /// The features of an observation that a portal could have made, without those that the domain
    /// had before. A recheck of parked domains is alike for a good reason.
    fn new_features(&self, history: &History, nth: usize) -> StoreResult<Features> {
        if !could_be_a_portal(&history.observations[nth]) {
            return Ok(Features::default());
        }
        let mut features = features_of(self.census, &history.name, &history.observations[nth])?;
        for earlier in &history.observations[..nth] {
            if self.burst_of(history, earlier)?.is_none() {
                let known = features_of(self.census, &history.name, earlier)?;
                features =
                    features.map(|feature| feature.filter(|it| !known.contains(&Some(it.clone()))));
            }
        }
        Ok(features)
    }

    /// How common each feature is among the run's domains that are in no burst found so far.
    fn rates_in_run<'f>(
        &self,
        features: impl Iterator<Item = &'f Feature>,
    ) -> StoreResult<HashMap<Feature, Rate>> {
        let (mut counts, mut domains) = (HashMap::<_, _>::from_iter(features.map(|it| (it, 0))), 0);
        store::each_history::<StoreError>(self.census, Scope::All, |history| {
            let first = &history.observations[0];
            if history.is_listed
                && !has_no_address(first)
                && self.burst_of(history, first)?.is_none()
            {
                domains += 1;
                for feature in features_of(self.census, &history.name, first)?.iter().flatten() {
                    counts.get_mut(feature).into_iter().for_each(|count| *count += 1);
                }
            }
            Ok(())
        })?;
        Ok(counts.into_iter().map(|(it, failed)| (it.clone(), Rate { failed, domains })).collect())
    }

    /// One portal shows several signs, so segments that overlap in time make one burst.
    fn add_burst(&mut self, pass: Pass, worker: String, segment: Segment<Feature>, baseline: Rate) {
        let Segment { value, rate, times } = segment;
        let overlaps = |burst: &&mut Burst| {
            (burst.pass, &burst.worker) == (pass, &worker)
                && burst.times[0] <= times[1]
                && times[0] <= burst.times[1]
        };
        if let Some(burst) = self.bursts.iter_mut().find(overlaps) {
            burst.times = [burst.times[0].min(times[0]), burst.times[1].max(times[1])];
            burst.features.extend((!burst.features.contains(&value)).then_some(value));
            return;
        }
        let (features, [domains, rechecked, mended]) = (vec![value], [0; 3]);
        self.bursts.push(Burst {
            pass,
            worker,
            features,
            times,
            rate,
            baseline,
            domains,
            rechecked,
            mended,
        });
    }

    fn burst_of(
        &self,
        history: &History,
        observation: &StoredObservation,
    ) -> StoreResult<Option<usize>> {
        let is_during = |burst: &Burst| {
            (burst.pass, &burst.worker) == (observation.pass, &observation.worker)
                && (burst.times[0]..=burst.times[1]).contains(&observation.probed_at)
        };
        if !could_be_a_portal(observation) || !self.bursts.iter().any(is_during) {
            return Ok(None);
        }
        let features = features_of(self.census, &history.name, observation)?;
        let is_alike = |burst: &Burst| {
            // Some real sites have only plain HTTP too, so that counts only where nothing else is shared.
            let telling = burst
                .features
                .iter()
                .filter(|&it| *it != Feature::PlainHttp || burst.features.len() == 1);
            features.iter().flatten().any(|own| telling.clone().any(|shared| shared == own))
        };
        Ok(self.bursts.iter().position(|burst| is_during(burst) && is_alike(burst)))
    }

    /// Marks and counts the domain's observations that are in a burst, and returns whether any is.
    fn mark(&mut self, history: &mut History) -> StoreResult<bool> {
        let (mut has_later, mut has_trusted_later) = (false, false);
        for nth in (0..history.observations.len()).rev() {
            let burst = self.burst_of(history, &history.observations[nth])?;
            if let Some(burst) = burst.map(|burst| &mut self.bursts[burst]) {
                burst.domains += 1;
                burst.rechecked += usize::from(has_later);
                burst.mended += usize::from(has_trusted_later);
            }
            let observation = &mut history.observations[nth];
            observation.is_suspect = burst.is_some();
            has_later |= observation.pass.kind == PassKind::Recheck;
            has_trusted_later |= observation.pass.kind == PassKind::Recheck && burst.is_none();
        }
        Ok(history.observations.iter().any(|observation| observation.is_suspect))
    }
}

impl Burst {
    fn describe(&self, census: &Census) -> Anomaly {
        let status = match self.domains {
            domains if self.mended == domains => AnomalyStatus::Resolved,
            domains if self.rechecked == domains => AnomalyStatus::Persists,
            _ => AnomalyStatus::Open,
        };
        let (since, until) = (Some(self.times[0]), Some(Time(self.times[1].0 + 1)));
        let filter =
            Filter { since, until, workers: vec![self.worker.clone()], ..Filter::default() };
        let rate = Rate { failed: self.domains, domains: self.rate.domains.max(self.domains) };
        Anomaly {
            sign: Sign::Burst(self.features[0].sign()),
            pass: self.pass.kind,
            shared: self.features.iter().map(Feature::to_string).collect(),
            since,
            until,
            worker: Some(self.worker.clone()),
            rate,
            share: rate.share(),
            usual_share: self.baseline.share(),
            share_now: Rate { failed: self.domains - self.mended, ..rate }.share(),
            status,
            recheck: (status != AnomalyStatus::Resolved)
                .then(|| recheck_command(census.path(), &filter)),
        }
    }
}
