//! The report's record of how the census was made.

use std::collections::BTreeSet;

use serde::Serialize;

use crate::error::StoreResult;
use crate::model::{ArchiveSummary, BAND_NAMES, History, StoredPlan, Time};
use crate::store::{self, Census, ListRecord, NoticeCount, RunSession};

#[derive(Debug, Serialize)]
pub struct Method {
    pub list: ListRecord,
    #[serde(flatten)]
    pub plan: StoredPlan,
    /// What was read, if the census was imported from archives.
    pub archives: Option<ArchiveSummary>,
    /// For a sample, how many of the list's domains each rank band has.
    pub strata: Vec<Stratum>,
    pub first_probed_at: Option<Time>,
    pub last_probed_at: Option<Time>,
    /// The analyser versions that reached the verdicts.
    pub analysers: BTreeSet<u32>,
    pub verdicts_revised: usize,
    #[serde(rename = "sittings")]
    pub sessions: Vec<RunSession>,
    pub notices: Vec<NoticeCount>,
    /// The version of gatepost that wrote this report.
    pub reported_by: &'static str,
}

#[derive(Debug, Serialize)]
pub struct Stratum {
    pub band: &'static str,
    pub population: usize,
}

#[derive(Default)]
pub(super) struct Counter {
    span: Option<(Time, Time)>,
    analysers: BTreeSet<u32>,
}

impl Counter {
    pub(super) fn add(&mut self, history: &History) {
        for observation in history.counted_observations() {
            let at = observation.probed_at;
            self.span =
                Some(self.span.map_or((at, at), |(first, last)| (first.min(at), last.max(at))));
            self.analysers.insert(observation.analyser);
        }
    }

    pub(super) fn finish(self, census: &Census) -> StoreResult<Method> {
        let populations = BAND_NAMES.into_iter().zip(store::band_populations(census)?);
        let strata = populations.map(|(band, population)| Stratum { band, population });
        let (first_probed_at, last_probed_at) = self.span.unzip();
        Ok(Method {
            list: store::list_record(census)?,
            plan: census.plan()?,
            archives: store::archive_summary(census)?,
            strata: strata.filter(|stratum| stratum.population > 0).collect(),
            first_probed_at,
            last_probed_at,
            analysers: self.analysers,
            verdicts_revised: store::count_revisions(census)?,
            sessions: store::run_sessions(census)?,
            notices: store::notice_counts(census)?,
            reported_by: env!("CARGO_PKG_VERSION"),
        })
    }
}
