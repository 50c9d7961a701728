//! What the `census` commands print.

mod anomalies;
pub(crate) mod archives;
pub(crate) mod changes;
pub(crate) mod checks;
pub(crate) mod evidence;
pub(crate) mod progress;
pub(crate) mod report;
pub(crate) mod status;
pub(crate) mod summary;
