//! Making sure that a run which is resumed is the run that was begun.

use super::{Census, Fault};
use crate::list::Source;
use crate::{CensusError, Plan};

/// The stored plan, each part in the words of [`describe`].
const STORED: &str = "
    SELECT
        (SELECT 'a list of SHA-256 ' || sha256 FROM lists WHERE control IS NULL),
        (SELECT group_concat('--control ' || control || ' of SHA-256 ' || sha256, ', ' ORDER BY control) FROM lists),
        '--shard ' || shard,
        '--sample ' || sample || ' --seed ' || seed,
        iif(full, '--full', NULL),
        iif(ignore_robots, '--ignore-robots', NULL),
        '--list-id ' || list_id
    FROM run";

const FLAGS: [&str; 7] =
    ["list", "--control", "--shard", "--sample", "--full", "--ignore-robots", "--list-id"];

impl Census {
    pub(crate) fn check_plan(
        &self,
        plan: &Plan,
        list: &mut Source,
        controls: &mut [Source],
    ) -> Result<(), CensusError> {
        for (column, given) in describe(plan, list, controls)?.into_iter().enumerate() {
            let stored: Option<String> =
                self.attempt(|connection| connection.query_row(STORED, [], |row| row.get(column)))?;
            // The hash has already shown that it is the same list.
            let is_left_out = FLAGS[column] == "--list-id" && given.is_none();
            if stored != given && !is_left_out {
                let [stored, given] =
                    [stored, given].map(|part| part.unwrap_or(format!("no {}", FLAGS[column])));
                return Err(self.fault(Fault::OtherRun { stored, given }).into());
            }
        }
        Ok(())
    }
}

fn describe(
    plan: &Plan,
    list: &mut Source,
    controls: &mut [Source],
) -> Result<[Option<String>; FLAGS.len()], CensusError> {
    let mut groups = Vec::new();
    for (control, source) in plan.controls.iter().zip(controls) {
        groups.push((&control.name, source.sha256()?));
    }
    groups.sort();
    Ok([
        Some(format!("a list of SHA-256 {}", list.sha256()?)),
        groups
            .iter()
            .map(|(name, hash)| format!("--control {name} of SHA-256 {hash}"))
            .reduce(|all, next| format!("{all}, {next}")),
        plan.shard.map(|shard| format!("--shard {shard}")),
        plan.sample.map(|sample| format!("--sample {} --seed {}", sample.size, sample.seed)),
        plan.asks_for_full.then(|| "--full".to_owned()),
        plan.ignores_robots.then(|| "--ignore-robots".to_owned()),
        plan.list_id.as_ref().map(|id| format!("--list-id {id}")),
    ])
}
