//! Describes usage preferences, each with its source.

use gatepost_robots::{Usage, Use};

/// Returns `None` if the site states no preference.
pub(crate) fn in_words(usage: &Usage) -> Option<String> {
    let known = Use::ALL.iter().filter_map(|&kind| {
        Some(format!("{kind}: {} ({})", usage.preference(kind), usage.source(kind)?))
    });
    known.reduce(|one, other| format!("{one}, {other}"))
}
