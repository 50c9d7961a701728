//! The jobs that add observations. All but `import` choose the domains of a pass, run a session, and
//! sum up the result.

mod crosscheck;
mod import;
mod recheck;
mod run;
mod session;

pub use self::crosscheck::{CrosscheckOutput, crosscheck};
pub use self::import::{ImportOptions, ImportProgress, ImportSummary, import};
pub use self::recheck::{RecheckSummary, RecheckTargets, preview_recheck, recheck};
pub use self::run::{RunSummary, run};
pub use self::session::{ProbeOptions, WithStats};
