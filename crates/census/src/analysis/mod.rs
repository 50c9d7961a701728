//! All that is computed from a stored census. Nothing here makes a request.

mod agreement;
mod clusters;
mod diff;
mod excerpt;
mod export;
mod host_files;
mod inspect;
mod labels;
mod reanalyze;
mod recheck;
mod replay;
pub mod report;
mod status;

pub use self::agreement::{
    AliveEstimate, CrosscheckResult, CrosscheckSample, CrosscheckSetup, Disagreement,
};
pub use self::diff::{Diff, Explanation, Source, diff};
pub use self::excerpt::{BodyLimit, Excerpt};
pub use self::export::{ExportFormat, ExportOptions, export, export_to_file};
pub use self::host_files::{BodyId, HostAnswer};
pub use self::inspect::{
    DomainDetails, ObservationDetails, SampledFile, current_body, domain_details, sample_files,
};
pub use self::labels::{Comparison, compare_labels};
pub use self::reanalyze::{Reanalysis, reanalyze};
pub use self::recheck::RecheckResult;
pub(crate) use self::recheck::StoredSelection;
pub(crate) use self::replay::replay_capture;
pub use self::status::{Status, StatusOutput, WorkerStatus, pass_status};
