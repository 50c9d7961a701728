//! A worker's second thread, which leases batches, renews the leases and sends the results.

use std::collections::HashMap;
use std::net::IpAddr;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::Receiver;
use std::time::{Duration, Instant};

use tokio::sync::mpsc::UnboundedSender;

use super::connection::RedisConnection;
use super::leases::LeasedBatches;
use super::streams::{RunStreams, live_runs, sync_pauses};
use super::wire::{ResultBatch, decode, encode};
use crate::error::QueueError;
use crate::model::Tally;
use crate::probing::{Monitor, ResultMessage, ResultReceiver};

const GATHER_TIME: Duration = Duration::from_millis(20);
const SYNC_EVERY: Duration = Duration::from_millis(100);
const DELIVER_EVERY: Duration = Duration::from_millis(250);
const CHECK_OTHER_RUNS_EVERY: Duration = Duration::from_secs(1);
const RETRY_PAUSE: Duration = Duration::from_millis(500);
/// A worker serves one run for this long before it switches to another that is waiting.
const TIME_SLICE: Duration = Duration::from_secs(60);
/// With this many result batches in Redis, a worker sends no more and takes no more work.
const MAX_RESULTS: usize = 256;
const MAX_RESULT_BATCH_BYTES: usize = 512 << 10;

/// Flags that the probing thread sets and the queue client reads.
#[derive(Default)]
pub(super) struct WorkerFlags {
    /// The probing thread's heartbeat. The queue client clears the flag at each lease renewal, and
    /// renews nothing until the flag is set again.
    pub is_alive: AtomicBool,
    pub is_draining: AtomicBool,
}

/// All that the queue client needs to serve one run.
pub(super) struct Subscription {
    pub streams: RunStreams,
    /// The config's checksum, which changes if the coordinator restarts with other settings.
    pub checksum: Option<Vec<u8>>,
    pub lease: Duration,
    pub incompatible_runs: Vec<String>,
    pub consumer: String,
    pub leases: LeasedBatches,
    pub batch: ResultBatch,
    pub receiver: ResultReceiver,
    pub back_offs: Receiver<(IpAddr, Duration)>,
    pub flags: Arc<WorkerFlags>,
    /// Passes the pauses that any worker has published to the probing thread.
    pub shared_pauses: UnboundedSender<(IpAddr, Duration)>,
    pub monitor: Monitor,
}

/// Holds the time at which a periodic task is next due.
struct Timer(Instant);

impl Timer {
    fn is_due(&mut self, every: Duration) -> bool {
        let now = Instant::now();
        let is_due = now >= self.0;
        self.0 = if is_due { now + every } else { self.0 };
        is_due
    }
}

pub(super) struct QueueClient<'l> {
    connection: &'l mut RedisConnection,
    run: Subscription,
    began: Instant,
    tally: Tally,
    batch_bytes: usize,
    last_pause_id: String,
    /// Whether the results stream had room at the last sync.
    has_room: bool,
    has_work: bool,
    has_coordinator: bool,
    sync: Timer,
    delivery: Timer,
    renewal: Timer,
    other_runs_check: Timer,
}

impl<'l> QueueClient<'l> {
    pub(super) fn new(connection: &'l mut RedisConnection, run: Subscription) -> Self {
        let began = Instant::now();
        let [sync, delivery, renewal, other_runs_check] = [began; 4].map(Timer);
        let (tally, last_pause_id) = (run.receiver.tally(), "0".to_owned());
        Self {
            connection,
            run,
            began,
            tally,
            batch_bytes: 0,
            last_pause_id,
            has_room: true,
            has_work: true,
            has_coordinator: true,
            sync,
            delivery,
            renewal,
            other_runs_check,
        }
    }

    /// Runs until the scheduler ends or a lease is lost. Returns the tally of all delivered so far.
    pub(super) fn serve(mut self) -> Tally {
        loop {
            let outcome = self.exchange();
            if let Some(notice) = self.connection.connection_notice(outcome.as_ref().err()) {
                self.run.monitor.set_queue_connected(self.connection.is_connected());
                self.run.monitor.notify(&notice);
            }
            match outcome {
                Ok(true) if !self.run.receiver.is_finished() => self.gather(GATHER_TIME),
                Ok(_) | Err(QueueError::Emptied) => break,
                Err(_) if self.run.flags.is_draining.load(Relaxed) => break,
                Err(_) => self.gather(RETRY_PAUSE),
            }
        }
        // If giving the batches back fails, their leases simply expire.
        let _ = self.deliver(&self.run.leases.ids()).and_then(|()| {
            self.connection.call(|redis| self.run.streams.leave(redis, &self.run.consumer))
        });
        self.tally
    }

    fn gather(&mut self, time: Duration) {
        let due = Instant::now() + time;
        while self.batch_bytes < MAX_RESULT_BATCH_BYTES
            && let Some(delivery) = self.run.receiver.next_before(due)
        {
            match delivery {
                ResultMessage::Observation(observation) => {
                    self.run.leases.finish(observation.domain);
                    self.batch_bytes += observation.bytes();
                    self.run.batch.add(observation);
                }
                ResultMessage::Notice(notice) => self.run.batch.notices.push(notice),
            }
        }
        if !self.has_room || !self.connection.is_connected() {
            std::thread::sleep(due.saturating_duration_since(Instant::now()));
        }
    }

    /// Does one round of calls to Redis, and returns whether to go on.
    fn exchange(&mut self) -> Result<bool, QueueError> {
        let is_paused = self.run.monitor.is_paused();
        let is_draining = self.run.flags.is_draining.load(Relaxed);
        self.sync()?;
        let is_ending = is_draining || !self.has_coordinator;
        let is_stuck = is_paused || !self.has_room;
        if !self.renew()? || is_ending && is_stuck {
            return Ok(false);
        }
        if is_paused || is_draining {
            self.run.leases.withdraw();
        }
        if is_ending || self.should_switch_run()? {
            self.run.leases.close();
        }
        if self.has_room
            && (self.delivery.is_due(DELIVER_EVERY) || self.batch_bytes >= MAX_RESULT_BATCH_BYTES)
        {
            // A worker whose network is down gives all its batches back.
            let ended = if is_paused { self.run.leases.ids() } else { self.run.leases.ended() };
            self.deliver(&ended)?;
        }
        if !is_paused {
            self.fetch()?;
        }
        Ok(true)
    }

    /// Shares 429 pauses and reads the run's status: on a timer, or at once after our own 429.
    fn sync(&mut self) -> Result<(), QueueError> {
        let ours = Vec::from_iter(HashMap::<_, _>::from_iter(self.run.back_offs.try_iter()));
        if !self.sync.is_due(SYNC_EVERY) && ours.is_empty() && self.connection.is_connected() {
            return Ok(());
        }
        for pause in
            self.connection.call(|redis| sync_pauses(redis, &ours, &mut self.last_pause_id))?
        {
            let _ = self.run.shared_pauses.send(pause);
        }
        let (checksum, results) =
            self.connection.call(|redis| self.run.streams.checksum_and_backlog(redis))?;
        self.has_coordinator &= checksum == self.run.checksum;
        (self.has_room, self.has_work) = (results < MAX_RESULTS, true);
        Ok(())
    }

    /// Renews the leases when due, and returns whether every batch is still ours.
    fn renew(&mut self) -> Result<bool, QueueError> {
        let Subscription { streams, consumer, leases, flags, lease, .. } = &self.run;
        if !self.renewal.is_due(CHECK_OTHER_RUNS_EVERY.min(*lease / 4))
            || !flags.is_alive.swap(false, Relaxed)
        {
            return Ok(true);
        }
        self.connection.call(|redis| streams.renew(redis, consumer, &leases.ids()))
    }

    fn should_switch_run(&mut self) -> Result<bool, QueueError> {
        if !self.other_runs_check.is_due(CHECK_OTHER_RUNS_EVERY) {
            return Ok(false);
        }
        let runs = self.connection.call(live_runs)?.into_iter();
        let (ours, others): (Vec<_>, Vec<_>) = runs
            .filter(|(streams, state)| {
                state.ready > 0 && !self.run.incompatible_runs.contains(&streams.id)
            })
            .partition(|(streams, _)| *streams == self.run.streams);
        Ok(!others.is_empty() && (ours.is_empty() || self.began.elapsed() > TIME_SLICE))
    }

    fn deliver(&mut self, ended: &[String]) -> Result<(), QueueError> {
        let Subscription { streams, batch, receiver, leases, .. } = &mut self.run;
        let results = (!batch.is_empty()).then(|| encode(batch));
        if results.is_some() || !ended.is_empty() {
            self.connection.call(|redis| streams.deliver(redis, results.as_ref(), ended))?;
            batch.observations().for_each(|observation| self.tally.count(observation));
            receiver.publish(&self.tally);
            (*batch, self.batch_bytes) = (ResultBatch::new(batch.session_info.clone()), 0);
        }
        leases.forget(ended);
        Ok(())
    }

    fn fetch(&mut self) -> Result<(), QueueError> {
        let Subscription { streams, consumer, leases, .. } = &mut self.run;
        while self.has_work && self.has_room && leases.wants_more() {
            match self.connection.call(|redis| streams.take(redis, consumer))? {
                // An unreadable batch counts as empty, so it ends at once and is queued again.
                Some((id, fields)) => leases.add(id, decode(&fields).unwrap_or_default()),
                None => self.has_work = false,
            }
        }
        Ok(())
    }
}
