//! The JSON of `crawlers`, `robots show` and `robots diff`.

use gatepost_robots::json::RobotsJson;
use gatepost_robots::{Change, Effect, Preference};
use serde::Serialize;

use crate::diff::{Differences, GroupDiff};
use crate::registry::Registry;
use crate::stances::Stances;

#[derive(Serialize)]
pub struct RegistryJson<'a> {
    pub crawlers: &'a Registry,
}

/// A robots.txt, with what it lets each known crawler do.
#[derive(Serialize)]
pub struct RobotsWithStances<'a> {
    #[serde(flatten)]
    pub robots: RobotsJson<'a>,
    pub stances: &'a Stances,
}

#[derive(Serialize)]
pub struct DiffJson<'a> {
    differences: Vec<GroupDiffJson<'a>>,
    uncompared: usize,
}

#[derive(Serialize)]
struct GroupDiffJson<'a> {
    agents: &'a [String],
    old_access: &'static str,
    new_access: &'static str,
    complete: bool,
    changes: Vec<ChangeJson<'a>>,
}

impl<'a> DiffJson<'a> {
    /// `origin` turns example paths into URLs. It is empty if neither file came from a site.
    pub fn new(differences: &'a Differences, origin: &str) -> Self {
        let group = |group: &'a GroupDiff| GroupDiffJson {
            agents: &group.agents,
            old_access: group.old.name(),
            new_access: group.new.name(),
            complete: group.diff.is_complete,
            changes: group.diff.changes.iter().map(|it| ChangeJson::new(it, origin)).collect(),
        };
        Self {
            differences: differences.groups.iter().map(group).collect(),
            uncompared: differences.uncompared,
        }
    }
}

#[derive(Serialize)]
pub struct ChangeJson<'a> {
    pub change: Direction,
    /// The use whose preference changed, or `None` if it was access that changed.
    #[serde(rename = "use")]
    pub kind: Option<&'static str>,
    pub pattern: &'a str,
    pub url: String,
    pub old: &'static str,
    pub new: &'static str,
    pub old_line: Option<usize>,
    pub new_line: Option<usize>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Direction {
    Gained,
    Lost,
}

impl<'a> ChangeJson<'a> {
    pub fn new(change: &'a Change, origin: &str) -> Self {
        let (kind, old, new) = match change.effect {
            Effect::Usage { kind, old, new, .. } => (Some(kind.label()), old, new),
            Effect::Opened => (None, Preference::Disallow, Preference::Allow),
            _ => (None, Preference::Allow, Preference::Disallow),
        };
        let is_gain = new == Preference::Allow || old == Preference::Disallow;
        Self {
            change: if is_gain { Direction::Gained } else { Direction::Lost },
            kind,
            pattern: &change.pattern,
            url: format!("{origin}{}", change.example),
            old: old.name(),
            new: new.name(),
            old_line: change.old_line,
            new_line: change.new_line,
        }
    }
}
