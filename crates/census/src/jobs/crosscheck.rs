//! `census crosscheck`: has another HTTP client fetch a sample of the domains again.

use std::num::NonZeroUsize;
use std::path::Path;

use gatepost_evidence::State;
use gatepost_net::{Client, Program};
use serde::Serialize;
use strum::{EnumCount, IntoEnumIterator};

use super::session::{ProbeOptions, WithStats};
use crate::analysis::{Comparison, CrosscheckResult, CrosscheckSample, CrosscheckSetup};
use crate::error::{CensusError, StoreError, StoreProblem, StoreResult};
use crate::model::{Pass, PassKind, Sampler, allocate_equally};
use crate::probing::Monitor;
use crate::store::{self, Census, Scope};

/// The default concurrency, which is low because each request starts a process.
const PROCESSES: NonZeroUsize = NonZeroUsize::new(16).unwrap();

/// The output of `census crosscheck`: the result of `--sample`, of `--labels`, or of both.
#[derive(Debug, Serialize)]
pub struct CrosscheckOutput {
    #[serde(flatten)]
    pub sample: Option<WithStats<CrosscheckResult>>,
    pub labels: Option<Comparison>,
}

/// Starts or resumes a cross-check. Needs a Tokio runtime.
pub async fn crosscheck(
    db: &Path,
    draw: CrosscheckSample,
    program: Program,
    mut options: ProbeOptions,
    stop: impl Future<Output = ()>,
    monitor: &Monitor,
) -> Result<WithStats<CrosscheckResult>, CensusError> {
    options.network.program = Some(program.clone());
    options.pacing.concurrency.get_or_insert(PROCESSES);
    let (vantage, proxy) = (options.vantage.clone(), options.network.proxy.is_some());
    let client_version = Client::new(options.network.clone())?.program_version().await?;
    let runner = options.into_runner()?;
    let setup = CrosscheckSetup {
        draw,
        client: program.path.file_name().unwrap_or_default().display().to_string(),
        client_version: client_version.unwrap_or_default(),
        user_agent: program.user_agent,
        vantage,
        proxy,
    };
    let census = Census::open_to_amend(db)?;
    census.require(draw.file)?;
    let pass = store::resume_or_begin(&census, PassKind::Crosscheck, &setup, |pass| {
        select(&census, pass, draw)
    })?;
    let pass = pass
        .ok_or_else(|| census.error(StoreProblem::Unprobed("any domain of its list".to_owned())))?;
    let (census, stats) = runner.run(census, pass, Box::pin(stop), monitor).await?;
    Ok(WithStats { result: CrosscheckResult::of(&census, pass)?, stats })
}

/// Draws the sample from the list's domains, equally from each state.
fn select(
    census: &Census,
    pass: Pass,
    CrosscheckSample { file, sample, seed }: CrosscheckSample,
) -> StoreResult<()> {
    let mut populations = [0; State::COUNT];
    let mut samplers = populations.map(|_| Sampler::within_census(sample.get(), seed));
    store::each_history::<StoreError>(census, Scope::All, |history| {
        if let Some(found) = history.current(file).filter(|_| history.is_listed) {
            populations[found.state() as usize] += 1;
            samplers[found.state() as usize].offer(&history.name, history.id);
        }
        Ok(())
    })?;
    let shares = allocate_equally(sample.get(), populations);
    for (state, sampler) in
        State::iter().zip(samplers).filter(|(state, _)| populations[*state as usize] > 0)
    {
        store::set_population(census, pass, state, populations[state as usize])?;
        let mut drawn = sampler.into_ids().take(shares[state as usize]);
        drawn.try_for_each(|id| store::add_to_pass(census, pass, id))?;
    }
    Ok(())
}
