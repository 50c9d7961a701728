//! The process that owns the file: it hands out what is not stored, and commits what comes back.

use std::collections::HashSet;
use std::path::PathBuf;
use std::pin::pin;
use std::time::{Duration, Instant};

use gatepost_evidence::ANALYSER_VERSION;
use serde_json::json;

use super::ledger::Ledger;
use super::link::{Link, Queue, QueueError};
use super::streams::Streams;
use super::wire::{Batch, Fields, Job, seal, unseal};
use crate::schedule::Supply;
use crate::sitting::Assignment;
use crate::store::{Heading, Pending};
use crate::{Census, CensusError, Effort, Event, Notice, Progress, QueueState, StoreError};

const TICK: Duration = Duration::from_millis(100);
const RETRY_PAUSE: Duration = Duration::from_millis(500);
const NO_WORKER_AFTER: Duration = Duration::from_secs(10);
/// Batches of results in one commit.
const RESULTS_AT_ONCE: usize = 32;
/// Batches that wait for a worker: these, and four for each busy one.
const READY: usize = 64;
/// In the stream, leased ones included.
const MAX_BATCHES: usize = 20_000;
const MAX_BATCH_DOMAINS: usize = 100;

pub struct Coordination {
    pub queue: Queue,
    /// How long a worker may be silent before its work goes to another.
    pub lease: Duration,
}

pub(crate) struct Coordinator {
    link: Link,
    lease: Duration,
}

impl Coordinator {
    pub(crate) fn connect(
        Coordination { queue, lease }: Coordination,
        cacerts: &[PathBuf],
    ) -> Result<Self, CensusError> {
        Ok(Self { link: Link::open(queue, cacerts)?, lease })
    }

    pub(crate) async fn coordinate(
        self,
        census: &Census,
        assignment: Assignment,
        stop: impl Future<Output = ()>,
        tell: &mut dyn FnMut(Event<'_>),
    ) -> Result<Effort, CensusError> {
        let (mut desk, mut stop) = (Desk::new(self, census, assignment, tell)?, pin!(stop));
        let before = desk.ledger.tally.probed;
        desk.report_progress();
        desk.open()?;
        let is_finished = loop {
            let Some(pause) = desk.round()? else { break true };
            tokio::select! {
                biased;
                () = &mut stop => break false,
                () = tokio::time::sleep(pause) => {}
            }
        };
        // Should Redis be away, the keys expire by themselves.
        if desk.link.is_connected() {
            let _ = desk.link.call(|redis| desk.streams.close(redis, is_finished));
        }
        desk.ledger.close()?;
        Ok(Effort {
            probed_now: desk.ledger.tally.probed - before,
            set_aside: desk.set_aside.len(),
            seconds: 0.0,
        })
    }
}

struct Desk<'a> {
    link: Link,
    streams: Streams,
    job: Fields,
    lease: Duration,
    ledger: Ledger<'a>,
    pending: Pending,
    /// When the streams were last opened. `None` after a failure, which may have emptied them.
    opened_at: Option<Instant>,
    had_streams: bool,
    /// Domains that were on the queue then, and that this sweep of the list passes over.
    out_already: HashSet<i64>,
    set_aside: HashSet<i64>,
    state: QueueState,
    /// `None` once the user has been told.
    unstaffed_since: Option<Instant>,
    tell: &'a mut dyn FnMut(Event<'_>),
}

impl<'a> Desk<'a> {
    fn new(
        Coordinator { link, lease }: Coordinator,
        census: &'a Census,
        Assignment { pass, manner, pending, notices }: Assignment,
        tell: &'a mut dyn FnMut(Event<'_>),
    ) -> Result<Self, CensusError> {
        let mut settings = manner.describe();
        settings["lease"] = json!(lease.as_secs_f64());
        let heading = Heading::new("coordinator".to_owned(), settings.to_string());
        let (version, ledger) = (heading.version.clone(), Ledger::open(census, pass, heading)?);
        let job = Job {
            version,
            analyser: ANALYSER_VERSION,
            lease,
            manner,
            domains: ledger.tally.domains,
            witnesses: pending.witnesses()?,
        };
        let mut desk = Self {
            link,
            streams: Streams::of(census.fingerprint(pass)?),
            job: seal(&job),
            lease,
            ledger,
            pending,
            opened_at: None,
            had_streams: false,
            out_already: HashSet::new(),
            set_aside: HashSet::new(),
            state: QueueState::default(),
            unstaffed_since: Some(Instant::now()),
            tell,
        };
        notices.iter().try_for_each(|notice| desk.notify(notice))?;
        Ok(desk)
    }

    /// Gives how long to wait for the next, or `None` when nothing is left to do.
    fn round(&mut self) -> Result<Option<Duration>, CensusError> {
        let (pause, failure) = match self.exchange() {
            Ok(pause) => (pause, None),
            Err(CensusError::Queue(error)) => (Some(RETRY_PAUSE), Some(error)),
            Err(error) => return Err(error),
        };
        self.opened_at = self.opened_at.filter(|_| failure.is_none());
        let news = self.link.news(failure.as_ref());
        news.iter().try_for_each(|notice| self.notify(notice))?;
        self.report_progress();
        Ok(pause)
    }

    fn exchange(&mut self) -> Result<Option<Duration>, CensusError> {
        if self.opened_at.is_none() || !self.link.call(|redis| self.streams.keep_open(redis))? {
            self.open()?;
        }
        let is_behind = self.collect()?;
        // Workers could not renew their leases while Redis was away.
        if self.opened_at.is_some_and(|opened_at| opened_at.elapsed() > self.lease) {
            self.reclaim()?;
        }
        self.state = self.link.call(|redis| self.streams.state(redis))?;
        let is_idle = self.state.ready + self.state.leased + self.state.results == 0;
        let is_last_sweep = is_idle && self.pending.is_exhausted();
        if is_last_sweep {
            self.out_already.clear();
            self.pending.rewind()?;
        }
        let handed_out = self.hand_out()?;
        self.mind_workers()?;
        let is_finished = is_last_sweep && handed_out == 0
            || self.ledger.tally.probed == self.ledger.tally.domains;
        Ok((!is_finished).then_some(if is_behind { Duration::ZERO } else { TICK }))
    }

    /// Takes up whatever an earlier sitting, or this one before a failure, has left on the queue.
    fn open(&mut self) -> Result<(), CensusError> {
        // First, since a Redis that is full of results refuses all that follows.
        match self.collect() {
            Ok(_) | Err(CensusError::Queue(QueueError::Emptied)) => {}
            Err(error) => return Err(error),
        }
        self.out_already.clear();
        let batches = |fields: &Fields| {
            let domains = unseal(fields).into_iter().flat_map(|batch: Batch| batch.domains);
            self.out_already.extend(domains.map(|domain| domain.id));
        };
        let was_there = self.link.call(|redis| self.streams.open(redis, &self.job))?;
        self.link.call(|redis| self.streams.each_batch(redis, batches))?;
        if std::mem::replace(&mut self.had_streams, true) && !was_there {
            self.notify(&Notice::QueueEmptied)?;
        }
        // A batch that has ended since has its results here.
        while self.collect()? {}
        self.pending.rewind()?;
        self.opened_at = Some(Instant::now());
        Ok(())
    }

    /// Results are acknowledged only after their commit. Gives whether more may be waiting.
    fn collect(&mut self) -> Result<bool, CensusError> {
        let entries = self.link.call(|redis| self.streams.results(redis, RESULTS_AT_ONCE))?;
        if entries.is_empty() {
            return Ok(false);
        }
        self.ledger.commit(&entries)?.iter().for_each(|notice| (self.tell)(Event::Notice(notice)));
        let ids = Vec::from_iter(entries.into_iter().map(|(id, _)| id));
        self.link.call(|redis| self.streams.acknowledge_results(redis, &ids))?;
        Ok(ids.len() == RESULTS_AT_ONCE)
    }

    fn reclaim(&mut self) -> Result<(), CensusError> {
        let expired = self.link.call(|redis| self.streams.reclaim(redis, self.lease))?;
        if expired.is_empty() {
            return Ok(());
        }
        self.notify(&Notice::LeaseExpired { batches: expired.len() })?;
        let mut again = Vec::new();
        for Batch { domains, strikes } in
            expired.iter().filter_map(|(_, fields)| unseal(fields).ok())
        {
            match (Batch { domains: self.ledger.awaited(domains)?, strikes }).after_strike() {
                Ok(pieces) => again.extend(pieces.iter().map(seal)),
                Err(domains) if domains.is_empty() => {}
                Err(domains) => {
                    self.set_aside.extend(domains.iter().map(|domain| domain.id));
                    self.notify(&Notice::SetAside {
                        domains: domains.into_iter().map(|domain| domain.name).collect(),
                    })?;
                }
            }
        }
        let ids = Vec::from_iter(expired.into_iter().map(|(id, _)| id));
        Ok(self.link.call(|redis| self.streams.hand_out(redis, &again, &ids))?)
    }

    /// Gives the number of batches.
    fn hand_out(&mut self) -> Result<usize, CensusError> {
        let QueueState { ready, leased, workers, .. } = self.state;
        let room =
            (READY + 4 * workers).min(MAX_BATCHES.saturating_sub(leased)).saturating_sub(ready);
        // Small enough for a short list to be shared out too.
        let size = (self.ledger.tally.domains / 200).clamp(8, MAX_BATCH_DOMAINS);
        let mut domains = Vec::new();
        while domains.len() < room * size
            && let Some(domain) = self.pending.next()?
        {
            let is_out = self.out_already.remove(&domain.id) || self.set_aside.contains(&domain.id);
            domains.extend((!is_out).then_some(domain));
        }
        let batches = Vec::from_iter(
            domains
                .chunks(size)
                .map(|domains| seal(&Batch { domains: domains.into(), strikes: 0 })),
        );
        self.link.call(|redis| self.streams.hand_out(redis, &batches, &[]))?;
        Ok(batches.len())
    }

    fn mind_workers(&mut self) -> Result<(), StoreError> {
        if self.state.workers > 0 {
            self.unstaffed_since = Some(Instant::now());
        }
        let is_overdue =
            self.unstaffed_since.take_if(|since| since.elapsed() > NO_WORKER_AFTER).is_some();
        if is_overdue { self.notify(&Notice::NoWorker) } else { Ok(()) }
    }

    fn notify(&mut self, notice: &Notice) -> Result<(), StoreError> {
        (self.tell)(Event::Notice(notice));
        self.ledger.note(notice)
    }

    fn report_progress(&mut self) {
        let queue = Some(QueueState { is_connected: self.link.is_connected(), ..self.state });
        (self.tell)(Event::Progress(&Progress {
            tally: self.ledger.tally.clone(),
            queue,
            ..Progress::default()
        }));
    }
}
