//! The coordinator owns the census file. It queues the pending domains and commits the results.

use std::collections::HashSet;
use std::path::PathBuf;
use std::pin::pin;
use std::time::{Duration, Instant};

use gatepost_evidence::ANALYSER_VERSION;
use serde_json::json;

use super::connection::{QueueAddress, RedisConnection};
use super::result_writer::ResultWriter;
use super::streams::RunStreams;
use super::wire::{Fields, RunConfig, WorkBatch, decode, encode};
use crate::error::{CensusError, QueueError, StoreResult};
use crate::model::{Notice, SessionInfo};
use crate::probing::{Monitor, Progress, QueueState, SessionStats, SessionWork};
use crate::store::{self, Census, Pending};

const TICK: Duration = Duration::from_millis(100);
const RETRY_PAUSE: Duration = Duration::from_millis(500);
const NO_WORKER_AFTER: Duration = Duration::from_secs(10);
/// The most result batches that go into one commit.
const RESULTS_AT_ONCE: usize = 32;
/// The coordinator keeps this many batches ready, plus four for each busy worker.
const MIN_READY_BATCHES: usize = 64;
/// The most batches in the work stream, including leased ones.
const MAX_BATCHES: usize = 20_000;
const MAX_BATCH_DOMAINS: usize = 100;

pub struct CoordinatorOptions {
    pub queue: QueueAddress,
    /// How long a worker may be silent before its work goes to another.
    pub lease: Duration,
}

pub(crate) struct Coordinator {
    connection: RedisConnection,
    lease: Duration,
}

impl Coordinator {
    pub(crate) fn connect(
        CoordinatorOptions { queue, lease }: CoordinatorOptions,
        cacerts: &[PathBuf],
    ) -> Result<Self, CensusError> {
        Ok(Self { connection: RedisConnection::open(queue, cacerts)?, lease })
    }

    pub(crate) async fn coordinate(
        self,
        census: &Census,
        work: SessionWork,
        stop: impl Future<Output = ()>,
        monitor: &Monitor,
    ) -> Result<SessionStats, CensusError> {
        let mut state = CoordinatorState::new(self, census, work, monitor)?;
        let mut stop = pin!(stop);
        let before = state.results.tally.probed;
        state.report_progress();
        state.open()?;
        let is_finished = loop {
            let Some(pause) = state.round()? else { break true };
            tokio::select! {
                biased;
                () = &mut stop => break false,
                () = tokio::time::sleep(pause) => {}
            }
        };
        // If Redis is down, the keys expire by themselves.
        if state.connection.is_connected() {
            let _ = state.connection.call(|redis| state.streams.close(redis, is_finished));
        }
        state.results.close()?;
        let probed_now = state.results.tally.probed - before;
        Ok(SessionStats { probed_now, set_aside: state.set_aside.len(), seconds: 0.0 })
    }
}

struct CoordinatorState<'a> {
    connection: RedisConnection,
    streams: RunStreams,
    config: Fields,
    lease: Duration,
    results: ResultWriter<'a>,
    pending: Pending,
    /// When the streams were last opened. `None` after a failure, which may have emptied them.
    opened_at: Option<Instant>,
    had_streams: bool,
    /// Domains that were queued when the streams were opened. This sweep of the list skips them.
    already_queued: HashSet<i64>,
    /// Domains that are not queued again in this session, since workers kept dying on them.
    set_aside: HashSet<i64>,
    queue: QueueState,
    /// `None` once the user has been warned that there is no worker.
    without_workers_since: Option<Instant>,
    monitor: &'a Monitor,
}

impl<'a> CoordinatorState<'a> {
    fn new(
        Coordinator { connection, lease }: Coordinator,
        census: &'a Census,
        SessionWork { pass, settings, pending, notices }: SessionWork,
        monitor: &'a Monitor,
    ) -> Result<Self, CensusError> {
        let mut record = settings.to_json_value();
        record["lease"] = json!(lease.as_secs_f64());
        let session_info = SessionInfo::new("coordinator".to_owned(), record.to_string());
        let version = session_info.version.clone();
        let results = ResultWriter::open(census, pass, session_info)?;
        let config = RunConfig {
            version,
            analyser: ANALYSER_VERSION,
            lease,
            settings,
            domains: results.tally.domains,
            canaries: pending.canaries()?,
        };
        let mut state = Self {
            connection,
            streams: RunStreams::of(store::run_id(census, pass)?),
            config: encode(&config),
            lease,
            results,
            pending,
            opened_at: None,
            had_streams: false,
            already_queued: HashSet::new(),
            set_aside: HashSet::new(),
            queue: QueueState::default(),
            without_workers_since: Some(Instant::now()),
            monitor,
        };
        notices.iter().try_for_each(|notice| state.notify(notice))?;
        Ok(state)
    }

    /// Runs one round, and returns the pause before the next, or `None` when the pass is done.
    fn round(&mut self) -> Result<Option<Duration>, CensusError> {
        let (pause, failure) = match self.exchange() {
            Ok(pause) => (pause, None),
            Err(CensusError::Queue(error)) => (Some(RETRY_PAUSE), Some(error)),
            Err(error) => return Err(error),
        };
        self.opened_at = self.opened_at.filter(|_| failure.is_none());
        let connection_notice = self.connection.connection_notice(failure.as_ref());
        connection_notice.iter().try_for_each(|notice| self.notify(notice))?;
        self.report_progress();
        Ok(pause)
    }

    fn exchange(&mut self) -> Result<Option<Duration>, CensusError> {
        if self.opened_at.is_none()
            || !self.connection.call(|redis| self.streams.heartbeat(redis))?
        {
            self.open()?;
        }
        let is_behind = self.collect()?;
        // Workers could not renew leases while Redis was down, so they get one lease's time first.
        if self.opened_at.is_some_and(|opened_at| opened_at.elapsed() > self.lease) {
            self.reclaim()?;
        }
        self.queue = self.connection.call(|redis| self.streams.state(redis))?;
        let is_idle = self.queue.ready + self.queue.leased + self.queue.results == 0;
        let is_last_sweep = is_idle && self.pending.is_exhausted();
        if is_last_sweep {
            self.already_queued.clear();
            self.pending.rewind()?;
        }
        let enqueued = self.top_up()?;
        self.warn_if_no_worker()?;
        let is_finished = is_last_sweep && enqueued == 0
            || self.results.tally.probed == self.results.tally.domains;
        Ok((!is_finished).then_some(if is_behind { Duration::ZERO } else { TICK }))
    }

    /// Opens the streams, and takes over the work and results that are already in them.
    fn open(&mut self) -> Result<(), CensusError> {
        // Results are collected first, since a Redis that is full of them refuses to add keys.
        match self.collect() {
            Ok(_) | Err(CensusError::Queue(QueueError::Emptied)) => {}
            Err(error) => return Err(error),
        }
        self.already_queued.clear();
        let batches = |fields: &Fields| {
            let domains = decode(fields).into_iter().flat_map(|batch: WorkBatch| batch.domains);
            self.already_queued.extend(domains.map(|domain| domain.id));
        };
        let existed = self.connection.call(|redis| self.streams.open(redis, &self.config))?;
        self.connection.call(|redis| self.streams.each_batch(redis, batches))?;
        if std::mem::replace(&mut self.had_streams, true) && !existed {
            self.notify(&Notice::QueueEmptied)?;
        }
        // Any batch that ended in the meantime has its results in the stream by now.
        while self.collect()? {}
        self.pending.rewind()?;
        self.opened_at = Some(Instant::now());
        Ok(())
    }

    /// Commits waiting results and only then acknowledges them. Returns whether more may wait.
    fn collect(&mut self) -> Result<bool, CensusError> {
        let entries = self.connection.call(|redis| self.streams.results(redis, RESULTS_AT_ONCE))?;
        if entries.is_empty() {
            return Ok(false);
        }
        self.results.commit(&entries)?.iter().for_each(|notice| self.monitor.notify(notice));
        let ids = Vec::from_iter(entries.into_iter().map(|(id, _)| id));
        self.connection.call(|redis| self.streams.acknowledge_results(redis, &ids))?;
        Ok(ids.len() == RESULTS_AT_ONCE)
    }

    fn reclaim(&mut self) -> Result<(), CensusError> {
        let expired = self.connection.call(|redis| self.streams.reclaim(redis, self.lease))?;
        if expired.is_empty() {
            return Ok(());
        }
        self.notify(&Notice::LeaseExpired { batches: expired.len() })?;
        let mut requeued = Vec::new();
        for batch in expired.iter().filter_map(|(_, fields)| decode::<WorkBatch>(fields).ok()) {
            let domains = self.results.still_pending(batch.domains)?;
            match (WorkBatch { domains, ..batch }).after_expiry() {
                Ok(pieces) => requeued.extend(pieces.iter().map(encode)),
                Err(domains) if domains.is_empty() => {}
                Err(domains) => {
                    self.set_aside.extend(domains.iter().map(|domain| domain.id));
                    let domains = domains.into_iter().map(|domain| domain.name).collect();
                    self.notify(&Notice::SetAside { domains })?;
                }
            }
        }
        let ids = Vec::from_iter(expired.into_iter().map(|(id, _)| id));
        Ok(self.connection.call(|redis| self.streams.enqueue(redis, &requeued, &ids))?)
    }

    /// Tops up the work stream, and returns how many batches it added.
    fn top_up(&mut self) -> Result<usize, CensusError> {
        let QueueState { ready, leased, workers, .. } = self.queue;
        let room = (MIN_READY_BATCHES + 4 * workers)
            .min(MAX_BATCHES.saturating_sub(leased))
            .saturating_sub(ready);
        // Batches are smaller for a short list, so that it is still shared among the workers.
        let size = (self.results.tally.domains / 200).clamp(8, MAX_BATCH_DOMAINS);
        let mut domains = Vec::new();
        while domains.len() < room * size
            && let Some(domain) = self.pending.next_domain()?
        {
            let is_skipped =
                self.already_queued.remove(&domain.id) || self.set_aside.contains(&domain.id);
            domains.extend((!is_skipped).then_some(domain));
        }
        let batch = |domains: &[_]| encode(&WorkBatch { domains: domains.into(), expiries: 0 });
        let batches = Vec::from_iter(domains.chunks(size).map(batch));
        self.connection.call(|redis| self.streams.enqueue(redis, &batches, &[]))?;
        if !batches.is_empty() {
            tracing::debug!(batches = batches.len(), ready, leased, workers, "handed out work");
        }
        Ok(batches.len())
    }

    fn warn_if_no_worker(&mut self) -> StoreResult<()> {
        if self.queue.workers > 0 {
            self.without_workers_since = Some(Instant::now());
        }
        let is_overdue =
            self.without_workers_since.take_if(|since| since.elapsed() > NO_WORKER_AFTER).is_some();
        if is_overdue { self.notify(&Notice::NoWorker) } else { Ok(()) }
    }

    fn notify(&mut self, notice: &Notice) -> StoreResult<()> {
        self.monitor.notify(notice);
        self.results.store_notice(notice)
    }

    fn report_progress(&mut self) {
        let tally = self.results.tally.clone();
        let queue = Some(QueueState { is_connected: self.connection.is_connected(), ..self.queue });
        self.monitor.report(Progress { tally, queue, ..Progress::default() });
    }
}
