//! `census merge`: joining the files of `--shard` runs.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Serialize;

use gatepost_files::AtomicFile;

use crate::{Census, CensusError, Tally, Terms};

#[derive(Debug, thiserror::Error)]
pub enum MergeError {
    #[error("{} exists; name a new file with --db", .0.display())]
    Exists(PathBuf),
    #[error("{} is no shard, but a whole census; merge the files of `census run --shard`", .0.display())]
    NoShard(PathBuf),
    #[error("{} has {}, but {} has {}; only shards of one run can be merged", files[0].display(), terms[0], files[1].display(), terms[1])]
    OtherRun { files: [PathBuf; 2], terms: [String; 2] },
    #[error("{} and {} both hold shard {shard}; give each shard once", files[0].display(), files[1].display())]
    Twice { files: [PathBuf; 2], shard: u64 },
}

/// Serialised, the output of `--format json`.
#[derive(Debug, Serialize)]
pub struct Merged {
    /// Whether every shard is there, and has been probed to its end.
    pub complete: bool,
    /// The shards that it holds, or `None` if that is all of them.
    pub shard: Option<String>,
    #[serde(flatten)]
    pub tally: Tally,
}

/// The shards are only read, and `db` comes to be only once it is whole.
pub fn merge(db: &Path, shards: &[PathBuf]) -> Result<Merged, CensusError> {
    if db.symlink_metadata().is_ok() {
        return Err(MergeError::Exists(db.to_owned()).into());
    }
    let parts = survey(shards)?;
    let draft = AtomicFile::create(db)?;
    let census = Census::open_to_write(draft.path())?;
    census.begin_merge()?;
    for part in &parts {
        census.absorb(part.path, &format!("shard-{}-of-{}", part.numbers[0], part.count))?;
    }
    let mut numbers = Vec::from_iter(parts.iter().flat_map(|part| &part.numbers));
    numbers.sort();
    let count = parts.first().map_or(0, |part| part.count);
    let shard = ((numbers.len() as u64) < count).then(|| {
        format!("{}/{count}", Vec::from_iter(numbers.iter().map(ToString::to_string)).join(","))
    });
    census.end_merge(shard.as_deref())?;
    let tally = census.tally_of_list()?;
    drop(census);
    draft.commit()?;
    Ok(Merged { complete: shard.is_none() && tally.probed == tally.domains, shard, tally })
}

struct Part<'p> {
    path: &'p Path,
    /// With no shard.
    terms: Terms,
    /// Several, if it is itself a merge. Never none.
    numbers: Vec<u64>,
    count: u64,
}

/// In the order of their numbers.
fn survey(shards: &[PathBuf]) -> Result<Vec<Part<'_>>, CensusError> {
    let mut parts: Vec<Part<'_>> =
        shards.iter().map(|path| Part::read(path)).collect::<Result<_, _>>()?;
    let mut holders = BTreeMap::new();
    for part in &parts {
        let first = &parts[0];
        let counts = (first.count != part.count)
            .then(|| [first, part].map(|part| format!("one of {} shards", part.count)));
        if let Some(terms) = first.terms.difference(&part.terms).or(counts) {
            return Err(MergeError::OtherRun {
                files: [first.path, part.path].map(Path::to_owned),
                terms,
            }
            .into());
        }
        for &shard in &part.numbers {
            if let Some(other) = holders.insert(shard, part.path) {
                return Err(MergeError::Twice {
                    files: [other, part.path].map(Path::to_owned),
                    shard,
                }
                .into());
            }
        }
    }
    parts.sort_by_key(|part| part.numbers[0]);
    Ok(parts)
}

impl<'p> Part<'p> {
    fn read(path: &'p Path) -> Result<Self, CensusError> {
        let census = Census::open(path)?;
        census.check_for_damage()?;
        let mut terms = census.terms()?;
        // The list's hash is what counts, and not every machine may have been told its name.
        terms.list_id = None;
        let shard = terms.shard.take().ok_or_else(|| MergeError::NoShard(path.to_owned()))?;
        let (numbers, count) = shard.split_once('/').unwrap_or_default();
        let parse = |number: &str| number.parse().map_err(|error| census.damaged(error));
        Ok(Self {
            path,
            terms,
            numbers: numbers.split(',').map(parse).collect::<Result<_, _>>()?,
            count: parse(count)?,
        })
    }
}
