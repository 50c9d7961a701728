//! How fast domains are started, and how many may be under way.

use std::time::{Duration, Instant};

/// However bad things look, a run keeps moving.
const MIN_RATE: f64 = 20.0;
const SPEED_UP_FACTOR: f64 = 1.3;
/// How far starts may catch up after a gap.
const BURST: Duration = Duration::from_millis(50);
const SHORTAGE_PAUSE: Duration = Duration::from_millis(200);

pub(super) struct StartLimiter {
    max_rate: f64,
    /// Starts a second.
    rate: f64,
    next_start: Instant,
    max_slots: usize,
    slots: usize,
    /// When a slot that a shortage took is next given back.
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

    /// To half of the rate at which things went wrong. Gives the new rate.
    pub(super) fn slow_down(&mut self, failed_at: f64) -> usize {
        self.rate = (self.rate.min(failed_at) / 2.0).max(MIN_RATE).min(self.max_rate);
        self.rate as usize
    }

    pub(super) fn speed_up(&mut self) {
        self.rate = (self.rate * SPEED_UP_FACTOR).min(self.max_rate);
    }

    /// Out of descriptors or ports. Gives the new number of slots.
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
