//! The census: from a list of domains to one SQLite file of evidence and verdicts. Internal to
//! gatepost: no part of this crate is a stable interface.

#![doc(hidden)]

mod error;
mod event;
mod list;
mod observation;
mod plan;
mod probe;
mod run;
mod sample;
mod schedule;
mod store;
mod tally;

pub use error::CensusError;
pub use event::{Event, Notice, Progress};
pub use list::{BadRow, ListError, ListSummary};
pub use observation::File;
pub use plan::{Control, Pacing, Plan, Sample, Shard, parse_contact};
pub use run::{Job, Summary, run};
pub use store::{Census, Row, StoreError};
pub use tally::{StateCounts, Tally};
