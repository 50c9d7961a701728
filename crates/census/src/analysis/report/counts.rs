//! Counts that are kept for each rank band, so that those of a sample can be weighted.

use std::ops::{Add, AddAssign, Sub};

use gatepost_evidence::State;
use serde::Serialize;
use strum::EnumCount;

use crate::model::{PerBand, StateCounts, Weights};

/// A number of domains in each rank band. The counters' `one` argument is a single domain.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Count(pub PerBand<usize>);

impl Count {
    pub(super) fn one_in(band: usize) -> Self {
        Self(std::array::from_fn(|nth| usize::from(nth == band)))
    }

    pub(super) fn total(self) -> usize {
        self.0.iter().sum()
    }

    /// Estimates how many domains of the whole list the counted ones stand for.
    pub(super) fn weighted(self, weights: &Weights) -> usize {
        weights.total(self.0).round() as usize
    }

    pub(super) fn of(self, whole: Self, weights: &Weights) -> CountAndShare {
        let share = weights.share(self.0, whole.0);
        let (fraction, interval) = (share.map(|it| it.fraction), share.and_then(|it| it.interval));
        CountAndShare { count: self.total(), fraction, interval }
    }
}

impl Add for Count {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(std::array::from_fn(|band| self.0[band] + other.0[band]))
    }
}

impl Sub for Count {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(std::array::from_fn(|band| self.0[band].saturating_sub(other.0[band])))
    }
}

impl AddAssign for Count {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

/// A number of domains, and their estimated share of some total.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct CountAndShare {
    pub count: usize,
    /// `None` if the total is zero.
    pub fraction: Option<f64>,
    /// The 95% confidence interval, if the run is a sample.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub interval: Option<[f64; 2]>,
}

/// Counts of one file's states over a set of domains.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Outcomes {
    states: [Count; State::COUNT],
    pub reachable: Count,
}

impl Outcomes {
    pub(super) fn add(&mut self, one: Count, state: State, is_reachable: bool) {
        self.states[state as usize] += one;
        if is_reachable {
            self.reachable += one;
        }
    }

    pub(super) fn of(&self, state: State) -> Count {
        self.states[state as usize]
    }

    pub(super) fn probed(&self) -> Count {
        self.states.into_iter().fold(Count::default(), Add::add)
    }

    pub(super) fn definite(&self) -> Count {
        self.of(State::Present) + self.of(State::Absent)
    }

    /// Returns the counts as if `other`'s domains had not been in the list.
    pub(super) fn without(&self, other: &Self) -> Self {
        let states = std::array::from_fn(|state| self.states[state] - other.states[state]);
        Self { states, reachable: self.reachable - other.reachable }
    }

    /// Returns the counts as if this many present files were absent.
    pub(super) fn discounting(mut self, files: Count) -> Self {
        self.states[State::Present as usize] = self.of(State::Present) - files;
        self.states[State::Absent as usize] += files;
        self
    }

    pub(super) fn adoption(&self, weights: &Weights) -> Adoption {
        let [of_definite, of_reachable] = [self.definite(), self.reachable]
            .map(|whole| self.of(State::Present).of(whole, weights));
        Adoption {
            present: of_definite.count,
            definite: self.definite().total(),
            reachable: self.reachable.total(),
            of_definite: of_definite.fraction,
            of_reachable: of_reachable.fraction,
            of_definite_interval: of_definite.interval,
            of_reachable_interval: of_reachable.interval,
        }
    }

    pub(super) fn summary(&self, weights: &Weights) -> StateSummary {
        let states = StateCounts(self.states.map(Count::total));
        StateSummary { states, adoption: self.adoption(weights) }
    }
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct StateSummary {
    #[serde(flatten)]
    pub states: StateCounts,
    pub adoption: Adoption,
}

/// The share of domains with the file. In a sample, fractions are weighted and counts are not.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Adoption {
    pub present: usize,
    /// Domains whose state is present or absent.
    pub definite: usize,
    /// Domains that gave any HTTP response.
    pub reachable: usize,
    pub of_definite: Option<f64>,
    pub of_reachable: Option<f64>,
    pub of_definite_interval: Option<[f64; 2]>,
    pub of_reachable_interval: Option<[f64; 2]>,
}

impl Adoption {
    /// Returns the share of the definite domains, and then the share of the reachable ones.
    pub fn portions(&self) -> [CountAndShare; 2] {
        let portion =
            |fraction, interval| CountAndShare { count: self.present, fraction, interval };
        let of_definite = portion(self.of_definite, self.of_definite_interval);
        [of_definite, portion(self.of_reachable, self.of_reachable_interval)]
    }
}
