//! Counts the rows of a corpus by what became of them.

use std::collections::BTreeMap;

use serde::Serialize;
use strum::{EnumCount, IntoEnumIterator};

use crate::{Outcome, Reason, Unknown};

#[derive(Clone, Copy, Debug, Default, Eq, PartialEq, Serialize)]
pub struct Amount {
    pub documents: usize,
    /// The length of the lines, or in Parquet of the values, before any compression.
    pub bytes: usize,
}

/// The output of `gatepost filter`. With `--annotate`, `dropped` counts what would be dropped without it.
#[derive(Debug, Default, Serialize)]
pub struct Summary {
    #[serde(flatten)]
    pub all: Amount,
    pub kept: Amount,
    pub dropped: Amount,
    /// These are also counted in `kept` or in `dropped`.
    pub unknown: Amount,
    pub unknown_are: Unknown,
    pub reasons: BTreeMap<Reason, Amount>,
    pub notes: Vec<String>,
}

#[derive(Default)]
pub(crate) struct Counter([Amount; Reason::COUNT]);

impl Amount {
    fn add(&mut self, other: Self) {
        self.documents += other.documents;
        self.bytes += other.bytes;
    }
}

impl Counter {
    pub(crate) fn add(&mut self, reason: Reason, bytes: usize) {
        self.0[reason as usize].add(Amount { documents: 1, bytes });
    }

    pub(crate) fn finish(self, unknown_are: Unknown) -> Summary {
        let mut summary = Summary { unknown_are, ..Summary::default() };
        for (reason, amount) in Reason::iter().zip(self.0).filter(|(_, it)| it.documents > 0) {
            let passes = reason.outcome().passes(unknown_are);
            summary.all.add(amount);
            if passes { &mut summary.kept } else { &mut summary.dropped }.add(amount);
            if reason.outcome() == Outcome::Unknown {
                summary.unknown.add(amount);
            }
            summary.reasons.insert(reason, amount);
        }
        summary
    }
}
