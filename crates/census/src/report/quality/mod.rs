//! The run's quality by time of probe and by worker. A run-wide average hides a bad hour.

mod scan;
mod sign;
mod timeline;

use std::collections::BTreeMap;
use std::iter::Sum;
use std::ops::AddAssign;
use std::path::Path;

use gatepost_evidence::State;
use serde::Serialize;
use strum::IntoEnumIterator;

pub use self::scan::Rate;
use self::scan::{Stretch, abnormal_stretches};
use self::sign::Answers;
pub use self::sign::Sign;
use self::timeline::Timeline;
use crate::filter::flag;
use crate::history::History;
use crate::{File, Filter, Time};

const WINDOWS: usize = 40;
const MIN_WINDOW_DOMAINS: usize = 50;

/// Of the run as it went, before any recheck, and not weighted. Silence is a share of all domains,
/// and any other sign of those that answered.
#[derive(Debug, Default, Serialize)]
pub struct Quality {
    /// For each sign that was seen, in order of time, each with about as many domains.
    pub windows: BTreeMap<Sign, Vec<Window>>,
    pub workers: BTreeMap<String, BTreeMap<Sign, Rate>>,
    pub anomalies: Vec<Anomaly>,
}

#[derive(Debug, Serialize)]
pub struct Window {
    pub since: Time,
    pub until: Time,
    #[serde(flatten)]
    pub rate: Rate,
}

/// A window of time, or else a worker, with much more of one sign than the rest of the run.
#[derive(Debug, Serialize)]
pub struct Anomaly {
    pub sign: Sign,
    pub since: Option<Time>,
    pub until: Option<Time>,
    pub worker: Option<String>,
    #[serde(flatten)]
    pub rate: Rate,
    pub share: f64,
    /// In the rest of the run.
    pub usual_share: f64,
    /// Those of them that any rechecks have left unknown, for whatever reason.
    pub share_now: f64,
    pub status: Status,
    /// The command that probes them again, unless it is mended.
    pub recheck: Option<String>,
}

#[derive(Clone, Copy, Debug, Eq, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Open,
    Mended,
    /// Nearly all were rechecked, and too many are still unknown.
    Persists,
}

#[derive(Clone, Copy, Default)]
struct Cell {
    rate: Rate,
    /// Those that were at first as unknown as the troubled, for any reason.
    unsettled: usize,
    /// Of the troubled: those still unknown, those with no later answer, and when all were probed.
    still: usize,
    unrechecked: usize,
    probed: Option<(Time, Time)>,
}

/// One sign's counts.
#[derive(Default)]
struct Track {
    timeline: Timeline<Cell>,
    workers: BTreeMap<String, Cell>,
}

#[derive(Default)]
pub(super) struct Counter(BTreeMap<Sign, Track>);

impl Counter {
    pub(super) fn add(&mut self, history: &History) {
        let answers =
            |[llms, robots]: [Option<_>; 2]| Some(Answers { llms: llms?, robots: robots? });
        let files = [File::Llms, File::Robots];
        let first = answers(files.map(|file| history.first(file)));
        let Some((first, now)) = first.zip(answers(files.map(|file| history.current(file)))) else {
            return;
        };
        let (had, observation) = (Sign::of(first), first.llms.observation);
        let has_answered = first.llms.state() != State::Unreachable;
        for sign in Sign::iter().filter(|sign| sign.is_silence() || has_answered) {
            let is_troubled = had == Some(sign);
            let cell = Cell {
                rate: Rate { troubled: is_troubled.into(), domains: 1 },
                unsettled: sign.is_unsettled(first).into(),
                still: (is_troubled && sign.is_unsettled(now)).into(),
                unrechecked: (is_troubled && sign.subject(now).observation.id == observation.id)
                    .into(),
                probed: is_troubled.then_some((observation.probed_at, observation.probed_at)),
            };
            // Live domains wait for their address and dead ones do not, so by the time of the probe
            // the dead would seem to come in bursts.
            let at = if sign.is_silence() { observation.taken_at } else { observation.probed_at };
            // An interruption catches the slow and the retried, which are then probed together.
            let at = Time(at.0 - observation.late_by);
            self.0.entry(sign).or_default().add(at, &observation.worker, cell);
        }
    }

    pub(super) fn finish(self, db: &Path) -> Quality {
        let mut quality = Quality::default();
        for (sign, Track { timeline, workers }) in self.0 {
            let (times, cells): (Vec<[Time; 2]>, Vec<Cell>) = timeline.into_cells().unzip();
            let Cell { rate: all, unsettled, .. } = cells.iter().sum();
            if all.troubled > 0 {
                quality.windows.insert(sign, windows(&times, &cells, all.domains));
                quality.anomalies.extend(abnormal_windows(sign, &times, &cells, db));
            }
            for (worker, cell) in workers {
                let rest = Cell {
                    rate: all - cell.rate,
                    unsettled: unsettled - cell.unsettled,
                    ..Cell::default()
                };
                if cell.rate.is_abnormal(rest.rate) {
                    let filter = Filter { workers: vec![worker.clone()], ..sign.filter() };
                    let anomaly = Anomaly::of(sign, cell, rest, &filter, db);
                    quality.anomalies.push(Anomaly { worker: Some(worker.clone()), ..anomaly });
                }
                quality.workers.entry(worker).or_default().insert(sign, cell.rate);
            }
        }
        quality
    }
}

impl Track {
    fn add(&mut self, at: Time, worker: &str, cell: Cell) {
        self.timeline.add(at, cell);
        match self.workers.get_mut(worker) {
            Some(sum) => *sum += cell,
            None => _ = self.workers.insert(worker.to_owned(), cell),
        }
    }
}

fn windows(times: &[[Time; 2]], cells: &[Cell], domains: usize) -> Vec<Window> {
    let count = (domains / MIN_WINDOW_DOMAINS).clamp(1, WINDOWS);
    let (mut windows, mut before) = (BTreeMap::new(), 0);
    for (&[since, until], &Cell { rate, .. }) in times.iter().zip(cells) {
        let nth = (before + rate.domains / 2) * count / domains;
        let window = windows.entry(nth).or_insert(Window { since, until, rate: Rate::default() });
        (window.until, window.rate) = (until, window.rate + rate);
        before += rate.domains;
    }
    windows.into_values().collect()
}

fn abnormal_windows(sign: Sign, times: &[[Time; 2]], cells: &[Cell], db: &Path) -> Vec<Anomaly> {
    let stretches = abnormal_stretches(cells.iter().map(|cell| cell.rate).collect());
    let is_normal = |nth: &usize| stretches.iter().all(|stretch| !stretch.likeliest.contains(nth));
    let usual: Cell = (0..cells.len()).filter(is_normal).map(|nth| &cells[nth]).sum();
    let describe = |Stretch { likeliest, widest }: &Stretch| {
        let (first, last) = cells[widest.clone()].iter().sum::<Cell>().probed.unzip();
        let filter =
            Filter { since: first, until: last.map(|Time(last)| Time(last + 1)), ..sign.filter() };
        Anomaly {
            since: Some(times[likeliest.start][0]),
            until: Some(times[likeliest.end - 1][1]),
            ..Anomaly::of(sign, cells[likeliest.clone()].iter().sum(), usual, &filter, db)
        }
    };
    stretches.iter().map(describe).collect()
}

impl Anomaly {
    fn of(
        sign: Sign,
        Cell { rate, still, unrechecked, .. }: Cell,
        usual: Cell,
        filter: &Filter,
        db: &Path,
    ) -> Self {
        let now = Rate { troubled: still, ..rate };
        // Of the domains that a fault hid, the usual share turns out unknown in some other way.
        let unsettled = Rate { troubled: usual.unsettled, ..usual.rate }.share();
        let expected = usual.rate.share() + (rate.share() - usual.rate.share()) * unsettled;
        let status = if still < rate.troubled && now.is_near(expected) {
            Status::Mended
        } else if unrechecked <= rate.troubled / 10 {
            Status::Persists
        } else {
            Status::Open
        };
        // A recheck may have traded one unknown state for another.
        let filter = if unrechecked < rate.troubled { &sign.widen(filter.clone()) } else { filter };
        let command = || {
            format!(
                "gatepost census recheck {} {}",
                flag("db", &db.to_string_lossy()),
                filter.flags()
            )
        };
        Self {
            sign,
            since: None,
            until: None,
            worker: None,
            rate,
            share: rate.share(),
            usual_share: usual.rate.share(),
            share_now: now.share(),
            status,
            recheck: (status != Status::Mended).then(command),
        }
    }
}

impl AddAssign for Cell {
    fn add_assign(&mut self, other: Self) {
        let spans = self.probed.into_iter().chain(other.probed);
        *self = Self {
            rate: self.rate + other.rate,
            unsettled: self.unsettled + other.unsettled,
            still: self.still + other.still,
            unrechecked: self.unrechecked + other.unrechecked,
            probed: spans.reduce(|one, other| (one.0.min(other.0), one.1.max(other.1))),
        };
    }
}

impl<'a> Sum<&'a Self> for Cell {
    fn sum<I: Iterator<Item = &'a Self>>(cells: I) -> Self {
        let mut sum = Self::default();
        cells.for_each(|&cell| sum += cell);
        sum
    }
}
