//! What is said when something changes. Serialised, it is what `--format json` and webhooks get.

use gatepost_text::join_some;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use url::Url;

const MAX_CHANGES: usize = 100;
const CHANGES_IN_MESSAGE: usize = 8;

/// All that changed on one site in one round: an outage is one alert, however many files it takes.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Alert {
    pub time: Timestamp,
    pub target: Url,
    /// The gravest of its changes'.
    pub turn: Turn,
    pub message: String,
    pub changes: Vec<Change>,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Change {
    pub kind: Kind,
    pub turn: Turn,
    /// The link, or the file's name; empty where the kind says it all.
    pub subject: String,
    pub message: String,
    /// Changes with equal classes are the same, however they are worded.
    #[serde(skip)]
    pub(super) class: String,
}

#[derive(
    Clone,
    Copy,
    Debug,
    Deserialize,
    Eq,
    Ord,
    PartialEq,
    PartialOrd,
    Serialize,
    strum::EnumIter,
    strum::IntoStaticStr,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Kind {
    /// No HTTP at all.
    Site,
    Robots,
    Policy,
    Llms,
    Expected,
    /// A file is refused to requests with a crawler's token.
    Crawlers,
    Link,
}

/// The gravest first.
#[derive(
    Clone,
    Copy,
    Debug,
    Deserialize,
    Eq,
    Ord,
    PartialEq,
    PartialOrd,
    Serialize,
    strum::Display,
    strum::EnumIter,
    strum::IntoStaticStr,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Turn {
    /// It stays open until a recovery.
    Problem,
    /// Something is different, and may well be meant.
    Change,
    Recovery,
}

impl Alert {
    pub(super) fn of(target: &Url, time: Timestamp, mut changes: Vec<Change>) -> Option<Self> {
        changes.sort_by_key(|change| (change.turn, change.kind));
        let mut message =
            Vec::from_iter(changes.iter().take(CHANGES_IN_MESSAGE).map(|change| &*change.message))
                .join("; ");
        if let more @ 1.. = changes.len().saturating_sub(CHANGES_IN_MESSAGE) {
            message = join_some(&[message, gatepost_text::count(more, "more change")], 2);
        }
        changes.truncate(MAX_CHANGES);
        Some(Self { time, target: target.clone(), turn: changes.first()?.turn, message, changes })
    }
}

impl Change {
    pub(super) fn identity(&self) -> (Kind, Turn, &str, &str) {
        (self.kind, self.turn, &self.subject, &self.class)
    }
}
