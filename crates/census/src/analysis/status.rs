//! `census status`: the progress of the latest pass, and each worker's rate and failures.

use std::collections::BTreeMap;

use gatepost_evidence::State;
use serde::Serialize;

use crate::error::StoreResult;
use crate::fleet::QueuedRun;
use crate::model::{PassKind, StateCounts, Time};
use crate::store::{self, Census};

/// The current rate is measured over this many milliseconds.
const RECENT_MS: i64 = 60_000;

/// The output of `census status`, from a census file, a queue, or both.
#[derive(Debug, Serialize)]
pub struct StatusOutput {
    #[serde(flatten)]
    pub status: Option<Status>,
    pub queue: Option<Vec<QueuedRun>>,
}

/// The progress of the latest pass.
#[derive(Debug, Serialize)]
pub struct Status {
    pub pass: PassKind,
    pub complete: bool,
    pub domains: usize,
    pub probed: usize,
    /// Domains a second, over the last minute.
    pub rate_now: f64,
    pub seconds_left: Option<f64>,
    pub workers: Vec<WorkerStatus>,
    /// The latest session's notices about domains that were set aside.
    pub set_aside_messages: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct WorkerStatus {
    pub worker: String,
    pub probed: usize,
    /// Domains a second, between the worker's first and last probe.
    pub rate: Option<f64>,
    pub rate_now: f64,
    pub last_probed_at: Time,
    /// The shares of the worker's domains with each of these llms.txt states.
    pub error_share: f64,
    pub blocked_share: f64,
    pub unreachable_share: f64,
}

struct Counts {
    states: StateCounts,
    recent: usize,
    first: Time,
    last: Time,
}

pub fn pass_status(census: &Census) -> StoreResult<Status> {
    let (pass, now, mut workers) =
        (store::latest_pass(census)?, Time::now(), BTreeMap::<String, Counts>::new());
    store::each_llms_state(census, pass, |worker, at, state| {
        let new = || Counts { states: StateCounts::default(), recent: 0, first: at, last: at };
        let counts = workers.entry(worker).or_insert_with(new);
        counts.states.0[state as usize] += 1;
        counts.recent += usize::from(now.0 - at.0 < RECENT_MS);
        (counts.first, counts.last) = (counts.first.min(at), counts.last.max(at));
    })?;
    let workers =
        Vec::from_iter(workers.into_iter().map(|(worker, counts)| counts.of(worker, now)));
    let domains = store::count_domains(census, pass)?;
    // An import may have many answers of one host, and knows of no host that it has not read.
    let probed = workers.iter().map(|worker| worker.probed).sum::<usize>().min(domains);
    let complete = store::archive_summary(census)?.map_or(probed == domains, |it| it.complete);
    let rate_now = workers.iter().fold(0.0, |sum, worker| sum + worker.rate_now);
    let set_aside = if complete { Vec::new() } else { store::set_aside_messages(census, pass)? };
    Ok(Status {
        pass: pass.kind,
        complete,
        domains,
        probed,
        rate_now,
        seconds_left: (!complete && rate_now > 0.0)
            .then(|| domains.saturating_sub(probed) as f64 / rate_now),
        workers,
        set_aside_messages: set_aside,
    })
}

impl Counts {
    fn of(self, worker: String, now: Time) -> WorkerStatus {
        let probed: usize = self.states.0.iter().sum();
        let [error_share, blocked_share, unreachable_share] =
            [State::Error, State::Blocked, State::Unreachable]
                .map(|state| self.states.of(state) as f64 / probed as f64);
        let per_second =
            |count: usize, milliseconds: i64| 1000.0 * count as f64 / milliseconds as f64;
        WorkerStatus {
            worker,
            probed,
            rate: (self.last > self.first)
                .then(|| per_second(probed - 1, self.last.0 - self.first.0)),
            rate_now: per_second(self.recent, (now.0 - self.first.0).clamp(1, RECENT_MS)),
            last_probed_at: self.last,
            error_share,
            blocked_share,
            unreachable_share,
        }
    }
}
