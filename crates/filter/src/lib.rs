//! `gatepost filter`: passes on the rows of a corpus that the robots.txt files of a census allow.
//! Internal to gatepost: no part of this crate is a stable interface.

#![doc(hidden)]

mod cache;
mod columns;
mod date;
mod decision;
mod destination;
mod error;
mod host_list;
mod job;
mod judge;
mod lines;
mod options;
mod parquet;
mod policy;
mod source;
mod summary;
mod target;

pub use columns::Columns;
pub use date::RowDate;
pub use decision::{Decision, Outcome, Reason, Unknown};
pub use destination::Destination;
pub use error::FilterError;
pub use host_list::{HostCounts, list_hosts};
pub use job::filter;
pub use judge::{Judge, JudgeOptions, parse_agent};
pub use options::FilterOptions;
pub use summary::{Amount, Summary};
