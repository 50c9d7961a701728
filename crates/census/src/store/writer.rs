//! Appends observations, and revises their verdicts.

use std::sync::Arc;

use foldhash::HashMap;
use gatepost_evidence::ANALYSER_VERSION;
use rusqlite::params;
use sha2::{Digest, Sha256};

use super::database::Census;
use super::histories::{Scope, find_history, mark_current};
use crate::error::StoreResult;
use crate::model::{
    CompressedBody, FileResult, Observation, Pass, PassKind, SessionInfo, StoredNotice, Time,
};

const STANCES_CACHED: usize = 512;

/// A session that has not ended. Sessions are stored in the `sittings` table.
pub(crate) struct OpenSession {
    id: i64,
    pass: Pass,
    info: SessionInfo,
}

pub(crate) struct Writer<'c> {
    census: &'c Census,
    stance_ids: HashMap<Arc<str>, i64>,
}

impl<'c> Writer<'c> {
    pub(crate) fn new(census: &'c Census) -> Self {
        Self { census, stance_ids: HashMap::default() }
    }

    pub(crate) fn begin_session(&self, pass: Pass, info: SessionInfo) -> StoreResult<OpenSession> {
        let row = (pass.id, Time::now(), &info.version, &info.settings);
        let id = self.census.insert("INSERT INTO sittings VALUES (NULL, ?, ?, NULL, ?, ?)", row)?;
        Ok(OpenSession { id, pass, info })
    }

    pub(crate) fn end_session(&self, session: &OpenSession) -> StoreResult<()> {
        let end = "UPDATE sittings SET ended_at = ? WHERE id = ?";
        self.census.execute(end, (Time::now(), session.id)).map(drop)
    }

    pub(crate) fn insert_notice(
        &self,
        session: &OpenSession,
        StoredNotice { at, kind, text }: &StoredNotice,
    ) -> StoreResult<()> {
        let row = (session.id, at, kind, text);
        self.census.execute("INSERT INTO notices VALUES (?, ?, ?, ?)", row).map(drop)
    }

    /// Computes `late_by`: how many ms after the next domain in the list this one was started, as
    /// happens after a crash.
    fn lateness(&self, pass: Pass, observation: &Observation) -> StoreResult<i64> {
        const QUERY: &str =
            "SELECT max(0, coalesce(?2 - (SELECT taken_at - late_by FROM observations
            WHERE domain_id > ?1 AND +pass_id = 0 ORDER BY domain_id LIMIT 1), 0))";
        match pass {
            Pass::RUN => self.census.query_value(QUERY, (observation.domain, observation.taken_at)),
            _ => Ok(0),
        }
    }

    pub(crate) fn append(
        &mut self,
        session: &OpenSession,
        observation: &Observation,
    ) -> StoreResult<()> {
        let late_by = self.lateness(session.pass, observation)?;
        self.insert(session, observation, late_by, session.pass == Pass::RUN)?;
        if session.pass.kind == PassKind::Recheck {
            let history = find_history(self.census, Scope::Id(observation.domain))?;
            history.iter().try_for_each(|history| mark_current(self.census, history))?;
        }
        Ok(())
    }

    /// Inserts the rows of an observation, and returns its id.
    pub(crate) fn insert(
        &mut self,
        session: &OpenSession,
        observation: &Observation,
        late_by: i64,
        is_current: bool,
    ) -> StoreResult<i64> {
        let body_ids: Vec<i64> =
            observation.bodies.iter().map(|body| self.body_id(body)).collect::<Result<_, _>>()?;
        let row = params![
            observation.domain,
            session.pass.id,
            session.id,
            observation.taken_at,
            late_by,
            observation.probed_at,
            session.info.worker,
            session.info.analyser,
            observation.attempts,
            observation.origin,
            observation.stances.as_ref().map(|json| self.stances_id(json)).transpose()?,
            observation.exchanges,
        ];
        let insert = "INSERT INTO observations VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)";
        let id = self.census.insert(insert, row)?;
        for record in &observation.files {
            let row = params![
                id,
                <&str>::from(record.file),
                is_current,
                <&str>::from(record.verdict.state),
                record.verdict.reason,
                record.verdict.kind,
                record.status,
                record.error,
                record.final_url,
                record.body.and_then(|index| body_ids.get(index)),
                record.details,
            ];
            self.census
                .execute("INSERT INTO files VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", row)?;
        }
        Ok(id)
    }

    /// Replaces a verdict. A trigger copies the old one to the `revisions` table.
    pub(crate) fn revise(&self, observation: i64, result: &FileResult) -> StoreResult<()> {
        let FileResult { file, verdict, details, .. } = result;
        let revise = "UPDATE files SET state = ?, reason = ?, kind = ?, details = ? WHERE observation_id = ? AND file = ?";
        let state = <&str>::from(verdict.state);
        let row =
            (state, &verdict.reason, &verdict.kind, details, observation, <&str>::from(*file));
        self.census.execute(revise, row).map(drop)
    }

    /// Replaces an observation's stances, and marks it as judged by the current analyser.
    pub(crate) fn set_stances(
        &mut self,
        observation: i64,
        stances: Option<&Arc<str>>,
    ) -> StoreResult<()> {
        let stances = stances.map(|json| self.stances_id(json)).transpose()?;
        let set = "UPDATE observations SET analyser = ?, stances_id = ? WHERE id = ?";
        self.census.execute(set, (ANALYSER_VERSION, stances, observation)).map(drop)
    }

    fn stances_id(&mut self, json: &Arc<str>) -> StoreResult<i64> {
        if let Some(id) = self.known_stances_id(json)? {
            return Ok(id);
        }
        let sha256 = Sha256::digest(json.as_bytes());
        self.census.insert("INSERT INTO stances VALUES (NULL, ?, ?)", (&sha256[..], json))
    }

    pub(crate) fn known_stances_id(&mut self, json: &Arc<str>) -> StoreResult<Option<i64>> {
        if let Some(&id) = self.stance_ids.get(json) {
            return Ok(Some(id));
        }
        let find = "SELECT (SELECT id FROM stances WHERE sha256 = ?)";
        let id: Option<i64> =
            self.census.query_value(find, [&Sha256::digest(json.as_bytes())[..]])?;
        if self.stance_ids.len() == STANCES_CACHED {
            self.stance_ids.clear();
        }
        self.stance_ids.extend(id.map(|id| (Arc::clone(json), id)));
        Ok(id)
    }

    fn body_id(&self, body: &CompressedBody) -> StoreResult<i64> {
        let find = "SELECT (SELECT id FROM bodies WHERE sha256 = ?)";
        if let Some(id) = self.census.query_value(find, [body.sha256])? {
            return Ok(id);
        }
        let row = (body.sha256, body.size, &body.zstd);
        self.census.insert("INSERT INTO bodies VALUES (NULL, ?, ?, ?)", row)
    }
}
