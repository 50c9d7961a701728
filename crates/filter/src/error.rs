//! Why a corpus cannot be filtered. A bad row is `unknown`, and never one of these.

use std::io;

use gatepost_census::StoreError;
use gatepost_files::{Input, InputError, WriteError};

#[derive(Debug, thiserror::Error)]
pub enum FilterError {
    #[error(transparent)]
    Input(#[from] InputError),
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error(transparent)]
    Write(#[from] WriteError),
    #[error("{input} {problem}")]
    Corpus { input: Input, problem: CorpusProblem },
    #[error("{0}")]
    Destination(&'static str),
    #[error("cannot write the rows: {0}")]
    Output(#[from] io::Error),
    #[error("cannot count the hosts in a temporary file ({0}); set TMPDIR to a folder with room")]
    Temporary(#[from] rusqlite::Error),
}

#[derive(Debug, thiserror::Error)]
pub enum CorpusProblem {
    #[error(
        "is {0}; give one URL on each line, JSON Lines or Parquet. Text may be in gzip or zstd"
    )]
    WrongFormat(&'static str),
    #[error("cannot be read ({0}); if it was downloaded, fetch it again")]
    Damaged(String),
    #[error(
        "has a line that is longer than the limit of 64 MiB; check that each row is on its own line"
    )]
    LongLine,
    #[error("has more than 2 million blank lines in a row")]
    Blank,
    #[error("has no URL in its first {0}; give one URL on each line, JSON Lines or Parquet")]
    NoUrl(String),
    #[error("has no {what} in the column {wanted}; its columns are {found}. Name one with {flag}")]
    NoColumn { what: &'static str, wanted: String, found: String, flag: &'static str },
    #[error("is a list of URLs, which has no columns; for one date for all of them, give --as-of")]
    NoColumns,
    #[error("is compressed with {0}; write it again with snappy, zstd, gzip or lz4")]
    Codec(String),
}

impl CorpusProblem {
    pub(crate) fn damaged(error: impl ToString) -> Self {
        Self::Damaged(error.to_string())
    }

    pub(crate) fn of(self, input: &Input) -> FilterError {
        FilterError::Corpus { input: input.clone(), problem: self }
    }
}
