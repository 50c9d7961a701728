//! The most frequent of more texts than memory can hold.

use std::cmp::Reverse;

use foldhash::HashMap;

/// A longer text is counted by its start.
const MAX_TEXT_BYTES: usize = 300;
/// What an entry takes beside its text, in a table that is half full.
const ENTRY_BYTES: usize = 64;

#[derive(Default)]
pub(crate) struct Top {
    counts: HashMap<Box<str>, usize>,
    bytes: usize,
    has_forgotten: bool,
}

impl Top {
    /// Gives the bytes that it grew by.
    pub(crate) fn add(&mut self, text: &str) -> usize {
        let text = &text[..text.floor_char_boundary(MAX_TEXT_BYTES)];
        if let Some(count) = self.counts.get_mut(text) {
            *count += 1;
            return 0;
        }
        self.counts.insert(text.into(), 1);
        self.bytes += text.len() + ENTRY_BYTES;
        text.len() + ENTRY_BYTES
    }

    /// If not, a count may be too low.
    pub(crate) fn is_exact(&self) -> bool {
        !self.has_forgotten
    }

    pub(crate) fn most(&self, wanted: usize) -> Vec<(&str, usize)> {
        let mut all = Vec::from_iter(self.counts.iter().map(|(text, &count)| (&**text, count)));
        if wanted < all.len() {
            all.select_nth_unstable_by_key(wanted, |&(text, count)| (Reverse(count), text));
            all.truncate(wanted);
        }
        all.sort_unstable_by_key(|&(text, count)| (Reverse(count), text));
        all
    }

    /// The largest forget their rarer half until all fit in `budget`, so a flood from one crawler
    /// costs the others nothing. Gives the bytes that are left.
    pub(crate) fn fit(mut tops: Vec<&mut Self>, budget: usize) -> usize {
        loop {
            let total = tops.iter().map(|top| top.bytes).sum();
            let largest = tops.iter().map(|top| top.bytes).max().unwrap_or(0);
            if total <= budget {
                return total;
            }
            tops.iter_mut().filter(|top| top.bytes > largest / 2).for_each(|top| top.forget_half());
        }
    }

    fn forget_half(&mut self) {
        let mut all = Vec::from_iter(std::mem::take(&mut self.counts));
        let half = all.len() / 2;
        all.select_nth_unstable_by(half, |(one, ones), (other, others)| {
            others.cmp(ones).then_with(|| one.cmp(other))
        });
        all.truncate(half);
        self.bytes = all.iter().map(|(text, _)| text.len() + ENTRY_BYTES).sum();
        (self.counts, self.has_forgotten) = (all.into_iter().collect(), true);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flood_keeps_its_frequent_texts_and_costs_others_nothing() {
        let (mut flooded, mut quiet) = (Top::default(), Top::default());
        quiet.add("/once");
        for nth in 0..50_000 {
            flooded.add(&if nth % 100 == 99 { "/often".to_owned() } else { format!("/{nth}") });
            if nth % 1000 == 0 {
                assert!(Top::fit(vec![&mut flooded, &mut quiet], 20_000) <= 20_000);
            }
        }
        assert_eq!((flooded.most(1), flooded.is_exact()), (vec![("/often", 500)], false));
        assert_eq!((quiet.most(5), quiet.is_exact()), (vec![("/once", 1)], true));
    }
}
