//! The SQLite file: opening it, and telling it from any other.

mod contents;
mod error;
mod histories;
mod import;
mod lock;
mod merge;
mod passes;
mod pending;
mod record;
mod recorder;
mod tallies;
mod terms;
mod writer;

use std::cell::RefCell;
use std::error::Error;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::time::Duration;

use rusqlite::types::Type;
use rusqlite::{Connection, OpenFlags, Params, Row, Transaction, TransactionBehavior};
use url::Url;
use zstd::bulk::Decompressor;

pub(crate) use self::contents::StanceSet;
pub use self::contents::StoredAccess;
pub(crate) use self::error::Fault;
pub use self::error::StoreError;
pub(crate) use self::histories::Scope;
use self::lock::Lock;
pub(crate) use self::passes::PassRecord;
pub(crate) use self::pending::{Domain, Pending};
pub use self::record::{ListRecord, NoticeCount, Revision, Sitting};
pub(crate) use self::recorder::record;
pub use self::terms::Terms;
pub(crate) use self::writer::{Heading, OpenSitting, Writer};

/// "gpcs", in the file's header.
const APPLICATION_ID: i32 = 0x6770_6373;
const SCHEMA_VERSION: i32 = 1;
/// The writer's page cache, which is all that its memory grows to.
const CACHE_KIB: i32 = 16 << 10;

pub struct Census {
    path: PathBuf,
    connection: Connection,
    unpacker: RefCell<Decompressor<'static>>,
    /// Held by the one process that may write. It goes after the connection has closed.
    _lock: Option<Lock>,
}

impl Census {
    /// For reading it as it stands now, whatever a run adds meanwhile.
    pub fn open(path: &Path) -> Result<Self, StoreError> {
        let census = Self::open_live(path)?;
        census.attempt(|connection| connection.execute_batch("BEGIN"))?;
        Ok(census)
    }

    /// For reading, with each query seeing the latest commit.
    pub(crate) fn open_live(path: &Path) -> Result<Self, StoreError> {
        let open = |name: &Path, flags| {
            let census = Self::connect(path, name, flags)?;
            census.attempt(|connection| connection.pragma_update(None, "query_only", true))?;
            if census.is_new()? { Err(Fault::Unbegun.at(path)) } else { Ok(census) }
        };
        if !path.exists() {
            return Err(Fault::Missing.at(path));
        }
        // Not read-only, which would leave the write-ahead log's files behind.
        open(&plain_name(path), OpenFlags::SQLITE_OPEN_READ_WRITE).or_else(|error| {
            let name = immutable_name(path).filter(|_| error.is_for_want_of_access());
            open(&name.ok_or(error)?, OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI)
        })
    }

    /// For adding to a census that has been begun.
    pub(crate) fn open_to_amend(path: &Path) -> Result<Self, StoreError> {
        Self::open_live(path)?;
        Self::open_to_write(path)
    }

    /// Nothing is written to a file that is not ours, or is damaged.
    pub(crate) fn open_to_write(path: &Path) -> Result<Self, StoreError> {
        let lock = Lock::take(path)?;
        let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_CREATE;
        let census = Self { _lock: Some(lock), ..Self::connect(path, &plain_name(path), flags)? };
        if !census.is_new()? {
            census.check_for_damage()?;
        }
        census.attempt(|connection| {
            // With a write-ahead log, NORMAL survives any crash; a power cut may undo the last commits.
            connection.pragma_update(None, "journal_mode", "wal")?;
            connection.pragma_update(None, "synchronous", "normal")?;
            connection.pragma_update(None, "wal_autocheckpoint", 10_000)?;
            connection.pragma_update(None, "journal_size_limit", 64 << 20)?;
            connection.pragma_update(None, "foreign_keys", false)?;
            connection.pragma_update(None, "cache_size", -CACHE_KIB)
        })?;
        Ok(census)
    }

    fn connect(path: &Path, name: &Path, flags: OpenFlags) -> Result<Self, StoreError> {
        if path.exists() && !path.is_file() {
            return Err(Fault::Foreign.at(path));
        }
        let connection = Connection::open_with_flags(name, flags | OpenFlags::SQLITE_OPEN_NO_MUTEX)
            .map_err(|error| Fault::from(error).at(path))?;
        let census =
            Self { path: path.to_owned(), connection, unpacker: RefCell::default(), _lock: None };
        census.attempt(|connection| connection.busy_timeout(Duration::from_secs(30)))?;
        Ok(census)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Whether it holds nothing yet. Anything else that is not a census is an error.
    pub(crate) fn is_new(&self) -> Result<bool, StoreError> {
        let marks = "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema) FROM pragma_application_id, pragma_user_version";
        match self.attempt(|connection| connection.query_row(marks, [], |row| row.try_into()))? {
            (0, 0, 0) => Ok(true),
            (APPLICATION_ID, SCHEMA_VERSION, _) => Ok(false),
            (APPLICATION_ID, version, _) if version > SCHEMA_VERSION => {
                Err(Fault::Newer(version).at(&self.path))
            }
            _ => Err(Fault::Foreign.at(&self.path)),
        }
    }

    /// Reads the whole file.
    pub(crate) fn check_for_damage(&self) -> Result<(), StoreError> {
        match self.value::<String>("PRAGMA quick_check(1)", [])?.lines().last() {
            Some("ok") | None => self.terms().map(drop),
            Some(damage) => Err(self.fault(Fault::Damaged(damage.to_owned()))),
        }
    }

    /// All that `work` writes is kept, or none of it.
    pub(crate) fn atomically<T, E: From<StoreError>>(
        &self,
        work: impl FnOnce() -> Result<T, E>,
    ) -> Result<T, E> {
        // A deferred one that has begun to read would not wait for another's lock.
        let transaction = self.attempt(|_| {
            Transaction::new_unchecked(&self.connection, TransactionBehavior::Immediate)
        })?;
        let outcome = work()?;
        transaction.commit().map_err(|error| self.fault(error))?;
        Ok(outcome)
    }

    fn value<T: rusqlite::types::FromSql>(
        &self,
        query: &str,
        parameters: impl Params,
    ) -> Result<T, StoreError> {
        self.attempt(|connection| {
            connection.prepare_cached(query)?.query_row(parameters, |row| row.get(0))
        })
    }

    fn rows<T, C: FromIterator<T>>(
        &self,
        query: &str,
        parameters: impl Params,
        read: impl FnMut(&Row<'_>) -> rusqlite::Result<T>,
    ) -> Result<C, StoreError> {
        self.attempt(|connection| {
            connection.prepare_cached(query)?.query_map(parameters, read)?.collect()
        })
    }

    fn execute(&self, statement: &str, parameters: impl Params) -> Result<usize, StoreError> {
        self.attempt(|connection| connection.prepare_cached(statement)?.execute(parameters))
    }

    fn attempt<T>(
        &self,
        work: impl FnOnce(&Connection) -> rusqlite::Result<T>,
    ) -> Result<T, StoreError> {
        work(&self.connection).map_err(|error| self.fault(error))
    }

    pub(crate) fn fault(&self, fault: impl Into<Fault>) -> StoreError {
        fault.into().at(&self.path)
    }

    /// For something stored that makes no sense.
    pub(crate) fn damaged(&self, problem: impl ToString) -> StoreError {
        self.fault(Fault::Damaged(problem.to_string()))
    }
}

/// SQLite gives names such as `:memory:` and `file:…` a meaning of their own.
fn plain_name(path: &Path) -> PathBuf {
    Path::new(".").join(path)
}

/// The name by which a finished census is read where no file can be made beside it.
fn immutable_name(path: &Path) -> Option<PathBuf> {
    let url = Url::from_file_path(path.canonicalize().ok()?).ok()?;
    (!beside(path, "-wal").exists()).then(|| format!("{url}?immutable=1").into())
}

/// A file that goes with the census, wherever a link to that leads.
fn beside(census: &Path, suffix: &str) -> PathBuf {
    let mut path = census.canonicalize().unwrap_or_else(|_| census.to_owned()).into_os_string();
    path.push(suffix);
    path.into()
}

fn word<T: FromStr<Err: Error + Send + Sync + 'static>>(
    row: &Row<'_>,
    column: usize,
) -> rusqlite::Result<T> {
    row.get_ref(column)?.as_str()?.parse().map_err(|error| unreadable(column, error))
}

fn json<T: serde::de::DeserializeOwned>(row: &Row<'_>, column: usize) -> rusqlite::Result<T> {
    serde_json::from_str(row.get_ref(column)?.as_str()?).map_err(|error| unreadable(column, error))
}

fn unreadable(column: usize, error: impl Error + Send + Sync + 'static) -> rusqlite::Error {
    rusqlite::Error::FromSqlConversionFailure(column, Type::Text, Box::new(error))
}
