//! `census run`, from the list to the summary.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Serialize;

use crate::history::Pass;
use crate::list::Source;
use crate::store::Fault;
use crate::{Census, CensusError, Effort, Event, Plan, Probing, Tally, Terms};

/// Serialised, the output of `--format json`.
#[derive(Debug, Serialize)]
pub struct Summary {
    /// Whether every domain has been probed.
    pub complete: bool,
    #[serde(flatten)]
    pub effort: Effort,
    /// Of the list alone.
    #[serde(flatten)]
    pub tally: Tally,
    pub controls: BTreeMap<String, Tally>,
}

/// Begins the census, or carries on with it, until it is complete or `stop` ends. Needs a Tokio
/// runtime, on which it uses one thread.
pub async fn run(
    db: &Path,
    plan: &Plan,
    probing: Probing,
    stop: impl Future<Output = ()>,
    tell: &mut dyn FnMut(Event<'_>),
) -> Result<Summary, CensusError> {
    let equipped = probing.equip()?;
    let (census, effort) = equipped.sit(prepare(db, plan, tell)?, Pass::RUN, stop, tell).await?;
    let (tally, controls) = (census.tally_of_list()?, census.tallies_of_controls()?);
    let complete = controls.values().chain([&tally]).all(|tally| tally.probed == tally.domains);
    Ok(Summary { complete, effort, tally, controls })
}

/// Opens the census with its domains in it. A list that is refused leaves no file behind.
fn prepare(db: &Path, plan: &Plan, tell: &mut dyn FnMut(Event<'_>)) -> Result<Census, CensusError> {
    let mut list = Source::open(&plan.list)?;
    let mut controls: Vec<Source> = plan
        .controls
        .iter()
        .map(|control| Source::open(&control.list))
        .collect::<Result<_, _>>()?;
    let (is_our_file, census) = (!db.exists(), Census::open_to_write(db)?);
    if !census.is_new()? {
        return match census.terms()?.difference(&Terms::of(plan, &mut list, &mut controls)?) {
            Some([stored, given]) => Err(census.fault(Fault::OtherRun { stored, given }).into()),
            None => Ok(census),
        };
    }
    match census.begin(plan, &mut list, &mut controls) {
        Ok(lists) => {
            lists.iter().for_each(|list| tell(Event::Listed(list)));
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
