//! What most rules use.

pub(super) use gatepost_text::{count, group_under, join_some, shorten};

pub(super) use super::Rule;
pub(super) use crate::evidence::{
    CheckedLink, Evidence, FetchedFile, LlmsFile, RobotsFile, describe_answer,
};
pub(super) use crate::finding::Findings;
pub(super) use crate::finding::{Finding, Severity};
pub(super) use crate::url_check::UrlStatus;

/// A rule about the whole site.
pub(super) fn is_blanket(rule: &gatepost_robots::Rule<'_>) -> bool {
    matches!(rule.pattern(), "/" | "/*" | "*")
}
