//! `census crosscheck`: having another client fetch a sample again.

mod agreement;
mod reach;

use std::num::NonZeroUsize;
use std::path::Path;

use gatepost_evidence::State;
use gatepost_net::{Client, Program};
use serde::{Deserialize, Serialize};
use strum::{EnumCount, IntoEnumIterator};

pub use self::agreement::{Agreement, Alive, Crosschecked, Disagreement};
use crate::history::Pass;
use crate::sample::{Lottery, allot};
use crate::store::{Fault, Scope};
use crate::{Census, CensusError, Effort, Event, File, PassKind, Probing, StoreError};

/// How many of the other client run at once, by default.
const PROCESSES: NonZeroUsize = NonZeroUsize::new(16).unwrap();

/// The sample that is asked for.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub struct Draw {
    /// Whose states are the strata.
    pub file: File,
    pub sample: NonZeroUsize,
    pub seed: u64,
}

/// A cross-check as it is stored. The same one resumes an unfinished cross-check.
#[derive(Debug, Deserialize, Serialize)]
pub struct Setup {
    #[serde(flatten)]
    pub draw: Draw,
    /// The program's file name, and what it says to `--version`.
    pub client: String,
    pub client_version: String,
    /// `None` if it sent its own.
    pub user_agent: Option<String>,
    #[serde(rename = "worker")]
    pub vantage: Option<String>,
    pub proxy: bool,
}

/// Needs a Tokio runtime, as a run does.
pub async fn crosscheck(
    db: &Path,
    draw: Draw,
    program: Program,
    mut probing: Probing,
    stop: impl Future<Output = ()>,
    tell: &mut dyn FnMut(Event<'_>),
) -> Result<(Crosschecked, Effort), CensusError> {
    probing.network.program = Some(program.clone());
    probing.pacing.concurrency.get_or_insert(PROCESSES);
    let (vantage, proxy) = (probing.vantage.clone(), probing.network.proxy.is_some());
    let client_version = Client::new(probing.network.clone())?.program_version().await?;
    let equipped = probing.equip()?;
    let setup = Setup {
        draw,
        client: program.path.file_name().unwrap_or_default().display().to_string(),
        client_version: client_version.unwrap_or_default(),
        user_agent: program.user_agent,
        vantage,
        proxy,
    };
    let census = Census::open_to_amend(db)?;
    census.require(draw.file)?;
    let pass =
        census.resume_or_begin(PassKind::Crosscheck, &setup, |pass| select(&census, pass, draw))?;
    let pass =
        pass.ok_or_else(|| census.fault(Fault::Unprobed("any domain of its list".to_owned())))?;
    let (census, effort) = equipped.sit(census, pass, stop, tell).await?;
    Ok((Crosschecked::of(&census, pass)?, effort))
}

/// From the list alone, in equal shares of each state.
fn select(
    census: &Census,
    pass: Pass,
    Draw { file, sample, seed }: Draw,
) -> Result<(), StoreError> {
    let mut populations = [0; State::COUNT];
    let mut lotteries = populations.map(|_| Lottery::within_census(sample.get(), seed));
    census.each_history::<StoreError>(Scope::All, |history| {
        if let Some(found) = history.current(file).filter(|_| history.is_listed) {
            populations[found.state() as usize] += 1;
            lotteries[found.state() as usize].enter(&history.name, history.id);
        }
        Ok(())
    })?;
    let shares = allot(sample.get(), populations);
    for (state, lottery) in
        State::iter().zip(lotteries).filter(|(state, _)| populations[*state as usize] > 0)
    {
        census.set_population(pass, state, populations[state as usize])?;
        lottery
            .winners()
            .take(shares[state as usize])
            .try_for_each(|id| census.select(pass, id))?;
    }
    Ok(())
}
