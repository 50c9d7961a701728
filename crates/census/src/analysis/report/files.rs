//! Counts each file's states and reasons, and what its responses with status 200 really were.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use gatepost_evidence::State;
use serde::Serialize;
use strum::IntoEnumIterator;

use super::counts::{Count, CountAndShare, Outcomes, StateSummary};
use crate::model::{File, FrequentNames, History, Weights};

const HOSTS_KEPT: usize = 20;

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
    /// How many different bodies the present files have.
    pub distinct_files: usize,
    /// The present files that came from another registrable domain.
    pub off_site: CountAndShare,
    /// The hosts that gave the most of those.
    pub off_site_hosts: Vec<OffSiteHost>,
    /// `None` if there has been no recheck.
    pub before_rechecks: Option<StateSummary>,
}

#[derive(Debug, Serialize)]
pub struct OffSiteHost {
    pub host: String,
    pub domains: usize,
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
    /// The ids of the present files' bodies, as a sparse bit set.
    bodies: HashMap<i64, u64>,
    off_site_hosts: FrequentNames,
}

impl Counter {
    pub(super) fn add(&mut self, file: File, one: Count, history: &History) {
        let Some((first, current)) = history.first(file).zip(history.current(file)) else { return };
        self.first.add(one, &history.name, first, first.observation.origin.is_some());
        self.current.add_current(one, history, file);
        if current.state() == State::Present {
            let body = current.result.body.unwrap_or_default();
            *self.bodies.entry(body / 64).or_default() |= 1 << (body & 63);
            let host = current.result.off_site_host(&history.name);
            host.into_iter().for_each(|host| self.off_site_hosts.add(host, 1));
        }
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
            distinct_files: self.bodies.values().map(|bits| bits.count_ones() as usize).sum(),
            off_site: self.current.present_off_site().of(self.current.of(State::Present), weights),
            off_site_hosts: (self.off_site_hosts.commonest_first().take(HOSTS_KEPT))
                .map(|(host, domains)| OffSiteHost { host, domains })
                .collect(),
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
