//! Adoption within rank bands, top-level domains and control groups.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::iter::zip;

use serde::Serialize;

use super::counts::{Count, Outcomes, StateSummary};
use crate::model::{BAND_NAMES, File, History, PerBand, Weights, band_of, without_port};

/// This is several times the number of real TLDs. Any further ones are counted together.
const MAX_TLDS: usize = 10_000;

#[derive(Debug, Serialize)]
pub struct Slice {
    pub name: String,
    pub probed: usize,
    pub robots: StateSummary,
    pub llms: StateSummary,
}

pub(super) struct Slices {
    pub bands: Vec<Slice>,
    pub tlds: Vec<Slice>,
    pub controls: Vec<Slice>,
}

#[derive(Clone, Copy, Default)]
struct SliceCounts {
    robots: Outcomes,
    llms: Outcomes,
}

#[derive(Default)]
pub(super) struct Counter {
    bands: PerBand<SliceCounts>,
    tlds: BTreeMap<String, SliceCounts>,
    controls: BTreeMap<String, SliceCounts>,
}

impl Counter {
    pub(super) fn add(&mut self, one: Count, history: &History) {
        self.bands[band_of(history.rank)].add(one, history);
        let tld = without_port(&history.name).rsplit('.').next().unwrap_or_default();
        let has_room = self.tlds.len() < MAX_TLDS || self.tlds.contains_key(tld);
        let name = if has_room { tld } else { "(others)" };
        self.tlds.entry(name.to_owned()).or_default().add(one, history);
    }

    pub(super) fn add_controls(&mut self, groups: Vec<String>, one: Count, history: &History) {
        groups
            .into_iter()
            .for_each(|group| self.controls.entry(group).or_default().add(one, history));
    }

    /// Control groups are not sampled, so their shares are not weighted.
    pub(super) fn finish(self, weights: &Weights) -> Slices {
        let bands = zip(BAND_NAMES, self.bands).map(|(name, it)| it.slice(name.into(), weights));
        let mut tlds = Vec::from_iter(self.tlds);
        tlds.sort_by_key(|(_, counts)| Reverse(counts.llms.probed().total()));
        let controls = self.controls.into_iter();
        Slices {
            bands: bands.filter(|band| band.probed > 0).collect(),
            tlds: tlds.into_iter().map(|(name, counts)| counts.slice(name, weights)).collect(),
            controls: controls.map(|(name, counts)| counts.slice(name, &Weights::WHOLE)).collect(),
        }
    }
}

impl SliceCounts {
    fn add(&mut self, one: Count, history: &History) {
        for (file, outcomes) in [(File::Robots, &mut self.robots), (File::Llms, &mut self.llms)] {
            outcomes.add_current(one, history, file);
        }
    }

    fn slice(&self, name: String, weights: &Weights) -> Slice {
        let [robots, llms] = [self.robots, self.llms].map(|outcomes| outcomes.summary(weights));
        Slice { name, probed: self.llms.probed().total(), robots, llms }
    }
}
