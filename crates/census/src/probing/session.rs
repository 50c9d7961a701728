//! The input and the result of a session, which is one process's spell of work on a pass.

use serde::Serialize;

use super::settings::ProbeSettings;
use crate::model::{Notice, Pass};
use crate::store::Pending;

/// What a sitting has to work on.
pub(crate) struct SessionWork {
    pub pass: Pass,
    pub settings: ProbeSettings,
    pub pending: Pending,
    /// To be told and stored at the start.
    pub notices: Vec<Notice>,
}

/// What one sitting got done.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct SessionStats {
    pub probed_now: usize,
    pub seconds: f64,
    /// Domains that workers kept dying on.
    pub set_aside: usize,
}
