//! The census: from a list of domains to one SQLite file of evidence and verdicts, and from that to
//! numbers that can be checked. Internal to gatepost: no part of this crate is a stable interface.
//!
//! `docs/architecture.md` describes the parts, and the one direction in which they import each other.

#![doc(hidden)]

mod analysis;
mod error;
mod fleet;
mod jobs;
pub mod list;
mod model;
mod probing;
mod store;

// Each part's `mod.rs` says which of its items are public.
pub use analysis::*;
pub use error::{ArchiveError, CensusError, ListError, StoreError};
pub use fleet::*;
pub use jobs::*;
pub use model::*;
pub use probing::*;
pub use store::*;
