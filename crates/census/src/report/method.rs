//! How the census was made, and what it cannot tell.

use std::collections::BTreeSet;

use gatepost_evidence::{ANALYSER_VERSION, State};
use gatepost_text::{count, grouped};
use serde::Serialize;

use super::{Report, Status};
use crate::history::History;
use crate::sample::BAND_NAMES;
use crate::{Census, File, ListRecord, NoticeCount, Sitting, StoreError, Terms, Time};

#[derive(Debug, Serialize)]
pub struct Method {
    pub list: ListRecord,
    #[serde(flatten)]
    pub terms: Terms,
    /// For a sample, how many of the list's domains each rank band has.
    pub strata: Vec<Stratum>,
    pub first_probed_at: Option<Time>,
    pub last_probed_at: Option<Time>,
    /// The versions that reached the verdicts.
    pub analysers: BTreeSet<u32>,
    pub verdicts_revised: usize,
    pub sittings: Vec<Sitting>,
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
        for observation in history.own_observations() {
            let at = observation.probed_at;
            self.span =
                Some(self.span.map_or((at, at), |(first, last)| (first.min(at), last.max(at))));
            self.analysers.insert(observation.analyser);
        }
    }

    pub(super) fn finish(self, census: &Census) -> Result<Method, StoreError> {
        let strata = BAND_NAMES
            .into_iter()
            .zip(census.band_populations()?)
            .map(|(band, population)| Stratum { band, population });
        let (first_probed_at, last_probed_at) = self.span.unzip();
        Ok(Method {
            list: census.list_record()?,
            terms: census.terms()?,
            strata: strata.filter(|stratum| stratum.population > 0).collect(),
            first_probed_at,
            last_probed_at,
            analysers: self.analysers,
            verdicts_revised: census.count_revisions()?,
            sittings: census.sittings()?,
            notices: census.notices()?,
            reported_by: env!("CARGO_PKG_VERSION"),
        })
    }
}

/// What must be done before the figures are quoted.
pub(super) fn warnings(report: &Report) -> Vec<String> {
    let Report { method, domains, probed, .. } = report;
    let [open, persisting] = [Status::Open, Status::Persists]
        .map(|status| report.quality.anomalies.iter().filter(|it| it.status == status).count());
    let llms = &report.files[&File::Llms];
    let is_much_uncontrolled = llms.uncontrolled * 100 > llms.standing.adoption.present;
    let is_unsampled = |band: &str| report.bands.iter().all(|slice| slice.name != band);
    let unsampled: usize = method
        .strata
        .iter()
        .filter(|stratum| is_unsampled(stratum.band))
        .map(|stratum| stratum.population)
        .sum();
    let found = [
        (!report.complete).then(|| format!(
            "The run is not finished: {} of {} are probed, in the list's order, so they do not stand for the rest.",
            grouped(*probed), count(*domains, "domain"))),
        method.terms.shard.as_ref().map(|shard| format!("This is shard {shard} of the run; `census merge` joins the shards.")),
        (unsampled > 0).then(|| format!("The shares leave out {} in rank bands of which none was probed.", count(unsampled, "domain"))),
        (open > 0).then(|| format!("The run has {} not yet rechecked; see its quality below.", count(open, "abnormal window"))),
        (persisting > 0).then(|| format!(
            "Rechecks have not mended {}. Make sure that the fault is not on your side, and say so when you quote.", count(persisting, "abnormal window"))),
        is_much_uncontrolled.then(|| format!(
            "A catch-all is not ruled out for {}; `census recheck --uncontrolled` asks again.", count(llms.uncontrolled, "present file"))),
        report.crosschecks.iter().any(|checked| !checked.complete).then(|| "A cross-check is not finished; the same command carries on.".to_owned()),
        report.crosschecks.last().filter(|checked| checked.problem.is_some()).map(|_| "The last cross-check shows nothing, since the other client did not get through.".to_owned()),
        report.rechecks.iter().any(|recheck| !recheck.complete).then(|| "A recheck is not finished; the same command carries on.".to_owned()),
        method.analysers.iter().any(|&version| version < ANALYSER_VERSION).then(|| "An older analyser reached some verdicts; `census reanalyze` judges them again.".to_owned()),
    ];
    found.into_iter().flatten().collect()
}

pub(super) fn caveats(report: &Report) -> Vec<String> {
    let llms = &report.files[&File::Llms];
    let [blocked, unreachable] = [State::Blocked, State::Unreachable].map(|state| {
        Some(llms.standing.states.of(state))
            .filter(|&domains| domains > 0)
            .map(|domains| count(domains, "domain"))
    });
    let found = [
        Some("Each domain was seen from one network, at one time, by one client that runs no scripts. A site may answer others differently.".to_owned()),
        blocked.map(|blocked| format!("Of the {blocked} that refused us llms.txt, some may serve it to a browser, a home connection or a crawler that they know.")),
        unreachable.map(|unreachable| format!("Unreachable means unknown, not dead: some of the {unreachable} may answer another network.")),
        Some("Only the root of each listed name was asked. A file on a subdomain or in a folder is not counted.".to_owned()),
        Some("Verdicts come from the body. A hand-written file and a page converted to Markdown cannot always be told apart.".to_owned()),
        Some("Stances and preferences are what robots.txt says, and not what a firewall does or a crawler obeys.".to_owned()),
        (llms.uncontrolled > 0).then(|| format!(
            "For {}, the made-up name beside it could not be asked, so a catch-all is not ruled out.", count(llms.uncontrolled, "present file"))),
        report.crosschecks.iter().all(|checked| checked.problem.is_some()).then(|| "No other client has checked this run. Runs of one client share its faults, however well they agree.".to_owned()),
        report.method.terms.sample.map(|_| "The intervals allow for the chance of the draw, and for none of the above.".to_owned()),
    ];
    found.into_iter().flatten().collect()
}
