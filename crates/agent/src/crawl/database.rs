//! Opens a crawl's file, checks that it is one, and runs statements on it.

use std::cell::RefCell;
use std::fs::TryLockError;
use std::io;
use std::path::Path;
use std::time::Duration;

use gatepost_files::{WriterLock, immutable_name, literal_path};
use gatepost_index::{Index, IndexedPage};
use rusqlite::types::Type;
use rusqlite::{Connection, ErrorCode, OpenFlags, OptionalExtension, Params, Row};
use serde::de::DeserializeOwned;
use url::Url;

use crate::error::Error;

/// The bytes "gpcr", which mark a crawl in SQLite's file header.
const APPLICATION_ID: i32 = 0x6770_6372;
const SCHEMA_VERSION: i32 = 1;
/// The size of the writer's page cache, which bounds its memory.
const CACHE_KIB: i32 = 8 << 10;

pub(super) type FileResult<T> = Result<T, FileProblem>;

/// Each message follows the file's name.
#[derive(Debug, thiserror::Error)]
pub(super) enum FileProblem {
    #[error("does not exist; check the path, or make it with `gatepost crawl`")]
    Missing,
    #[error("holds no crawl yet; `gatepost crawl` makes one")]
    Empty,
    #[error("is not a gatepost crawl, and is left alone; name another file")]
    NotACrawl,
    #[error("has format version {0}, which needs a newer gatepost")]
    Newer(i32),
    #[error("is in use by another crawl; wait for it to end, or name another file")]
    InUse,
    #[error("holds a crawl of {0}; give that URL to refresh it, or name another file")]
    OtherSite(Url),
    #[error(
        "cannot be written ({0}): the disk may be full. What is stored is safe; free some space and crawl again"
    )]
    Full(rusqlite::Error),
    #[error("is damaged ({0}); delete it, and crawl again")]
    Damaged(rusqlite::Error),
    #[error("cannot be opened ({0}); check that its folder exists and may be written")]
    Inaccessible(io::Error),
    #[error("cannot be used: {0}")]
    Other(rusqlite::Error),
}

impl FileProblem {
    pub(super) fn at(self, path: &Path) -> Error {
        Error::File { path: path.to_owned(), problem: self.to_string() }
    }
}

impl From<rusqlite::Error> for FileProblem {
    fn from(error: rusqlite::Error) -> Self {
        match error.sqlite_error_code() {
            Some(ErrorCode::NotADatabase) => Self::NotACrawl,
            Some(ErrorCode::DiskFull | ErrorCode::SystemIoFailure) => Self::Full(error),
            // `Unknown` is a missing table or column, and `None` a value that we never write.
            Some(ErrorCode::DatabaseCorrupt | ErrorCode::Unknown) | None => Self::Damaged(error),
            Some(ErrorCode::CannotOpen | ErrorCode::ReadOnly) => {
                Self::Inaccessible(io::Error::other(error))
            }
            _ => Self::Other(error),
        }
    }
}

pub(super) struct Database {
    pub connection: Connection,
    /// Pages that the next commit adds to the index. FTS5 would otherwise write a segment for each,
    /// since it flushes whenever another statement opens a savepoint.
    unindexed: RefCell<Vec<(i64, IndexedPage)>>,
    /// It is the last field, so it is released after the connection closes.
    _lock: Option<WriterLock>,
}

/// The one row of the table `crawl`.
pub(super) struct CrawlState {
    pub url: Url,
    pub root: Url,
    pub settings: String,
    pub pass: i64,
    pub is_seeded: bool,
    pub is_finished: bool,
    pub notes: Vec<String>,
}

impl Database {
    pub(super) fn open_to_read(path: &Path) -> FileResult<Self> {
        if !path.exists() {
            return Err(FileProblem::Missing);
        }
        let open = |name: &Path, flags| {
            let database = Self::connect(path, name, flags)?;
            database.connection.pragma_update(None, "query_only", true)?;
            if database.is_new()? { Err(FileProblem::Empty) } else { Ok(database) }
        };
        // Try read-write first, since a read-only connection leaves the WAL files behind.
        match open(&literal_path(path), OpenFlags::SQLITE_OPEN_READ_WRITE) {
            Err(FileProblem::Inaccessible(_)) if let Some(name) = immutable_name(path) => {
                open(&name, OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI)
            }
            outcome => outcome,
        }
    }

    /// Opens or creates the file, and begins a transaction. A foreign file is left untouched.
    pub(super) fn open_to_write(path: &Path) -> FileResult<Self> {
        let lock = WriterLock::take(path).map_err(|error| match error {
            TryLockError::WouldBlock => FileProblem::InUse,
            TryLockError::Error(error) => FileProblem::Inaccessible(error),
        })?;
        let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_CREATE;
        let database =
            Self { _lock: Some(lock), ..Self::connect(path, &literal_path(path), flags)? };
        let (is_new, connection) = (database.is_new()?, &database.connection);
        // With WAL, NORMAL survives any crash, though a power cut may undo the last commits.
        connection.pragma_update(None, "journal_mode", "wal")?;
        connection.pragma_update(None, "synchronous", "normal")?;
        connection.pragma_update(None, "cache_size", -CACHE_KIB)?;
        // The text of a page that the site has closed must not linger in the file's free space.
        connection.pragma_update(None, "secure_delete", true)?;
        connection.set_prepared_statement_cache_capacity(64);
        connection.execute_batch("BEGIN IMMEDIATE")?;
        if is_new {
            connection.execute_batch(include_str!("schema.sql"))?;
            Index(connection).create_tables()?;
            connection.pragma_update(None, "application_id", APPLICATION_ID)?;
            connection.pragma_update(None, "user_version", SCHEMA_VERSION)?;
        }
        Ok(database)
    }

    fn connect(path: &Path, name: &Path, flags: OpenFlags) -> FileResult<Self> {
        if path.exists() && !path.is_file() {
            return Err(FileProblem::NotACrawl);
        }
        let connection =
            Connection::open_with_flags(name, flags | OpenFlags::SQLITE_OPEN_NO_MUTEX)?;
        connection.busy_timeout(Duration::from_secs(30))?;
        Ok(Self { connection, unindexed: RefCell::default(), _lock: None })
    }

    fn is_new(&self) -> FileResult<bool> {
        let header = "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema) FROM pragma_application_id, pragma_user_version";
        match self.connection.query_row(header, [], |row| row.try_into())? {
            (0, 0, 0) => Ok(true),
            (APPLICATION_ID, SCHEMA_VERSION, _) => Ok(false),
            (APPLICATION_ID, version, _) if version > SCHEMA_VERSION => {
                Err(FileProblem::Newer(version))
            }
            _ => Err(FileProblem::NotACrawl),
        }
    }

    pub(super) fn state(&self) -> FileResult<Option<CrawlState>> {
        self.row("SELECT url, root, settings, pass, state, notes FROM crawl", [], |row| {
            let state = row.get_ref(4)?.as_str()?;
            Ok(CrawlState {
                url: url_column(row, 0)?,
                root: url_column(row, 1)?,
                settings: row.get(2)?,
                pass: row.get(3)?,
                is_seeded: state != "begun",
                is_finished: state == "finished",
                notes: json_column(row, 5)?,
            })
        })
    }

    /// Replaces the passages of the page with this id.
    pub(super) fn set_passages(&self, id: i64, passages: Option<IndexedPage>) -> FileResult<()> {
        let mut unindexed = self.unindexed.borrow_mut();
        unindexed.retain(|(page, _)| *page != id);
        unindexed.extend(passages.map(|it| (id, it)));
        Ok(Index(&self.connection).remove(id)?)
    }

    /// Commits, and begins the next transaction.
    pub(super) fn commit(&self) -> FileResult<()> {
        self.unindexed
            .take()
            .iter()
            .try_for_each(|(id, page)| Index(&self.connection).add(*id, page))?;
        Ok(self.connection.execute_batch("COMMIT; BEGIN IMMEDIATE")?)
    }

    pub(super) fn execute(&self, statement: &str, parameters: impl Params) -> FileResult<usize> {
        Ok(self.connection.prepare_cached(statement)?.execute(parameters)?)
    }

    pub(super) fn count(&self, query: &str, parameters: impl Params) -> FileResult<usize> {
        Ok(self.row(query, parameters, |row| row.get(0))?.unwrap_or_default())
    }

    pub(super) fn row<T>(
        &self,
        query: &str,
        parameters: impl Params,
        read: impl FnOnce(&Row<'_>) -> rusqlite::Result<T>,
    ) -> FileResult<Option<T>> {
        Ok(self.connection.prepare_cached(query)?.query_row(parameters, read).optional()?)
    }

    pub(super) fn rows<T>(
        &self,
        query: &str,
        parameters: impl Params,
        read: impl FnMut(&Row<'_>) -> rusqlite::Result<T>,
    ) -> FileResult<Vec<T>> {
        Ok(self
            .connection
            .prepare_cached(query)?
            .query_map(parameters, read)?
            .collect::<Result<_, _>>()?)
    }
}

pub(super) fn url_column(row: &Row<'_>, column: usize) -> rusqlite::Result<Url> {
    row.get_ref(column)?.as_str()?.parse().map_err(|error| unreadable(column, error))
}

pub(super) fn json_column<T: DeserializeOwned>(
    row: &Row<'_>,
    column: usize,
) -> rusqlite::Result<T> {
    serde_json::from_str(row.get_ref(column)?.as_str()?).map_err(|error| unreadable(column, error))
}

pub(super) fn to_json(value: &impl serde::Serialize) -> String {
    serde_json::to_string(value).unwrap_or_default()
}

fn unreadable(
    column: usize,
    error: impl std::error::Error + Send + Sync + 'static,
) -> rusqlite::Error {
    rusqlite::Error::FromSqlConversionFailure(column, Type::Text, Box::new(error))
}
