//! Appending observations, and revising their verdicts.

use std::collections::HashMap;
use std::sync::Arc;

use gatepost_evidence::ANALYSER_VERSION;
use rusqlite::{Params, params};
use sha2::{Digest, Sha256};
use zstd::bulk::Compressor;

use super::{Census, Scope, StoreError};
use crate::history::{Answer, Pass};
use crate::observation::{Body, Observation};
use crate::{Notice, PassKind, Time};

const COMPRESSION_LEVEL: i32 = 3;
const STANCES_CACHED: usize = 512;

/// A row of `sittings` that is still open.
pub(super) struct OpenSitting {
    id: i64,
    pass: Pass,
}

pub(crate) struct Writer<'c> {
    census: &'c Census,
    compressor: Compressor<'static>,
    stance_ids: HashMap<Arc<str>, i64>,
}

impl<'c> Writer<'c> {
    pub(crate) fn new(census: &'c Census) -> Result<Self, StoreError> {
        let compressor = Compressor::new(COMPRESSION_LEVEL).map_err(|error| census.fault(error))?;
        Ok(Self { census, compressor, stance_ids: HashMap::new() })
    }

    /// `settings` is JSON.
    pub(super) fn begin_sitting(
        &self,
        pass: Pass,
        settings: &str,
    ) -> Result<OpenSitting, StoreError> {
        let row = (pass.id, Time::now(), env!("CARGO_PKG_VERSION"), settings);
        let id = self.insert("INSERT INTO sittings VALUES (NULL, ?, ?, NULL, ?, ?)", row)?;
        Ok(OpenSitting { id, pass })
    }

    pub(super) fn end_sitting(self, sitting: OpenSitting) -> Result<(), StoreError> {
        let end = "UPDATE sittings SET ended_at = ? WHERE id = ?";
        self.census.execute(end, (Time::now(), sitting.id)).map(drop)
    }

    pub(super) fn note(
        &self,
        sitting: &OpenSitting,
        notice: &Notice,
        at: Time,
    ) -> Result<(), StoreError> {
        let row = (sitting.id, at, <&str>::from(notice), notice.to_string());
        self.census.execute("INSERT INTO notices VALUES (?, ?, ?, ?)", row).map(drop)
    }

    pub(super) fn append(
        &mut self,
        sitting: &OpenSitting,
        worker: &str,
        domain: i64,
        observation: &Observation<'_>,
    ) -> Result<(), StoreError> {
        let Observation { judgement, evidence, .. } = observation;
        let body_ids: Vec<i64> =
            evidence.bodies.iter().map(|body| self.body_id(body)).collect::<Result<_, _>>()?;
        let row = params![
            domain,
            sitting.pass.id,
            sitting.id,
            observation.taken_at,
            observation.probed_at,
            worker,
            ANALYSER_VERSION,
            observation.attempts,
            observation.origin,
            judgement.stances.as_ref().map(|json| self.stances_id(json)).transpose()?,
            self.compress(&evidence.exchanges)?,
        ];
        let id = self.insert(
            "INSERT INTO observations VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            row,
        )?;
        for answer in &judgement.answers {
            let row = params![
                id,
                <&str>::from(answer.file),
                sitting.pass == Pass::RUN,
                <&str>::from(answer.verdict.state),
                answer.verdict.reason,
                answer.verdict.kind,
                answer.status,
                answer.error,
                answer.final_url,
                evidence.body_of[answer.file as usize].map(|place| body_ids[place]),
                answer.details,
            ];
            self.census
                .execute("INSERT INTO files VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", row)?;
        }
        if sitting.pass.kind == PassKind::Recheck {
            let history = self.census.history(Scope::Id(domain))?;
            history.iter().try_for_each(|history| self.census.mark_current(history))?;
        }
        Ok(())
    }

    /// A trigger keeps the verdict that this replaces.
    pub(crate) fn revise(&self, observation: i64, answer: &Answer) -> Result<(), StoreError> {
        let Answer { file, verdict, details, .. } = answer;
        let revise = "UPDATE files SET state = ?, reason = ?, kind = ?, details = ? WHERE observation_id = ? AND file = ?";
        let state = <&str>::from(verdict.state);
        let row =
            (state, &verdict.reason, &verdict.kind, details, observation, <&str>::from(*file));
        self.census.execute(revise, row).map(drop)
    }

    /// Marks an observation as judged by today's analyser.
    pub(crate) fn set_stances(
        &mut self,
        observation: i64,
        stances: Option<&Arc<str>>,
    ) -> Result<(), StoreError> {
        let stances = stances.map(|json| self.stances_id(json)).transpose()?;
        let set = "UPDATE observations SET analyser = ?, stances_id = ? WHERE id = ?";
        self.census.execute(set, (ANALYSER_VERSION, stances, observation)).map(drop)
    }

    fn stances_id(&mut self, json: &Arc<str>) -> Result<i64, StoreError> {
        if let Some(id) = self.known_stances_id(json)? {
            return Ok(id);
        }
        self.insert(
            "INSERT INTO stances VALUES (NULL, ?, ?)",
            (&Sha256::digest(json.as_bytes())[..], json),
        )
    }

    pub(crate) fn known_stances_id(&mut self, json: &Arc<str>) -> Result<Option<i64>, StoreError> {
        if let Some(&id) = self.stance_ids.get(json) {
            return Ok(Some(id));
        }
        let find = "SELECT (SELECT id FROM stances WHERE sha256 = ?)";
        let id: Option<i64> = self.census.value(find, [&Sha256::digest(json.as_bytes())[..]])?;
        if self.stance_ids.len() == STANCES_CACHED {
            self.stance_ids.clear();
        }
        self.stance_ids.extend(id.map(|id| (Arc::clone(json), id)));
        Ok(id)
    }

    fn body_id(&mut self, body: &Body<'_>) -> Result<i64, StoreError> {
        let find = "SELECT (SELECT id FROM bodies WHERE sha256 = ?)";
        if let Some(id) = self.census.value(find, [body.sha256])? {
            return Ok(id);
        }
        let row = (body.sha256, body.bytes.len(), self.compress(body.bytes)?);
        self.insert("INSERT INTO bodies VALUES (NULL, ?, ?, ?)", row)
    }

    fn compress(&mut self, bytes: &[u8]) -> Result<Vec<u8>, StoreError> {
        self.compressor.compress(bytes).map_err(|error| self.census.fault(error))
    }

    fn insert(&self, statement: &str, row: impl Params) -> Result<i64, StoreError> {
        self.census.attempt(|connection| connection.prepare_cached(statement)?.insert(row))
    }
}
