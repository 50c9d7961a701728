//! Counts each file's states and reasons, and what its responses with status 200 really were.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use gatepost_evidence::State;
use serde::Serialize;
use strum::IntoEnumIterator;

use super::counts::{Count, CountAndShare, Outcomes, StateSummary};
use crate::model::{File, History, Weights};

#[derive(Debug, Serialize)]
pub struct FileReport {
    #[serde(flatten)]
    pub summary: StateSummary,
    /// `shares` and `reasons` are fractions of all probed domains.
    pub shares: BTreeMap<State, CountAndShare>,
    pub reasons: Vec<ReasonCount>,
    /// How many responses had status 200. The next field has their verdicts, commonest first.
    pub status_200: usize,
    pub status_200_were: Vec<ReasonCount>,
    /// Files that count as present although their control request failed.
    pub uncontrolled: usize,
    /// `None` if there has been no recheck.
    pub before_rechecks: Option<StateSummary>,
}

#[derive(Debug, Serialize)]
pub struct ReasonCount {
    pub state: State,
    pub reason: String,
    #[serde(flatten)]
    pub portion: CountAndShare,
}

#[derive(Default)]
pub(super) struct Counter {
    pub current: Outcomes,
    first: Outcomes,
    reasons: BTreeMap<(State, String), Count>,
    successes: BTreeMap<(State, String), Count>,
    uncontrolled: usize,
}

impl Counter {
    pub(super) fn add(&mut self, file: File, one: Count, history: &History) {
        let Some((first, current)) = history.first(file).zip(history.current(file)) else { return };
        self.first.add(one, first.state(), first.observation.origin.is_some());
        self.current.add(one, current.state(), history.is_reachable());
        let key = (current.state(), current.result.verdict.reason.clone());
        if current.result.status == Some(200) {
            *self.successes.entry(key.clone()).or_default() += one;
        }
        *self.reasons.entry(key).or_default() += one;
        self.uncontrolled += usize::from(current.result.lacks_control());
    }

    pub(super) fn finish(self, weights: &Weights, has_rechecks: bool) -> FileReport {
        let probed = self.current.probed();
        let successes = self.successes.values().fold(Count::default(), |sum, &count| sum + count);
        let shares = State::iter().map(|state| (state, self.current.of(state).of(probed, weights)));
        FileReport {
            summary: self.current.summary(weights),
            shares: shares.collect(),
            reasons: reason_counts(self.reasons, probed, weights),
            status_200: successes.total(),
            status_200_were: reason_counts(self.successes, successes, weights),
            uncontrolled: self.uncontrolled,
            before_rechecks: has_rechecks.then(|| self.first.summary(weights)),
        }
    }
}

fn reason_counts(
    counts: BTreeMap<(State, String), Count>,
    whole: Count,
    weights: &Weights,
) -> Vec<ReasonCount> {
    let mut counts = Vec::from_iter(counts);
    counts.sort_by_key(|(_, count)| Reverse(count.weighted(weights)));
    let portions = counts.into_iter().map(|(key, count)| (key, count.of(whole, weights)));
    portions.map(|((state, reason), portion)| ReasonCount { state, reason, portion }).collect()
}
