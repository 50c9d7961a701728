//! Queries about an import as a whole: its archives, their problems, and the ranks of its hosts.

use sha2::{Digest, Sha256};

use super::create::{create_schema, insert_plan};
use super::database::{Census, json_column};
use crate::error::StoreResult;
use crate::list::Entry;
use crate::model::{ArchiveCounts, ArchiveProblem, ArchiveSummary, StoredPlan, to_json};

/// Problems past this many are counted but not kept.
const PROBLEMS_KEPT: usize = 1000;
/// An import adds names and hashes in no order, so it needs more of their indexes at hand than a run does.
const CACHE_KIB: usize = 112 << 10;

pub(crate) struct ArchiveProgress {
    pub id: i64,
    pub is_read: bool,
    pub counts: ArchiveCounts,
}

pub(crate) fn is_import(census: &Census) -> StoreResult<bool> {
    census.query_value("SELECT count(*) FROM sqlite_schema WHERE name = 'captures'", [])
}

pub(crate) fn create_import(census: &Census) -> StoreResult<()> {
    census.atomically(|| {
        create_schema(census)?;
        census.execute_batch(include_str!("import.sql"))?;
        census.execute("INSERT INTO lists VALUES (NULL, NULL, 'archives', '', 0, 0, 0)", [])?;
        insert_plan(census, &StoredPlan::default())
    })
}

pub(crate) fn prepare_import(census: &Census) -> StoreResult<()> {
    census.set_cache_size(CACHE_KIB)
}

/// Finds an archive by its fingerprint, or else adds it.
pub(crate) fn archive_progress(
    census: &Census,
    name: &str,
    fingerprint: &str,
) -> StoreResult<ArchiveProgress> {
    let add = "INSERT OR IGNORE INTO archives VALUES (NULL, ?, ?, FALSE, ?)";
    census.execute(add, (name, fingerprint, to_json(&ArchiveCounts::default())))?;
    let query = "SELECT id, is_read, counts FROM archives WHERE fingerprint = ?";
    census.query_row(query, [fingerprint], |row| {
        Ok(ArchiveProgress { id: row.get(0)?, is_read: row.get(1)?, counts: json_column(row, 2)? })
    })
}

pub(crate) fn save_archive_progress(
    census: &Census,
    progress: &ArchiveProgress,
) -> StoreResult<()> {
    let row = (progress.is_read, to_json(&progress.counts), progress.id);
    census.execute("UPDATE archives SET is_read = ?, counts = ? WHERE id = ?", row).map(drop)
}

pub(crate) fn save_archive_problem(
    census: &Census,
    archive: i64,
    problem: &ArchiveProblem,
) -> StoreResult<()> {
    let add = "INSERT INTO archive_problems SELECT ?, ?, ?, ? WHERE (SELECT coalesce(max(rowid), 0) FROM archive_problems) < ?";
    census
        .execute(add, (archive, problem.record, &problem.url, &problem.problem, PROBLEMS_KEPT))
        .map(drop)
}

/// Gives a rank to the host of that name, and to the same with `www.`. Returns how many hosts that are.
pub(crate) fn set_rank(census: &Census, Entry { name, rank }: &Entry) -> StoreResult<usize> {
    let update = "UPDATE domains SET rank = min(coalesce(rank, ?2), ?2) WHERE name IN (?1, 'www.' || ?1) AND ?2 NOT NULL";
    census.execute(update, (name, rank))
}

pub(crate) fn clear_ranks(census: &Census) -> StoreResult<()> {
    census.execute("UPDATE domains SET rank = NULL WHERE rank NOT NULL", []).map(drop)
}

/// Describes the archives as the census's list. Its hash does not depend on their order or names.
pub(crate) fn finish_import(census: &Census) -> StoreResult<()> {
    let query = "SELECT name, fingerprint FROM archives ORDER BY fingerprint";
    let archives: Vec<(String, String)> = census.query_rows(query, [], |row| row.try_into())?;
    let hash = archives.iter().fold(Sha256::new(), |hash, (_, it)| hash.chain_update(it));
    let name = match &archives[..] {
        [(name, _)] => name.clone(),
        _ => gatepost_text::count(archives.len(), "archive"),
    };
    let update = "UPDATE lists SET name = ?, sha256 = ?, domains = (SELECT count(*) FROM domains)";
    census.execute(update, (name, hex::encode(hash.finalize()))).map(drop)
}

/// Returns `None` unless the census is an import.
pub(crate) fn archive_summary(census: &Census) -> StoreResult<Option<ArchiveSummary>> {
    if !is_import(census)? {
        return Ok(None);
    }
    let query = "SELECT name, counts FROM archives ORDER BY id";
    let archives: Vec<_> =
        census.query_rows(query, [], |row| Ok((row.get(0)?, json_column(row, 1)?)))?;
    let query =
        "SELECT name, record, url, problem FROM archive_problems JOIN archives ON id = archive_id";
    let problems = census.query_rows(query, [], |row| {
        let (archive, record, url, problem) = row.try_into()?;
        Ok(ArchiveProblem { archive, record, url, problem })
    })?;
    let is_complete = "SELECT NOT EXISTS (SELECT 1 FROM archives WHERE NOT is_read)
        AND (SELECT ended_at FROM sittings WHERE pass_id = 0 ORDER BY id DESC) NOT NULL";
    let complete = census.query_value(is_complete, [])?;
    Ok(Some(ArchiveSummary { complete, problems, ..ArchiveSummary::of(&archives) }))
}
