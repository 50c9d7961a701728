//! Creates a census: the schema, the plan and the domains, all in one transaction.

use std::collections::HashSet;

use rusqlite::functions::FunctionFlags;
use rusqlite::{Connection, params};

use super::database::{APPLICATION_ID, Census, SCHEMA_VERSION};
use crate::error::CensusError;
use crate::list::{self, Entry, ListFile, ListSummary};
use crate::model::{
    BAND_NAMES, PerBand, Plan, Sample, Sampler, Shard, StoredPlan, Time, allocate_equally, band_of,
};

/// Returns the summary of the list, followed by that of each control group.
pub(crate) fn import_lists(
    census: &Census,
    plan: &Plan,
    list: &mut ListFile,
    controls: &mut [ListFile],
) -> Result<Vec<ListSummary>, CensusError> {
    let summaries = census.atomically(|| {
        census.with_connection(create_schema)?;
        let mut summaries = vec![import_list(census, list, None, add_listed)?];
        census.with_connection(|connection| {
            plan.sample.map(|sample| keep_sample(connection, sample)).transpose()?;
            plan.shard.map(|shard| keep_shard(connection, shard)).transpose()
        })?;
        for (control, source) in plan.controls.iter().zip(controls) {
            let add = |connection: &Connection, entry: &Entry| {
                add_control(connection, &control.name, entry, plan.shard)
            };
            summaries.push(import_list(census, source, Some(&control.name), add)?);
        }
        let control_hashes = summaries[1..].iter().map(|group| group.sha256.clone()).collect();
        let stored = StoredPlan::of(plan, summaries[0].sha256.clone(), control_hashes);
        census.with_connection(|connection| insert_plan(connection, &stored))?;
        Ok::<_, CensusError>(summaries)
    })?;
    if plan.sample.is_some() || plan.shard.is_some() {
        census.with_connection(|connection| connection.execute_batch("VACUUM"))?;
    }
    Ok(summaries)
}

fn import_list(
    census: &Census,
    source: &mut ListFile,
    control: Option<&str>,
    add: impl Fn(&Connection, &Entry) -> rusqlite::Result<bool>,
) -> Result<ListSummary, CensusError> {
    let summary = list::read(source, |entry| {
        Ok::<_, CensusError>(census.with_connection(|connection| add(connection, &entry))?)
    })?;
    let ListSummary { name, sha256, domains, duplicates, bad_rows, first_bad_rows } = &summary;
    census.with_connection(|connection| {
        let list = connection
            .prepare("INSERT INTO lists VALUES (NULL, ?, ?, ?, ?, ?, ?)")?
            .insert(params![control, name, sha256, domains, duplicates, bad_rows])?;
        let mut insert = connection.prepare("INSERT INTO bad_rows VALUES (?, ?, ?, ?)")?;
        first_bad_rows.iter().try_for_each(|row| {
            insert.execute(params![list, row.line, row.text, row.problem]).map(drop)
        })
    })?;
    Ok(summary)
}

pub(super) fn create_schema(connection: &Connection) -> rusqlite::Result<()> {
    connection.execute_batch(include_str!("schema.sql"))?;
    connection.pragma_update(None, "application_id", APPLICATION_ID)?;
    connection.pragma_update(None, "user_version", SCHEMA_VERSION)?;
    connection.execute("INSERT INTO passes VALUES (0, 'run', ?, '{}')", [Time::now()]).map(drop)
}

/// The hashes are left out, since they are stored with each list.
fn insert_plan(connection: &Connection, plan: &StoredPlan) -> rusqlite::Result<()> {
    let run = params![
        Time::now(),
        plan.list_id,
        plan.shard,
        plan.sample.map(|sample| sample.size.get()),
        plan.sample.map(|sample| sample.seed.to_string()),
        plan.full,
        plan.ignore_robots,
    ];
    connection.execute("INSERT INTO run VALUES (1, ?, ?, ?, ?, ?, ?, ?)", run).map(drop)
}

/// Inserts a domain, and returns whether it is new. A duplicate keeps its best rank.
fn add_listed(connection: &Connection, Entry { name, rank }: &Entry) -> rusqlite::Result<bool> {
    let is_new = connection
        .prepare_cached("INSERT OR IGNORE INTO domains VALUES (NULL, ?, ?, TRUE)")?
        .execute(params![name, rank])?
        == 1;
    if !is_new && rank.is_some() {
        connection
            .prepare_cached(
                "UPDATE domains SET rank = min(coalesce(rank, ?2), ?2) WHERE name = ?1",
            )?
            .execute(params![name, rank])?;
    }
    Ok(is_new)
}

fn add_control(
    connection: &Connection,
    control: &str,
    entry: &Entry,
    shard: Option<Shard>,
) -> rusqlite::Result<bool> {
    if shard.is_some_and(|shard| !shard.holds(&entry.name)) {
        return Ok(true);
    }
    connection
        .prepare_cached("INSERT OR IGNORE INTO domains VALUES (NULL, ?, NULL, FALSE)")?
        .execute([&entry.name])?;
    let mut join = connection.prepare_cached(
        "INSERT OR IGNORE INTO controls SELECT id, ? FROM domains WHERE name = ?",
    )?;
    Ok(join.execute([control, &entry.name])? == 1)
}

fn keep_sample(connection: &Connection, Sample { size, seed }: Sample) -> rusqlite::Result<()> {
    let mut populations = PerBand::default();
    each_domain(connection, |_, _, rank| populations[band_of(rank)] += 1)?;
    let shares = allocate_equally(size.get(), populations);
    let mut samplers = shares.map(|share| Sampler::new(share, seed));
    each_domain(connection, |id, name, rank| samplers[band_of(rank)].offer(name, id))?;
    for band in (0..BAND_NAMES.len()).filter(|&band| populations[band] > 0) {
        connection.execute(
            "INSERT INTO strata VALUES (?, ?, ?)",
            params![BAND_NAMES[band], populations[band], shares[band]],
        )?;
    }
    let drawn: HashSet<i64> = samplers.into_iter().flat_map(Sampler::into_ids).collect();
    keep_only(connection, move |id, _| drawn.contains(&id))
}

fn keep_shard(connection: &Connection, shard: Shard) -> rusqlite::Result<()> {
    keep_only(connection, move |_, name| shard.holds(name))
}

fn keep_only(
    connection: &Connection,
    is_kept: impl Fn(i64, &str) -> bool + Send + 'static,
) -> rusqlite::Result<()> {
    connection.create_scalar_function("is_kept", 2, FunctionFlags::SQLITE_UTF8, move |call| {
        Ok(is_kept(call.get(0)?, call.get_raw(1).as_str()?))
    })?;
    connection.execute("DELETE FROM domains WHERE NOT is_kept(id, name)", [])?;
    connection.remove_function("is_kept", 2)
}

fn each_domain(
    connection: &Connection,
    mut take: impl FnMut(i64, &str, Option<u32>),
) -> rusqlite::Result<()> {
    let mut statement = connection.prepare("SELECT id, name, rank FROM domains")?;
    let mut rows = statement.query([])?;
    while let Some(row) = rows.next()? {
        take(row.get(0)?, row.get_ref(1)?.as_str()?, row.get(2)?);
    }
    Ok(())
}
