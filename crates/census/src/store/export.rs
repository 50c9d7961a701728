//! Reading a census out, a domain at a time.

use std::collections::BTreeMap;

use jiff::Timestamp;
use rusqlite::types::Type;
use serde::Serialize;
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use super::{Census, StoreError, word};
use crate::File;

const DOMAINS: &str = "
    SELECT o.id, d.name, rank, probed_at, origin, coalesce(s.json, '{}'), listed,
        (SELECT json_group_array(name) FROM controls WHERE domain_id = d.id), worker, analyser
    FROM domains d CROSS JOIN observations o ON domain_id = d.id LEFT JOIN stances s ON s.id = stances_id
    ORDER BY d.id";
const FILES: &str = "SELECT file, state, reason, status, error, final_url, kind, details FROM files WHERE observation_id = ?";

/// Serialised, one line of `census export`.
#[derive(Debug, Serialize)]
pub struct Row {
    domain: String,
    rank: Option<u32>,
    probed_at: String,
    origin: Option<String>,
    #[serde(flatten)]
    files: BTreeMap<File, FileRow>,
    stances: Box<RawValue>,
    listed: bool,
    controls: Box<RawValue>,
    worker: String,
    analyser: u32,
}

#[derive(Debug, Serialize)]
struct FileRow {
    state: String,
    reason: String,
    status: Option<u16>,
    error: Option<String>,
    final_url: Option<String>,
    kind: Option<String>,
    #[serde(flatten)]
    details: Map<String, Value>,
}

impl Census {
    /// Every domain that has been probed, in the list's order.
    pub fn export<E: From<StoreError>>(
        &self,
        mut take: impl FnMut(&Row) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut statement = self.connection.prepare(DOMAINS).map_err(|error| self.fault(error))?;
        for row in
            statement.query_map([], |row| self.row(row)).map_err(|error| self.fault(error))?
        {
            take(&row.map_err(|error| self.fault(error))?)?;
        }
        Ok(())
    }

    fn row(&self, row: &rusqlite::Row<'_>) -> rusqlite::Result<Row> {
        let json = |column: usize| {
            RawValue::from_string(row.get(column)?).map_err(|error| unreadable(column, error))
        };
        let probed_at =
            Timestamp::from_millisecond(row.get(3)?).map_err(|error| unreadable(3, error))?;
        Ok(Row {
            domain: row.get(1)?,
            rank: row.get(2)?,
            probed_at: format!("{probed_at:.3}"),
            origin: row.get(4)?,
            files: self
                .connection
                .prepare_cached(FILES)?
                .query_map([row.get::<_, i64>(0)?], file_row)?
                .collect::<Result<_, _>>()?,
            stances: json(5)?,
            listed: row.get(6)?,
            controls: json(7)?,
            worker: row.get(8)?,
            analyser: row.get(9)?,
        })
    }
}

fn file_row(row: &rusqlite::Row<'_>) -> rusqlite::Result<(File, FileRow)> {
    let details = serde_json::from_str(row.get_ref(7)?.as_str_or_null()?.unwrap_or("{}"));
    let file = FileRow {
        state: row.get(1)?,
        reason: row.get(2)?,
        status: row.get(3)?,
        error: row.get(4)?,
        final_url: row.get(5)?,
        kind: row.get(6)?,
        details: details.map_err(|error| unreadable(7, error))?,
    };
    Ok((word(row, 0)?, file))
}

fn unreadable(
    column: usize,
    error: impl std::error::Error + Send + Sync + 'static,
) -> rusqlite::Error {
    rusqlite::Error::FromSqlConversionFailure(column, Type::Text, Box::new(error))
}
