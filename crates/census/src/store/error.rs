//! What can be wrong with a census file, and what to do about it.

use std::io;
use std::path::{Path, PathBuf};

use rusqlite::ErrorCode;

#[derive(Debug, thiserror::Error)]
#[error("{} {fault}", path.display())]
pub struct StoreError {
    path: PathBuf,
    fault: Fault,
}

#[derive(Debug, thiserror::Error)]
pub(super) enum Fault {
    #[error("does not exist; check the path")]
    Missing,
    #[error("holds no census yet; `gatepost census run` makes one")]
    Unbegun,
    #[error("is not a gatepost census; name another file with --db")]
    Foreign,
    #[error("has format version {0}, which needs a newer gatepost")]
    Newer(i32),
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
    Damaged(rusqlite::Error),
    #[error("cannot be opened ({0}); check that its folder exists and may be written")]
    Inaccessible(#[from] io::Error),
    #[error("cannot be used: {0}")]
    Other(rusqlite::Error),
}

impl Fault {
    pub(super) fn at(self, path: &Path) -> StoreError {
        StoreError { path: path.to_owned(), fault: self }
    }
}

impl From<rusqlite::Error> for Fault {
    fn from(error: rusqlite::Error) -> Self {
        match error.sqlite_error_code() {
            Some(ErrorCode::NotADatabase) => Self::Foreign,
            Some(ErrorCode::DiskFull | ErrorCode::SystemIoFailure) => Self::Full(error),
            Some(ErrorCode::DatabaseCorrupt) => Self::Damaged(error),
            Some(ErrorCode::CannotOpen | ErrorCode::ReadOnly) => {
                Self::Inaccessible(io::Error::other(error))
            }
            _ => Self::Other(error),
        }
    }
}
