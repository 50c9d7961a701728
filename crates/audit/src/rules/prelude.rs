//! What most rules use.

use gatepost_evidence::{Exchange, Reason};
pub(super) use gatepost_text::{count, join_some, shorten};

pub(super) use crate::evidence::{Evidence, File, Linked, LlmsFile, RobotsFile};
pub(super) use crate::finding::Findings;
pub(super) use crate::visit::Outcome;
pub(super) use crate::{Finding, Rule, Severity};

/// How a request ended, as the rest of a sentence that starts with the file's name.
pub(crate) fn answer(exchange: &Exchange) -> String {
    match &exchange.failure {
        Some(failure) => format!("cannot be fetched ({failure})"),
        None => format!("answers {}", exchange.status().unwrap_or_default()),
    }
}

/// A 404, or the 403 with which S3 answers for a key that it does not have.
pub(crate) fn is_missing(file: &File) -> bool {
    file.verdict.reason == Reason::NotFound
        || file.verdict.reason == Reason::Forbidden && file.verdict.kind == Some("s3-error")
}

/// Adds `value` to the group of `key`, keeping groups in the order first seen.
pub(crate) fn group_under<K: PartialEq, V>(groups: &mut Vec<(K, Vec<V>)>, key: K, value: V) {
    match groups.iter_mut().find(|(known, _)| *known == key) {
        Some((_, values)) => values.push(value),
        None => groups.push((key, vec![value])),
    }
}

/// A rule about the whole site.
pub(super) fn is_blanket(rule: &gatepost_robots::Rule<'_>) -> bool {
    matches!(rule.pattern(), "/" | "/*" | "*")
}
