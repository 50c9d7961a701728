//! How the rows of one file are read and passed on.

use crate::{Columns, Unknown};

#[derive(Clone, Debug, Default)]
pub struct FilterOptions {
    pub columns: Columns,
    pub unknown: Unknown,
    /// Whether every row is passed on, with its decision.
    pub annotates: bool,
    /// Whether the rows of a Parquet file go to a stream as JSON Lines. For a file, its name decides.
    pub prefers_json: bool,
}
