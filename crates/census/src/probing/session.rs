//! The input and result of a session: one process's work on a pass, from its start until it stops.

use serde::Serialize;

use super::settings::ProbeSettings;
use crate::model::{Notice, Pass};
use crate::store::Pending;

/// What a session is to probe, and how.
pub(crate) struct SessionWork {
    pub pass: Pass,
    pub settings: ProbeSettings,
    pub pending: Pending,
    /// Notices to log and store when the session starts.
    pub notices: Vec<Notice>,
}

/// What one session got done.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct SessionStats {
    pub probed_now: usize,
    pub seconds: f64,
    /// How many domains were set aside because workers kept dying on them.
    pub set_aside: usize,
}
