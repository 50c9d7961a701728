//! Appending a sitting's observations.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::SystemTime;

use gatepost_evidence::ANALYSER_VERSION;
use rusqlite::{Connection, OptionalExtension, params};
use sha2::{Digest, Sha256};
use zstd::bulk::Compressor;

use super::milliseconds;
use crate::Notice;
use crate::observation::{Body, Observation};

const COMPRESSION_LEVEL: i32 = 3;
const STANCES_CACHED: usize = 512;
/// The process that owns the file.
const WORKER: &str = "local";

pub(super) struct Writer<'c> {
    connection: &'c Connection,
    sitting: i64,
    compressor: Compressor<'static>,
    stance_ids: HashMap<Arc<str>, i64>,
}

impl<'c> Writer<'c> {
    /// `settings` is JSON.
    pub(super) fn begin_sitting(
        connection: &'c Connection,
        settings: &str,
    ) -> rusqlite::Result<Self> {
        let sitting = params![milliseconds(SystemTime::now()), env!("CARGO_PKG_VERSION"), settings];
        Ok(Self {
            connection,
            sitting: connection
                .prepare("INSERT INTO sittings VALUES (NULL, ?, NULL, ?, ?)")?
                .insert(sitting)?,
            compressor: Compressor::new(COMPRESSION_LEVEL).map_err(not_storable)?,
            stance_ids: HashMap::new(),
        })
    }

    pub(super) fn end_sitting(self) -> rusqlite::Result<()> {
        self.connection
            .execute(
                "UPDATE sittings SET ended_at = ? WHERE id = ?",
                [milliseconds(SystemTime::now()), self.sitting],
            )
            .map(drop)
    }

    pub(super) fn note(&self, notice: &Notice, at: SystemTime) -> rusqlite::Result<()> {
        let row = params![self.sitting, milliseconds(at), <&str>::from(notice), notice.to_string()];
        self.connection.execute("INSERT INTO notices VALUES (?, ?, ?, ?)", row).map(drop)
    }

    pub(super) fn append(
        &mut self,
        domain: i64,
        attempts: u32,
        observation: &Observation<'_>,
    ) -> rusqlite::Result<()> {
        let body_ids: Vec<i64> =
            observation.bodies.iter().map(|body| self.body_id(body)).collect::<Result<_, _>>()?;
        let stances = observation.stances.as_ref().map(|json| self.stances_id(json)).transpose()?;
        let exchanges = self.compressor.compress(&observation.exchanges).map_err(not_storable)?;
        let row = params![
            domain,
            self.sitting,
            milliseconds(observation.probed_at),
            WORKER,
            ANALYSER_VERSION,
            attempts,
            observation.origin,
            stances,
            exchanges,
        ];
        let id = self
            .connection
            .prepare_cached("INSERT INTO observations VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)")?
            .insert(row)?;
        let mut insert = self
            .connection
            .prepare_cached("INSERT INTO files VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)")?;
        for found in &observation.files {
            insert.execute(params![
                id,
                <&str>::from(found.file),
                <&str>::from(found.verdict.state),
                found.verdict.reason.name(),
                found.verdict.kind,
                found.status,
                found.error,
                found.final_url,
                found.body.map(|place| body_ids[place]),
                found.details,
            ])?;
        }
        Ok(())
    }

    fn body_id(&mut self, body: &Body<'_>) -> rusqlite::Result<i64> {
        if let Some(id) = self.find("SELECT id FROM bodies WHERE sha256 = ?", &body.sha256)? {
            return Ok(id);
        }
        let packed = self.compressor.compress(body.bytes).map_err(not_storable)?;
        self.connection
            .prepare_cached("INSERT INTO bodies VALUES (NULL, ?, ?, ?)")?
            .insert(params![body.sha256, body.bytes.len(), packed])
    }

    fn stances_id(&mut self, json: &Arc<str>) -> rusqlite::Result<i64> {
        if let Some(&id) = self.stance_ids.get(json) {
            return Ok(id);
        }
        let sha256: [u8; 32] = Sha256::digest(json.as_bytes()).into();
        let id = match self.find("SELECT id FROM stances WHERE sha256 = ?", &sha256)? {
            Some(id) => id,
            None => self
                .connection
                .prepare_cached("INSERT INTO stances VALUES (NULL, ?, ?)")?
                .insert(params![sha256, json])?,
        };
        if self.stance_ids.len() == STANCES_CACHED {
            self.stance_ids.clear();
        }
        self.stance_ids.insert(Arc::clone(json), id);
        Ok(id)
    }

    fn find(&self, query: &str, sha256: &[u8; 32]) -> rusqlite::Result<Option<i64>> {
        self.connection.prepare_cached(query)?.query_row([sha256], |row| row.get(0)).optional()
    }
}

fn not_storable(error: std::io::Error) -> rusqlite::Error {
    rusqlite::Error::ToSqlConversionFailure(error.into())
}
