//! Counts of how states changed.

use std::collections::BTreeMap;

use gatepost_evidence::State;
use serde::{Serialize, Serializer};

/// Serialises as a list of `from`, `to` and `domains`. Unchanged states are included.
#[derive(Clone, Debug, Default, Eq, PartialEq)]
pub struct Transitions(BTreeMap<(State, State), usize>);

impl Transitions {
    pub(crate) fn add(&mut self, from: State, to: State) {
        *self.0.entry((from, to)).or_default() += 1;
    }

    pub fn count(&self, is_counted: impl Fn(State, State) -> bool) -> usize {
        self.0.iter().filter(|&(&(from, to), _)| is_counted(from, to)).map(|(_, count)| count).sum()
    }

    pub fn between(&self, from: State, to: State) -> usize {
        self.0.get(&(from, to)).copied().unwrap_or(0)
    }

    pub fn changed(&self) -> usize {
        self.count(|from, to| from != to)
    }
}

impl Serialize for Transitions {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Transition {
            from: State,
            to: State,
            domains: usize,
        }
        serializer.collect_seq(self.0.iter().map(|(&(from, to), &domains)| Transition {
            from,
            to,
            domains,
        }))
    }
}
