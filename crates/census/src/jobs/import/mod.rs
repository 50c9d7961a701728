//! `census import`: makes a census of the robots.txt and llms.txt responses in web archives.

mod archive;
mod capture;
mod join;
mod reading;
mod recorder;
mod staging;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use gatepost_crawlers::Registry;
use gatepost_evidence::Cause;
use gatepost_files::Input;
use gatepost_text::{count, grouped};
use serde::Serialize;
use serde_json::json;

use self::archive::Archive;
use self::join::Joiner;
use self::reading::ArchiveReader;
use self::recorder::Recorder;
use self::staging::Packer;
use crate::error::{CensusError, ListError, StoreError, StoreProblem, StoreResult};
use crate::list::{self, ListFile};
use crate::model::{ArchiveSummary, SessionInfo, Tally};
use crate::store::{self, Census, JoinState};

/// A kill loses at most this much work. Each commit writes much of two indexes, so they are seldom.
const COMMIT_EVERY: Duration = Duration::from_secs(15);
const PROBLEMS_SHOWN: usize = 10;
/// The worker's name for what an archive's crawler saw.
const WORKER: &str = "archive";

pub struct ImportOptions {
    /// WARC files, and folders of them.
    pub archives: Vec<PathBuf>,
    /// A list of domains, whose ranks the hosts get.
    pub ranks: Option<Input>,
    pub registry: Registry,
}

/// How many of the archives' bytes have been read.
#[derive(Clone, Copy, Debug)]
pub struct ImportProgress {
    pub read: u64,
    pub size: u64,
}

/// The output of `census import`. It covers earlier imports into the same file too.
#[derive(Debug, Serialize)]
pub struct ImportSummary {
    pub complete: bool,
    pub seconds: f64,
    #[serde(flatten)]
    pub tally: Tally,
    pub archives: ArchiveSummary,
    pub warnings: Vec<String>,
}

/// Starts an import, resumes one, or adds archives to one.
pub fn import(
    db: &Path,
    options: ImportOptions,
    on_progress: &mut dyn FnMut(ImportProgress),
) -> Result<ImportSummary, CensusError> {
    let (started, archives) = (Instant::now(), Archive::all(&options.archives)?);
    let mut ranks = options.ranks.as_ref().map(open_ranks).transpose()?;
    let ranks_sha256 = ranks.as_mut().map(ListFile::sha256).transpose()?;
    let ranks_name = options.ranks.as_ref().map(Input::file_name);
    let settings = json!({"worker": WORKER, "ranks": ranks_name, "ranks_sha256": ranks_sha256});
    let census = open(db)?;
    let info = SessionInfo::new(WORKER.to_owned(), settings.to_string());
    let mut recorder = Recorder::begin(&census, options.registry, info)?;
    read_all(&census, &mut recorder, &archives, on_progress)?;
    join_all(&census, &mut recorder)?;
    while census.atomically(|| store::settle_hosts(&census))? {}
    store::end_join(&census)?;
    census.atomically::<_, CensusError>(|| {
        ranks.as_mut().map(|ranks| apply_ranks(&census, ranks)).transpose()?;
        store::finish_import(&census)?;
        Ok(recorder.end()?)
    })?;
    let (tally, archives) =
        (store::tally_of_list(&census)?, store::archive_summary(&census)?.unwrap_or_default());
    let (complete, warnings) = (archives.complete, archives.warnings());
    Ok(ImportSummary {
        complete,
        seconds: started.elapsed().as_secs_f64(),
        tally,
        archives,
        warnings,
    })
}

fn open(db: &Path) -> StoreResult<Census> {
    let census = Census::open_to_import(db)?;
    if census.is_new()? {
        store::create_import(&census)?;
    } else if !store::is_import(&census)? {
        return Err(census.error(StoreProblem::Probed));
    }
    store::prepare_import(&census).map(|()| census)
}

/// Reads the list once, so that a bad one is refused before the archives are read.
fn open_ranks(input: &Input) -> Result<ListFile, ListError> {
    let (mut list, mut has_ranks) = (ListFile::open(input)?, false);
    let summary = list::read::<ListError>(&mut list, |entry| {
        has_ranks |= entry.rank.is_some();
        Ok(true)
    })?;
    if !has_ranks {
        return Err(ListError::NoRanks(input.clone()));
    }
    summary.log();
    Ok(list)
}

fn apply_ranks(census: &Census, ranks: &mut ListFile) -> Result<(), CensusError> {
    store::clear_ranks(census)?;
    list::read::<CensusError>(ranks, |entry| Ok(store::set_rank(census, &entry).map(|_| true)?))
        .map(drop)
}

fn read_all<'c>(
    census: &'c Census,
    recorder: &mut Recorder<'c>,
    archives: &[Archive],
    on_progress: &mut dyn FnMut(ImportProgress),
) -> Result<(), CensusError> {
    let (size, mut before) = (archives.iter().map(|archive| archive.size).sum(), 0);
    let (packer, problems, mut known) = (&mut Packer::new(), &mut 0, 0);
    for archive in archives {
        let progress =
            store::archive_progress(census, &archive.input.file_name(), &archive.fingerprint()?)?;
        known += usize::from(progress.is_read);
        let reader = ArchiveReader { census, recorder, archive, progress, packer, problems };
        reader.read(|position| on_progress(ImportProgress { read: before + position, size }))?;
        before += archive.size;
    }
    if known > 0 {
        tracing::info!("{} had been read already", count(known, "archive"));
    }
    if *problems > PROBLEMS_SHOWN {
        tracing::warn!(
            "and {} more; `census report --format json` has the first 1,000",
            grouped(*problems - PROBLEMS_SHOWN)
        );
    }
    Ok(())
}

/// Gives each waiting record its observation. One that an earlier command left unresolved gets
/// another only if it is resolved now.
fn join_all<'c>(census: &'c Census, recorder: &mut Recorder<'c>) -> StoreResult<()> {
    let (mut joiner, mut last, mut left_out) = (Joiner::new(census)?, Some(0), 0);
    while let Some(mut after) = last {
        let due = Instant::now() + COMMIT_EVERY;
        last = census.atomically::<_, StoreError>(|| {
            while Instant::now() < due {
                let Some(record) = store::next_to_join(census, after)? else { return Ok(None) };
                let exchange = joiner.join(&record)?;
                let is_resolved = exchange.cause() != Some(Cause::NotArchived);
                if is_resolved || record.state == JoinState::Waiting {
                    left_out += usize::from(!recorder.record(exchange, record.archive, None)?);
                    let state = if is_resolved { JoinState::Joined } else { JoinState::Unresolved };
                    store::set_join_state(census, record.id, state)?;
                }
                after = record.id;
            }
            Ok(Some(after))
        })?;
    }
    if left_out > 0 {
        tracing::warn!(
            "left out {} of hosts that had reached their limit of answers",
            count(left_out, "redirect or revisit record")
        );
    }
    Ok(())
}
