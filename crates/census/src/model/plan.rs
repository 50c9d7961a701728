//! What a run is asked to do.

use std::collections::BTreeMap;
use std::fmt;
use std::num::{NonZeroU32, NonZeroUsize};
use std::str::FromStr;

use gatepost_files::Input;
use gatepost_net::InvalidSetting;
use serde::Serialize;

use super::sample::seeded_hash;

/// What a run measures. The results depend on these settings, so a resumed run cannot change them.
#[derive(Clone, Debug)]
pub struct Plan {
    pub list: Input,
    /// The name by which the list's publisher knows this edition.
    pub list_id: Option<String>,
    pub shard: Option<Shard>,
    pub sample: Option<Sample>,
    pub controls: Vec<ControlGroup>,
    pub asks_for_full: bool,
    pub ignores_robots: bool,
}

/// Limits on the load that a run causes. They may change when the run is resumed.
#[derive(Clone, Copy, Debug)]
pub struct Pacing {
    /// The most domains in flight. The default is 256, or what the descriptor limit allows.
    pub concurrency: Option<NonZeroUsize>,
    /// The most domains in flight on one IP address.
    pub per_ip: NonZeroUsize,
    /// The most domains started in a second.
    pub rate: NonZeroU32,
}

impl Pacing {
    pub const PER_IP: NonZeroUsize = NonZeroUsize::new(8).unwrap();
    /// Linux's conntrack holds 262,144 connections for 120 s each. A slightly higher rate fills it.
    pub const RATE: NonZeroU32 = NonZeroU32::new(2000).unwrap();
}

#[derive(Clone, Copy, Debug, Eq, PartialEq, serde::Serialize)]
pub struct Sample {
    pub size: NonZeroUsize,
    pub seed: u64,
}

/// One of several disjoint parts of a list. A domain's shard depends only on its name.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub struct Shard {
    /// The shard's number, from 1 to `count`.
    number: u64,
    count: u64,
}

impl Shard {
    pub(crate) fn holds(self, name: &str) -> bool {
        seeded_hash(b"shard", name) % self.count + 1 == self.number
    }
}

impl FromStr for Shard {
    type Err = InvalidSetting;

    /// Reads `0/4` as `4/4`, so that shards may be numbered from 0 or from 1.
    fn from_str(text: &str) -> Result<Self, InvalidSetting> {
        let parts = text
            .split_once('/')
            .and_then(|(number, count)| number.trim().parse().ok().zip(count.trim().parse().ok()));
        match parts {
            Some((0, count @ 1..)) => Ok(Self { number: count, count }),
            Some((number @ 1.., count)) if number <= count => Ok(Self { number, count }),
            _ => Err(InvalidSetting("a part and the number of parts, like 2/8")),
        }
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.number, self.count)
    }
}

/// Domains whose result is known in advance. They are probed with the list, but counted separately.
#[derive(Clone, Debug)]
pub struct ControlGroup {
    pub name: String,
    pub list: Input,
}

impl FromStr for ControlGroup {
    type Err = InvalidSetting;

    fn from_str(text: &str) -> Result<Self, InvalidSetting> {
        text.split_once('=')
            .filter(|(name, file)| is_word(name) && !["", "-"].contains(file))
            .map(|(name, file)| Self { name: name.to_owned(), list: Input::named(file) })
            .ok_or(InvalidSetting("a one-word name and a file, like defended=walls.txt"))
    }
}

/// Checks that a contact is safe to put between brackets in the User-Agent.
pub fn parse_contact(text: &str) -> Result<String, InvalidSetting> {
    let text = text.trim();
    let is_valid = text.len() <= 200
        && text.contains(['.', '@', ':'])
        && text.bytes().all(|byte| byte.is_ascii_graphic() && !b"()\\".contains(&byte));
    is_valid.then(|| text.to_owned()).ok_or(InvalidSetting("a URL or an e-mail address"))
}

/// Checks that a worker's name is one word, since it is pasted into reports and commands.
pub fn parse_vantage(text: &str) -> Result<String, InvalidSetting> {
    is_word(text).then(|| text.to_owned()).ok_or(InvalidSetting("one word, like frankfurt-1"))
}

fn is_word(name: &str) -> bool {
    (1..=64).contains(&name.len()) && name.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c))
}

/// The plan as a census file records it. A resumed run must match it, and so must merged shards.
#[derive(Clone, Debug, Default, Serialize)]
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
            flag("sample", self.sample.map(|it| format!("{} --seed {}", it.size, it.seed))),
            flag("full", self.full.then(String::new)),
            flag("ignore-robots", self.ignore_robots.then(String::new)),
            flag("list-id", self.list_id.clone()),
        ]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shards_are_a_partition_counted_from_zero_or_from_one() {
        for first in [0, 1] {
            let shards: Vec<Shard> =
                (first..first + 3).map(|nth| format!("{nth}/3").parse().unwrap()).collect();
            for name in (0..300).map(|nth| format!("{nth}.test")) {
                assert_eq!(shards.iter().filter(|shard| shard.holds(&name)).count(), 1);
            }
        }
        assert!(
            ["4/3", "0/0", "1/0", "1", "-1/2"].iter().all(|text| text.parse::<Shard>().is_err())
        );
    }

    #[test]
    fn a_contact_stays_inside_its_brackets() {
        assert!(parse_contact("mailto:me@a.test").is_ok());
        assert!(
            ["", "me", "a.test) Googlebot (", "a.test\r\nX: 1"]
                .iter()
                .all(|text| parse_contact(text).is_err())
        );
    }
}
