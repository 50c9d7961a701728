//! The SQLite file: opening it, and telling it from any other.

mod error;
mod export;
mod import;
mod lock;
mod pending;
mod recorder;
mod resume;
mod writer;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use rusqlite::{Connection, OpenFlags};

use self::error::Fault;
pub use self::error::StoreError;
pub use self::export::Row;
pub(crate) use self::lock::Lock;
pub(crate) use self::pending::{Domain, Pending};
pub(crate) use self::recorder::Recorder;
use crate::Tally;

/// "gpcs", in the file's header.
const APPLICATION_ID: i32 = 0x6770_6373;
const SCHEMA_VERSION: i32 = 1;
/// The writer's page cache, which is all that its memory grows to.
const CACHE_KIB: i32 = 16 << 10;

pub struct Census {
    path: PathBuf,
    connection: Connection,
}

impl Census {
    /// For reading, which is safe while a run is under way.
    pub fn open(path: &Path) -> Result<Self, StoreError> {
        if !path.exists() {
            return Err(Fault::Missing.at(path));
        }
        // Not read-only, which would leave the write-ahead log's files behind.
        let census = Self::connect(path, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
        census.attempt(|connection| connection.pragma_update(None, "query_only", true))?;
        if census.is_new()? { Err(Fault::Unbegun.at(path)) } else { Ok(census) }
    }

    /// Nothing is written to a file that is not ours.
    pub(crate) fn open_to_write(path: &Path, _: &Lock) -> Result<Self, StoreError> {
        let census =
            Self::connect(path, OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_CREATE)?;
        census.is_new()?;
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

    fn connect(path: &Path, flags: OpenFlags) -> Result<Self, StoreError> {
        if path.is_dir() {
            return Err(Fault::Foreign.at(path));
        }
        // SQLite gives names such as `:memory:` and `file:…` a meaning of their own.
        let connection = Connection::open_with_flags(
            Path::new(".").join(path),
            flags | OpenFlags::SQLITE_OPEN_NO_MUTEX,
        );
        let census = Self {
            path: path.to_owned(),
            connection: connection.map_err(|error| Fault::from(error).at(path))?,
        };
        census.attempt(|connection| connection.busy_timeout(Duration::from_secs(30)))?;
        Ok(census)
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

    /// Of every domain, be it in the list or only in a control group.
    pub(crate) fn tally(&self) -> Result<Tally, StoreError> {
        self.tally_of("domains", "files", [])
    }

    pub(crate) fn tally_of_list(&self) -> Result<Tally, StoreError> {
        let files = "observations o CROSS JOIN domains d ON d.id = domain_id AND listed CROSS JOIN files ON observation_id = o.id";
        self.tally_of("domains WHERE listed", files, [])
    }

    pub(crate) fn tallies_of_controls(&self) -> Result<BTreeMap<String, Tally>, StoreError> {
        let names: Vec<String> = self.attempt(|connection| {
            connection
                .prepare("SELECT control FROM lists WHERE control NOT NULL")?
                .query_map([], |row| row.get(0))?
                .collect()
        })?;
        let files = "controls CROSS JOIN observations o USING (domain_id) CROSS JOIN files ON observation_id = o.id WHERE name = ?";
        names
            .into_iter()
            .map(|name| {
                Ok((name.clone(), self.tally_of("controls WHERE name = ?", files, [name])?))
            })
            .collect()
    }

    fn tally_of(
        &self,
        domains: &str,
        files: &str,
        parameters: impl rusqlite::Params + Clone,
    ) -> Result<Tally, StoreError> {
        self.attempt(|connection| {
            let domains = connection.query_row(
                &format!("SELECT count(*) FROM {domains}"),
                parameters.clone(),
                |row| row.get(0),
            )?;
            let mut tally = Tally { domains, ..Tally::default() };
            // Counted here, since GROUP BY would sort every row first.
            let mut statement =
                connection.prepare(&format!("SELECT file, state, reason FROM {files}"))?;
            let mut rows = statement.query(parameters)?;
            while let Some(row) = rows.next()? {
                tally.add(word(row, 0)?, word(row, 1)?, row.get_ref(2)?.as_str()?);
            }
            Ok(tally)
        })
    }

    fn attempt<T>(
        &self,
        work: impl FnOnce(&Connection) -> rusqlite::Result<T>,
    ) -> Result<T, StoreError> {
        work(&self.connection).map_err(|error| self.fault(error))
    }

    fn fault(&self, fault: impl Into<Fault>) -> StoreError {
        fault.into().at(&self.path)
    }
}

fn word<T: std::str::FromStr<Err = strum::ParseError>>(
    row: &rusqlite::Row<'_>,
    column: usize,
) -> rusqlite::Result<T> {
    let text = row.get_ref(column)?.as_str()?;
    text.parse().map_err(|error| {
        rusqlite::Error::FromSqlConversionFailure(
            column,
            rusqlite::types::Type::Text,
            Box::new(error),
        )
    })
}

/// Times are stored as milliseconds since 1970.
fn milliseconds(time: SystemTime) -> i64 {
    time.duration_since(UNIX_EPOCH).unwrap_or_default().as_millis() as i64
}
