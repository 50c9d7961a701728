//! Judges the answers of an import, and stores each as an observation of its host.

use std::collections::HashMap;

use gatepost_crawlers::Registry;
use gatepost_evidence::{Exchange, Probe};

use super::capture::file_at;
use crate::error::StoreResult;
use crate::model::{Pass, SessionInfo, Time};
use crate::probing::{Analyser, DomainProbes, JudgedProbe};
use crate::store::{self, Census, OpenSession, Writer};

/// A host's answers are read together, so their number is limited. Daily captures of both files
/// reach this in thirteen years.
pub(super) const MAX_CAPTURES: usize = 10_000;
/// A host with this many answers is counted in memory from then on, and not by a query for each.
const MANY_CAPTURES: usize = 64;

pub(super) struct Recorder<'c> {
    census: &'c Census,
    writer: Writer<'c>,
    session: OpenSession,
    analyser: Analyser,
    captures_by_host: HashMap<i64, usize>,
}

impl<'c> Recorder<'c> {
    pub(super) fn begin(
        census: &'c Census,
        registry: Registry,
        info: SessionInfo,
    ) -> StoreResult<Self> {
        let writer = Writer::new(census);
        let (session, analyser) =
            (writer.begin_session(Pass::RUN, info)?, Analyser::new(registry, false));
        Ok(Self { census, writer, session, analyser, captures_by_host: HashMap::new() })
    }

    /// Returns false, and stores nothing, if the host has reached its limit.
    pub(super) fn record(
        &mut self,
        exchange: Exchange,
        archive: i64,
        digest: Option<&str>,
    ) -> StoreResult<bool> {
        let Some((host, file)) = file_at(&exchange.request.url) else { return Ok(true) };
        let (domain, is_new) = store::add_host(self.census, host)?;
        if !is_new && !self.has_room(domain)? {
            return Ok(false);
        }
        let at = Time::from(exchange.started_at);
        let mut probes = DomainProbes { taken_at: at, began_at: at, ..DomainProbes::default() };
        *probes.file_mut(file) = Some(JudgedProbe::new(Probe::new(file.kind(), exchange)));
        let observation = self.analyser.observe(domain, 1, &probes);
        let id = self.writer.insert(&self.session, &observation, 0, is_new)?;
        store::add_capture(self.census, id, archive, digest).map(|()| true)
    }

    pub(super) fn end(self) -> StoreResult<()> {
        self.writer.end_session(&self.session)
    }

    fn has_room(&mut self, domain: i64) -> StoreResult<bool> {
        let stored = match self.captures_by_host.get(&domain) {
            Some(&stored) => stored,
            None => store::count_captures(self.census, domain)?,
        };
        if stored >= MANY_CAPTURES {
            self.captures_by_host.insert(domain, stored + 1);
        }
        Ok(stored < MAX_CAPTURES)
    }
}
