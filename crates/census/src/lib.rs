//! The census: from a list of domains to one SQLite file of evidence and verdicts, and from that to
//! numbers that can be checked. Internal to gatepost: no part of this crate is a stable interface.
//!
//! Each part imports only from those above it:
//!
//! | Modules | Job |
//! |---|---|
//! | `model`, `list`, `store` | the data types, the input lists, and the SQLite file |
//! | `probing` | scheduling and making the requests, and judging the responses |
//! | `fleet` | sharing the probing among machines, through Redis |
//! | `analysis` | all that is computed from a stored census, with no request |
//! | `jobs` | `run`, `recheck` and `crosscheck`, which combine the parts |

#![doc(hidden)]

mod analysis;
mod error;
mod fleet;
mod jobs;
pub mod list;
mod model;
mod probing;
mod store;

pub use analysis::{
    AliveEstimate, BodyLimit, Comparison, CrosscheckResult, CrosscheckSample, CrosscheckSetup,
    Diff, Disagreement, DomainDetails, Excerpt, ExportFormat, ExportOptions, ObservationDetails,
    Reanalysis, RecheckResult, SampledFile, Status, StatusOutput, WorkerStatus, compare_labels,
    current_body, diff, domain_details, export, export_to_file, pass_status, reanalyze, report,
    sample_files,
};
pub use error::{CensusError, ListError, StoreError};
pub use fleet::{CoordinatorOptions, QueueAddress, QueuedRun, Worker, queued_runs};
pub use jobs::{
    CrosscheckOutput, ProbeOptions, RecheckTargets, RunSummary, WithStats, crosscheck,
    preview_recheck, recheck, run,
};
pub use model::{
    ControlGroup, File, Filter, Pacing, PassKind, Plan, Role, Sample, Shard, StoredEnd,
    StoredExchange, StoredVerdict, Tally, Time, Transitions, parse_contact, parse_vantage,
};
pub use probing::{Monitor, Progress, SessionStats};
pub use store::{Census, MergeSummary, RunSession, merge};
