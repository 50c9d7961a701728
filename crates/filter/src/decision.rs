//! What is decided about one row, and why.

use gatepost_census::Time;
use serde::Serialize;

#[derive(Clone, Copy, Debug, Eq, PartialEq, Serialize, strum::IntoStaticStr)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Outcome {
    Keep,
    Drop,
    Unknown,
}

/// What becomes of the rows whose outcome is unknown.
#[derive(Clone, Copy, Debug, Default, Eq, PartialEq, Serialize, strum::EnumString)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Unknown {
    #[default]
    Keep,
    Drop,
}

#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd, Serialize)]
#[serde(rename_all = "kebab-case")]
#[derive(strum::EnumCount, strum::EnumIter, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum Reason {
    Allowed,
    NoRobotsTxt,
    Disallowed,
    /// A usage preference disallows the purpose.
    Purpose,
    NotInCensus,
    /// The host's first answer is later than the row's date.
    NoEarlierAnswer,
    RobotsBlocked,
    RobotsError,
    RobotsSkipped,
    RobotsUnreachable,
    InvalidUrl,
    InvalidDate,
}

/// Serialised, it is the `gatepost` key of an annotated row.
#[derive(Clone, Copy, Debug, Eq, PartialEq, Serialize)]
pub struct Decision<'a> {
    #[serde(rename = "decision")]
    pub outcome: Outcome,
    pub reason: Reason,
    /// The first of the agents that may not have the row.
    pub agent: Option<&'a str>,
    /// The line of robots.txt that says so.
    pub line: Option<usize>,
    /// When the host gave the answer that decides.
    pub observed_at: Option<Time>,
}

impl Reason {
    pub fn outcome(self) -> Outcome {
        match self {
            Self::Allowed | Self::NoRobotsTxt => Outcome::Keep,
            Self::Disallowed | Self::Purpose => Outcome::Drop,
            _ => Outcome::Unknown,
        }
    }

    pub fn describe(self) -> &'static str {
        match self {
            Self::Allowed => "robots.txt allows it",
            Self::NoRobotsTxt => "the host has no robots.txt",
            Self::Disallowed => "robots.txt disallows it for an agent",
            Self::Purpose => "a usage preference disallows the purpose",
            Self::NotInCensus => "the census has no answer from this very host",
            Self::NoEarlierAnswer => "the census has only later answers",
            Self::RobotsBlocked => "the request for robots.txt was refused",
            Self::RobotsError => "the request for robots.txt failed",
            Self::RobotsSkipped => "robots.txt was not requested, or not archived",
            Self::RobotsUnreachable => "the host did not respond",
            Self::InvalidUrl => "the row has no web URL, or is broken JSON",
            Self::InvalidDate => "the row has no date that can be read",
        }
    }
}

impl Decision<'_> {
    pub(crate) fn because(reason: Reason) -> Self {
        Self { outcome: reason.outcome(), reason, agent: None, line: None, observed_at: None }
    }
}

impl Outcome {
    pub fn passes(self, unknown: Unknown) -> bool {
        self == Self::Keep || self == Self::Unknown && unknown == Unknown::Keep
    }
}
