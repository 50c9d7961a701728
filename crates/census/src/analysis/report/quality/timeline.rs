//! Counts by time, in buckets that widen as the run turns out longer, so memory stays bounded.

use std::collections::BTreeMap;
use std::ops::AddAssign;

use crate::model::Time;

const MAX_BUCKETS: usize = 500;
/// The factors by which buckets widen, which give round widths from a millisecond to a day.
const WIDENING_FACTORS: [i64; 17] = [2, 5, 2, 5, 2, 5, 2, 5, 3, 2, 2, 5, 3, 2, 2, 3, 4];

#[derive(Default)]
pub(super) struct Timeline<T> {
    /// The buckets by their start time. A time without a probe has no bucket.
    buckets: BTreeMap<i64, T>,
    times_widened: usize,
}

impl<T: AddAssign + Default> Timeline<T> {
    pub(super) fn add(&mut self, at: Time, counts: T) {
        self.put(at.0, counts);
        while self.buckets.len() > MAX_BUCKETS {
            self.times_widened += 1;
            for (start, bucket) in std::mem::take(&mut self.buckets) {
                self.put(start, bucket);
            }
        }
    }

    /// Returns each bucket with its start and end.
    pub(super) fn into_buckets(self) -> impl Iterator<Item = ([Time; 2], T)> {
        let width = self.width();
        self.buckets.into_iter().map(move |(start, it)| ([Time(start), Time(start + width)], it))
    }

    fn put(&mut self, at: i64, counts: T) {
        *self.buckets.entry(at - at % self.width()).or_default() += counts;
    }

    fn width(&self) -> i64 {
        WIDENING_FACTORS.into_iter().chain(std::iter::repeat(2)).take(self.times_widened).product()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_run_loses_nothing_and_has_round_buckets() {
        let mut timeline = Timeline::<usize>::default();
        (0..7 * 3600).for_each(|second| timeline.add(Time(second * 1000 + 7), 1));
        let buckets = Vec::from_iter(timeline.into_buckets());
        assert_eq!((buckets.len(), buckets[1]), (420, ([Time(60_000), Time(120_000)], 60)));
    }
}
