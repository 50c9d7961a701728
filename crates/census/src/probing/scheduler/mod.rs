//! The scheduler's loop: it starts attempts, and retries, redoes or records each one that ends.

mod backlog;
mod baseline;
mod canaries;
mod failure_detector;
mod start_limiter;

use std::pin::pin;
use std::time::{Duration, Instant};

use futures_util::FutureExt;
use futures_util::future::{Fuse, FusedFuture};
use futures_util::stream::{FuturesUnordered, StreamExt};
use gatepost_evidence::Cause;
use tokio::time::MissedTickBehavior;

use self::backlog::Backlog;
pub(crate) use self::backlog::DomainFeed;
pub(crate) use self::canaries::Canaries;
use self::failure_detector::{AttemptHandle, FailureDetector, FailureSource};
use self::start_limiter::StartLimiter;
use super::address_limiter::MAX_PAUSE;
use super::attempt::{AttemptOutcome, NetworkSignals};
use super::domain_probes::DomainProbes;
use super::failure::SuspectFailure;
use super::monitor::{Monitor, Progress};
use super::prober::Prober;
use super::requests::run_attempt;
use super::results::ResultSender;
use super::task::{AttemptKind, Task};
use crate::error::CensusError;
use crate::model::Notice;

const TICK: Duration = Duration::from_millis(20);
const PROGRESS_EVERY: Duration = Duration::from_millis(200);
/// A notice of the same kind is not repeated within this time.
const NOTICE_EVERY: Duration = Duration::from_secs(10);
const RETRY_PAUSE: Duration = Duration::from_secs(1);
const SELF_TEST_PAUSE: Duration = Duration::from_secs(1);
/// A failure is blamed on the site after all, once its domain has been redone this many times.
const MAX_REDOS: u32 = 8;
/// Even with `--retries 0`, we retry a failed look-up, which costs the site nothing, and a control
/// request that got a 429, without which a catch-all would be counted as a file.
const MIN_OWN_RETRIES: u32 = 2;
/// If the SSRF guard refuses this many domains in a row, our DNS settings are probably wrong.
const SUSPECT_REFUSALS: usize = 100;

pub(crate) struct Scheduler<'a> {
    prober: &'a Prober,
    sender: ResultSender,
    monitor: &'a Monitor,
    backlog: Backlog<'a>,
    detector: FailureDetector<(Task, NetworkSignals)>,
    canaries: Canaries,
    limiter: StartLimiter,

    in_flight: usize,
    /// How many results the `detector` is holding.
    held: usize,
    /// The part of our network that a self-test found to be down.
    outage: Option<SuspectFailure>,
    refused_in_a_row: usize,
    last_notice: Option<(&'static str, Instant)>,
}

impl<'a> Scheduler<'a> {
    pub(crate) fn new(
        prober: &'a Prober,
        feed: &'a mut dyn DomainFeed,
        sender: ResultSender,
        canaries: Canaries,

        monitor: &'a Monitor,
    ) -> Self {
        let rate = prober.settings.rate.get().into();
        Self {
            prober,
            sender,
            monitor,
            canaries,
            backlog: Backlog::new(feed, &prober.addresses),
            detector: FailureDetector::new(),
            limiter: StartLimiter::new(rate, prober.concurrency, Instant::now()),

            in_flight: 0,
            held: 0,
            outage: None,
            refused_in_a_row: 0,
            last_notice: None,
        }
    }

    /// Runs until every result is sent or the receiver is gone. The future is cancel-safe: the
    /// domains in flight are simply not stored.
    pub(crate) async fn run(
        mut self,
        notices: impl Iterator<Item = Notice>,
    ) -> Result<(), CensusError> {
        let prober = self.prober;
        notices.for_each(|notice| self.notify(&notice));
        self.report_progress();
        if let Some(notice) =
            self.canaries.preflight(&prober.client).await.map_err(CensusError::Machine)?
        {
            self.notify(&notice);
        }
        let [mut ticks, mut progress] = [TICK, PROGRESS_EVERY].map(tokio::time::interval);
        ticks.set_missed_tick_behavior(MissedTickBehavior::Skip);
        progress.set_missed_tick_behavior(MissedTickBehavior::Skip);
        let mut attempts = FuturesUnordered::new();
        let mut self_test = pin!(Fuse::terminated());
        while !self.is_finished() {
            while let Some((mut task, handle)) = self.next_start()? {
                attempts.push(async move { (run_attempt(prober, &mut task).await, task, handle) });
            }
            tokio::select! {
                Some(((outcome, signals), task, handle)) = attempts.next() => self.end_attempt(task, handle, outcome, signals),
                (suspect, is_working) = &mut self_test => self.end_self_test(suspect, is_working),
                _ = progress.tick() => self.report_progress(),
                _ = ticks.tick() => match self.needs_self_test() {
                    _ if !self_test.is_terminated() => {}
                    Some(suspect) => {
                        let pause = if self.outage.is_some() { SELF_TEST_PAUSE } else { Duration::ZERO };
                        let test = self.canaries.clone().self_test(suspect, &prober.client);
                        self_test.set(tokio::time::sleep(pause).then(|()| test).map(move |works| (suspect, works)).fuse());
                    }
                    None => self.review(),
                },
            }
        }
        Ok(())
    }

    fn is_finished(&self) -> bool {
        self.in_flight == 0 && self.held == 0 && self.backlog.is_empty()
            || self.sender.is_receiver_gone()
    }

    /// Returns what must pass a self-test, DNS or connecting, before held failures are released.
    fn needs_self_test(&self) -> Option<SuspectFailure> {
        let is_idle_without_success = self.in_flight == 0 && !self.canaries.has_any_answered();
        self.outage.or(self.detector.needs_self_test(is_idle_without_success))
    }

    fn next_start(&mut self) -> Result<Option<(Task, AttemptHandle)>, CensusError> {
        let now = Instant::now();
        if self.outage.is_some()
            || self.sender.is_behind()
            || !self.limiter.allows_start(self.in_flight, now)
        {
            return Ok(None);
        }
        let Some(task) = self.backlog.next(now)? else { return Ok(None) };
        self.limiter.count_start(now);
        self.in_flight += 1;
        let handle = self.detector.begin(task.next_kind, now);
        Ok(Some((task, handle)))
    }

    fn end_attempt(
        &mut self,
        mut task: Task,
        handle: AttemptHandle,
        outcome: AttemptOutcome,
        mut signals: NetworkSignals,
    ) {
        let now = Instant::now();
        self.in_flight -= 1;
        if signals.got_dns_answer {
            self.detector.note_success(SuspectFailure::Dns);
        }
        if let Some((url, address)) =
            signals.first_response.take().filter(|_| signals.suspect_failure.is_none())
        {
            self.detector.note_success(SuspectFailure::Connect);
            self.canaries.add(url, address);
        }
        tracing::trace!(domain = task.domain.name, ?outcome, ?signals, "attempt ended");
        task.attempts += u32::from(matches!(outcome, AttemptOutcome::Completed));
        match (outcome, signals.suspect_failure) {
            (AttemptOutcome::Postponed(address), _) => {
                self.detector.withdraw(handle);
                task.postponements += 1;
                self.backlog.wait_for(address, task);
            }
            (AttemptOutcome::OutOfResources, _) => {
                self.detector.withdraw(handle);
                let concurrency = self.limiter.cut_slots(self.in_flight, now);
                self.notify(&Notice::Shortage { concurrency });
                self.backlog.wait_until(now, task);
            }
            (AttemptOutcome::Completed, Some(suspect)) => {
                self.held += 1;
                self.detector.end(handle, Some((suspect, (task, signals))), now);
            }
            (AttemptOutcome::Completed, None) => {
                self.detector.end(handle, None, now);
                self.retry_or_record(task, &signals);
            }
        }
    }

    fn review(&mut self) {
        let review =
            self.detector.review(self.in_flight == 0 && self.backlog.is_empty(), Instant::now());
        if let Some(rate) = review.rate_at_failure {
            let rate = self.limiter.slow_down(rate);
            self.notify(&Notice::SlowedDown { rate });
        } else if review.may_speed_up {
            self.limiter.speed_up();
        }
        self.held -= review.released.len();
        for ((task, signals), blame) in review.released {
            match (blame, signals.suspect_failure) {
                (FailureSource::Sites, _) => self.retry_or_record(task, &signals),
                (FailureSource::LikelyOurs, Some(suspect)) if task.redos >= MAX_REDOS => {
                    self.detector.accept(suspect);
                    self.retry_or_record(task, &signals);
                }
                _ => self.redo(task, blame),
            }
        }
    }

    fn redo(&mut self, mut task: Task, blame: FailureSource) {
        tracing::debug!(domain = task.domain.name, ?blame, "redoing a failure that may be ours");
        task.redos += u32::from(blame != FailureSource::Ours);
        task.next_kind =
            if blame == FailureSource::Ours { AttemptKind::First } else { AttemptKind::Redo };
        self.backlog.wait_until(Instant::now() + RETRY_PAUSE, task);
    }

    fn retry_or_record(&mut self, mut task: Task, signals: &NetworkSignals) {
        let Some(probes) = task.probes.take() else { return };
        if probes.settled() > task.settled {
            (task.settled, task.retries) = (probes.settled(), 0);
        }
        let is_always_retried = signals.suspect_failure == Some(SuspectFailure::Dns)
            || probes.has_rate_limited_control();
        let fewest = if is_always_retried { MIN_OWN_RETRIES } else { 0 };
        let most = self.prober.settings.retries.max(fewest);
        if task.retries >= most || !probes.needs_retry() || signals.retry_after > Some(MAX_PAUSE) {
            self.count_guard_refusals(&probes);
            return self.sender.record(task.domain.id, task.attempts, probes);
        }
        (task.probes, task.retries, task.next_kind) =
            (Some(probes), task.retries + 1, AttemptKind::Retry(signals.suspect_failure));
        let pause = (RETRY_PAUSE * task.retries).max(signals.retry_after.unwrap_or_default());
        match signals.rate_limited_by {
            Some(address) => self.backlog.wait_for(address, task),
            None => self.backlog.wait_until(Instant::now() + pause, task),
        }
    }

    fn count_guard_refusals(&mut self, probes: &DomainProbes) {
        if probes.robots.is_some() {
            self.refused_in_a_row = 0;
        } else if probes.unanswered.iter().any(|probe| probe.file.cause() == Some(Cause::Guard)) {
            self.refused_in_a_row += 1;
            if self.refused_in_a_row.is_multiple_of(SUSPECT_REFUSALS) {
                self.notify(&Notice::AllRefused { domains: self.refused_in_a_row });
            }
        }
    }

    fn end_self_test(&mut self, suspect: SuspectFailure, is_working: bool) {
        tracing::debug!(?suspect, is_working, "self-test ended");
        match (is_working, self.outage) {
            (true, None) => self.detector.note_success(suspect),
            (true, Some(_)) => {
                self.outage = None;
                self.detector.note_success(suspect);
                self.detector.blame_outage();
                self.prober.addresses.borrow_mut().clear_failures();
                // Our own load may have caused the outage, so restart at a lower rate.
                self.limiter.slow_down(f64::INFINITY);
                self.notify(&Notice::NetworkBack);
            }
            (false, None) => {
                self.outage = Some(suspect);
                self.notify(&match suspect {
                    SuspectFailure::Dns => Notice::ResolverDown,
                    _ if self.prober.client.settings().proxy.is_some() => Notice::ProxyDown,
                    SuspectFailure::Connect => Notice::NetworkDown,
                });
            }
            (false, Some(_)) => {}
        }
    }

    fn notify(&mut self, notice: &Notice) {
        let (kind, now) = (notice.into(), Instant::now());
        if self.last_notice.is_none_or(|(last, at)| last != kind || now - at > NOTICE_EVERY) {
            self.last_notice = Some((kind, now));
            self.sender.store_notice(notice);
            self.monitor.notify(notice);
        }
    }

    fn report_progress(&mut self) {
        self.monitor.report(Progress {
            tally: self.sender.tally(),
            in_flight: self.in_flight,
            waiting: self.backlog.waiting + self.held,
            is_paused: self.outage.is_some(),
            queue: None,
        });
    }
}
