//! The imports and helpers that several rules share.

pub(super) use std::collections::{HashMap, HashSet};

pub(super) use gatepost_evidence::{FileKind, Reason, State};
pub(super) use gatepost_text::{count, group_under, grouped, join_some, shorten};
pub(super) use url::Url;

pub(super) use super::Rule;
pub(super) use crate::evidence::{CheckedLink, Evidence, FetchedFile, LlmsFile, RobotsFile};
pub(super) use crate::finding::Severity::{self, Error, Note, Warning};
pub(super) use crate::finding::{Finding, Findings};
pub(super) use crate::url_check::{UrlCheck, UrlStatus};

/// The parts of a finding, for rules that work them out before they know its line.
pub(super) struct Problem {
    pub topic: &'static str,
    pub severity: Severity,
    pub message: String,
    pub help: String,
}

impl Problem {
    pub(super) fn report<'f>(
        self,
        file: &FetchedFile,
        line: usize,
        findings: &'f mut Findings,
    ) -> &'f mut Finding {
        let Self { topic, severity, message, help } = self;
        findings.at_line(file, line, &message).topic(topic).severity(severity).help(help)
    }
}

/// Joins every item, as in `a, b and c`.
pub(super) fn join_all(items: &[impl AsRef<str>]) -> String {
    join_some(items, usize::MAX)
}

/// Whether an `Allow` or `Disallow` covers the whole site.
pub(super) fn is_blanket(rule: &gatepost_robots::Rule<'_>) -> bool {
    matches!(rule.pattern(), "/" | "/*" | "*")
}
