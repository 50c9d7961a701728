//! An alert and its parts. Serialised, an alert is what `--format json` and webhooks get.

use gatepost_text::{count, shorten};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use url::Url;

const MAX_CHANGES: usize = 100;
const CHANGES_IN_MESSAGE: usize = 8;
const MAX_FAULT_CHARS: usize = 1500;

/// All that changed on one site in one round. An outage is one alert, whichever files fail.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Alert {
    pub time: Timestamp,
    pub target: Url,
    /// The most serious transition among the changes.
    #[serde(rename = "turn")]
    pub transition: Transition,
    pub message: String,
    pub changes: Vec<Change>,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Change {
    pub kind: Kind,
    #[serde(rename = "turn")]
    pub transition: Transition,
    /// The link or the file's name. It is empty for a kind of which a site has only one.
    pub subject: String,
    pub message: String,
    /// A stable key for the change. Two changes with equal classes match, whatever their messages.
    #[serde(skip)]
    pub(crate) class: String,
}

/// What kind of thing is watched.
#[derive(Clone, Copy, Debug, Deserialize, Eq, Ord, PartialEq, PartialOrd, Serialize)]
#[serde(rename_all = "kebab-case")]
#[derive(strum::EnumIter, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum Kind {
    /// The site gives no HTTP response at all.
    Site,
    Robots,
    Policy,
    Llms,
    Expected,
    /// A file is refused to requests with a crawler's token.
    Crawlers,
    Link,
}

/// How a subject has changed. The most serious comes first.
#[derive(Clone, Copy, Debug, Deserialize, Eq, Ord, PartialEq, PartialOrd, Serialize)]
#[serde(rename_all = "lowercase")]
#[derive(strum::Display, strum::EnumIter, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Transition {
    /// Something is wrong, and stays on record until a recovery.
    Problem,
    /// Something is different, possibly on purpose.
    Change,
    Recovery,
}

/// One thing that is watched: a kind, and for some kinds a link or a file's name.
#[derive(Clone, Eq, Ord, PartialEq, PartialOrd)]
pub(crate) struct Subject {
    pub kind: Kind,
    pub name: String,
}

impl Subject {
    pub(crate) fn new(kind: Kind, name: &str) -> Self {
        Self { kind, name: name.to_owned() }
    }
}

/// What is wrong with a subject.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub(crate) struct Fault {
    /// A fault raises a new alert only if its class changes, so a 503 that becomes a 502 raises none.
    pub class: String,
    pub message: String,
}

impl Fault {
    /// The class of a file that is not there.
    pub(crate) const GONE: &str = "gone";
    pub(crate) const CHALLENGE: &str = "challenge";
    /// The classes of a file that is not as expected, without and with an effect on crawlers.
    pub(crate) const DIFFERS: &str = "differs";
    pub(crate) const DIFFERS_IN_EFFECT: &str = "by-effect";

    pub(crate) fn new(class: &str, message: &str) -> Self {
        Self { class: class.to_owned(), message: shorten(message, MAX_FAULT_CHARS).into() }
    }
}

impl Alert {
    pub(crate) fn of(target: &Url, time: Timestamp, mut changes: Vec<Change>) -> Option<Self> {
        changes.sort_by_key(|change| (change.transition, change.kind));
        let shown = changes.iter().take(CHANGES_IN_MESSAGE).map(|change| &*change.message);
        let mut message = Vec::from_iter(shown).join("; ");
        if let more @ 1.. = changes.len().saturating_sub(CHANGES_IN_MESSAGE) {
            message += &format!(" and {}", count(more, "more change"));
        }
        changes.truncate(MAX_CHANGES);
        let transition = changes.first()?.transition;
        Some(Self { time, target: target.clone(), transition, message, changes })
    }
}

impl Change {
    /// What two audits must agree on for a change to be confirmed.
    pub(crate) fn identity(&self) -> (Kind, Transition, &str, &str) {
        (self.kind, self.transition, &self.subject, &self.class)
    }
}
