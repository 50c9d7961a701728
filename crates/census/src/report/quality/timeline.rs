//! Counts by time of probe, in cells that widen as the run turns out longer.

use std::collections::BTreeMap;
use std::ops::AddAssign;

use crate::Time;

const MAX_CELLS: usize = 500;
/// From a millisecond to a day by round steps, each width a multiple of the one before.
const STEPS: [i64; 17] = [2, 5, 2, 5, 2, 5, 2, 5, 3, 2, 2, 5, 3, 2, 2, 3, 4];

#[derive(Default)]
pub(super) struct Timeline<T> {
    /// By their start. Times without a probe have none.
    cells: BTreeMap<i64, T>,
    steps_taken: usize,
}

impl<T: AddAssign + Default> Timeline<T> {
    pub(super) fn add(&mut self, at: Time, counts: T) {
        self.put(at.0, counts);
        while self.cells.len() > MAX_CELLS {
            self.steps_taken += 1;
            std::mem::take(&mut self.cells)
                .into_iter()
                .for_each(|(start, cell)| self.put(start, cell));
        }
    }

    /// Each with its start and end.
    pub(super) fn into_cells(self) -> impl Iterator<Item = ([Time; 2], T)> {
        let width = self.width();
        self.cells.into_iter().map(move |(start, cell)| ([Time(start), Time(start + width)], cell))
    }

    fn put(&mut self, at: i64, counts: T) {
        *self.cells.entry(at - at % self.width()).or_default() += counts;
    }

    fn width(&self) -> i64 {
        STEPS.into_iter().chain(std::iter::repeat(2)).take(self.steps_taken).product()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_run_loses_nothing_and_has_round_cells() {
        let mut timeline = Timeline::<usize>::default();
        (0..7 * 3600).for_each(|second| timeline.add(Time(second * 1000 + 7), 1));
        let cells = Vec::from_iter(timeline.into_cells());
        assert_eq!((cells.len(), cells[1]), (420, ([Time(60_000), Time(120_000)], 60)));
    }
}
