//! The census's errors, each with its remedy. A site's failure is a result, and never one of these.

use std::io;
use std::path::{Path, PathBuf};

use gatepost_evidence::Failure;
use gatepost_files::{Input, InputError};
use gatepost_net::SetupError;
use rusqlite::ErrorCode;

#[derive(Debug, thiserror::Error)]
pub enum CensusError {
    #[error(transparent)]
    List(#[from] ListError),
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error(transparent)]
    Setup(#[from] SetupError),
    #[error(transparent)]
    Merge(#[from] MergeError),
    #[error(transparent)]
    Write(#[from] gatepost_files::WriteError),
    #[error(transparent)]
    Archive(#[from] ArchiveError),
    #[error(transparent)]
    Queue(#[from] QueueError),
    #[error("nothing in {labels} could be compared: {why}")]
    NothingCompared { labels: Input, why: String },
    #[error("{0}")]
    Machine(Failure),
    #[error(
        "this process may open only {0} files, which is too few; raise the limit with `ulimit -n 1024`"
    )]
    TooFewDescriptors(u64),
}

/// A list of domains, or a table of labels, cannot be read.
#[derive(Debug, thiserror::Error)]
pub enum ListError {
    #[error(transparent)]
    Input(#[from] InputError),
    #[error("cannot read {input}: {source}; if it was downloaded, fetch it again")]
    Damaged { input: Input, source: io::Error },
    #[error("{input} is {what}; save the list as CSV or plain text, which may be in zip or gzip")]
    WrongFormat { input: Input, what: &'static str },
    #[error("{input} holds {names}; unpack the one that is the list")]
    Archive { input: Input, names: String },
    #[error("{input} has no domain{place}; a list has one on each line, or in a column")]
    NoDomain { input: Input, place: String },
    #[error("{0} has no ranks; give a list with a column of them, as Tranco's has")]
    NoRanks(Input),
    #[error("{0} is longer than the limit of 500 million lines; split it")]
    TooLong(Input),
    #[error("{input}, line {line}: a quoted cell does not end; close its quotation mark")]
    OpenQuote { input: Input, line: usize },
    #[error(
        "{0} has no header that names its columns; begin it with a row like `domain,llms_state`, or `domain,GPTBot` for stances"
    )]
    NoHeader(Input),
    #[error(
        "{input} has no column that can be compared, only {found}; name them robots_state, llms_state, llms_kind, or after a crawler's token"
    )]
    NoLabels { input: Input, found: String },
}

/// A web archive cannot be imported at all. Damage inside one is counted, and is no error.
#[derive(Debug, thiserror::Error)]
pub enum ArchiveError {
    #[error(transparent)]
    Input(#[from] InputError),
    #[error("{input} {source}")]
    Unreadable { input: Input, source: gatepost_warc::ReadError },
    #[error("{} holds no file whose name ends in .warc or .warc.gz; name the archives themselves", .0.display())]
    EmptyFolder(PathBuf),
}

/// Shard files cannot be merged.
#[derive(Debug, thiserror::Error)]
pub enum MergeError {
    #[error("{} exists; name a new file with --db", .0.display())]
    Exists(PathBuf),
    #[error("{} is no shard, but a whole census; merge the files of `census run --shard`", .0.display())]
    NoShard(PathBuf),
    #[error("{} has {}, but {} has {}; only shards of one run can be merged", files[0].display(), plans[0], files[1].display(), plans[1])]
    OtherRun { files: [PathBuf; 2], plans: [String; 2] },
    #[error("{} and {} both hold shard {shard}; give each shard once", files[0].display(), files[1].display())]
    Twice { files: [PathBuf; 2], shard: u64 },
}

/// Redis cannot be used. No message contains the password.
#[derive(Debug, thiserror::Error)]
pub enum QueueError {
    #[error(
        "--queue is no URL like redis://HOST:6379/0 or rediss://USER:PASSWORD@HOST; percent-encode any @, / or # in a password, or give it in GATEPOST_QUEUE_PASSWORD"
    )]
    Url,
    #[error(
        "Redis at {address} cannot be reached ({cause}); check that it runs, and that --queue has its address and scheme"
    )]
    Unreachable { address: String, cause: String },
    #[error(
        "the certificate of Redis at {address} is not trusted ({cause}); name its authority with --cacert"
    )]
    Certificate { address: String, cause: String },
    #[error(
        "Redis at {address} wants another password; give it in GATEPOST_QUEUE_PASSWORD, or in the URL"
    )]
    Password { address: String },
    #[error(
        "Redis at {address} refuses a command ({cause}); it must be Redis 6.2 or Valkey, not a cluster or a replica, with memory to spare"
    )]
    Refused { address: String, cause: String },
    #[error("Redis has lost the run's streams")]
    Emptied,
    #[error("{0}; use the same version of gatepost on every machine")]
    Incompatible(String),
}

/// Something is wrong with a census file.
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
    #[error("holds no census yet; `gatepost census run` or `import` makes one")]
    Empty,
    #[error("is not a gatepost census; name one that `gatepost census run` made")]
    NotACensus,
    #[error("has format version {0}, which needs a newer gatepost")]
    Newer(i32),
    #[error("was judged by analyser {0}, which is newer than this gatepost's; upgrade gatepost")]
    NewerAnalyser(u32),
    #[error("did not ask for llms-full.txt; that takes `census run --full`")]
    NoFull,
    #[error("was imported from archives, so a run cannot go on in it; name a new file with --db")]
    Imported,
    #[error(
        "was made by `census run`, so no archive can be added to it; name a new file with --db"
    )]
    Probed,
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

impl From<std::fs::TryLockError> for StoreProblem {
    fn from(error: std::fs::TryLockError) -> Self {
        match error {
            std::fs::TryLockError::WouldBlock => Self::InUse,
            std::fs::TryLockError::Error(error) => error.into(),
        }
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
pub(crate) type StoreResult<T> = Result<T, StoreError>;
