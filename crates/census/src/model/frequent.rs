//! Finds the commonest names of a stream in bounded memory.

use std::cmp::Reverse;
use std::collections::HashMap;

/// At this many names the rarer half is forgotten. A common one has recurred by then.
const MAX_NAMES: usize = 100_000;

#[derive(Debug, Default)]
pub(crate) struct FrequentNames(HashMap<String, usize>);

impl FrequentNames {
    pub(crate) fn add(&mut self, name: &str, times: usize) {
        if self.0.len() == MAX_NAMES {
            self.0 = std::mem::take(self).commonest_first().take(MAX_NAMES / 2).collect();
        }
        *self.0.entry(name.to_owned()).or_default() += times;
    }

    pub(crate) fn commonest_first(self) -> impl Iterator<Item = (String, usize)> {
        let mut counts = Vec::from_iter(self.0.into_iter().map(|(name, it)| (Reverse(it), name)));
        counts.sort_unstable();
        counts.into_iter().map(|(Reverse(times), name)| (name, times))
    }
}
