//! Finds the stretches of a sequence in which most items have the same value. It is a CUSUM whose
//! candidate value is chosen as in Boyer and Moore's majority vote, so it needs no memory of values.

use crate::analysis::report::Rate;
use crate::model::Time;

/// A miss costs this many hits, so two thirds of a segment have its value.
const MISS_COST: usize = 2;
/// A segment has ended once its score is this far below its best.
const MAX_DROP: usize = 40;

#[derive(Clone, Debug)]
pub(super) struct Segment<V> {
    pub value: V,
    /// How many of its items have the value.
    pub rate: Rate,
    /// The earliest and the latest time of those items.
    pub times: [Time; 2],
}

pub(super) struct SegmentFinder<V> {
    min_hits: usize,
    /// The open segment up to the last item, and up to its best score.
    open: Option<[Segment<V>; 2]>,
    found: Vec<Segment<V>>,
}

impl<V: Clone + PartialEq> SegmentFinder<V> {
    pub(super) fn new(min_hits: usize) -> Self {
        Self { min_hits, open: None, found: Vec::new() }
    }

    pub(super) fn push(&mut self, value: Option<V>, at: Time) {
        if let Some([whole, best]) = &mut self.open {
            whole.rate.domains += 1;
            if value.as_ref() == Some(&whole.value) {
                whole.rate.failed += 1;
                whole.times = [whole.times[0].min(at), whole.times[1].max(at)];
                if whole.score() >= best.score() {
                    (best.rate, best.times) = (whole.rate, whole.times);
                }
            }
            if whole.score() > best.score().saturating_sub(MAX_DROP) {
                return;
            }
            self.close();
        }
        let first = value.map(|value| Segment {
            value,
            rate: Rate { failed: 1, domains: 1 },
            times: [at; 2],
        });
        self.open = first.map(|first| [first.clone(), first]);
    }

    pub(super) fn finish(mut self) -> Vec<Segment<V>> {
        self.close();
        self.found
    }

    fn close(&mut self) {
        let best = self.open.take().map(|[_, best]| best);
        self.found.extend(best.filter(|best| best.rate.failed >= self.min_hits));
    }
}

impl<V> Segment<V> {
    fn score(&self) -> usize {
        self.rate.failed.saturating_sub(MISS_COST * (self.rate.domains - self.rate.failed))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn segments(text: &str) -> Vec<(char, usize, [i64; 2])> {
        let mut finder = SegmentFinder::new(5);
        for (at, value) in text.chars().enumerate() {
            finder.push((value != '.').then_some(value), Time(at as i64));
        }
        let brief = |it: Segment<char>| (it.value, it.rate.failed, it.times.map(|time| time.0));
        finder.finish().into_iter().map(brief).collect()
    }

    #[test]
    fn a_segment_survives_a_few_misses_and_ends_at_its_last_hit() {
        assert_eq!(
            segments("xy.aaaaa.aaaba.........bbbbb"),
            [('a', 8, [3, 11]), ('b', 5, [23, 27])]
        );
    }

    #[test]
    fn a_value_that_is_spread_out_makes_none() {
        assert_eq!(segments(&"aa.ba.c".repeat(100)), []);
    }
}
