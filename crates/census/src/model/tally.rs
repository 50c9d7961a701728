//! Counts of the states of a set of domains.

use std::collections::BTreeMap;

use gatepost_evidence::State;
use serde::{Serialize, Serializer};
use strum::{EnumCount, IntoEnumIterator};

use super::file::File;
use super::observation::{FileRecord, Observation};

#[derive(Clone, Debug, Default, Eq, PartialEq, Serialize)]
pub struct Tally {
    pub domains: usize,
    pub probed: usize,
    /// The counts for `robots`, `llms` and, in a run with `--full`, `llms_full`.
    #[serde(flatten)]
    pub files: BTreeMap<File, StateCounts>,
    /// Counts of the reasons why llms.txt has no definite state.
    pub unknown_reasons: BTreeMap<String, usize>,
}

impl Tally {
    pub(crate) fn add(&mut self, file: File, state: State, reason: &str) {
        if file == File::Llms && !state.is_definite() {
            *self.unknown_reasons.entry(reason.to_owned()).or_default() += 1;
        }
        self.files.entry(file).or_default().0[state as usize] += 1;
        self.probed += usize::from(file == File::Robots);
    }

    pub(crate) fn count(&mut self, observation: &Observation) {
        for FileRecord { file, verdict, .. } in &observation.files {
            self.add(*file, verdict.state, &verdict.reason);
        }
    }

    pub fn llms(&self) -> StateCounts {
        self.files.get(&File::Llms).copied().unwrap_or_default()
    }
}

/// Serialises as a map from each state to its count.
#[derive(Clone, Copy, Debug, Default, Eq, PartialEq)]
pub struct StateCounts(pub(crate) [usize; State::COUNT]);

impl StateCounts {
    pub fn of(self, state: State) -> usize {
        self.0[state as usize]
    }

    pub fn iter(self) -> impl Iterator<Item = (State, usize)> {
        State::iter().zip(self.0)
    }
}

impl Serialize for StateCounts {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.iter().map(|(state, count)| (<&str>::from(state), count)))
    }
}
