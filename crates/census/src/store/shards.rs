//! `census merge`: joins the files of `--shard` runs.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use gatepost_files::AtomicFile;
use gatepost_files::literal_path;
use serde::Serialize;

use super::create::create_schema;
use super::database::Census;
use super::tallies::tally_of_list;
use crate::error::{CensusError, MergeError, StoreResult};
use crate::model::{StoredPlan, Tally};

/// The output of `census merge`.
#[derive(Debug, Serialize)]
pub struct MergeSummary {
    /// Whether every shard is included, and completely probed.
    pub complete: bool,
    /// The shards that the new file holds, or `None` if it holds all of them.
    pub shard: Option<String>,
    #[serde(flatten)]
    pub tally: Tally,
}

/// The shard files are only read, and `db` appears only once it is complete.
pub fn merge(db: &Path, shards: &[PathBuf]) -> Result<MergeSummary, CensusError> {
    if db.symlink_metadata().is_ok() {
        return Err(MergeError::Exists(db.to_owned()).into());
    }
    let inputs = read_shards(shards)?;
    let merged = AtomicFile::create(db)?;
    let census = Census::open_to_write(merged.path())?;
    // The file is temporary until it is complete, so it needs no journal.
    census.execute_batch("PRAGMA journal_mode = off")?;
    create_schema(&census)?;
    for input in &inputs {
        copy_shard(&census, input.path, &format!("shard-{}-of-{}", input.numbers[0], input.count))?;
    }
    let mut numbers = Vec::from_iter(inputs.iter().flat_map(|input| &input.numbers));
    numbers.sort();
    let count = inputs.first().map_or(0, |input| input.count);
    let shard = ((numbers.len() as u64) < count).then(|| {
        format!("{}/{count}", Vec::from_iter(numbers.iter().map(ToString::to_string)).join(","))
    });
    census.execute("UPDATE run SET shard = ?", [&shard])?;
    census.execute_batch("PRAGMA journal_mode = wal")?;
    let tally = tally_of_list(&census)?;
    drop(census);
    merged.commit()?;
    Ok(MergeSummary { complete: shard.is_none() && tally.probed == tally.domains, shard, tally })
}

struct ShardFile<'p> {
    path: &'p Path,
    /// The file's plan, with its `shard` removed so that plans can be compared.
    plan: StoredPlan,
    /// The file's shard numbers. There is one, or several if the file is itself a merge.
    numbers: Vec<u64>,
    count: u64,
}

/// Checks that the files are distinct shards of one run, and sorts them by number.
fn read_shards(shards: &[PathBuf]) -> Result<Vec<ShardFile<'_>>, CensusError> {
    let mut inputs: Vec<ShardFile<'_>> =
        shards.iter().map(|path| ShardFile::read(path)).collect::<Result<_, _>>()?;
    let mut file_of_shard = BTreeMap::new();
    for input in &inputs {
        let first = &inputs[0];
        let counts = (first.count != input.count)
            .then(|| [first, input].map(|input| format!("one of {} shards", input.count)));
        if let Some(plans) = first.plan.difference(&input.plan).or(counts) {
            let files = [first.path, input.path].map(Path::to_owned);
            return Err(MergeError::OtherRun { files, plans }.into());
        }
        for &shard in &input.numbers {
            if let Some(other) = file_of_shard.insert(shard, input.path) {
                let files = [other, input.path].map(Path::to_owned);
                return Err(MergeError::Twice { files, shard }.into());
            }
        }
    }
    inputs.sort_by_key(|input| input.numbers[0]);
    Ok(inputs)
}

impl<'p> ShardFile<'p> {
    fn read(path: &'p Path) -> Result<Self, CensusError> {
        let census = Census::open(path)?;
        census.check_for_damage()?;
        let mut plan = census.plan()?;
        // The hash identifies the list, and not every machine may have been given `--list-id`.
        plan.list_id = None;
        let shard = plan.shard.take().ok_or_else(|| MergeError::NoShard(path.to_owned()))?;
        let (numbers, count) = shard.split_once('/').unwrap_or_default();
        let parse = |number: &str| number.parse().map_err(|error| census.damaged(error));
        let numbers = numbers.split(',').map(parse).collect::<Result<_, _>>()?;
        Ok(Self { path, plan, numbers, count: parse(count)? })
    }
}

/// Observations by a worker without a `--vantage` get `name` as their worker.
fn copy_shard(census: &Census, shard: &Path, name: &str) -> StoreResult<()> {
    let path = literal_path(shard).into_os_string().into_encoded_bytes();
    census.execute("ATTACH CAST(? AS TEXT) AS shard", [path])?;
    // A shard of version 1 has no table of suspects, so they are read as any other reader would.
    let suspects: String = Census::open(shard)?
        .query_value("SELECT json_group_array(observation_id) FROM suspects", [])?;
    let given = "CREATE TEMP TABLE given AS SELECT ? AS worker, ? AS suspects";
    census.execute(given, [name, &suspects])?;
    census.execute_batch(include_str!("merge.sql"))
}
