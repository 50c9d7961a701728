//! Counts the most frequent strings in bounded memory.

use std::cmp::Reverse;

use foldhash::HashMap;

/// A longer text is counted by its start.
const MAX_TEXT_BYTES: usize = 300;
/// The memory of an entry apart from its text, in a table that is half full.
const ENTRY_BYTES: usize = 64;

#[derive(Default)]
pub(crate) struct TopCounter {
    counts: HashMap<Box<str>, usize>,
    bytes: usize,
    /// If this is true, a count may be too low.
    pub has_evicted: bool,
}

impl TopCounter {
    /// Counts `text`, and returns the bytes of memory that this added.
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

    pub(crate) fn top(&self, wanted: usize) -> impl Iterator<Item = (String, usize)> {
        let mut all = Vec::from_iter(self.counts.iter().map(|(text, &count)| (&**text, count)));
        if wanted < all.len() {
            all.select_nth_unstable_by_key(wanted, |&(text, count)| (Reverse(count), text));
            all.truncate(wanted);
        }
        all.sort_unstable_by_key(|&(text, count)| (Reverse(count), text));
        all.into_iter().map(|(text, count)| (text.to_owned(), count))
    }

    /// Evicts the rarer half of the largest counters until all fit in `budget`, so that a flood
    /// from one crawler costs the others nothing. Returns the bytes still in use.
    pub(crate) fn shrink_all(mut tops: Vec<&mut Self>, budget: usize) -> usize {
        loop {
            let total = tops.iter().map(|top| top.bytes).sum();
            let largest = tops.iter().map(|top| top.bytes).max().unwrap_or(0);
            if total <= budget {
                return total;
            }
            tops.iter_mut().filter(|top| top.bytes > largest / 2).for_each(|top| top.evict_half());
        }
    }

    fn evict_half(&mut self) {
        let mut all = Vec::from_iter(std::mem::take(&mut self.counts));
        let half = all.len() / 2;
        all.select_nth_unstable_by(half, |(one, ones), (other, others)| {
            others.cmp(ones).then_with(|| one.cmp(other))
        });
        all.truncate(half);
        self.bytes = all.iter().map(|(text, _)| text.len() + ENTRY_BYTES).sum();
        (self.counts, self.has_evicted) = (all.into_iter().collect(), true);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flood_keeps_its_frequent_texts_and_costs_others_nothing() {
        let (mut flooded, mut quiet) = (TopCounter::default(), TopCounter::default());
        quiet.add("/once");
        for nth in 0..50_000 {
            flooded.add(&if nth % 100 == 99 { "/often".to_owned() } else { format!("/{nth}") });
            if nth % 1000 == 0 {
                assert!(TopCounter::shrink_all(vec![&mut flooded, &mut quiet], 20_000) <= 20_000);
            }
        }
        assert_eq!(
            (flooded.top(1).collect(), flooded.has_evicted),
            (vec![("/often".into(), 500)], true)
        );
        assert_eq!((quiet.top(5).collect(), quiet.has_evicted), (vec![("/once".into(), 1)], false));
    }
}
