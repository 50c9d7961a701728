//! A worker's second thread: it fetches batches, keeps their leases, and sends results back.

use std::collections::HashMap;
use std::net::IpAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::Receiver;
use std::time::{Duration, Instant};

use tokio::sync::mpsc::UnboundedSender;

use super::holdings::Holdings;
use super::link::{Link, QueueError};
use super::streams::{Streams, live_runs, swap_pauses};
use super::wire::{Parcel, seal, unseal};
use crate::schedule::{Delivery, Inbox};
use crate::{Notice, Tally};

const STEP: Duration = Duration::from_millis(20);
const SYNC_EVERY: Duration = Duration::from_millis(100);
const DELIVER_EVERY: Duration = Duration::from_millis(250);
const LOOK_AROUND_EVERY: Duration = Duration::from_secs(1);
const RETRY_PAUSE: Duration = Duration::from_millis(500);
/// How long one run keeps a worker that another is waiting for.
const TURN: Duration = Duration::from_secs(60);
/// With this many batches of results on the queue, no more are sent, and so no more domains begun.
const MAX_RESULTS: usize = 256;
const MAX_PARCEL_BYTES: usize = 512 << 10;

/// What the probing thread lets the courier see.
#[derive(Default)]
pub(super) struct Signals {
    /// Set often by the one and cleared by the other, so that no lease is kept for a thread that hangs.
    pub is_alive: AtomicBool,
    /// Its own network is down.
    pub is_paused: AtomicBool,
    pub is_draining: AtomicBool,
}

pub(super) enum News {
    Pause(IpAddr, Duration),
    Notice(Notice),
}

/// One stretch of work for one run.
pub(super) struct Shift {
    pub streams: Streams,
    /// Its job's, which changes if the coordinator comes back with other settings.
    pub checksum: Option<Vec<u8>>,
    pub lease: Duration,
    /// Runs that this worker cannot serve.
    pub shunned: Vec<String>,
    pub consumer: String,
    pub holdings: Holdings,
    pub parcel: Parcel,
    pub inbox: Inbox,
    pub back_offs: Receiver<(IpAddr, Duration)>,
    pub signals: Arc<Signals>,
    pub news: UnboundedSender<News>,
}

/// Something that is due now and then.
struct Chore(Instant);

impl Chore {
    fn is_due(&mut self, every: Duration) -> bool {
        let now = Instant::now();
        let is_due = now >= self.0;
        self.0 = if is_due { now + every } else { self.0 };
        is_due
    }
}

pub(super) struct Courier<'l> {
    link: &'l mut Link,
    shift: Shift,
    began: Instant,
    tally: Tally,
    parcel_bytes: usize,
    last_pause: String,
    /// As of the last look.
    has_room: bool,
    has_work: bool,
    has_coordinator: bool,
    sync: Chore,
    delivery: Chore,
    renewal: Chore,
    look_around: Chore,
}

impl<'l> Courier<'l> {
    pub(super) fn new(link: &'l mut Link, shift: Shift) -> Self {
        let began = Instant::now();
        let [sync, delivery, renewal, look_around] = [began; 4].map(Chore);
        let (tally, last_pause) = (shift.inbox.tally(), "0".to_owned());
        Self {
            link,
            shift,
            began,
            tally,
            parcel_bytes: 0,
            last_pause,
            has_room: true,
            has_work: true,
            has_coordinator: true,
            sync,
            delivery,
            renewal,
            look_around,
        }
    }

    /// Until the scheduler has ended, or the work is no longer ours. Gives the tally of all that
    /// this worker has delivered.
    pub(super) fn serve(mut self) -> Tally {
        loop {
            let outcome = self.exchange();
            if let Some(notice) = self.link.news(outcome.as_ref().err()) {
                let _ = self.shift.news.send(News::Notice(notice));
            }
            match outcome {
                Ok(true) if !self.shift.inbox.is_finished() => self.gather(STEP),
                Ok(_) | Err(QueueError::Emptied) => break,
                Err(_) if self.shift.signals.is_draining.load(Relaxed) => break,
                Err(_) => self.gather(RETRY_PAUSE),
            }
        }
        // If this fails, the leases run out.
        let _ = self.deliver(&self.shift.holdings.ids()).and_then(|()| {
            self.link.call(|redis| self.shift.streams.leave(redis, &self.shift.consumer))
        });
        self.tally
    }

    fn gather(&mut self, time: Duration) {
        let due = Instant::now() + time;
        while self.parcel_bytes < MAX_PARCEL_BYTES
            && let Some(delivery) = self.shift.inbox.next_before(due)
        {
            match delivery {
                Delivery::Observation(observation) => {
                    self.shift.holdings.finish(observation.domain);
                    self.parcel_bytes += observation.bytes();
                    self.shift.parcel.add(observation);
                }
                Delivery::Note(note) => self.shift.parcel.notes.push(note),
            }
        }
        if !self.has_room || !self.link.is_connected() {
            std::thread::sleep(due.saturating_duration_since(Instant::now()));
        }
    }

    /// Gives whether to go on.
    fn exchange(&mut self) -> Result<bool, QueueError> {
        let Signals { is_paused, is_draining, .. } = &*self.shift.signals;
        let (is_paused, is_draining) = (is_paused.load(Relaxed), is_draining.load(Relaxed));
        self.sync()?;
        let (is_ending, is_stuck) =
            (is_draining || !self.has_coordinator, is_paused || !self.has_room);
        if !self.renew()? || is_ending && is_stuck {
            return Ok(false);
        }
        if is_paused || is_draining {
            self.shift.holdings.withdraw();
        }
        if is_ending || self.is_wanted_elsewhere()? {
            self.shift.holdings.close();
        }
        if self.has_room
            && (self.delivery.is_due(DELIVER_EVERY) || self.parcel_bytes >= MAX_PARCEL_BYTES)
        {
            // A worker without a network must not keep work from those that have one.
            let ended =
                if is_paused { self.shift.holdings.ids() } else { self.shift.holdings.ended() };
            self.deliver(&ended)?;
        }
        if !is_paused {
            self.fetch()?;
        }
        Ok(true)
    }

    /// Our own back-offs go out at once.
    fn sync(&mut self) -> Result<(), QueueError> {
        let ours = Vec::from_iter(HashMap::<_, _>::from_iter(self.shift.back_offs.try_iter()));
        if !self.sync.is_due(SYNC_EVERY) && ours.is_empty() && self.link.is_connected() {
            return Ok(());
        }
        for (address, length) in
            self.link.call(|redis| swap_pauses(redis, &ours, &mut self.last_pause))?
        {
            let _ = self.shift.news.send(News::Pause(address, length));
        }
        let (checksum, results) = self.link.call(|redis| self.shift.streams.glance(redis))?;
        self.has_coordinator &= checksum == self.shift.checksum;
        (self.has_room, self.has_work) = (results < MAX_RESULTS, true);
        Ok(())
    }

    /// Gives whether every batch is still ours.
    fn renew(&mut self) -> Result<bool, QueueError> {
        let Shift { streams, consumer, holdings, signals, lease, .. } = &self.shift;
        if !self.renewal.is_due(LOOK_AROUND_EVERY.min(*lease / 4))
            || !signals.is_alive.swap(false, Relaxed)
        {
            return Ok(true);
        }
        self.link.call(|redis| streams.renew(redis, consumer, &holdings.ids()))
    }

    fn is_wanted_elsewhere(&mut self) -> Result<bool, QueueError> {
        if !self.look_around.is_due(LOOK_AROUND_EVERY) {
            return Ok(false);
        }
        let runs = self.link.call(live_runs)?.into_iter();
        let (ours, others): (Vec<_>, Vec<_>) = runs
            .filter(|(streams, state)| state.ready > 0 && !self.shift.shunned.contains(&streams.id))
            .partition(|(streams, _)| *streams == self.shift.streams);
        Ok(!others.is_empty() && (ours.is_empty() || self.began.elapsed() > TURN))
    }

    fn deliver(&mut self, ended: &[String]) -> Result<(), QueueError> {
        let Shift { streams, parcel, inbox, holdings, .. } = &mut self.shift;
        let results = (!parcel.is_empty()).then(|| seal(parcel));
        if results.is_some() || !ended.is_empty() {
            self.link.call(|redis| streams.deliver(redis, results.as_ref(), ended))?;
            parcel.observations().for_each(|observation| self.tally.count(observation));
            inbox.publish(&self.tally);
            (*parcel, self.parcel_bytes) = (Parcel::new(parcel.heading.clone()), 0);
        }
        holdings.forget(ended);
        Ok(())
    }

    fn fetch(&mut self) -> Result<(), QueueError> {
        let Shift { streams, consumer, holdings, .. } = &mut self.shift;
        while self.has_work && self.has_room && holdings.wants_more() {
            match self.link.call(|redis| streams.take(redis, consumer))? {
                // One that cannot be read ends at once, and so is handed out again.
                Some((id, fields)) => holdings.add(id, unseal(&fields).unwrap_or_default()),
                None => self.has_work = false,
            }
        }
        Ok(())
    }
}
