//! `census recheck`: probes some domains again.

use std::collections::HashSet;
use std::path::Path;

use gatepost_files::Input;
use serde::Serialize;

use super::session::ProbeOptions;
use crate::analysis::report::{Anomaly, mark_bursts};
use crate::analysis::{RecheckResult, StoredSelection};
use crate::error::{CensusError, StoreResult};
use crate::list::{self, ListFile};
use crate::model::{Filter, History, Notice, PassKind, Time};
use crate::probing::{Monitor, SessionStats};
use crate::store::{self, Census, Scope};

/// Which domains to probe again.
pub struct RecheckTargets {
    pub filter: Filter,
    /// If given, only the domains in this list are considered.
    pub list: Option<Input>,
    /// Whether its answers count even if they come in a burst, as a portal's would.
    pub trust_bursts: bool,
}

/// The output of `census recheck`.
#[derive(Debug, Serialize)]
pub struct RecheckSummary {
    #[serde(flatten)]
    pub result: RecheckResult,
    #[serde(flatten)]
    pub stats: SessionStats,
    /// The windows in which our own network seems to have answered for the sites.
    pub anomalies: Vec<Anomaly>,
}

/// The output of `census recheck --dry-run`.
#[derive(Debug, Serialize)]
pub struct RecheckPreview {
    pub selected: usize,
}

/// Starts or resumes a recheck. Needs a Tokio runtime.
pub async fn recheck(
    db: &Path,
    targets: RecheckTargets,
    options: ProbeOptions,
    stop: impl Future<Output = ()>,
    monitor: &Monitor,
) -> Result<RecheckSummary, CensusError> {
    let (runner, census) = (options.into_runner()?, Census::open_to_amend(db)?);
    let mut list = targets.list.as_ref().map(ListFile::open).transpose()?;
    let list_sha256 = list.as_mut().map(ListFile::sha256).transpose()?;
    let selection = StoredSelection {
        filter: targets.filter.sorted(),
        list_sha256,
        trust_bursts: targets.trust_bursts,
    };
    let pass = store::resume_or_begin(&census, PassKind::Recheck, &selection, |pass| {
        each_target(&census, &selection.filter, list.as_mut(), monitor, |history| {
            store::add_to_pass(&census, pass, history.id)
        })
    })?;
    let Some(pass) = pass else {
        let result = RecheckResult::empty(Time::now(), selection, 0);
        return Ok(RecheckSummary {
            result,
            stats: SessionStats::default(),
            anomalies: Vec::new(),
        });
    };
    let (census, stats) = runner.run(census, pass, Box::pin(stop), monitor).await?;
    let anomalies = mark_bursts(&census)?;
    Ok(RecheckSummary { result: RecheckResult::of(&census, pass)?, stats, anomalies })
}

/// Counts the domains that a new recheck would probe.
pub fn preview_recheck(db: &Path, targets: &RecheckTargets) -> Result<RecheckPreview, CensusError> {
    let (census, mut count) = (Census::open(db)?, 0);
    let mut list = targets.list.as_ref().map(ListFile::open).transpose()?;
    each_target(&census, &targets.filter, list.as_mut(), &Monitor::default(), |_| {
        count += 1;
        Ok(())
    })?;
    Ok(RecheckPreview { selected: count })
}

fn each_target(
    census: &Census,
    filter: &Filter,
    list: Option<&mut ListFile>,
    monitor: &Monitor,
    mut take: impl FnMut(&History) -> StoreResult<()>,
) -> Result<(), CensusError> {
    census.require(filter.file)?;
    let mut consider =
        |history: &mut History| if filter.matches(history) { take(history) } else { Ok(()) };
    let Some(list) = list else { return Ok(store::each_history(census, Scope::All, consider)?) };
    let (mut seen, mut unknown_domains) = (HashSet::new(), 0);
    let summary = list::read::<CensusError>(list, |entry| {
        let Some(mut history) = store::find_history(census, Scope::Name(&entry.name))? else {
            unknown_domains += 1;
            return Ok(true);
        };
        Ok(seen.insert(history.id).then(|| consider(&mut history)).transpose()?.is_some())
    })?;
    summary.log();
    if unknown_domains > 0 {
        monitor.notify(&Notice::NotInCensus { domains: unknown_domains });
    }
    Ok(())
}
