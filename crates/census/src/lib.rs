//! The census: from a list of domains to one SQLite file of evidence and verdicts, and from that to
//! numbers that can be checked. Internal to gatepost: no part of this crate is a stable interface.

#![doc(hidden)]

mod crosscheck;
mod diff;
mod error;
mod estimate;
mod event;
mod excerpt;
mod export;
mod filter;
mod history;
mod inspect;
mod labels;
pub mod list;
mod manner;
mod merge;
mod metrics;
mod observation;
mod plan;
mod probe;
mod queue;
mod reanalyze;
mod recheck;
pub mod report;
mod run;
mod sample;
mod schedule;
mod sitting;
mod status;
mod store;
mod tally;
mod time;
mod transitions;

pub use crosscheck::{Agreement, Alive, Crosschecked, Disagreement, Draw, Setup, crosscheck};
pub use diff::{Diff, Difference, Direction, FileDiff, diff};
pub use error::CensusError;
pub use estimate::Share;
pub use event::{Event, Notice, Progress, QueueState};
pub use excerpt::{Excerpt, Extent};
pub use export::{Export, ExportFormat, Exported};
pub use filter::Filter;
pub use history::{Answer, PassKind, StoredVerdict};
pub use inspect::{Dossier, Probed, Specimen};
pub use labels::{Comparison, compare_labels};
pub use list::{BadRow, ListError, ListSummary};
pub use merge::{MergeError, Merged, merge};
pub use metrics::Metrics;
pub use observation::{File, Role, StoredEnd, StoredExchange};
pub use plan::{Control, Pacing, Plan, Sample, Shard, parse_contact, parse_vantage};
pub use queue::{Coordination, Queue, QueueError, QueuedRun, Worker};
pub use reanalyze::{Reanalysis, reanalyze};
pub use recheck::{Choice, Rechecked, count_chosen, recheck};
pub use run::{Summary, run};
pub use sitting::{Effort, Probing};
pub use status::{Status, WorkerStatus};
pub use store::{
    Census, ListRecord, NoticeCount, Revision, Sitting, StoreError, StoredAccess, Terms,
};
pub use tally::{StateCounts, Tally};
pub use time::Time;
pub use transitions::Transitions;
