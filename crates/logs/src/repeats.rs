//! Recognises the further lines of a request that has been counted.

use std::hash::BuildHasher;

use foldhash::HashSet;
use foldhash::fast::FixedState;

/// A request's lines are close together, so only this many ids, and up to as many before, are kept.
const MAX_IDS: usize = 100_000;

#[derive(Default)]
pub(crate) struct SeenRequests {
    recent: HashSet<u64>,
    older: HashSet<u64>,
}

impl SeenRequests {
    pub(crate) fn is_repeat(&mut self, id: &str) -> bool {
        if self.recent.len() == MAX_IDS {
            self.older = std::mem::take(&mut self.recent);
        }
        let hash = FixedState::default().hash_one(id);
        self.older.contains(&hash) || !self.recent.insert(hash)
    }
}
