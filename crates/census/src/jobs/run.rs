//! `census run`: imports the list, probes its domains, and sums up the states.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Serialize;

use super::session::ProbeOptions;
use crate::analysis::report::{Anomaly, mark_bursts};
use crate::error::{CensusError, StoreProblem};
use crate::list::{ListFile, ListSummary};
use crate::model::{Pass, Plan, StoredPlan, Tally};
use crate::probing::{Monitor, SessionStats};
use crate::store::{self, Census};

/// The output of `census run`.
#[derive(Debug, Serialize)]
pub struct RunSummary {
    /// Whether every domain has been probed.
    pub complete: bool,
    #[serde(flatten)]
    pub stats: SessionStats,
    /// The list's domains, without the control groups.
    #[serde(flatten)]
    pub tally: Tally,
    pub controls: BTreeMap<String, Tally>,
    /// The windows in which our own network seems to have answered for the sites.
    pub anomalies: Vec<Anomaly>,
}

/// Starts or resumes a census, until it is complete or `stop` resolves. Needs a Tokio runtime.
pub async fn run(
    db: &Path,
    plan: &Plan,
    options: ProbeOptions,
    stop: impl Future<Output = ()>,
    monitor: &Monitor,
) -> Result<RunSummary, CensusError> {
    let runner = options.into_runner()?;
    let (census, stats) =
        runner.run(prepare(db, plan)?, Pass::RUN, Box::pin(stop), monitor).await?;
    let anomalies = mark_bursts(&census)?;
    let (tally, controls) = (store::tally_of_list(&census)?, store::tallies_of_controls(&census)?);
    let complete = controls.values().chain([&tally]).all(|tally| tally.probed == tally.domains);
    Ok(RunSummary { complete, stats, tally, controls, anomalies })
}

/// Opens the census, and imports the lists if it is new. A bad list leaves no file behind.
fn prepare(db: &Path, plan: &Plan) -> Result<Census, CensusError> {
    let mut list = ListFile::open(&plan.list)?;
    let controls = plan.controls.iter().map(|control| ListFile::open(&control.list));
    let mut controls: Vec<ListFile> = controls.collect::<Result<_, _>>()?;
    let (is_our_file, census) = (!db.exists(), Census::open_to_write(db)?);
    if !census.is_new()? {
        if store::is_import(&census)? {
            return Err(census.error(StoreProblem::Imported).into());
        }
        let control_hashes = controls.iter_mut().map(ListFile::sha256).collect::<Result<_, _>>()?;
        let given = StoredPlan::of(plan, list.sha256()?, control_hashes);
        return match census.plan()?.difference(&given) {
            Some([stored, given]) => {
                Err(census.error(StoreProblem::OtherRun { stored, given }).into())
            }
            None => Ok(census),
        };
    }
    match store::import_lists(&census, plan, &mut list, &mut controls) {
        Ok(lists) => {
            lists.iter().for_each(ListSummary::log);
            Ok(census)
        }
        Err(error) => {
            drop(census);
            if is_our_file {
                let _ = std::fs::remove_file(db);
            }
            Err(error)
        }
    }
}
