//! Opens a census file, checks that it is one, and runs queries on it.

use std::cell::RefCell;
use std::error::Error;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::time::Duration;

use gatepost_files::{WriterLock, immutable_name, literal_path};
use rusqlite::types::{FromSql, Type};
use rusqlite::{
    Connection, OpenFlags, OptionalExtension, Params, Row, Transaction, TransactionBehavior,
};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use zstd::bulk::Decompressor;

use crate::error::{StoreError, StoreProblem, StoreResult};
use crate::model::{File, Sample, StoredPlan, StoredVerdict};

/// The bytes "gpcs", which mark a census in SQLite's file header.
pub(super) const APPLICATION_ID: i32 = 0x6770_6373;
const SCHEMA_VERSION: i32 = 2;
const VERSION_2: &str = include_str!("version_2.sql");
/// The size of the writer's page cache, which bounds its memory.
const CACHE_KIB: i32 = 16 << 10;
const STATEMENTS_CACHED: usize = 48;

/// An open census file.
pub struct Census {
    path: PathBuf,
    pub(super) connection: Connection,
    pub(super) decompressor: RefCell<Decompressor<'static>>,
    /// The writer's lock. It is the last field, so it is released after the connection closes.
    _lock: Option<WriterLock>,
}

impl Census {
    /// Opens a snapshot for reading, which does not see what a run adds meanwhile.
    pub fn open(path: &Path) -> StoreResult<Self> {
        let census = Self::open_live(path)?;
        census.execute_batch("BEGIN")?;
        Ok(census)
    }

    /// Opens the census for reading, with each query seeing the latest commit.
    pub(crate) fn open_live(path: &Path) -> StoreResult<Self> {
        let open = |name: &Path, flags| {
            let census = Self::connect(path, name, flags)?;
            match census.version()? {
                0 => return Err(StoreProblem::Empty.at(path)),
                // Reading changes no file, so the tables that version 1 lacks are empty temporary ones.
                1 => census.execute_batch(&VERSION_2.replace("TABLE", "TEMP TABLE"))?,
                _ => {}
            }
            census.execute_batch("PRAGMA query_only = TRUE").map(|()| census)
        };
        if !path.exists() {
            return Err(StoreProblem::Missing.at(path));
        }
        // Try read-write first, since a read-only connection leaves the WAL files behind.
        open(&literal_path(path), OpenFlags::SQLITE_OPEN_READ_WRITE).or_else(|error| {
            let name = immutable_name(path).filter(|_| error.is_inaccessible());
            open(&name.ok_or(error)?, OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI)
        })
    }

    /// Opens an existing census for writing.
    pub(crate) fn open_to_amend(path: &Path) -> StoreResult<Self> {
        Self::open_live(path)?;
        Self::open_to_write(path)
    }

    /// Opens or creates a census for writing. A foreign or damaged file is left untouched.
    pub(crate) fn open_to_write(path: &Path) -> StoreResult<Self> {
        Self::open_with_page_size(path, 4 << 10)
    }

    /// Opens or creates a census for an import. Large pages save it a sixth of its time, but would
    /// multiply what a live run writes, since that commits often.
    pub(crate) fn open_to_import(path: &Path) -> StoreResult<Self> {
        Self::open_with_page_size(path, 16 << 10)
    }

    /// `page_bytes` applies only to a new file.
    fn open_with_page_size(path: &Path, page_bytes: u32) -> StoreResult<Self> {
        let lock = WriterLock::take(path).map_err(|error| StoreProblem::from(error).at(path))?;
        let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_CREATE;
        let census = Self { _lock: Some(lock), ..Self::connect(path, &literal_path(path), flags)? };
        if !census.is_new()? {
            census.check_for_damage()?;
        }
        census.with_connection(|connection| {
            connection.pragma_update(None, "page_size", page_bytes)?;
            // With WAL, NORMAL survives any crash, though a power cut may undo the last commits.
            connection.pragma_update(None, "journal_mode", "wal")?;
            connection.pragma_update(None, "synchronous", "normal")?;
            connection.pragma_update(None, "wal_autocheckpoint", 10_000)?;
            connection.pragma_update(None, "journal_size_limit", 64 << 20)?;
            connection.pragma_update(None, "foreign_keys", false)?;
            connection.pragma_update(None, "cache_size", -CACHE_KIB)
        })?;
        if census.version()? == 1 {
            census.atomically(|| census.upgrade_from_version_1())?;
        }
        Ok(census)
    }

    pub(super) fn upgrade_from_version_1(&self) -> StoreResult<()> {
        self.execute_batch(&format!("{VERSION_2} PRAGMA user_version = {SCHEMA_VERSION}"))
    }

    fn connect(path: &Path, name: &Path, flags: OpenFlags) -> StoreResult<Self> {
        if path.exists() && !path.is_file() {
            return Err(StoreProblem::NotACensus.at(path));
        }
        let connection = Connection::open_with_flags(name, flags | OpenFlags::SQLITE_OPEN_NO_MUTEX)
            .map_err(|error| StoreProblem::from(error).at(path))?;
        let decompressor = RefCell::default();
        let census = Self { path: path.to_owned(), connection, decompressor, _lock: None };
        census.connection.set_prepared_statement_cache_capacity(STATEMENTS_CACHED);
        census.with_connection(|connection| connection.busy_timeout(Duration::from_secs(30)))?;
        Ok(census)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Whether the file is still empty. Fails if it holds anything other than a census.
    pub(crate) fn is_new(&self) -> StoreResult<bool> {
        Ok(self.version()? == 0)
    }

    fn version(&self) -> StoreResult<i32> {
        let header = "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema) FROM pragma_application_id, pragma_user_version";
        match self.query_row(header, [], |row| row.try_into())? {
            (0, 0, 0) => Ok(0),
            (APPLICATION_ID, version @ 1..=SCHEMA_VERSION, _) => Ok(version),
            (APPLICATION_ID, version, _) if version > SCHEMA_VERSION => {
                Err(self.error(StoreProblem::Newer(version)))
            }
            _ => Err(StoreProblem::NotACensus.at(&self.path)),
        }
    }

    /// Runs SQLite's integrity check, which reads the whole file.
    pub(crate) fn check_for_damage(&self) -> StoreResult<()> {
        match self.query_value::<String>("PRAGMA quick_check(1)", [])?.lines().last() {
            Some("ok") | None => self.plan().map(drop),
            Some(damage) => Err(self.damaged(damage)),
        }
    }

    /// Runs `work` in a transaction, which is rolled back if it fails.
    pub(crate) fn atomically<T, E: From<StoreError>>(
        &self,
        work: impl FnOnce() -> Result<T, E>,
    ) -> Result<T, E> {
        // IMMEDIATE, since a deferred transaction that has read does not wait for a write lock.
        let transaction = self.with_connection(|_| {
            Transaction::new_unchecked(&self.connection, TransactionBehavior::Immediate)
        })?;
        let outcome = work()?;
        transaction.commit().map_err(|error| self.error(error))?;
        Ok(outcome)
    }

    pub(crate) fn plan(&self) -> StoreResult<StoredPlan> {
        let groups = "SELECT control, sha256 FROM lists WHERE control NOT NULL";
        let controls =
            self.query_rows(groups, [], |row| row.try_into() as Result<(String, String), _>)?;
        let query = "SELECT sha256, list_id, shard, sample, seed, full, ignore_robots
            FROM run, lists WHERE control IS NULL";
        self.query_row(query, [], |row| {
            let sample = |size| parsed_column(row, 4).map(|seed| Sample { size, seed });
            Ok(StoredPlan {
                list_sha256: row.get(0)?,
                list_id: row.get(1)?,
                controls,
                shard: row.get(2)?,
                sample: row.get::<_, Option<_>>(3)?.map(sample).transpose()?,
                full: row.get(5)?,
                ignore_robots: row.get(6)?,
            })
        })
    }

    /// Fails if the run did not request this file.
    pub(crate) fn require(&self, file: File) -> StoreResult<()> {
        let is_asked = File::asked(self.plan()?.full).contains(&file);
        if is_asked { Ok(()) } else { Err(self.error(StoreProblem::NoFull)) }
    }

    pub(super) fn query_value<T: FromSql>(
        &self,
        query: &str,
        parameters: impl Params,
    ) -> StoreResult<T> {
        self.query_row(query, parameters, |row| row.get(0))
    }

    pub(super) fn query_row<T>(
        &self,
        query: &str,
        parameters: impl Params,
        read: impl FnOnce(&Row<'_>) -> rusqlite::Result<T>,
    ) -> StoreResult<T> {
        self.with_connection(|connection| {
            connection.prepare_cached(query)?.query_row(parameters, read)
        })
    }

    pub(super) fn query_optional<T>(
        &self,
        query: &str,
        parameters: impl Params,
        read: impl FnOnce(&Row<'_>) -> rusqlite::Result<T>,
    ) -> StoreResult<Option<T>> {
        self.with_connection(|connection| {
            connection.prepare_cached(query)?.query_row(parameters, read).optional()
        })
    }

    pub(super) fn insert(&self, statement: &str, row: impl Params) -> StoreResult<i64> {
        self.with_connection(|connection| connection.prepare_cached(statement)?.insert(row))
    }

    /// Lets SQLite keep this much of the file in memory, for a job that reads it in no order.
    pub fn set_cache_size(&self, kib: usize) -> StoreResult<()> {
        self.execute_batch(&format!("PRAGMA cache_size = -{kib}"))
    }

    pub(super) fn execute_batch(&self, statements: &str) -> StoreResult<()> {
        self.with_connection(|connection| connection.execute_batch(statements))
    }

    /// Parses JSON that was read from this census.
    pub(crate) fn parse_json<'a, T: Deserialize<'a>>(&self, json: &'a str) -> StoreResult<T> {
        serde_json::from_str(json).map_err(|error| self.damaged(error))
    }

    pub(super) fn query_rows<T, C: FromIterator<T>>(
        &self,
        query: &str,
        parameters: impl Params,
        read: impl FnMut(&Row<'_>) -> rusqlite::Result<T>,
    ) -> StoreResult<C> {
        self.with_connection(|connection| {
            connection.prepare_cached(query)?.query_map(parameters, read)?.collect()
        })
    }

    pub(super) fn execute(&self, statement: &str, parameters: impl Params) -> StoreResult<usize> {
        self.with_connection(|connection| connection.prepare_cached(statement)?.execute(parameters))
    }

    pub(super) fn with_connection<T>(
        &self,
        work: impl FnOnce(&Connection) -> rusqlite::Result<T>,
    ) -> StoreResult<T> {
        work(&self.connection).map_err(|error| self.error(error))
    }

    pub(crate) fn error(&self, problem: impl Into<StoreProblem>) -> StoreError {
        problem.into().at(&self.path)
    }

    /// Makes the error for a stored value that cannot be valid.
    pub(crate) fn damaged(&self, problem: impl ToString) -> StoreError {
        self.error(StoreProblem::Damaged(problem.to_string()))
    }
}

pub(super) fn parsed_column<T: FromStr<Err: Error + Send + Sync + 'static>>(
    row: &Row<'_>,
    column: usize,
) -> rusqlite::Result<T> {
    row.get_ref(column)?.as_str()?.parse().map_err(|error| unreadable(column, error))
}

/// Reads the columns `state`, `reason` and `kind`, starting at `first`.
pub(super) fn verdict_columns(row: &Row<'_>, first: usize) -> rusqlite::Result<StoredVerdict> {
    let state = parsed_column(row, first)?;
    Ok(StoredVerdict { state, reason: row.get(first + 1)?, kind: row.get(first + 2)? })
}

pub(super) fn json_column<T: DeserializeOwned>(
    row: &Row<'_>,
    column: usize,
) -> rusqlite::Result<T> {
    serde_json::from_str(row.get_ref(column)?.as_str()?).map_err(|error| unreadable(column, error))
}

pub(super) fn unreadable(
    column: usize,
    error: impl Error + Send + Sync + 'static,
) -> rusqlite::Error {
    rusqlite::Error::FromSqlConversionFailure(column, Type::Text, Box::new(error))
}
