//! Tells our own failures from the sites'. A failed look-up or a connect timeout looks the same
//! either way. So attempts are grouped into windows, and such a result is held until its window
//! shows whether failures are at their baseline. If they are not, the attempt is redone.
//!
//! An attempt belongs to the window in which it started, since failures end later than successes.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use super::baseline::Baseline;
use crate::probing::failure::{PerSuspect, SuspectFailure};
use crate::probing::task::AttemptKind;

const WINDOW_STARTS: usize = 200;
const WINDOW_TIME: Duration = Duration::from_secs(1);
/// A redo that succeeded up to this long before a window suggests that the window's failures were
/// ours too.
const SUCCESSFUL_REDO_SPAN: Duration = Duration::from_secs(2);
/// This many DNS or connect failures in a row, with no success between, trigger a self-test.
const SELF_TEST_STREAKS: PerSuspect<usize> = [1, 8];

/// Whose fault the failures of a window are.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(super) enum FailureSource {
    Sites,
    /// Failures jumped above the baseline, or redoing them succeeds.
    LikelyOurs,
    /// Our network was down.
    Ours,
}

/// Identifies the window and the kind of an attempt, from `begin` until `end` or `withdraw`.
#[derive(Clone, Copy)]
pub(super) struct AttemptHandle {
    window: u64,
    kind: AttemptKind,
}

pub(super) struct ReviewOutcome<T> {
    pub released: Vec<(T, FailureSource)>,
    /// If failures jumped, the rate at which domains were being started, per second.
    pub rate_at_failure: Option<f64>,
    pub may_speed_up: bool,
}

struct Window<T> {
    opened: Instant,
    last_start: Instant,
    started: usize,
    ended: usize,
    firsts: usize,
    failed_firsts: PerSuspect<usize>,
    failed_redos: PerSuspect<usize>,
    blame: Option<FailureSource>,
    held: Vec<T>,
}

pub(super) struct FailureDetector<T> {
    windows: BTreeMap<u64, Window<T>>,
    /// The id of the window that takes new starts. It is created with the first of them.
    current: u64,
    /// Earlier windows ran at another rate, so they must not change the current rate.
    first_at_this_rate: u64,
    baseline: Baseline,
    last_successful_redo: Option<Instant>,
    streaks: PerSuspect<usize>,
}

impl<T> FailureDetector<T> {
    pub(super) fn new() -> Self {
        Self {
            windows: BTreeMap::new(),
            current: 0,
            first_at_this_rate: 0,
            baseline: Baseline::INITIAL,
            last_successful_redo: None,
            streaks: [0; 2],
        }
    }

    pub(super) fn begin(&mut self, kind: AttemptKind, now: Instant) -> AttemptHandle {
        self.close_if_due(now);
        let window = self.windows.entry(self.current).or_insert_with(|| Window {
            opened: now,
            last_start: now,
            started: 0,
            ended: 0,
            firsts: 0,
            failed_firsts: [0; 2],
            failed_redos: [0; 2],
            blame: None,
            held: Vec::new(),
        });
        window.started += 1;
        window.last_start = now;
        window.firsts += usize::from(kind == AttemptKind::First);
        AttemptHandle { window: self.current, kind }
    }

    /// Uncounts an attempt that was aborted, and will be made again.
    pub(super) fn withdraw(&mut self, handle: AttemptHandle) {
        if let Some(window) = self.windows.get_mut(&handle.window) {
            window.ended += 1;
            window.firsts -= usize::from(handle.kind == AttemptKind::First);
        }
    }

    /// Ends an attempt. A result with a suspect failure is held until `review` releases it.
    pub(super) fn end(
        &mut self,
        handle: AttemptHandle,
        suspect_result: Option<(SuspectFailure, T)>,
        now: Instant,
    ) {
        let Some(window) = self.windows.get_mut(&handle.window) else { return };
        window.ended += 1;
        let Some((suspect, result)) = suspect_result else {
            match handle.kind {
                AttemptKind::Redo => self.last_successful_redo = Some(now),
                AttemptKind::Retry(Some(suspect)) => self.baseline.remove_failure(suspect),
                _ => {}
            }
            return;
        };
        window.held.push(result);
        self.streaks[suspect as usize] += 1;
        match handle.kind {
            AttemptKind::First => window.failed_firsts[suspect as usize] += 1,
            AttemptKind::Redo => window.failed_redos[suspect as usize] += 1,
            AttemptKind::Retry(_) => {}
        }
    }

    /// Records a look-up or a connection that worked, which ends that streak of failures.
    pub(super) fn note_success(&mut self, suspect: SuspectFailure) {
        self.streaks[suspect as usize] = 0;
    }

    /// Returns the kind of failure whose streak is too long. With `is_strict`, one is enough.
    pub(super) fn needs_self_test(&self, is_strict: bool) -> Option<SuspectFailure> {
        let most = |suspect: SuspectFailure| {
            if is_strict { 1 } else { SELF_TEST_STREAKS[suspect as usize] }
        };
        SuspectFailure::ALL
            .into_iter()
            .find(|&suspect| self.streaks[suspect as usize] >= most(suspect))
    }

    /// Blames every open window on us, since its attempts overlapped an outage.
    pub(super) fn blame_outage(&mut self) {
        self.windows.values_mut().for_each(|window| window.blame = Some(FailureSource::Ours));
        self.current += 1;
        self.first_at_this_rate = self.current;
    }

    /// Judges the closed windows, and releases their results. `is_idle` closes the current one.
    pub(super) fn review(&mut self, is_idle: bool, now: Instant) -> ReviewOutcome<T> {
        self.current += u64::from(is_idle);
        self.close_if_due(now);
        let mut review =
            ReviewOutcome { released: Vec::new(), rate_at_failure: None, may_speed_up: false };
        for (&id, window) in self.windows.range_mut(..self.current) {
            if window.blame.is_none() {
                window.blame = window.judge(&self.baseline, self.last_successful_redo);
                let is_at_this_rate = id >= self.first_at_this_rate;
                match window.blame {
                    None => continue,
                    Some(FailureSource::Sites) => {
                        window.add_to_baseline(&mut self.baseline);
                        review.may_speed_up |= is_at_this_rate && window.firsts > 0;
                    }
                    Some(_) if is_at_this_rate && window.failures() > 2 => {
                        review.rate_at_failure = Some(window.rate())
                    }
                    Some(_) => {}
                }
            }
            review.released.extend(window.held.drain(..).zip(window.blame.into_iter().cycle()));
        }
        self.windows.retain(|_, window| window.blame.is_none() || window.ended < window.started);
        if review.rate_at_failure.is_some() || review.may_speed_up {
            self.first_at_this_rate =
                self.current + u64::from(self.windows.contains_key(&self.current));
        }
        review
    }

    /// Adds a failure that outlasted every redo to the baseline.
    pub(super) fn accept(&mut self, suspect: SuspectFailure) {
        self.baseline.add(1, SuspectFailure::ALL.map(|kind| usize::from(kind == suspect)));
    }

    fn close_if_due(&mut self, now: Instant) {
        let is_due = |window: &Window<T>| {
            window.started >= WINDOW_STARTS || now - window.opened >= WINDOW_TIME
        };
        self.current += u64::from(self.windows.get(&self.current).is_some_and(is_due));
    }
}

impl<T> Window<T> {
    /// A jump in failures shows early, but the sites are blamed only after all attempts end.
    fn judge(
        &self,
        baseline: &Baseline,
        last_successful_redo: Option<Instant>,
    ) -> Option<FailureSource> {
        if SuspectFailure::ALL.into_iter().any(|suspect| {
            self.failed_firsts[suspect as usize] as f64
                > baseline.max_failures(suspect, self.firsts)
        }) {
            return Some(FailureSource::LikelyOurs);
        }
        let have_redos_succeeded = self.failed_redos != [0; 2]
            && last_successful_redo.is_some_and(|redo| redo + SUCCESSFUL_REDO_SPAN > self.opened);
        (self.ended == self.started).then_some(if have_redos_succeeded {
            FailureSource::LikelyOurs
        } else {
            FailureSource::Sites
        })
    }

    fn add_to_baseline(&self, baseline: &mut Baseline) {
        let failed = [0, 1].map(|suspect| self.failed_firsts[suspect] + self.failed_redos[suspect]);
        baseline.add(self.firsts + self.failed_redos.iter().sum::<usize>(), failed);
    }

    fn failures(&self) -> usize {
        self.failed_firsts.iter().chain(&self.failed_redos).sum()
    }

    fn rate(&self) -> f64 {
        self.started as f64 / (self.last_start - self.opened).as_secs_f64().max(0.001)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    struct Fixture {
        detector: FailureDetector<()>,
        now: Instant,
    }

    impl Fixture {
        fn new() -> Self {
            Self { detector: FailureDetector::new(), now: Instant::now() }
        }

        /// Runs one full window, and returns its blame and whether it slowed the run.
        fn window(
            &mut self,
            kind: AttemptKind,
            failures: usize,
            suspect: SuspectFailure,
        ) -> (Option<FailureSource>, bool) {
            self.now += Duration::from_secs(5);
            for nth in 0..WINDOW_STARTS {
                let handle = self.detector.begin(kind, self.now);
                self.detector.end(handle, (nth < failures).then_some((suspect, ())), self.now);
            }
            let review = self.detector.review(false, self.now);
            assert_eq!(review.released.len(), failures);
            (review.released.first().map(|(_, blame)| *blame), review.rate_at_failure.is_some())
        }
    }

    const SITES: (Option<FailureSource>, bool) = (Some(FailureSource::Sites), false);
    const LIKELY_OURS: (Option<FailureSource>, bool) = (Some(FailureSource::LikelyOurs), true);

    #[test]
    fn a_steady_share_of_dead_hosts_is_theirs_and_a_jump_is_ours() {
        let mut test = Fixture::new();
        for failures in [20, 28, 14, 31, 20] {
            assert_eq!(test.window(AttemptKind::First, failures, SuspectFailure::Connect), SITES);
        }
        assert_eq!(test.window(AttemptKind::First, 60, SuspectFailure::Connect), LIKELY_OURS);
        assert_eq!(test.window(AttemptKind::First, 16, SuspectFailure::Dns), LIKELY_OURS);
        assert!(test.detector.windows.is_empty());
    }

    #[test]
    fn failures_whose_retries_succeed_do_not_raise_the_baseline() {
        let mut test = Fixture::new();
        for _ in 0..10 {
            assert_eq!(test.window(AttemptKind::First, 14, SuspectFailure::Dns), SITES);
            test.window(AttemptKind::Retry(Some(SuspectFailure::Dns)), 186, SuspectFailure::Dns);
        }
        assert_eq!(test.window(AttemptKind::First, 20, SuspectFailure::Dns), LIKELY_OURS);
    }

    #[test]
    fn redoing_goes_on_while_redos_succeed() {
        let mut test = Fixture::new();
        assert_eq!(test.window(AttemptKind::Redo, 190, SuspectFailure::Dns), LIKELY_OURS);
        assert_eq!(test.window(AttemptKind::Redo, 200, SuspectFailure::Dns), SITES);
    }

    #[test]
    fn a_dead_stretch_of_the_list_becomes_the_baseline() {
        let mut test = Fixture::new();
        assert_eq!(test.window(AttemptKind::First, 150, SuspectFailure::Dns), LIKELY_OURS);
        assert_eq!(test.window(AttemptKind::Redo, 200, SuspectFailure::Dns), SITES);
        assert_eq!(test.window(AttemptKind::First, 150, SuspectFailure::Dns), SITES);
    }

    #[test]
    fn a_failure_is_held_until_its_window_has_ended_and_an_outage_voids_it() {
        let Fixture { mut detector, now } = Fixture::new();
        let handles = [(); 2].map(|()| detector.begin(AttemptKind::First, now));
        detector.end(handles[0], Some((SuspectFailure::Dns, ())), now);
        assert_eq!(detector.needs_self_test(false), Some(SuspectFailure::Dns));
        assert!(detector.review(true, now).released.is_empty());
        detector.blame_outage();
        detector.end(handles[1], Some((SuspectFailure::Connect, ())), now);
        assert_eq!(detector.review(false, now).released, [((), FailureSource::Ours); 2]);
    }
}
