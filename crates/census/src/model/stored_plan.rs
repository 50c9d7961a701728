//! The plan as a census file records it. A resumed run must match it, and so must merged shards.

use std::collections::BTreeMap;

use serde::Serialize;

use super::plan::{Plan, Sample};

#[derive(Clone, Debug, Serialize)]
pub struct StoredPlan {
    pub list_sha256: String,
    pub list_id: Option<String>,
    /// The SHA-256 of each control group's file, by the group's name.
    pub controls: BTreeMap<String, String>,
    /// The shard, as in `2/8`, or after a partial merge the shards, as in `1,2,5/8`.
    pub shard: Option<String>,
    pub sample: Option<Sample>,
    pub full: bool,
    pub ignore_robots: bool,
}

impl StoredPlan {
    /// Takes the SHA-256 of the list, and of each control group in the plan's order.
    pub(crate) fn of(plan: &Plan, list_sha256: String, control_hashes: Vec<String>) -> Self {
        let names = plan.controls.iter().map(|control| control.name.clone());
        Self {
            list_sha256,
            list_id: plan.list_id.clone(),
            controls: names.zip(control_hashes).collect(),
            shard: plan.shard.map(|shard| shard.to_string()),
            sample: plan.sample,
            full: plan.asks_for_full,
            ignore_robots: plan.ignores_robots,
        }
    }

    /// Describes the first setting in which the plans differ, as each of them has it.
    pub(crate) fn difference(&self, other: &Self) -> Option<[String; 2]> {
        // The hash identifies the list, so `other` need not repeat `--list-id`.
        let other =
            Self { list_id: other.list_id.clone().or(self.list_id.clone()), ..other.clone() };
        let mut pairs = self.in_words().into_iter().zip(other.in_words());
        pairs.find(|(ours, theirs)| ours != theirs).map(Into::into)
    }

    fn in_words(&self) -> [String; 7] {
        let flag = |name: &str, value: Option<String>| {
            value.map_or(format!("no --{name}"), |value| {
                format!("--{name} {value}").trim_end().to_owned()
            })
        };
        let groups = self.controls.iter().map(|(name, hash)| format!("{name} of SHA-256 {hash}"));
        [
            format!("a list of SHA-256 {}", self.list_sha256),
            flag("control", groups.reduce(|all, next| format!("{all}, {next}"))),
            flag("shard", self.shard.clone()),
            flag(
                "sample",
                self.sample.map(|Sample { size, seed }| format!("{size} --seed {seed}")),
            ),
            flag("full", self.full.then(String::new)),
            flag("ignore-robots", self.ignore_robots.then(String::new)),
            flag("list-id", self.list_id.clone()),
        ]
    }
}
