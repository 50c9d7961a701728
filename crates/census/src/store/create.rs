//! Creates a census: the schema, the plan and the domains, all in one transaction.

use std::collections::HashSet;

use rusqlite::functions::FunctionFlags;
use rusqlite::params;

use super::database::{APPLICATION_ID, Census};
use super::metadata::count_by_band;
use crate::error::{CensusError, StoreResult};
use crate::list::{self, BadRow, Entry, ListFile, ListSummary};
use crate::model::{
    BAND_NAMES, Plan, Sample, Sampler, Shard, StoredPlan, Time, allocate_equally, band_of,
};

/// Returns the summary of the list, followed by that of each control group.
pub(crate) fn import_lists(
    census: &Census,
    plan: &Plan,
    list: &mut ListFile,
    controls: &mut [ListFile],
) -> Result<Vec<ListSummary>, CensusError> {
    let summaries = census.atomically(|| {
        create_schema(census)?;
        let mut summaries = vec![import_list(census, list, None, add_listed)?];
        plan.sample.map(|sample| keep_sample(census, sample)).transpose()?;
        plan.shard.map(|shard| keep_only(census, move |_, name| shard.holds(name))).transpose()?;
        for (control, source) in plan.controls.iter().zip(controls) {
            let add = |census: &_, entry: &_| add_control(census, &control.name, entry, plan.shard);
            summaries.push(import_list(census, source, Some(&control.name), add)?);
        }
        let control_hashes = summaries[1..].iter().map(|group| group.sha256.clone()).collect();
        insert_plan(census, &StoredPlan::of(plan, summaries[0].sha256.clone(), control_hashes))?;
        Ok::<_, CensusError>(summaries)
    })?;
    if plan.sample.is_some() || plan.shard.is_some() {
        census.execute_batch("VACUUM")?;
    }
    Ok(summaries)
}

/// The hashes are left out, since they are stored with each list.
pub(super) fn insert_plan(census: &Census, plan: &StoredPlan) -> StoreResult<()> {
    let run = params![
        Time::now(),
        plan.list_id,
        plan.shard,
        plan.sample.map(|sample| sample.size.get()),
        plan.sample.map(|sample| sample.seed.to_string()),
        plan.full,
        plan.ignore_robots,
    ];
    census.execute("INSERT INTO run VALUES (1, ?, ?, ?, ?, ?, ?, ?)", run).map(drop)
}

pub(super) fn create_schema(census: &Census) -> StoreResult<()> {
    census.execute_batch(include_str!("schema.sql"))?;
    census.execute_batch(&format!("PRAGMA application_id = {APPLICATION_ID}"))?;
    census.upgrade_from_version_1()?;
    census.execute("INSERT INTO passes VALUES (0, 'run', ?, '{}')", [Time::now()]).map(drop)
}

fn import_list(
    census: &Census,
    source: &mut ListFile,
    control: Option<&str>,
    add: impl Fn(&Census, &Entry) -> StoreResult<bool>,
) -> Result<ListSummary, CensusError> {
    let summary = list::read::<CensusError>(source, |entry| Ok(add(census, &entry)?))?;
    let ListSummary { name, sha256, domains, duplicates, bad_rows, first_bad_rows } = &summary;
    let row = (control, name, sha256, domains, duplicates, bad_rows);
    let list = census.insert("INSERT INTO lists VALUES (NULL, ?, ?, ?, ?, ?, ?)", row)?;
    for BadRow { line, text, problem } in first_bad_rows {
        census.execute("INSERT INTO bad_rows VALUES (?, ?, ?, ?)", (list, line, text, problem))?;
    }
    Ok(summary)
}

/// Inserts a domain, and returns whether it is new. A duplicate keeps its best rank.
fn add_listed(census: &Census, Entry { name, rank }: &Entry) -> StoreResult<bool> {
    let insert = "INSERT OR IGNORE INTO domains VALUES (NULL, ?, ?, TRUE)";
    let is_new = census.execute(insert, (name, rank))? == 1;
    if !is_new && rank.is_some() {
        let update = "UPDATE domains SET rank = min(coalesce(rank, ?2), ?2) WHERE name = ?1";
        census.execute(update, (name, rank))?;
    }
    Ok(is_new)
}

fn add_control(
    census: &Census,
    group: &str,
    Entry { name, .. }: &Entry,
    shard: Option<Shard>,
) -> StoreResult<bool> {
    if shard.is_some_and(|shard| !shard.holds(name)) {
        return Ok(true);
    }
    census.execute("INSERT OR IGNORE INTO domains VALUES (NULL, ?, NULL, FALSE)", [name])?;
    let join = "INSERT OR IGNORE INTO controls SELECT id, ? FROM domains WHERE name = ?";
    Ok(census.execute(join, [group, name])? == 1)
}

/// Draws the sample equally from each rank band, and deletes the other domains.
fn keep_sample(census: &Census, Sample { size, seed }: Sample) -> StoreResult<()> {
    let populations = count_by_band(census, "SELECT rank FROM domains")?;
    let shares = allocate_equally(size.get(), populations);
    let mut samplers = shares.map(|share| Sampler::new(share, seed));
    census.query_rows::<(), ()>("SELECT id, name, rank FROM domains", [], |row| {
        samplers[band_of(row.get(2)?)].offer(row.get_ref(1)?.as_str()?, row.get(0)?);
        Ok(())
    })?;
    for band in (0..BAND_NAMES.len()).filter(|&band| populations[band] > 0) {
        let row = (BAND_NAMES[band], populations[band], shares[band]);
        census.execute("INSERT INTO strata VALUES (?, ?, ?)", row)?;
    }
    let drawn: HashSet<i64> = samplers.into_iter().flat_map(Sampler::into_ids).collect();
    keep_only(census, move |id, _| drawn.contains(&id))
}

fn keep_only(
    census: &Census,
    is_kept: impl Fn(i64, &str) -> bool + Send + 'static,
) -> StoreResult<()> {
    census.with_connection(|connection| {
        connection.create_scalar_function(
            "is_kept",
            2,
            FunctionFlags::SQLITE_UTF8,
            move |call| Ok(is_kept(call.get(0)?, call.get_raw(1).as_str()?)),
        )?;
        connection.execute("DELETE FROM domains WHERE NOT is_kept(id, name)", [])?;
        connection.remove_function("is_kept", 2)
    })
}
