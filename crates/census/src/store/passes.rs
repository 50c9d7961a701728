//! Queries about passes, and about the domains that a recheck or a cross-check has selected.

use std::collections::BTreeMap;

use gatepost_evidence::State;
use gatepost_files::sibling_path;
use serde::Serialize;
use serde::de::DeserializeOwned;
use sha2::{Digest, Sha256};

use super::database::{Census, json_column, parsed_column};
use crate::error::{StoreError, StoreResult};
use crate::model::{Pass, PassKind, Time, to_json};

pub(crate) struct PassRecord<S> {
    pub created_at: Time,
    pub selection: S,
    pub selected: usize,
}

/// Finds the unfinished pass with this selection, or else creates one and calls `select` to add its
/// domains. Returns `None`, and stores nothing, if no domain is added.
pub(crate) fn resume_or_begin<E: From<StoreError>>(
    census: &Census,
    kind: PassKind,
    selection: &impl Serialize,
    select: impl FnOnce(Pass) -> Result<(), E>,
) -> Result<Option<Pass>, E> {
    let unfinished = "SELECT max(id) FROM passes p WHERE kind = ? AND selection = ? AND EXISTS (
        SELECT 1 FROM selected s WHERE pass_id = p.id AND NOT EXISTS (
            SELECT 1 FROM observations WHERE domain_id = s.domain_id AND pass_id = p.id))";
    let (name, selection) = (kind.to_string(), to_json(selection));
    if let Some(id) = census.query_value(unfinished, [&name, &selection])? {
        return Ok(Some(Pass { id, kind }));
    }
    census.atomically(|| {
        let pass = Pass { id: census.query_value("SELECT max(id) + 1 FROM passes", [])?, kind };
        select(pass)?;
        let keep = "INSERT INTO passes SELECT ?1, ?, ?, ? FROM selected WHERE pass_id = ?1 LIMIT 1";
        Ok((census.execute(keep, (pass.id, name, Time::now(), selection))? == 1).then_some(pass))
    })
}

/// Returns the id of the pass in Redis. It is unique to this file, and the same in every session.
pub(crate) fn run_id(census: &Census, pass: Pass) -> StoreResult<String> {
    let created_at: Time =
        census.query_value("SELECT created_at FROM passes WHERE id = ?", [pass.id])?;
    // The hashed text must stay the same in every release, or an upgrade would orphan the streams.
    let plan = format!("{:?}", census.plan()?).replacen("StoredPlan", "Terms", 1);
    let identity = format!("{:?} {} {created_at} {plan}", sibling_path(census.path(), ""), pass.id);
    Ok(hex::encode(&Sha256::digest(identity)[..8]))
}

/// Returns the pass of the most recent session.
pub(crate) fn latest_pass(census: &Census) -> StoreResult<Pass> {
    let query = "SELECT id, kind FROM passes
        WHERE id = coalesce((SELECT pass_id FROM sittings ORDER BY started_at DESC, id DESC), 0)";
    census.query_row(query, [], |row| Ok(Pass { id: row.get(0)?, kind: parsed_column(row, 1)? }))
}

/// Returns the notices about set-aside domains from the pass's latest coordinator.
pub(crate) fn set_aside_messages(census: &Census, pass: Pass) -> StoreResult<Vec<String>> {
    let query = "SELECT text FROM notices WHERE kind = 'set-aside'
        AND sitting_id = (SELECT max(id) FROM sittings WHERE pass_id = ? AND settings -> 'lease' NOT NULL)";
    census.query_rows(query, [pass.id], |row| row.get(0))
}

pub(crate) fn add_to_pass(census: &Census, pass: Pass, domain: i64) -> StoreResult<()> {
    census.execute("INSERT OR IGNORE INTO selected VALUES (?, ?)", [pass.id, domain]).map(drop)
}

/// Lists the passes of one kind, the oldest first.
pub(crate) fn passes_of_kind(census: &Census, kind: PassKind) -> StoreResult<Vec<Pass>> {
    let query = "SELECT id FROM passes WHERE kind = ? ORDER BY created_at, id";
    census.query_rows(query, [kind.to_string()], |row| Ok(Pass { id: row.get(0)?, kind }))
}

pub(crate) fn pass_record<S: DeserializeOwned>(
    census: &Census,
    pass: Pass,
) -> StoreResult<PassRecord<S>> {
    let query = "SELECT created_at, selection, (SELECT count(*) FROM selected WHERE pass_id = id)
        FROM passes WHERE id = ?";
    census.query_row(query, [pass.id], |row| {
        let (created_at, selected) = (row.get(0)?, row.get(2)?);
        Ok(PassRecord { created_at, selection: json_column(row, 1)?, selected })
    })
}

pub(crate) fn set_population(
    census: &Census,
    pass: Pass,
    state: State,
    domains: usize,
) -> StoreResult<()> {
    let row = (pass.id, <&str>::from(state), domains);
    census.execute("INSERT INTO populations VALUES (?, ?, ?)", row).map(drop)
}

/// How many domains had each state when a cross-check's sample was drawn.
pub(crate) fn populations(census: &Census, pass: Pass) -> StoreResult<BTreeMap<State, usize>> {
    let query = "SELECT state, domains FROM populations WHERE pass_id = ?";
    census.query_rows(query, [pass.id], |row| Ok((parsed_column(row, 0)?, row.get(1)?)))
}
