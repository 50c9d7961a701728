//! Failure rates by time and by worker, since an average over the whole run hides a bad hour.

mod bursts;
mod failure_class;
mod scan;
mod timeline;

use std::collections::BTreeMap;
use std::iter::Sum;
use std::ops::AddAssign;
use std::path::Path;

use gatepost_evidence::State;
use serde::Serialize;
use strum::IntoEnumIterator;

pub use self::bursts::BurstSign;
pub(crate) use self::bursts::{find_bursts, mark_bursts};
use self::failure_class::DomainResults;
pub use self::failure_class::FailureClass;
pub use self::scan::Rate;
use self::scan::{Span, abnormal_spans};
use self::timeline::Timeline;
use crate::error::StoreResult;
use crate::model::{File, Filter, History, PassKind, Time, flag};
use crate::store::Census;

const WINDOWS: usize = 40;
const MIN_WINDOW_DOMAINS: usize = 50;
/// A domain that follows a suspect one by less than this is taken to be in its burst, since a dead domain is never suspect.
const BURST_GAP: usize = 20;

/// Unweighted failure rates of the run itself, before any recheck. A class without a response is a
/// share of all domains, and any other class is a share of the domains that responded.
#[derive(Debug, Default, Serialize)]
pub struct Quality {
    /// Each failure class's rate over time, in windows with about equal numbers of domains.
    pub windows: BTreeMap<FailureClass, Vec<Window>>,
    pub workers: BTreeMap<String, BTreeMap<FailureClass, Rate>>,
    pub anomalies: Vec<Anomaly>,
}

#[derive(Debug, Serialize)]
pub struct Window {
    pub since: Time,
    pub until: Time,
    #[serde(flatten)]
    pub rate: Rate,
}

/// A window of time, or a worker, with far more failures of one class than the rest of the run, or
/// with a burst of answers that are alike.
#[derive(Debug, Serialize)]
pub struct Anomaly {
    pub sign: Sign,
    pub pass: PassKind,
    /// For a burst, each thing that its answers have in common, in words.
    pub shared: Vec<String>,
    pub since: Option<Time>,
    pub until: Option<Time>,
    pub worker: Option<String>,
    #[serde(flatten)]
    pub rate: Rate,
    pub share: f64,
    /// The share of this failure class in the rest of the run.
    pub usual_share: f64,
    /// The share that is still unknown after the rechecks, for any reason.
    pub share_now: f64,
    pub status: AnomalyStatus,
    /// The command that probes these domains again, unless the anomaly is resolved.
    pub recheck: Option<String>,
}

#[derive(Clone, Copy, Debug, Eq, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Sign {
    Failures(FailureClass),
    Burst(BurstSign),
}

#[derive(Clone, Copy, Debug, Eq, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum AnomalyStatus {
    Open,
    #[serde(rename = "mended")]
    Resolved,
    /// Nearly all the domains were rechecked, and too many are still unknown.
    Persists,
}

#[derive(Clone, Copy, Default)]
struct Bucket {
    rate: Rate,
    /// Domains for which the class's file was unknown at first, for any reason.
    unknown: usize,
    /// How many of the failed domains are still unknown after the rechecks.
    still_unknown: usize,
    /// How many of the failed domains still have their first result.
    unrechecked: usize,
    /// The first and the last probe time of the failed domains.
    probed: Option<(Time, Time)>,
}

/// The counts of one failure class.
#[derive(Default)]
struct ClassCounts {
    timeline: Timeline<Bucket>,
    workers: BTreeMap<String, Bucket>,
}

#[derive(Default)]
pub(super) struct Counter {
    classes: BTreeMap<FailureClass, ClassCounts>,
    /// How many of the next domains are left out for following a suspect one.
    to_skip: usize,
}

impl Counter {
    /// Takes the domains in the list's order. A burst is left out, since a portal answers even for
    /// sites that would fail, and the rest of the run would look abnormal beside it.
    pub(super) fn add(&mut self, history: &History) {
        let results =
            |[llms, robots]: [Option<_>; 2]| Some(DomainResults { llms: llms?, robots: robots? });
        let files = [File::Llms, File::Robots];
        let first = results(files.map(|file| history.first(file)));
        let Some((first, now)) = first.zip(results(files.map(|file| history.current(file)))) else {
            return;
        };
        let (first_class, observation) = (FailureClass::of(first), first.llms.observation);
        self.to_skip =
            if observation.is_suspect { BURST_GAP } else { self.to_skip.saturating_sub(1) };
        if self.to_skip > 0 {
            return;
        }
        let has_answered = first.llms.state() != State::Unreachable;
        for class in FailureClass::iter().filter(|class| class.is_no_response() || has_answered) {
            let has_failed = first_class == Some(class);
            let bucket = Bucket {
                rate: Rate { failed: has_failed.into(), domains: 1 },
                unknown: class.is_file_unknown(first).into(),
                still_unknown: (has_failed && class.is_file_unknown(now)).into(),
                unrechecked: (has_failed
                    && class.file_result(now).observation.id == observation.id)
                    .into(),
                probed: has_failed.then_some((observation.probed_at, observation.probed_at)),
            };
            // Live domains wait for an address permit and dead domains do not, so by probe time the
            // dead would seem to come in bursts. They are placed by `taken_at` instead.
            let at =
                if class.is_no_response() { observation.taken_at } else { observation.probed_at };
            // After a crash, slow domains are probed again together, which would look like a burst.
            let at = Time(at.0 - observation.late_by);
            self.classes.entry(class).or_default().add(at, &observation.worker, bucket);
        }
    }

    pub(super) fn finish(self, census: &Census) -> StoreResult<Quality> {
        let db = census.path();
        let mut quality = Quality { anomalies: find_bursts(census)?, ..Quality::default() };
        for (class, ClassCounts { timeline, workers }) in self.classes {
            let (times, buckets): (Vec<[Time; 2]>, Vec<Bucket>) = timeline.into_buckets().unzip();
            let Bucket { rate: all, unknown, .. } = buckets.iter().sum();
            if all.failed > 0 {
                quality.windows.insert(class, windows(&times, &buckets, all.domains));
                quality.anomalies.extend(abnormal_windows(class, &times, &buckets, db));
            }
            for (worker, bucket) in workers {
                let (rate, unknown) = (all - bucket.rate, unknown - bucket.unknown);
                let rest = Bucket { rate, unknown, ..Bucket::default() };
                if bucket.rate.is_abnormal(rest.rate) {
                    let filter = Filter { workers: vec![worker.clone()], ..class.filter() };
                    let anomaly = Anomaly::of(class, bucket, rest, &filter, db);
                    quality.anomalies.push(Anomaly { worker: Some(worker.clone()), ..anomaly });
                }
                quality.workers.entry(worker).or_default().insert(class, bucket.rate);
            }
        }
        Ok(quality)
    }
}

impl ClassCounts {
    fn add(&mut self, at: Time, worker: &str, bucket: Bucket) {
        self.timeline.add(at, bucket);
        match self.workers.get_mut(worker) {
            Some(sum) => *sum += bucket,
            None => _ = self.workers.insert(worker.to_owned(), bucket),
        }
    }
}

fn windows(times: &[[Time; 2]], buckets: &[Bucket], domains: usize) -> Vec<Window> {
    let count = (domains / MIN_WINDOW_DOMAINS).clamp(1, WINDOWS);
    let (mut windows, mut before) = (BTreeMap::new(), 0);
    for (&[since, until], &Bucket { rate, .. }) in times.iter().zip(buckets) {
        let nth = (before + rate.domains / 2) * count / domains;
        let window = windows.entry(nth).or_insert(Window { since, until, rate: Rate::default() });
        (window.until, window.rate) = (until, window.rate + rate);
        before += rate.domains;
    }
    windows.into_values().collect()
}

fn abnormal_windows(
    class: FailureClass,
    times: &[[Time; 2]],
    buckets: &[Bucket],
    db: &Path,
) -> Vec<Anomaly> {
    let spans = abnormal_spans(buckets.iter().map(|bucket| bucket.rate).collect());
    let is_normal = |nth: &usize| spans.iter().all(|span| !span.likeliest.contains(nth));
    let baseline: Bucket = (0..buckets.len()).filter(is_normal).map(|nth| &buckets[nth]).sum();
    let describe = |Span { likeliest, widest }: &Span| {
        let (first, last) = buckets[widest.clone()].iter().sum::<Bucket>().probed.unzip();
        let filter =
            Filter { since: first, until: last.map(|Time(last)| Time(last + 1)), ..class.filter() };
        Anomaly {
            since: Some(times[likeliest.start][0]),
            until: Some(times[likeliest.end - 1][1]),
            ..Anomaly::of(class, buckets[likeliest.clone()].iter().sum(), baseline, &filter, db)
        }
    };
    spans.iter().map(describe).collect()
}

impl Anomaly {
    fn of(
        class: FailureClass,
        Bucket { rate, still_unknown, unrechecked, .. }: Bucket,
        baseline: Bucket,
        filter: &Filter,
        db: &Path,
    ) -> Self {
        let now = Rate { failed: still_unknown, ..rate };
        // Even after a good recheck, the baseline share of the failed domains stays unknown.
        let unknown = Rate { failed: baseline.unknown, ..baseline.rate }.share();
        let expected = baseline.rate.share() + (rate.share() - baseline.rate.share()) * unknown;
        let status = if still_unknown < rate.failed && now.is_near(expected) {
            AnomalyStatus::Resolved
        } else if unrechecked <= rate.failed / 10 {
            AnomalyStatus::Persists
        } else {
            AnomalyStatus::Open
        };
        // A recheck may have replaced one unknown state with another.
        let filter = if unrechecked < rate.failed { &class.widen(filter.clone()) } else { filter };
        Self {
            sign: Sign::Failures(class),
            pass: PassKind::Run,
            shared: Vec::new(),
            since: None,
            until: None,
            worker: None,
            rate,
            share: rate.share(),
            usual_share: baseline.rate.share(),
            share_now: now.share(),
            status,
            recheck: (status != AnomalyStatus::Resolved).then(|| recheck_command(db, filter)),
        }
    }
}

fn recheck_command(db: &Path, filter: &Filter) -> String {
    format!("gatepost census recheck {} {}", flag("db", &db.to_string_lossy()), filter.flags())
}

impl AddAssign for Bucket {
    fn add_assign(&mut self, other: Self) {
        let spans = self.probed.into_iter().chain(other.probed);
        *self = Self {
            rate: self.rate + other.rate,
            unknown: self.unknown + other.unknown,
            still_unknown: self.still_unknown + other.still_unknown,
            unrechecked: self.unrechecked + other.unrechecked,
            probed: spans.reduce(|one, other| (one.0.min(other.0), one.1.max(other.1))),
        };
    }
}

impl<'a> Sum<&'a Self> for Bucket {
    fn sum<I: Iterator<Item = &'a Self>>(buckets: I) -> Self {
        let mut sum = Self::default();
        buckets.for_each(|&bucket| sum += bucket);
        sum
    }
}
