//! Queries that count the stored states.

use std::collections::BTreeMap;

use gatepost_evidence::State;
use rusqlite::Params;

use super::database::{Census, parsed_column};
use crate::error::StoreResult;
use crate::model::{Pass, Tally, Time};

/// Counts what a pass has found so far, in the list and the control groups together.
pub(crate) fn tally_of_pass(census: &Census, pass: Pass) -> StoreResult<Tally> {
    if pass == Pass::RUN {
        return tally_of(census, "domains", "files WHERE is_current", []);
    }
    let files = "selected CROSS JOIN observations o USING (domain_id, pass_id)
        CROSS JOIN files ON observation_id = o.id WHERE pass_id = ?";
    tally_of(census, "selected WHERE pass_id = ?", files, [pass.id])
}

pub(crate) fn tally_of_list(census: &Census) -> StoreResult<Tally> {
    let files = "observations o CROSS JOIN domains d ON d.id = domain_id AND listed
        CROSS JOIN files ON observation_id = o.id AND is_current";
    tally_of(census, "domains WHERE listed", files, [])
}

pub(crate) fn tallies_of_controls(census: &Census) -> StoreResult<BTreeMap<String, Tally>> {
    let files = "controls CROSS JOIN observations o USING (domain_id)
        CROSS JOIN files ON observation_id = o.id AND is_current WHERE name = ?";
    let tally = |name: String| {
        tally_of(census, "controls WHERE name = ?", files, [&name]).map(|tally| (name, tally))
    };
    census.plan()?.controls.into_keys().map(tally).collect()
}

pub(crate) fn count_domains(census: &Census, pass: Pass) -> StoreResult<usize> {
    census.query_value("SELECT iif(?1, (SELECT count(*) FROM selected WHERE pass_id = ?1), (SELECT count(*) FROM domains))", [pass.id])
}

pub(crate) fn run_has_file_or_404(census: &Census) -> StoreResult<bool> {
    let query = "SELECT EXISTS (SELECT 1 FROM files CROSS JOIN observations ON id = observation_id
        WHERE pass_id = 0 AND (state = 'present' OR status = 404))";
    census.query_value(query, [])
}

/// Calls `take` with the worker, the time and the llms.txt state of each observation.
pub(crate) fn each_llms_state(
    census: &Census,
    pass: Pass,
    mut take: impl FnMut(String, Time, State),
) -> StoreResult<()> {
    let query = "SELECT worker, probed_at, state FROM observations o
        CROSS JOIN files ON observation_id = o.id AND file = 'llms' WHERE pass_id = ?";
    census.query_rows(query, [pass.id], |row| {
        take(row.get(0)?, row.get(1)?, parsed_column(row, 2)?);
        Ok(())
    })
}

/// Counts the list's domains that are to be probed.
pub(crate) fn count_listed(census: &Census) -> StoreResult<usize> {
    census.query_value("SELECT count(*) FROM domains WHERE listed", [])
}

fn tally_of(
    census: &Census,
    domains: &str,
    files: &str,
    parameters: impl Params + Clone,
) -> StoreResult<Tally> {
    let domains =
        census.query_value(&format!("SELECT count(*) FROM {domains}"), parameters.clone())?;
    let mut tally = Tally { domains, ..Tally::default() };
    // The rows are counted in Rust, since GROUP BY would sort them all first.
    let query = format!("SELECT file, state, reason FROM {files}");
    census.query_rows::<(), ()>(&query, parameters, |row| {
        tally.add(parsed_column(row, 0)?, parsed_column(row, 1)?, row.get_ref(2)?.as_str()?);
        Ok(())
    })?;
    Ok(tally)
}
