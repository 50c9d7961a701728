//! Limits how fast domains are started, and how many are in flight. Both limits adapt to failures.

use std::time::{Duration, Instant};

/// The rate never falls below this, so that a run always makes progress.
const MIN_RATE: f64 = 20.0;
const SPEED_UP_FACTOR: f64 = 1.3;
/// After a gap, up to this much time's worth of starts may be made at once.
const BURST: Duration = Duration::from_millis(50);
const SHORTAGE_PAUSE: Duration = Duration::from_millis(200);

pub(super) struct StartLimiter {
    max_rate: f64,
    /// The current limit, in starts a second.
    rate: f64,
    next_start: Instant,
    max_slots: usize,
    slots: usize,
    /// When the number of slots may next grow again, after `cut_slots`.
    next_growth: Instant,
}

impl StartLimiter {
    pub(super) fn new(rate: f64, slots: usize, now: Instant) -> Self {
        Self { max_rate: rate, rate, next_start: now, max_slots: slots, slots, next_growth: now }
    }

    pub(super) fn allows_start(&mut self, in_flight: usize, now: Instant) -> bool {
        if self.slots < self.max_slots && now >= self.next_growth {
            self.slots = self.max_slots.min(self.slots + 1 + self.slots / 50);
            self.next_growth = now + Duration::from_secs(1);
        }
        in_flight < self.slots && now >= self.next_start
    }

    pub(super) fn count_start(&mut self, now: Instant) {
        let earliest = now.checked_sub(BURST).unwrap_or(now);
        self.next_start = self.next_start.max(earliest) + Duration::from_secs_f64(1.0 / self.rate);
    }

    /// Halves the rate at which failures jumped, and returns the new rate.
    pub(super) fn slow_down(&mut self, rate_at_failure: f64) -> usize {
        self.rate = (self.rate.min(rate_at_failure) / 2.0).max(MIN_RATE).min(self.max_rate);
        self.rate as usize
    }

    pub(super) fn speed_up(&mut self) {
        self.rate = (self.rate * SPEED_UP_FACTOR).min(self.max_rate);
    }

    /// Cuts the concurrency after running out of descriptors or ports, and returns the new limit.
    pub(super) fn cut_slots(&mut self, in_flight: usize, now: Instant) -> usize {
        self.slots = self.slots.min(in_flight.max(1));
        self.next_start = self.next_start.max(now + SHORTAGE_PAUSE);
        self.next_growth = now + Duration::from_secs(5);
        self.slots
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn starts_in_a_second(limiter: &mut StartLimiter, from: Instant) -> usize {
        let mut starts = 0;
        for now in (0..100).map(|tick| from + Duration::from_millis(10 * tick)) {
            while limiter.allows_start(0, now) {
                limiter.count_start(now);
                starts += 1;
            }
        }
        starts
    }

    #[test]
    fn starts_keep_to_the_rate_as_it_falls_and_recovers() {
        let at = {
            let start = Instant::now();
            move |second| start + Duration::from_secs(second)
        };
        let mut limiter = StartLimiter::new(1000.0, 10, at(0));
        assert_eq!(starts_in_a_second(&mut limiter, at(0)), 991);
        assert_eq!(limiter.slow_down(200.0), 100);
        assert_eq!(starts_in_a_second(&mut limiter, at(10)), 105);
        (0..20).for_each(|_| limiter.speed_up());
        assert_eq!(starts_in_a_second(&mut limiter, at(20)), 1041);
    }

    #[test]
    fn a_shortage_takes_slots_for_a_while() {
        let now = Instant::now();
        let mut limiter = StartLimiter::new(1000.0, 10, now);
        assert_eq!(limiter.cut_slots(4, now), 4);
        assert!(
            !limiter.allows_start(0, now) && !limiter.allows_start(4, now + Duration::from_secs(1))
        );
        assert!(limiter.allows_start(4, now + Duration::from_secs(5)));
    }
}
