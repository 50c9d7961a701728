//! What the `census` commands print.

pub(crate) mod changes;
pub(crate) mod checks;
pub(crate) mod evidence;
pub(crate) mod progress;
pub(crate) mod report;
pub(crate) mod status;
pub(crate) mod summary;

use gatepost_census::StoredVerdict;

/// `absent (html, parked)`, or `present`.
fn verdict(StoredVerdict { state, reason, kind }: &StoredVerdict) -> String {
    let words = Some(reason).filter(|reason| *reason != "ok").into_iter().chain(kind);
    match Vec::from_iter(words.map(String::as_str)).join(", ").as_str() {
        "" => state.to_string(),
        words => format!("{state} ({words})"),
    }
}
