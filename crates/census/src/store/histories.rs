//! Reads domains with all their observations, one domain at a time.

use std::collections::BTreeSet;

use rusqlite::{Row, ToSql};

use super::database::{Census, parsed_column, verdict_columns};
use crate::error::{StoreError, StoreResult};
use crate::model::{File, FileResult, History, Pass, StoredObservation};

/// Which domains to read. Domains that have not been probed are never included.
#[derive(Clone, Copy)]
pub(crate) enum Scope<'a> {
    All,
    SelectedBy(Pass),
    Id(i64),
    Name(&'a str),
}

macro_rules! histories {
    ($domains:literal, $condition:literal) => {
        concat!(
            "SELECT d.id, name, rank, listed,
                o.id, o.pass_id, p.kind, probed_at, worker, analyser, attempts, origin, stances_id,
                file, state, reason, f.kind, status, error, final_url, body_id, details, taken_at, late_by,
                o.id IN suspects
            FROM ", $domains, " CROSS JOIN observations o ON o.domain_id = d.id
                CROSS JOIN passes p ON p.id = o.pass_id CROSS JOIN files f ON observation_id = o.id ",
            $condition
        )
    };
}

/// Calls `take` for each domain, in the list's order.
pub(crate) fn each_history<E: From<StoreError>>(
    census: &Census,
    scope: Scope<'_>,
    mut take: impl FnMut(&mut History) -> Result<(), E>,
) -> Result<(), E> {
    let (query, parameters): (&str, &[&dyn ToSql]) = match &scope {
        Scope::All => (histories!("domains d", "ORDER BY d.id"), &[]),
        Scope::SelectedBy(pass) => (
            histories!(
                "selected s CROSS JOIN domains d ON d.id = s.domain_id",
                "WHERE s.pass_id = ? ORDER BY s.domain_id"
            ),
            &[&pass.id],
        ),
        Scope::Id(id) => (histories!("domains d", "WHERE d.id = ?"), &[id]),
        Scope::Name(name) => (histories!("domains d", "WHERE name = ?"), &[name]),
    };
    let to_error = |error| census.error(error);
    let mut statement = census.connection.prepare_cached(query).map_err(to_error)?;
    let mut rows = statement.query(parameters).map_err(to_error)?;
    let mut history = History::default();
    loop {
        let row = rows.next().map_err(to_error)?;
        let id = row.map(|row| row.get(0)).transpose().map_err(to_error)?;
        if id != Some(history.id) && !history.observations.is_empty() {
            history.observations.sort_by_key(StoredObservation::order);
            take(&mut history)?;
            history.observations.clear();
        }
        let Some(row) = row else { return Ok(()) };
        add_row(&mut history, row).map_err(to_error)?;
    }
}

pub(crate) fn find_history(census: &Census, scope: Scope<'_>) -> StoreResult<Option<History>> {
    let mut found = None;
    each_history::<StoreError>(census, scope, |history| {
        found = Some(std::mem::take(history));
        Ok(())
    })?;
    Ok(found)
}

pub(crate) fn domain_id(census: &Census, name: &str) -> StoreResult<Option<i64>> {
    census.query_value("SELECT (SELECT id FROM domains WHERE name = ?)", [name])
}

pub(crate) fn domain_after(census: &Census, id: i64) -> StoreResult<Option<(i64, String)>> {
    let query = "SELECT id, name FROM domains WHERE id > ? ORDER BY id";
    census.query_optional(query, [id], |row| row.try_into())
}

pub(crate) fn control_groups_of(census: &Census, domain: i64) -> StoreResult<Vec<String>> {
    census.query_rows("SELECT name FROM controls WHERE domain_id = ?", [domain], |row| row.get(0))
}

/// Stores the merge rule's choice in `is_current`, so that SQL queries need not repeat the rule.
pub(crate) fn mark_current(census: &Census, history: &History) -> StoreResult<()> {
    let mark = "UPDATE files SET is_current = ?3 WHERE observation_id = ?1 AND file = ?2 AND is_current != ?3";
    let current = File::ALL.map(|file| history.current(file).map(|found| found.observation.id));
    for observation in &history.observations {
        for &FileResult { file, .. } in &observation.results {
            let is_current = current[file as usize] == Some(observation.id);
            census.execute(mark, (observation.id, <&str>::from(file), is_current))?;
        }
    }
    Ok(())
}

/// Lists the domains that have an observation which is marked as suspect.
pub(crate) fn domains_with_suspects(census: &Census) -> StoreResult<BTreeSet<i64>> {
    let query = "SELECT domain_id FROM suspects CROSS JOIN observations ON id = observation_id";
    census.query_rows(query, [], |row| row.get(0))
}

/// Stores which of a domain's observations are suspect, and the current states that follow.
pub(crate) fn mark_suspects(census: &Census, history: &History) -> StoreResult<()> {
    for observation in &history.observations {
        let statement = if observation.is_suspect {
            "INSERT OR IGNORE INTO suspects VALUES (?)"
        } else {
            "DELETE FROM suspects WHERE observation_id = ?"
        };
        census.execute(statement, [observation.id])?;
    }
    mark_current(census, history)
}

fn add_row(history: &mut History, row: &Row<'_>) -> rusqlite::Result<()> {
    if history.observations.is_empty() {
        (history.id, history.name, history.rank, history.is_listed) = row.try_into()?;
    }
    let result = FileResult {
        file: parsed_column(row, 13)?,
        verdict: verdict_columns(row, 14)?,
        status: row.get(17)?,
        error: row.get(18)?,
        final_url: row.get(19)?,
        body: row.get(20)?,
        details: row.get(21)?,
    };
    let id = row.get(4)?;
    let observation = match history.observations.last_mut().filter(|last| last.id == id) {
        Some(observation) => observation,
        None => history.observations.push_mut(StoredObservation {
            id,
            pass: Pass { id: row.get(5)?, kind: parsed_column(row, 6)? },
            taken_at: row.get(22)?,
            late_by: row.get(23)?,
            probed_at: row.get(7)?,
            worker: row.get(8)?,
            analyser: row.get(9)?,
            attempts: row.get(10)?,
            origin: row.get(11)?,
            stances: row.get(12)?,
            is_suspect: row.get(24)?,
            results: Vec::new(),
        }),
    };
    observation.results.push(result);
    Ok(())
}
