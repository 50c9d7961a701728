//! Indexes the passages of pages with SQLite's FTS5, and ranks them for a question. Internal to
//! gatepost: no part of this crate is a stable interface.

#![doc(hidden)]

mod coverage;
mod query;
mod ranking;
mod retrieval;
mod synonyms;
mod tables;
mod terms;

pub use query::{MAX_PHRASINGS, MAX_QUESTION_BYTES, Query, QueryError};
pub use retrieval::Hit;
pub use tables::{Index, IndexedPage};
