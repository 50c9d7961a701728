//! The live state of a job, which the progress bar and `--metrics` read while it runs.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use gatepost_text::{count, grouped};
use serde::Serialize;
use strum::VariantNames;

use crate::model::{Notice, Tally};

#[derive(Clone, Debug, Default)]
pub struct Progress {
    /// All that is stored, including control groups and earlier sessions.
    pub tally: Tally,
    pub in_flight: usize,
    /// Domains that wait for their address, or for a retry.
    pub waiting: usize,
    pub is_paused: bool,
    /// The state of Redis, on a coordinator or a worker.
    pub queue: Option<QueueState>,
}

/// The state of a run's streams. On a worker, only `is_connected` is set.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct QueueState {
    #[serde(skip)]
    pub is_connected: bool,
    /// Batches that wait for a worker.
    pub ready: usize,
    pub leased: usize,
    /// Result batches that wait to be committed.
    pub results: usize,
    /// Workers that hold a batch.
    pub workers: usize,
}

#[derive(Default)]
pub(super) struct MonitorState {
    /// The tally at the start. Counters are relative to it, so that a resumed run shows no burst.
    pub first_tally: Tally,
    pub progress: Progress,
    /// When the job last reported progress. `None` until it has started to probe.
    pub reported_at: Option<Instant>,
    /// How many notices there have been of each kind.
    pub notices: [usize; Notice::VARIANTS.len()],
}

/// A handle on the state. The job writes through one clone, and any thread may read another.
#[derive(Clone, Default)]
pub struct Monitor(Arc<Mutex<MonitorState>>);

impl Monitor {
    /// Returns the latest progress, or `None` before probing has started.
    pub fn progress(&self) -> Option<Progress> {
        let state = self.state();
        state.reported_at.map(|_| state.progress.clone())
    }

    /// Replaces the progress. A scheduler knows nothing of the queue, so `None` keeps that state.
    pub(crate) fn report(&self, progress: Progress) {
        let mut state = self.state();
        if state.reported_at.replace(Instant::now()).is_none() && progress.tally.probed > 0 {
            let probed = grouped(progress.tally.probed);
            let domains = count(progress.tally.domains, "domain");
            tracing::info!("resuming: {probed} of {domains} are stored");
            state.first_tally.clone_from(&progress.tally);
        }
        state.progress = Progress { queue: progress.queue.or(state.progress.queue), ..progress };
    }

    /// Logs the notice as a warning, and counts it for the metrics.
    pub(crate) fn notify(&self, notice: &Notice) {
        tracing::warn!("{notice}");
        if let Some(kind) = Notice::VARIANTS.iter().position(|&kind| kind == <&str>::from(notice)) {
            self.state().notices[kind] += 1;
        }
    }

    pub(crate) fn set_queue_connected(&self, is_connected: bool) {
        self.state().progress.queue.get_or_insert_default().is_connected = is_connected;
    }

    pub(crate) fn is_paused(&self) -> bool {
        self.state().progress.is_paused
    }

    pub(super) fn state(&self) -> MutexGuard<'_, MonitorState> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[cfg(test)]
mod tests {
    use gatepost_metrics::Monitored;

    use super::*;

    #[test]
    fn counters_start_at_the_resumed_tally_and_the_queue_state_outlives_a_report() {
        let monitor = Monitor::default();
        assert_eq!(monitor.readiness(), Err("starting"));
        monitor.set_queue_connected(false);
        for probed in [40, 47] {
            let tally = Tally { probed, domains: 100, ..Tally::default() };
            monitor.report(Progress { tally, ..Progress::default() });
        }
        monitor.notify(&Notice::NoWorker);
        assert_eq!(
            (monitor.liveness(), monitor.readiness()),
            (Ok(()), Err("Redis does not answer"))
        );
        let scrape = monitor.scrape();
        assert!(scrape.contains("_probed_total 7\n"), "{scrape}");
        assert!(scrape.contains("_notices_total{kind=\"no-worker\"} 1\n"), "{scrape}");
    }
}
