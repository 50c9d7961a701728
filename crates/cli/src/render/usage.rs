//! Usage preferences, each with its source.

use gatepost_robots::{Statement, Usage, Use};
use serde_json::{Value, json};

pub fn preferences(usage: &Usage) -> Value {
    Use::ALL.iter().map(|&kind| (kind.label(), usage.preference(kind).name())).collect()
}

pub(crate) fn sources(usage: &Usage) -> Value {
    Use::ALL.iter().map(|&kind| (kind.label(), usage.source(kind).map(statement))).collect()
}

pub(crate) fn statement(statement: &Statement) -> Value {
    json!({
        "source": if statement.line.is_some() { "robots.txt" } else { "header" },
        "field": statement.field.name(),
        "line": statement.line,
        "path": statement.path,
        "text": statement.text,
    })
}

/// `None` if nothing is known.
pub(crate) fn in_words(usage: &Usage) -> Option<String> {
    let known = Use::ALL.iter().filter_map(|&kind| {
        Some(format!("{kind}: {} ({})", usage.preference(kind), usage.source(kind)?))
    });
    known.reduce(|one, other| format!("{one}, {other}"))
}
