//! The jobs that probe. Each chooses the domains of a pass, runs a session, and sums up the result.

mod crosscheck;
mod recheck;
mod run;
mod session;

pub use self::crosscheck::{CrosscheckOutput, crosscheck};
pub use self::recheck::{RecheckTargets, preview_recheck, recheck};
pub use self::run::{RunSummary, run};
pub use self::session::{ProbeOptions, WithStats};
