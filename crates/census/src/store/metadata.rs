//! Queries about how a census was made: its list, sessions, notices, revisions and comparisons.

use std::collections::{BTreeMap, BTreeSet};

use rusqlite::Row;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::database::{Census, json_column, parsed_column, verdict_columns};
use crate::error::StoreResult;
use crate::model::{
    BAND_NAMES, File, PassKind, PerBand, StoredVerdict, Time, Weights, band_of, to_json,
};

#[derive(Debug, Serialize)]
pub struct ListRecord {
    pub name: String,
    pub domains: usize,
    pub duplicates: usize,
    pub bad_rows: usize,
}

#[derive(Debug, Serialize)]
pub struct RunSession {
    pub pass: PassKind,
    pub started_at: Time,
    /// `None` if the session crashed, or is still running.
    pub ended_at: Option<Time>,
    pub version: String,
    pub settings: Map<String, Value>,
}

#[derive(Debug, Serialize)]
pub struct NoticeCount {
    pub kind: String,
    pub times: usize,
    pub first_at: Time,
    /// The text of the first notice of this kind.
    pub message: String,
}

/// A verdict that `census reanalyze` replaced.
#[derive(Debug, Serialize)]
pub struct Revision {
    pub file: File,
    pub replaced_at: Time,
    #[serde(flatten)]
    pub verdict: StoredVerdict,
}

pub(crate) fn list_record(census: &Census) -> StoreResult<ListRecord> {
    let query = "SELECT name, domains, duplicates, bad_rows FROM lists WHERE control IS NULL";
    let (name, domains, duplicates, bad_rows) =
        census.query_row(query, [], |row| row.try_into())?;
    Ok(ListRecord { name, domains, duplicates, bad_rows })
}

/// How many of the list's domains are in each rank band, if the census is a sample of them.
pub(crate) fn band_populations(census: &Census) -> StoreResult<PerBand<usize>> {
    let query = "SELECT band, population FROM strata";
    let strata: BTreeMap<String, usize> = census.query_rows(query, [], |row| row.try_into())?;
    Ok(BAND_NAMES.map(|band| strata.get(band).copied().unwrap_or(0)))
}

/// The weights count only probed domains, so that an unfinished sample is still a sample.
pub(crate) fn sample_weights(census: &Census) -> StoreResult<Weights> {
    if census.plan()?.sample.is_none() {
        return Ok(Weights::WHOLE);
    }
    let query = "SELECT rank FROM domains d WHERE listed AND EXISTS (SELECT 1 FROM observations WHERE domain_id = d.id)";
    Ok(Weights::stratified(band_populations(census)?, count_by_band(census, query)?))
}

/// Counts how many of the ranks that `query` selects are in each rank band.
pub(super) fn count_by_band(census: &Census, query: &str) -> StoreResult<PerBand<usize>> {
    let mut counts = PerBand::default();
    let count = |row: &Row<'_>| row.get(0).map(|rank| counts[band_of(rank)] += 1);
    census.query_rows(query, [], count).map(|()| counts)
}

pub(crate) fn run_sessions(census: &Census) -> StoreResult<Vec<RunSession>> {
    let query = "SELECT kind, started_at, ended_at, version, settings
        FROM sittings s JOIN passes p ON p.id = pass_id ORDER BY started_at, s.id";
    census.query_rows(query, [], |row| {
        Ok(RunSession {
            pass: parsed_column(row, 0)?,
            started_at: row.get(1)?,
            ended_at: row.get(2)?,
            version: row.get(3)?,
            settings: json_column(row, 4)?,
        })
    })
}

/// Counts the notices of the run and its rechecks, by kind.
pub(crate) fn notice_counts(census: &Census) -> StoreResult<Vec<NoticeCount>> {
    let query = "SELECT n.kind, count(*), min(at), text
        FROM notices n JOIN sittings s ON s.id = sitting_id JOIN passes p ON p.id = pass_id
        WHERE p.kind != 'crosscheck' GROUP BY n.kind ORDER BY 3";
    census.query_rows(query, [], |row| {
        let (kind, times, first_at, text) = row.try_into()?;
        Ok(NoticeCount { kind, times, first_at, message: text })
    })
}

pub(crate) fn revisions(census: &Census, observation: i64) -> StoreResult<Vec<Revision>> {
    let query = "SELECT file, at, state, reason, kind FROM revisions WHERE observation_id = ? ORDER BY rowid";
    census.query_rows(query, [observation], |row| {
        let verdict = verdict_columns(row, 2)?;
        Ok(Revision { file: parsed_column(row, 0)?, replaced_at: row.get(1)?, verdict })
    })
}

/// Lists the analyser versions that judged any observation.
pub(crate) fn analyser_versions(census: &Census) -> StoreResult<BTreeSet<u32>> {
    census.query_rows("SELECT DISTINCT analyser FROM observations", [], |row| row.get(0))
}

pub(crate) fn first_probed_at(census: &Census) -> StoreResult<Option<Time>> {
    census.query_value("SELECT min(probed_at) FROM observations", [])
}

pub(crate) fn count_revisions(census: &Census) -> StoreResult<usize> {
    census.query_value("SELECT count(*) FROM revisions", [])
}

/// Stores a comparison, replacing any earlier one with the same table.
pub(crate) fn save_comparison(
    census: &Census,
    table_sha256: &str,
    comparison: &impl Serialize,
) -> StoreResult<()> {
    let row = (table_sha256, to_json(comparison));
    census.execute("INSERT OR REPLACE INTO comparisons VALUES (NULL, ?, ?)", row).map(drop)
}

pub(crate) fn comparisons<T: DeserializeOwned>(census: &Census) -> StoreResult<Vec<T>> {
    census.query_rows("SELECT json FROM comparisons ORDER BY id", [], |row| json_column(row, 0))
}
