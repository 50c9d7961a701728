//! The report as a whole, with the warnings and caveats that follow from its figures.

use std::collections::BTreeMap;

use gatepost_evidence::{ANALYSER_VERSION, State};
use gatepost_text::{count, grouped};
use serde::Serialize;

use super::authors::Authors;
use super::closed_links::ClosedLinks;
use super::files::FileReport;
use super::method::Method;
use super::preferences::{Som, Usage};
use super::quality::{AnomalyStatus, Quality};
use super::slices::Slice;
use super::stances::Stances;
use crate::analysis::agreement::CrosscheckResult;
use crate::analysis::labels::Comparison;
use crate::analysis::recheck::RecheckResult;
use crate::model::{ArchiveSummary, File};

/// The output of `census report`. Only `controls` counts domains that are not in the list.
#[derive(Debug, Serialize)]
pub struct Report {
    /// Whether every domain has been probed.
    pub complete: bool,
    /// Problems to fix before the figures are quoted.
    pub warnings: Vec<String>,
    pub domains: usize,
    pub probed: usize,
    pub reachable: usize,
    #[serde(flatten)]
    pub files: BTreeMap<File, FileReport>,
    pub bands: Vec<Slice>,
    /// Adoption in each top-level domain, the largest first.
    pub tlds: Vec<Slice>,
    pub controls: Vec<Slice>,
    pub authors: Authors,
    pub stances: Stances,
    pub usage: Usage,
    pub som: Som,
    pub closed_links: ClosedLinks,
    pub quality: Quality,
    pub rechecks: Vec<RecheckResult>,
    pub crosschecks: Vec<CrosscheckResult>,
    pub labels: Vec<Comparison>,
    pub method: Method,
    /// The limits of what the figures can show.
    pub caveats: Vec<String>,
}

pub(super) fn warnings(report: &Report) -> Vec<String> {
    let Report { method, domains, probed, .. } = report;
    let [open, persisting] = [AnomalyStatus::Open, AnomalyStatus::Persists]
        .map(|status| report.quality.anomalies.iter().filter(|it| it.status == status).count());
    let llms = &report.files[&File::Llms];
    let is_much_uncontrolled =
        method.archives.is_none() && llms.uncontrolled * 100 > llms.summary.adoption.present;
    let is_unsampled = |band: &str| report.bands.iter().all(|slice| slice.name != band);
    let unsampled = method.strata.iter().filter(|stratum| is_unsampled(stratum.band));
    let unsampled: usize = unsampled.map(|stratum| stratum.population).sum();
    let found = [
        (probed < domains).then(|| format!(
            "The run is not finished: {} of {} are probed, in the list's order, so they do not stand for the rest.",
            grouped(*probed), count(*domains, "domain"))),
        method.plan.shard.as_ref().map(|shard| format!("This is shard {shard} of the run; `census merge` joins the shards.")),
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
    let of_archives = method.archives.iter().flat_map(ArchiveSummary::warnings);
    of_archives.chain(found.into_iter().flatten()).collect()
}

pub(super) fn caveats(report: &Report) -> Vec<String> {
    let llms = &report.files[&File::Llms];
    let [blocked, unreachable] = [State::Blocked, State::Unreachable].map(|state| {
        let domains = llms.summary.states.of(state);
        (domains > 0).then(|| count(domains, "domain"))
    });
    let is_import = report.method.archives.is_some();
    let skipped = llms.summary.states.of(State::Skipped);
    let found = [
        is_import.then(|| "No control request was made, since the answers come from an archive. A site that serves one text at every path counts as having an llms.txt.".to_owned()),
        is_import.then(|| "The hosts are those that the archive's crawler chose to visit, and a site may have many. They are no sample of the web or of a list.".to_owned()),
        (skipped > 0).then(|| if is_import {
            format!("The archive holds no answer for the llms.txt of {}, which are skipped. Its crawler did not choose them at random.", count(skipped, "host"))
        } else {
            format!("For {}, llms.txt was skipped, mostly because robots.txt disallows it or cannot be read. They are not a random part of the list, since sites that restrict crawlers are among them.", count(skipped, "domain"))
        }),
        Some("Each domain was seen from one network, at one time, by one client that runs no scripts. A site may answer others differently.".to_owned()),
        blocked.map(|blocked| format!("Of the {blocked} that refused us llms.txt, some may serve it to a browser, a home connection or a crawler that they know.")),
        unreachable.map(|unreachable| format!("Unreachable means unknown, not dead: some of the {unreachable} may answer another network.")),
        Some("Only a file at the root of each name counts, and not one on a subdomain or in a folder.".to_owned()),
        Some("Verdicts come from the body. A hand-written file and a page converted to Markdown cannot always be told apart.".to_owned()),
        Some("Stances and preferences are what robots.txt says, and not what a firewall does or a crawler obeys.".to_owned()),
        (llms.uncontrolled > 0 && !is_import).then(|| format!(
            "For {}, the control request for a random name failed, so a catch-all is not ruled out.", count(llms.uncontrolled, "present file"))),
        report.crosschecks.iter().all(|checked| checked.problem.is_some()).then(|| "No other client has checked this run. Runs of one client share its faults, however well they agree.".to_owned()),
        report.method.plan.sample.map(|_| "The intervals allow for the chance of the draw, and for none of the above.".to_owned()),
    ];
    found.into_iter().flatten().collect()
}
