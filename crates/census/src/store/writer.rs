//! Appending observations, and revising their verdicts.

use std::collections::HashMap;
use std::sync::Arc;

use gatepost_evidence::ANALYSER_VERSION;
use rusqlite::{Params, params};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::{Census, Scope, StoreError};
use crate::event::Note;
use crate::history::{Answer, Pass};
use crate::observation::{Body, Observation};
use crate::{PassKind, Time};

const STANCES_CACHED: usize = 512;

/// What is stored with a sitting and its observations.
#[derive(Clone, Debug, Deserialize, Eq, Hash, PartialEq, Serialize)]
pub(crate) struct Heading {
    pub worker: String,
    /// Of gatepost, and of its verdict.
    pub version: String,
    pub analyser: u32,
    /// As JSON.
    pub settings: String,
}

impl Heading {
    pub(crate) fn new(worker: String, settings: String) -> Self {
        Self {
            worker,
            version: env!("CARGO_PKG_VERSION").to_owned(),
            analyser: ANALYSER_VERSION,
            settings,
        }
    }
}

/// A row of `sittings` that is still open.
pub(crate) struct OpenSitting {
    id: i64,
    pass: Pass,
    heading: Heading,
}

pub(crate) struct Writer<'c> {
    census: &'c Census,
    stance_ids: HashMap<Arc<str>, i64>,
}

impl<'c> Writer<'c> {
    pub(crate) fn new(census: &'c Census) -> Self {
        Self { census, stance_ids: HashMap::new() }
    }

    pub(crate) fn begin_sitting(
        &self,
        pass: Pass,
        heading: Heading,
    ) -> Result<OpenSitting, StoreError> {
        let row = (pass.id, Time::now(), &heading.version, &heading.settings);
        let id = self.insert("INSERT INTO sittings VALUES (NULL, ?, ?, NULL, ?, ?)", row)?;
        Ok(OpenSitting { id, pass, heading })
    }

    pub(crate) fn end_sitting(&self, sitting: &OpenSitting) -> Result<(), StoreError> {
        let end = "UPDATE sittings SET ended_at = ? WHERE id = ?";
        self.census.execute(end, (Time::now(), sitting.id)).map(drop)
    }

    pub(crate) fn note(
        &self,
        sitting: &OpenSitting,
        Note { at, kind, text }: &Note,
    ) -> Result<(), StoreError> {
        self.census
            .execute("INSERT INTO notices VALUES (?, ?, ?, ?)", (sitting.id, at, kind, text))
            .map(drop)
    }

    /// A domain that was under way when a process died is taken again, after later ones of the list.
    fn lateness(&self, pass: Pass, observation: &Observation) -> Result<i64, StoreError> {
        const BEHIND_THE_NEXT: &str =
            "SELECT max(0, coalesce(?2 - (SELECT taken_at - late_by FROM observations
            WHERE domain_id > ?1 AND +pass_id = 0 ORDER BY domain_id LIMIT 1), 0))";
        match pass {
            Pass::RUN => {
                self.census.value(BEHIND_THE_NEXT, (observation.domain, observation.taken_at))
            }
            _ => Ok(0),
        }
    }

    pub(crate) fn append(
        &mut self,
        sitting: &OpenSitting,
        observation: &Observation,
    ) -> Result<(), StoreError> {
        let body_ids: Vec<i64> =
            observation.bodies.iter().map(|body| self.body_id(body)).collect::<Result<_, _>>()?;
        let row = params![
            observation.domain,
            sitting.pass.id,
            sitting.id,
            observation.taken_at,
            self.lateness(sitting.pass, observation)?,
            observation.probed_at,
            sitting.heading.worker,
            sitting.heading.analyser,
            observation.attempts,
            observation.origin,
            observation.stances.as_ref().map(|json| self.stances_id(json)).transpose()?,
            observation.exchanges,
        ];
        let id = self.insert(
            "INSERT INTO observations VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            row,
        )?;
        for found in &observation.findings {
            let row = params![
                id,
                <&str>::from(found.file),
                sitting.pass == Pass::RUN,
                <&str>::from(found.state),
                found.reason,
                found.kind,
                found.status,
                found.error,
                found.final_url,
                found.body.and_then(|place| body_ids.get(place)),
                found.details,
            ];
            self.census
                .execute("INSERT INTO files VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", row)?;
        }
        if sitting.pass.kind == PassKind::Recheck {
            let history = self.census.history(Scope::Id(observation.domain))?;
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

    fn body_id(&self, body: &Body) -> Result<i64, StoreError> {
        let find = "SELECT (SELECT id FROM bodies WHERE sha256 = ?)";
        if let Some(id) = self.census.value(find, [body.sha256])? {
            return Ok(id);
        }
        self.insert(
            "INSERT INTO bodies VALUES (NULL, ?, ?, ?)",
            (body.sha256, body.size, &body.zstd),
        )
    }

    fn insert(&self, statement: &str, row: impl Params) -> Result<i64, StoreError> {
        self.census.attempt(|connection| connection.prepare_cached(statement)?.insert(row))
    }
}
