//! What gives a census's numbers their meaning: a resumed run must keep it, and shards must share it.

use std::collections::BTreeMap;

use serde::Serialize;

use super::{Census, Fault, StoreError, word};
use crate::list::Source;
use crate::{File, ListError, Plan, Sample};

#[derive(Clone, Debug, Serialize)]
pub struct Terms {
    pub list_sha256: String,
    pub list_id: Option<String>,
    /// Each group's SHA-256, by its name.
    pub controls: BTreeMap<String, String>,
    /// `2/8`, or after a merge of some, `1,2,5/8`.
    pub shard: Option<String>,
    pub sample: Option<Sample>,
    pub full: bool,
    pub ignore_robots: bool,
}

impl Terms {
    pub(crate) fn of(
        plan: &Plan,
        list: &mut Source,
        controls: &mut [Source],
    ) -> Result<Self, ListError> {
        let names = plan.controls.iter().map(|control| control.name.clone());
        let hashes: Vec<String> =
            controls.iter_mut().map(Source::sha256).collect::<Result<_, _>>()?;
        Ok(Self {
            list_sha256: list.sha256()?,
            list_id: plan.list_id.clone(),
            controls: names.zip(hashes).collect(),
            shard: plan.shard.map(|shard| shard.to_string()),
            sample: plan.sample,
            full: plan.asks_for_full,
            ignore_robots: plan.ignores_robots,
        })
    }

    /// The first term in which the two differ, in the words of each.
    pub(crate) fn difference(&self, other: &Self) -> Option<[String; 2]> {
        // The hash has already shown that it is the same list.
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

impl Census {
    pub(crate) fn terms(&self) -> Result<Terms, StoreError> {
        let groups = "SELECT control, sha256 FROM lists WHERE control NOT NULL";
        let controls =
            self.rows(groups, [], |row| row.try_into() as Result<(String, String), _>)?;
        let query = "SELECT sha256, list_id, shard, sample, seed, full, ignore_robots
            FROM run, lists WHERE control IS NULL";
        self.attempt(|connection| {
            connection.query_row(query, [], |row| {
                let sample = |size| word(row, 4).map(|seed| Sample { size, seed });
                Ok(Terms {
                    list_sha256: row.get(0)?,
                    list_id: row.get(1)?,
                    controls,
                    shard: row.get(2)?,
                    sample: row.get::<_, Option<_>>(3)?.map(sample).transpose()?,
                    full: row.get(5)?,
                    ignore_robots: row.get(6)?,
                })
            })
        })
    }

    /// An error if the census did not ask for the file.
    pub(crate) fn require(&self, file: File) -> Result<(), StoreError> {
        let is_asked = File::asked(self.terms()?.full).contains(&file);
        if is_asked { Ok(()) } else { Err(self.fault(Fault::NoFull)) }
    }
}
