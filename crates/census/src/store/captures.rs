//! Queries about the single answers of an import, and about the records that wait to be joined.

use rusqlite::Row;

use super::database::{Census, parsed_column};
use super::histories::{Scope, find_history, mark_current};
use crate::error::StoreResult;
use crate::model::{File, Time};

#[derive(Clone, Copy, Debug, Eq, PartialEq, strum::EnumString, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub(crate) enum JoinState {
    /// It answers another URL than a host's two files, and is kept in case one of them redirects to it.
    Page,
    /// It answers one of the files with a redirect or a revisit, and has no observation yet.
    Waiting,
    /// Its observation is `not-archived`, which a later archive may change.
    Unresolved,
    Joined,
}

pub(crate) struct StagedRecord {
    pub id: i64,
    pub archive: i64,
    pub state: JoinState,
    pub url: String,
    pub captured_at: Time,
    /// The payload digest, unless the record is a revisit, which has no payload of its own.
    pub digest: Option<String>,
    pub zstd: Vec<u8>,
}

/// Where an answer is stored.
pub(crate) enum CaptureSource {
    Observation(i64),
    Staged(StagedRecord),
}

/// Returns the host's id, and whether it is new.
pub(crate) fn add_host(census: &Census, name: &str) -> StoreResult<(i64, bool)> {
    if census.execute("INSERT OR IGNORE INTO domains VALUES (NULL, ?, NULL, TRUE)", [name])? == 1 {
        return Ok((census.connection.last_insert_rowid(), true));
    }
    let id = census.query_value("SELECT id FROM domains WHERE name = ?", [name])?;
    census.execute("INSERT OR IGNORE INTO unmerged VALUES (?)", [id]).map(|_| (id, false))
}

pub(crate) fn count_captures(census: &Census, domain: i64) -> StoreResult<usize> {
    census.query_value("SELECT count(*) FROM observations WHERE domain_id = ?", [domain])
}

pub(crate) fn add_capture(
    census: &Census,
    observation: i64,
    archive: i64,
    digest: Option<&str>,
) -> StoreResult<()> {
    census
        .execute("INSERT INTO captures VALUES (?, ?, ?)", (observation, archive, digest))
        .map(drop)
}

/// The record's `id` is not used.
pub(crate) fn stage(census: &Census, record: &StagedRecord) -> StoreResult<()> {
    let StagedRecord { archive, state, url, captured_at, digest, zstd, .. } = record;
    let row = (archive, <&str>::from(state), url, captured_at, digest, zstd);
    census.execute("INSERT INTO staged_records VALUES (NULL, ?, ?, ?, ?, ?, ?)", row).map(drop)
}

/// Makes the index by URL. One that is built at once costs far less than one that is kept up to date.
pub(crate) fn begin_join(census: &Census) -> StoreResult<()> {
    census.execute_batch(
        "CREATE INDEX IF NOT EXISTS staged_by_url ON staged_records (url, captured_at)",
    )
}

pub(crate) fn next_to_join(census: &Census, after: i64) -> StoreResult<Option<StagedRecord>> {
    let query = "SELECT * FROM staged_records WHERE id > ? AND state IN ('waiting', 'unresolved') ORDER BY id";
    census.query_optional(query, [after], staged_record)
}

pub(crate) fn set_join_state(census: &Census, id: i64, state: JoinState) -> StoreResult<()> {
    census
        .execute("UPDATE staged_records SET state = ? WHERE id = ?", (<&str>::from(state), id))
        .map(drop)
}

/// Which answers for a URL to look among.
pub(crate) struct UrlQuery<'q> {
    pub url: &'q str,
    /// The host and its file, if the URL is one of the two.
    pub file: Option<(&'q str, File)>,
    pub near: Time,
    pub within: [Time; 2],
    /// Staged records to pass over.
    pub except: &'q [i64],
}

/// Finds the answer that was captured nearest in time.
pub(crate) fn find_by_url(
    census: &Census,
    query: &UrlQuery<'_>,
) -> StoreResult<Option<CaptureSource>> {
    let UrlQuery { url, file, near, within: [since, until], except } = *query;
    let mut found = Vec::new();
    // Each direction is searched apart, so that an index finds the nearest of a host's many captures.
    let directions = [("DESC", since, near), ("ASC", near, until)];
    if let Some((host, file)) = file {
        for (order, from, to) in directions {
            let sql = format!(
            "SELECT probed_at, o.id FROM domains d CROSS JOIN observations o ON domain_id = d.id AND pass_id = 0
            CROSS JOIN files ON observation_id = o.id AND file = ?2
            WHERE name = ?1 AND origin || ?3 = ?4 AND probed_at BETWEEN ?5 AND ?6 AND reason NOT IN ('not-asked', 'not-archived')
            ORDER BY probed_at {order}"
        );
            let values =
                (host, <&str>::from(file), format!("/{}", file.file_name()), url, from, to);
            let read = |row: &Row<'_>| Ok((row.get(0)?, CaptureSource::Observation(row.get(1)?)));
            found.extend(census.query_optional(&sql, values, read)?);
        }
    }
    for (order, from, to) in directions.into_iter().rev() {
        let sql = format!(
            "SELECT * FROM staged_records WHERE url = ? AND captured_at BETWEEN ? AND ?
            AND id NOT IN (SELECT value FROM json_each(?)) ORDER BY captured_at {order}"
        );
        let record =
            census.query_optional(&sql, (url, from, to, format!("{except:?}")), staged_record)?;
        found.extend(record.map(|record| (record.captured_at, CaptureSource::Staged(record))));
    }
    Ok(found.into_iter().min_by_key(|(at, _)| at.0.abs_diff(near.0)).map(|(_, source)| source))
}

/// Makes the indexes by digest, which only an archive with revisit records needs.
pub(crate) fn index_digests(census: &Census) -> StoreResult<()> {
    census.execute_batch(
        "CREATE INDEX IF NOT EXISTS captures_by_digest ON captures (digest);
        CREATE INDEX IF NOT EXISTS staged_by_digest ON staged_records (digest)",
    )
}

pub(crate) fn find_by_digest(census: &Census, digest: &str) -> StoreResult<Option<CaptureSource>> {
    let query = "SELECT observation_id FROM captures WHERE digest = ?";
    if let Some(id) = census.query_optional(query, [digest], |row| row.get(0))? {
        return Ok(Some(CaptureSource::Observation(id)));
    }
    let query = "SELECT * FROM staged_records WHERE digest = ?";
    Ok(census.query_optional(query, [digest], staged_record)?.map(CaptureSource::Staged))
}

/// Applies the merge rule to some of the hosts that have several answers. Returns whether any are left.
pub(crate) fn settle_hosts(census: &Census) -> StoreResult<bool> {
    let take = "DELETE FROM unmerged WHERE domain_id IN (SELECT domain_id FROM unmerged LIMIT 20000) RETURNING domain_id";
    let ids: Vec<i64> = census.query_rows(take, [], |row| row.get(0))?;
    for &id in &ids {
        mark_current(census, &find_history(census, Scope::Id(id))?.unwrap_or_default())?;
    }
    Ok(!ids.is_empty())
}

/// Keeps only the records that a later archive may resolve, and gives the room back if it is much of the file.
pub(crate) fn end_join(census: &Census) -> StoreResult<()> {
    census.execute_batch(
        "DROP INDEX IF EXISTS staged_by_url; DROP INDEX IF EXISTS staged_by_digest;
        DELETE FROM staged_records WHERE state != 'unresolved'",
    )?;
    let is_sparse =
        "SELECT 3 * freelist_count > page_count FROM pragma_freelist_count, pragma_page_count";
    if census.query_value(is_sparse, [])? { census.execute_batch("VACUUM") } else { Ok(()) }
}

fn staged_record(row: &Row<'_>) -> rusqlite::Result<StagedRecord> {
    Ok(StagedRecord {
        id: row.get(0)?,
        archive: row.get(1)?,
        state: parsed_column(row, 2)?,
        url: row.get(3)?,
        captured_at: row.get(4)?,
        digest: row.get(5)?,
        zstd: row.get(6)?,
    })
}
