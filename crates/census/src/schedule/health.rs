//! Telling our faults from the sites'. A lost look-up or a silent host looks the same either way,
//! so such results are held until the attempts that were started around the same time, a window,
//! show whether failures are at their usual level.
//!
//! Windows go by start and not by end, since failures end later than successes.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use gatepost_evidence::Cause;

use super::usual::Usual;

const WINDOW_STARTS: usize = 200;
const WINDOW_TIME: Duration = Duration::from_secs(1);
/// Cures this long before a window still speak for it.
const CURE_REACH: Duration = Duration::from_secs(2);
/// This many failures of each kind in a row, with no success between, call for a self-test.
const STREAKS: PerDoubt<usize> = [1, 8];

/// A failure that may be ours.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum Doubt {
    Dns,
    Connect,
}

pub(super) type PerDoubt<T> = [T; 2];

impl Doubt {
    const ALL: PerDoubt<Self> = [Self::Dns, Self::Connect];

    pub(crate) fn about(cause: Cause) -> Option<Self> {
        match cause {
            Cause::DnsServfail | Cause::DnsTimeout => Some(Self::Dns),
            Cause::ConnectTimeout | Cause::NoRoute | Cause::Proxy | Cause::Timeout => {
                Some(Self::Connect)
            }
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(super) enum Try {
    First,
    /// After a failure in a bad window.
    Redo,
    /// After a failure that seemed the site's. Most fail again, which says nothing of us.
    Retry(Option<Doubt>),
}

/// Whose fault the failures of a window are.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(super) enum Blame {
    Theirs,
    /// Failures jumped, or are being cured by asking again.
    LikelyOurs,
    /// Our network was down.
    Ours,
}

#[derive(Clone, Copy)]
pub(super) struct Ticket {
    window: u64,
    kind: Try,
}

pub(super) struct Review<T> {
    pub released: Vec<(T, Blame)>,
    /// The rate of starts at which failures jumped.
    pub failed_at: Option<f64>,
    pub may_speed_up: bool,
}

struct Window<T> {
    opened: Instant,
    last_start: Instant,
    started: usize,
    ended: usize,
    firsts: usize,
    failed_firsts: PerDoubt<usize>,
    failed_redos: PerDoubt<usize>,
    blame: Option<Blame>,
    held: Vec<T>,
}

pub(super) struct Health<T> {
    windows: BTreeMap<u64, Window<T>>,
    /// The window that takes new starts. It need not exist yet.
    current: u64,
    /// Earlier windows were started at another rate, and have no say on this one.
    first_at_this_rate: u64,
    usual: Usual,
    last_cure: Option<Instant>,
    streaks: PerDoubt<usize>,
}

impl<T> Health<T> {
    pub(super) fn new() -> Self {
        Self {
            windows: BTreeMap::new(),
            current: 0,
            first_at_this_rate: 0,
            usual: Usual::ON_THE_WEB,
            last_cure: None,
            streaks: [0; 2],
        }
    }

    pub(super) fn begin(&mut self, kind: Try, now: Instant) -> Ticket {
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
        window.firsts += usize::from(kind == Try::First);
        Ticket { window: self.current, kind }
    }

    /// The attempt stopped short, and will be made again.
    pub(super) fn withdraw(&mut self, ticket: Ticket) {
        if let Some(window) = self.windows.get_mut(&ticket.window) {
            window.ended += 1;
            window.firsts -= usize::from(ticket.kind == Try::First);
        }
    }

    /// Holds a doubtful result until a review releases it.
    pub(super) fn end(&mut self, ticket: Ticket, doubtful: Option<(Doubt, T)>, now: Instant) {
        let Some(window) = self.windows.get_mut(&ticket.window) else { return };
        window.ended += 1;
        let Some((doubt, result)) = doubtful else {
            match ticket.kind {
                Try::Redo => self.last_cure = Some(now),
                Try::Retry(Some(doubt)) => self.usual.take_back(doubt),
                _ => {}
            }
            return;
        };
        window.held.push(result);
        self.streaks[doubt as usize] += 1;
        match ticket.kind {
            Try::First => window.failed_firsts[doubt as usize] += 1,
            Try::Redo => window.failed_redos[doubt as usize] += 1,
            Try::Retry(_) => {}
        }
    }

    /// A look-up or a connection has worked.
    pub(super) fn saw_working(&mut self, doubt: Doubt) {
        self.streaks[doubt as usize] = 0;
    }

    /// What has failed so often in a row that nothing is released until it is seen working.
    /// With `is_strict`, one failure is enough.
    pub(super) fn suspect(&self, is_strict: bool) -> Option<Doubt> {
        let most = |doubt: Doubt| if is_strict { 1 } else { STREAKS[doubt as usize] };
        Doubt::ALL.into_iter().find(|&doubt| self.streaks[doubt as usize] >= most(doubt))
    }

    /// Every attempt still unjudged has overlapped an outage.
    pub(super) fn void_all(&mut self) {
        self.windows.values_mut().for_each(|window| window.blame = Some(Blame::Ours));
        self.current += 1;
        self.first_at_this_rate = self.current;
    }

    /// With `is_idle`, no start is coming that the current window should wait for.
    pub(super) fn review(&mut self, is_idle: bool, now: Instant) -> Review<T> {
        self.current += u64::from(is_idle);
        self.close_if_due(now);
        let mut review = Review { released: Vec::new(), failed_at: None, may_speed_up: false };
        for (&id, window) in self.windows.range_mut(..self.current) {
            if window.blame.is_none() {
                window.blame = window.judge(&self.usual, self.last_cure);
                let has_say = id >= self.first_at_this_rate;
                match window.blame {
                    None => continue,
                    Some(Blame::Theirs) => {
                        window.teach(&mut self.usual);
                        review.may_speed_up |= has_say && window.firsts > 0;
                    }
                    Some(_) if has_say && window.failures() > 2 => {
                        review.failed_at = Some(window.rate())
                    }
                    Some(_) => {}
                }
            }
            review.released.extend(window.held.drain(..).zip(window.blame.into_iter().cycle()));
        }
        self.windows.retain(|_, window| window.blame.is_none() || window.ended < window.started);
        if review.failed_at.is_some() || review.may_speed_up {
            self.first_at_this_rate =
                self.current + u64::from(self.windows.contains_key(&self.current));
        }
        review
    }

    /// A failure that outlasted every redo, and so belongs to the usual level.
    pub(super) fn accept(&mut self, doubt: Doubt) {
        self.usual.add(1, Doubt::ALL.map(|kind| usize::from(kind == doubt)));
    }

    fn close_if_due(&mut self, now: Instant) {
        let is_due = |window: &Window<T>| {
            window.started >= WINDOW_STARTS || now - window.opened >= WINDOW_TIME
        };
        self.current += u64::from(self.windows.get(&self.current).is_some_and(is_due));
    }
}

impl<T> Window<T> {
    /// A jump can show before the slowest attempt has ended; a clean bill cannot.
    fn judge(&self, usual: &Usual, last_cure: Option<Instant>) -> Option<Blame> {
        if Doubt::ALL
            .into_iter()
            .any(|doubt| self.failed_firsts[doubt as usize] as f64 > usual.most(doubt, self.firsts))
        {
            return Some(Blame::LikelyOurs);
        }
        let are_others_cured = self.failed_redos != [0; 2]
            && last_cure.is_some_and(|cure| cure + CURE_REACH > self.opened);
        (self.ended == self.started).then_some(if are_others_cured {
            Blame::LikelyOurs
        } else {
            Blame::Theirs
        })
    }

    fn teach(&self, usual: &mut Usual) {
        let failed = [0, 1].map(|doubt| self.failed_firsts[doubt] + self.failed_redos[doubt]);
        usual.add(self.firsts + self.failed_redos.iter().sum::<usize>(), failed);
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

    struct Bench {
        health: Health<()>,
        now: Instant,
    }

    impl Bench {
        fn new() -> Self {
            Self { health: Health::new(), now: Instant::now() }
        }

        /// Runs a window of 200, and gives its blame and whether it slowed the run.
        fn window(&mut self, kind: Try, failures: usize, doubt: Doubt) -> (Option<Blame>, bool) {
            self.now += Duration::from_secs(5);
            for nth in 0..WINDOW_STARTS {
                let ticket = self.health.begin(kind, self.now);
                self.health.end(ticket, (nth < failures).then_some((doubt, ())), self.now);
            }
            let review = self.health.review(false, self.now);
            assert_eq!(review.released.len(), failures);
            (review.released.first().map(|(_, blame)| *blame), review.failed_at.is_some())
        }
    }

    const THEIRS: (Option<Blame>, bool) = (Some(Blame::Theirs), false);
    const LIKELY_OURS: (Option<Blame>, bool) = (Some(Blame::LikelyOurs), true);

    #[test]
    fn a_steady_share_of_dead_hosts_is_theirs_and_a_jump_is_ours() {
        let mut bench = Bench::new();
        for failures in [20, 28, 14, 31, 20] {
            assert_eq!(bench.window(Try::First, failures, Doubt::Connect), THEIRS);
        }
        assert_eq!(bench.window(Try::First, 60, Doubt::Connect), LIKELY_OURS);
        assert_eq!(bench.window(Try::First, 16, Doubt::Dns), LIKELY_OURS);
        assert!(bench.health.windows.is_empty());
    }

    #[test]
    fn failures_that_creep_up_and_are_cured_do_not_become_usual() {
        let mut bench = Bench::new();
        for _ in 0..10 {
            assert_eq!(bench.window(Try::First, 14, Doubt::Dns), THEIRS);
            bench.window(Try::Retry(Some(Doubt::Dns)), 186, Doubt::Dns);
        }
        assert_eq!(bench.window(Try::First, 20, Doubt::Dns), LIKELY_OURS);
    }

    #[test]
    fn redoing_goes_on_while_it_cures() {
        let mut bench = Bench::new();
        assert_eq!(bench.window(Try::Redo, 190, Doubt::Dns), LIKELY_OURS);
        assert_eq!(bench.window(Try::Redo, 200, Doubt::Dns), THEIRS);
    }

    #[test]
    fn a_dead_stretch_of_the_list_becomes_the_usual_level() {
        let mut bench = Bench::new();
        assert_eq!(bench.window(Try::First, 150, Doubt::Dns), LIKELY_OURS);
        assert_eq!(bench.window(Try::Redo, 200, Doubt::Dns), THEIRS);
        assert_eq!(bench.window(Try::First, 150, Doubt::Dns), THEIRS);
    }

    #[test]
    fn a_failure_is_held_until_its_window_has_ended_and_an_outage_voids_it() {
        let Bench { mut health, now } = Bench::new();
        let tickets = [(); 2].map(|()| health.begin(Try::First, now));
        health.end(tickets[0], Some((Doubt::Dns, ())), now);
        assert_eq!(health.suspect(false), Some(Doubt::Dns));
        assert!(health.review(true, now).released.is_empty());
        health.void_all();
        health.end(tickets[1], Some((Doubt::Connect, ())), now);
        assert_eq!(health.review(false, now).released, [((), Blame::Ours); 2]);
    }
}
