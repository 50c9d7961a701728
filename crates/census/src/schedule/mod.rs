//! The loop that starts attempts, and decides what becomes of each.

mod addresses;
mod backlog;
mod descriptors;
mod health;
mod mail;
mod pace;
mod task;
mod usual;
mod witnesses;

use std::pin::pin;
use std::time::{Duration, Instant};

use futures_util::FutureExt;
use futures_util::future::{Fuse, FusedFuture};
use futures_util::stream::{FuturesUnordered, StreamExt};
use gatepost_evidence::Cause;
use tokio::time::MissedTickBehavior;

pub(crate) use self::addresses::{Addresses, MAX_PAUSE};
use self::backlog::Backlog;
pub(crate) use self::backlog::Supply;
pub(crate) use self::descriptors::fit_concurrency;
pub(crate) use self::health::Doubt;
use self::health::{Blame, Health, Ticket, Try};
pub(crate) use self::mail::{Delivery, Inbox, Outbox, mail};
use self::pace::Pace;
pub(crate) use self::task::Task;
pub(crate) use self::witnesses::Witnesses;
use crate::probe::{Ending, Prober, Signs, Visit};
use crate::{CensusError, Event, Notice, Progress};

const TICK: Duration = Duration::from_millis(20);
const PROGRESS_EVERY: Duration = Duration::from_millis(200);
/// A notice of the same kind is not repeated sooner.
const NOTICE_EVERY: Duration = Duration::from_secs(10);
const RETRY_PAUSE: Duration = Duration::from_secs(1);
const SELF_TEST_PAUSE: Duration = Duration::from_secs(1);
/// A failure that outlasts this many bad windows is the site's after all.
const MAX_REDOS: u32 = 8;
/// Whatever `--retries` says, for a failed look-up, which costs the site nothing, and for a control
/// request that met a 429, without which a catch-all would pass for a file.
const MIN_OWN_RETRIES: u32 = 2;
/// So many domains that the guard refuses, with none between that answers, point to our settings.
const SUSPECT_REFUSALS: usize = 100;

pub(crate) struct Limits {
    pub concurrency: usize,
    pub rate: f64,
    pub retries: u32,
}

pub(crate) struct Scheduler<'a> {
    prober: &'a Prober,
    outbox: Outbox,
    tell: &'a mut dyn FnMut(Event<'_>),
    backlog: Backlog<'a>,
    health: Health<(Task, Signs)>,
    witnesses: Witnesses,
    pace: Pace,
    retries: u32,
    in_flight: usize,
    /// Results that `health` holds.
    held: usize,
    /// What a self-test has found down.
    outage: Option<Doubt>,
    refused_in_a_row: usize,
    last_notice: Option<(&'static str, Instant)>,
}

impl<'a> Scheduler<'a> {
    pub(crate) fn new(
        prober: &'a Prober,
        supply: &'a mut dyn Supply,
        outbox: Outbox,
        witnesses: Witnesses,
        limits: &Limits,
        tell: &'a mut dyn FnMut(Event<'_>),
    ) -> Self {
        Self {
            prober,
            outbox,
            tell,
            witnesses,
            backlog: Backlog::new(supply, &prober.addresses),
            health: Health::new(),
            pace: Pace::new(limits.rate, limits.concurrency, Instant::now()),
            retries: limits.retries,
            in_flight: 0,
            held: 0,
            outage: None,
            refused_in_a_row: 0,
            last_notice: None,
        }
    }

    /// Until every domain is in the outbox, or that is abandoned. Dropping it is safe:
    /// what is under way is simply not stored.
    pub(crate) async fn run(
        mut self,
        notices: impl Iterator<Item = Notice>,
    ) -> Result<(), CensusError> {
        let prober = self.prober;
        notices.for_each(|notice| self.notify(&notice));
        self.report_progress();
        if let Some(notice) =
            self.witnesses.preflight(&prober.client).await.map_err(CensusError::Machine)?
        {
            self.notify(&notice);
        }
        let [mut ticks, mut progress] = [TICK, PROGRESS_EVERY].map(tokio::time::interval);
        ticks.set_missed_tick_behavior(MissedTickBehavior::Skip);
        progress.set_missed_tick_behavior(MissedTickBehavior::Skip);
        let mut attempts = FuturesUnordered::new();
        let mut self_test = pin!(Fuse::terminated());
        while !self.is_finished() {
            while let Some((mut task, ticket)) = self.next_start()? {
                attempts.push(async move { (prober.attempt(&mut task).await, task, ticket) });
            }
            tokio::select! {
                Some(((ending, signs), task, ticket)) = attempts.next() => self.conclude(task, ticket, ending, signs),
                (doubt, is_working) = &mut self_test => self.take_self_test(doubt, is_working),
                _ = progress.tick() => self.report_progress(),
                _ = ticks.tick() => match self.suspect() {
                    _ if !self_test.is_terminated() => {}
                    Some(doubt) => {
                        let pause = if self.outage.is_some() { SELF_TEST_PAUSE } else { Duration::ZERO };
                        let test = self.witnesses.clone().vouch_for(doubt, &prober.client);
                        self_test.set(tokio::time::sleep(pause).then(|()| test).map(move |works| (doubt, works)).fuse());
                    }
                    None => self.review(),
                },
            }
        }
        Ok(())
    }

    fn is_finished(&self) -> bool {
        self.in_flight == 0 && self.held == 0 && self.backlog.is_empty()
            || self.outbox.is_abandoned()
    }

    /// What a self-test must show working before any failure is stored.
    fn suspect(&self) -> Option<Doubt> {
        let has_no_success_in_sight = self.in_flight == 0 && !self.witnesses.has_any_answered();
        self.outage.or(self.health.suspect(has_no_success_in_sight))
    }

    fn next_start(&mut self) -> Result<Option<(Task, Ticket)>, CensusError> {
        let now = Instant::now();
        if self.outage.is_some()
            || self.outbox.is_behind()
            || !self.pace.allows_start(self.in_flight, now)
        {
            return Ok(None);
        }
        let Some(task) = self.backlog.next(now)? else { return Ok(None) };
        self.pace.count_start(now);
        self.in_flight += 1;
        let ticket = self.health.begin(task.next_try, now);
        Ok(Some((task, ticket)))
    }

    fn conclude(&mut self, mut task: Task, ticket: Ticket, ending: Ending, mut signs: Signs) {
        let now = Instant::now();
        self.in_flight -= 1;
        if signs.has_resolved {
            self.health.saw_working(Doubt::Dns);
        }
        if let Some((url, address)) = signs.answered_at.take().filter(|_| signs.doubt.is_none()) {
            self.health.saw_working(Doubt::Connect);
            self.witnesses.add(url, address);
        }
        task.attempts += u32::from(matches!(ending, Ending::Through));
        match (ending, signs.doubt) {
            (Ending::Postponed(address), _) => {
                self.health.withdraw(ticket);
                task.postponements += 1;
                self.backlog.wait_for(address, task);
            }
            (Ending::Shortage, _) => {
                self.health.withdraw(ticket);
                let concurrency = self.pace.make_do(self.in_flight, now);
                self.notify(&Notice::Shortage { concurrency });
                self.backlog.wait_until(now, task);
            }
            (Ending::Through, Some(doubt)) => {
                self.held += 1;
                self.health.end(ticket, Some((doubt, (task, signs))), now);
            }
            (Ending::Through, None) => {
                self.health.end(ticket, None, now);
                self.retry_or_record(task, &signs);
            }
        }
    }

    fn review(&mut self) {
        let review =
            self.health.review(self.in_flight == 0 && self.backlog.is_empty(), Instant::now());
        if let Some(rate) = review.failed_at {
            let rate = self.pace.slow_down(rate);
            self.notify(&Notice::SlowedDown { rate });
        } else if review.may_speed_up {
            self.pace.speed_up();
        }
        self.held -= review.released.len();
        for ((task, signs), blame) in review.released {
            match (blame, signs.doubt) {
                (Blame::Theirs, _) => self.retry_or_record(task, &signs),
                (Blame::LikelyOurs, Some(doubt)) if task.redos >= MAX_REDOS => {
                    self.health.accept(doubt);
                    self.retry_or_record(task, &signs);
                }
                _ => self.redo(task, blame),
            }
        }
    }

    fn redo(&mut self, mut task: Task, blame: Blame) {
        task.redos += u32::from(blame != Blame::Ours);
        task.next_try = if blame == Blame::Ours { Try::First } else { Try::Redo };
        self.backlog.wait_until(Instant::now() + RETRY_PAUSE, task);
    }

    fn retry_or_record(&mut self, mut task: Task, signs: &Signs) {
        let Some(visit) = task.visit.take() else { return };
        if visit.settled() > task.settled {
            (task.settled, task.retries) = (visit.settled(), 0);
        }
        let is_our_concern = signs.doubt == Some(Doubt::Dns) || visit.has_rate_limited_control();
        let most = self.retries.max(if is_our_concern { MIN_OWN_RETRIES } else { 0 });
        if task.retries >= most
            || !visit.is_worth_another_try()
            || signs.retry_after > Some(MAX_PAUSE)
        {
            self.mind_refusals(&visit);
            return self.outbox.record(task.domain.id, task.attempts, visit);
        }
        (task.visit, task.retries, task.next_try) =
            (Some(visit), task.retries + 1, Try::Retry(signs.doubt));
        let pause = (RETRY_PAUSE * task.retries).max(signs.retry_after.unwrap_or_default());
        match signs.limited_by {
            Some(address) => self.backlog.wait_for(address, task),
            None => self.backlog.wait_until(Instant::now() + pause, task),
        }
    }

    fn mind_refusals(&mut self, visit: &Visit) {
        if visit.robots.is_some() {
            self.refused_in_a_row = 0;
        } else if visit.unanswered.iter().any(|probe| probe.file.cause() == Some(Cause::Guard)) {
            self.refused_in_a_row += 1;
            if self.refused_in_a_row.is_multiple_of(SUSPECT_REFUSALS) {
                self.notify(&Notice::AllRefused { domains: self.refused_in_a_row });
            }
        }
    }

    fn take_self_test(&mut self, doubt: Doubt, is_working: bool) {
        match (is_working, self.outage) {
            (true, None) => self.health.saw_working(doubt),
            (true, Some(_)) => {
                self.outage = None;
                self.health.saw_working(doubt);
                self.health.void_all();
                self.prober.addresses.borrow_mut().forgive_all();
                // It may be our own load that brought it down.
                self.pace.slow_down(f64::INFINITY);
                self.notify(&Notice::NetworkBack);
            }
            (false, None) => {
                self.outage = Some(doubt);
                self.notify(&match doubt {
                    Doubt::Dns => Notice::ResolverDown,
                    _ if self.prober.client.settings().proxy.is_some() => Notice::ProxyDown,
                    Doubt::Connect => Notice::NetworkDown,
                });
            }
            (false, Some(_)) => {}
        }
    }

    fn notify(&mut self, notice: &Notice) {
        let (kind, now) = (notice.into(), Instant::now());
        if self.last_notice.is_none_or(|(last, at)| last != kind || now - at > NOTICE_EVERY) {
            self.last_notice = Some((kind, now));
            self.outbox.note(notice);
            (self.tell)(Event::Notice(notice));
        }
    }

    fn report_progress(&mut self) {
        (self.tell)(Event::Progress(&Progress {
            tally: self.outbox.tally(),
            in_flight: self.in_flight,
            waiting: self.backlog.waiting + self.held,
            is_paused: self.outage.is_some(),
            queue: None,
        }));
    }
}
