//! What can be wrong with a census file, and what to do about it.

use std::io;
use std::path::{Path, PathBuf};

use rusqlite::ErrorCode;

#[derive(Debug, thiserror::Error)]
#[error("{} {problem}", path.display())]
pub struct StoreError {
    path: PathBuf,
    problem: StoreProblem,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum StoreProblem {
    #[error("does not exist; check the path")]
    Missing,
    #[error("holds no census yet; `gatepost census run` makes one")]
    Empty,
    #[error("is not a gatepost census; name one that `gatepost census run` made")]
    NotACensus,
    #[error("has format version {0}, which needs a newer gatepost")]
    Newer(i32),
    #[error("was judged by analyser {0}, which is newer than this gatepost's; upgrade gatepost")]
    NewerAnalyser(u32),
    #[error("did not ask for llms-full.txt; that takes `census run --full`")]
    NoFull,
    #[error("has no domain {0}; `census export` lists those that it has")]
    NoSuchDomain(String),
    #[error("has not probed {0} yet; resume the run")]
    Unprobed(String),
    #[error(
        "is in use by another `gatepost census` process; wait for it to end, or name another file with --db"
    )]
    InUse,
    #[error(
        "was begun with {stored}, but this command has {given}; resume it as it was begun, or name a new file with --db"
    )]
    OtherRun { stored: String, given: String },
    #[error(
        "cannot be written ({0}): the disk may be full. What is stored is safe; free some space and give the same command again"
    )]
    Full(rusqlite::Error),
    #[error("is damaged ({0}); restore a copy, or rescue it with `sqlite3 FILE .recover`")]
    Damaged(String),
    #[error("cannot be opened ({0}); check that its folder exists and may be written")]
    Inaccessible(#[from] io::Error),
    #[error("cannot be used: {0}")]
    Other(rusqlite::Error),
}

impl StoreError {
    pub(crate) fn is_inaccessible(&self) -> bool {
        matches!(self.problem, StoreProblem::Inaccessible(_))
    }
}

impl StoreProblem {
    pub(crate) fn at(self, path: &Path) -> StoreError {
        StoreError { path: path.to_owned(), problem: self }
    }
}

impl From<rusqlite::Error> for StoreProblem {
    fn from(error: rusqlite::Error) -> Self {
        match error.sqlite_error_code() {
            Some(ErrorCode::NotADatabase) => Self::NotACensus,
            Some(ErrorCode::DiskFull | ErrorCode::SystemIoFailure) => Self::Full(error),
            // `Unknown` is a missing table or column, and `None` a value that we never write.
            Some(ErrorCode::DatabaseCorrupt | ErrorCode::Unknown) | None => {
                Self::Damaged(error.to_string())
            }
            Some(ErrorCode::CannotOpen | ErrorCode::ReadOnly) => {
                Self::Inaccessible(io::Error::other(error))
            }
            _ => Self::Other(error),
        }
    }
}
