//! One answer of `robots test`.

use std::io::{self, Write};

use gatepost_robots::{Basis, Decision, USAGE_VOCABULARY, Usage};
use gatepost_text::printable;
use serde_json::{Value, json};

use super::written::Written;
use crate::output::{BAD, GOOD, Output};

pub fn json(url: &str, decision: &Decision<'_>, usage: &Usage) -> Value {
    json!({
        "url": url,
        "allowed": decision.is_allowed(),
        "line": decision.line(),
        "usage": super::usage::preferences(usage),
        "rule": decision.rule().map(|rule| rule.to_string()),
        "group": decision.group().map(|group| group.line()),
        "basis": basis(decision).0,
        "usage_sources": super::usage::sources(usage),
        "usage_statements": Value::from_iter(usage.statements().iter().map(super::usage::statement)),
        "usage_vocabulary": USAGE_VOCABULARY,
    })
}

pub(crate) fn write(
    url: &str,
    decision: &Decision<'_>,
    usage: &Usage,
    written: &Written<'_>,
    output: &mut Output,
) -> io::Result<()> {
    let verdict = if decision.is_allowed() {
        output.styled(GOOD, "allowed   ")
    } else {
        output.styled(BAD, "disallowed")
    };
    let why = decision.rule().map_or(basis(decision).1.to_owned(), |rule| {
        format!("line {}: {}", rule.line(), written.rule(&rule))
    });
    let wishes =
        super::usage::in_words(usage).map(|wishes| format!("  {wishes}")).unwrap_or_default();
    writeln!(output, "{verdict}  {}  ({}){wishes}", printable(url), printable(&why))
}

/// Its name in JSON, and in words.
fn basis(decision: &Decision<'_>) -> (&'static str, &'static str) {
    match decision.basis() {
        Basis::NoRule => ("no-rule", "no rule matches"),
        Basis::NoGroup => ("no-group", "no group is for this crawler"),
        Basis::RobotsTxt => ("robots-txt", "robots.txt itself is always allowed"),
        Basis::Unavailable => ("unavailable", "the site gives no robots.txt"),
        Basis::Unreachable => ("unreachable", "robots.txt cannot be reached"),
        _ => ("rule", "by a rule"),
    }
}
