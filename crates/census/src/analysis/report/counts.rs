//! Counts that are kept for each rank band, so that those of a sample can be weighted.

use std::ops::{Add, AddAssign, Sub};

use gatepost_evidence::State;
use serde::Serialize;
use strum::EnumCount;

use crate::model::{File, History, ObservedFile, PerBand, StateCounts, Weights};

/// A number of domains in each rank band. The counters' `one` argument is a single domain.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Count(pub PerBand<usize>);

impl Count {
    pub(super) fn one_in(band: usize) -> Self {
        Self(std::array::from_fn(|nth| usize::from(nth == band)))
    }

    /// Returns this count if `is_counted`, or else none.
    pub(super) fn when(self, is_counted: bool) -> Self {
        if is_counted { self } else { Self::default() }
    }

    /// Keeps the domains of one rank band.
    pub(super) fn in_band(self, band: usize) -> Self {
        Self(std::array::from_fn(|nth| if nth == band { self.0[nth] } else { 0 }))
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
    /// The present and the absent files whose answer came from another site.
    off_site: [Count; 2],
}

impl Outcomes {
    /// Counts the file's current state.
    pub(super) fn add_current(&mut self, one: Count, history: &History, file: File) {
        if let Some(found) = history.current(file) {
            self.add(one, &history.name, found, history.is_reachable());
        }
    }

    pub(super) fn add(
        &mut self,
        one: Count,
        domain: &str,
        found: ObservedFile<'_>,
        is_reachable: bool,
    ) {
        self.states[found.state() as usize] += one;
        if is_reachable {
            self.reachable += one;
        }
        if found.state().is_definite() && found.result.off_site_host(domain).is_some() {
            self.off_site[usize::from(found.state() == State::Absent)] += one;
        }
    }

    pub(super) fn present_off_site(&self) -> Count {
        self.off_site[0]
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
        let off_site = [0, 1].map(|nth| self.off_site[nth] - other.off_site[nth]);
        Self { states, reachable: self.reachable - other.reachable, off_site }
    }

    /// Returns the counts as if this many present files were absent, of which some are from other sites.
    pub(super) fn discounting(mut self, files: Count, off_site: Count) -> Self {
        self.off_site = [self.off_site[0] - off_site, self.off_site[1] + off_site];
        self.states[State::Present as usize] = self.of(State::Present) - files;
        self.states[State::Absent as usize] += files;
        self
    }

    pub(super) fn adoption(&self, weights: &Weights) -> Adoption {
        let [of_definite, of_reachable] = [self.definite(), self.reachable]
            .map(|whole| self.of(State::Present).of(whole, weights));
        let own_definite = self.definite() - self.off_site[0] - self.off_site[1];
        let of_own_site = (self.of(State::Present) - self.off_site[0]).of(own_definite, weights);
        let most = (self.reachable - self.of(State::Absent)).of(self.reachable, weights);
        Adoption {
            own_site_present: of_own_site.count,
            own_site_definite: own_definite.total(),
            of_own_site: of_own_site.fraction,
            of_own_site_interval: of_own_site.interval,
            bounds: of_reachable.fraction.zip(most.fraction).map(Into::into),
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
    /// `present`, `definite` and `of_definite`, without the domains that another site answered for.
    pub own_site_present: usize,
    pub own_site_definite: usize,
    pub of_own_site: Option<f64>,
    pub of_own_site_interval: Option<[f64; 2]>,
    /// The share of the reachable domains if none of the unknown ones has the file, and if all have.
    pub bounds: Option<[f64; 2]>,
}

impl Adoption {
    /// Returns the share of the definite domains, and then the share of the reachable ones.
    pub fn portions(&self) -> [CountAndShare; 2] {
        let portion =
            |fraction, interval| CountAndShare { count: self.present, fraction, interval };
        let of_definite = portion(self.of_definite, self.of_definite_interval);
        [of_definite, portion(self.of_reachable, self.of_reachable_interval)]
    }

    pub fn own_site_portion(&self) -> CountAndShare {
        let (fraction, interval) = (self.of_own_site, self.of_own_site_interval);
        CountAndShare { count: self.own_site_present, fraction, interval }
    }
}
