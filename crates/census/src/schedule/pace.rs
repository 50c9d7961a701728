//! How fast domains are started, and how many may be under way.

use std::time::{Duration, Instant};

/// However bad things look, a run keeps moving.
const SLOWEST: f64 = 20.0;
const RECOVERY: f64 = 1.3;
/// How far starts may catch up after a gap.
const BURST: Duration = Duration::from_millis(50);
const SHORTAGE_PAUSE: Duration = Duration::from_millis(200);

pub(super) struct Pace {
    top_rate: f64,
    /// Starts a second.
    rate: f64,
    next_start: Instant,
    all_slots: usize,
    slots: usize,
    /// When a slot that a shortage took is next given back.
    next_growth: Instant,
}

impl Pace {
    pub(super) fn new(rate: f64, slots: usize, now: Instant) -> Self {
        Self { top_rate: rate, rate, next_start: now, all_slots: slots, slots, next_growth: now }
    }

    pub(super) fn allows_start(&mut self, in_flight: usize, now: Instant) -> bool {
        if self.slots < self.all_slots && now >= self.next_growth {
            self.slots = self.all_slots.min(self.slots + 1 + self.slots / 50);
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
        self.rate = (self.rate.min(failed_at) / 2.0).max(SLOWEST).min(self.top_rate);
        self.rate as usize
    }

    pub(super) fn speed_up(&mut self) {
        self.rate = (self.rate * RECOVERY).min(self.top_rate);
    }

    /// Out of descriptors or ports. Gives the new number of slots.
    pub(super) fn make_do(&mut self, in_flight: usize, now: Instant) -> usize {
        self.slots = self.slots.min(in_flight.max(1));
        self.next_start = self.next_start.max(now + SHORTAGE_PAUSE);
        self.next_growth = now + Duration::from_secs(5);
        self.slots
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn starts_in_a_second(pace: &mut Pace, from: Instant) -> usize {
        let mut starts = 0;
        for now in (0..100).map(|tick| from + Duration::from_millis(10 * tick)) {
            while pace.allows_start(0, now) {
                pace.count_start(now);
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
        let mut pace = Pace::new(1000.0, 10, at(0));
        assert_eq!(starts_in_a_second(&mut pace, at(0)), 991);
        assert_eq!(pace.slow_down(200.0), 100);
        assert_eq!(starts_in_a_second(&mut pace, at(10)), 105);
        (0..20).for_each(|_| pace.speed_up());
        assert_eq!(starts_in_a_second(&mut pace, at(20)), 1041);
    }

    #[test]
    fn a_shortage_takes_slots_for_a_while() {
        let now = Instant::now();
        let mut pace = Pace::new(1000.0, 10, now);
        assert_eq!(pace.make_do(4, now), 4);
        assert!(!pace.allows_start(0, now) && !pace.allows_start(4, now + Duration::from_secs(1)));
        assert!(pace.allows_start(4, now + Duration::from_secs(5)));
    }
}
