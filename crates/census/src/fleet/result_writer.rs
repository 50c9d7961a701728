//! Commits the workers' results. A second result for a domain is ignored.

use std::collections::HashMap;
use std::collections::hash_map::Entry as Slot;

use super::streams::Entry;
use super::wire::{ResultBatch, decode};
use crate::error::StoreResult;
use crate::model::{Domain, Notice, Pass, SessionInfo, StoredNotice, Tally};
use crate::store::{self, Census, OpenSession, Writer};

pub(super) struct ResultWriter<'c> {
    census: &'c Census,
    writer: Writer<'c>,
    pass: Pass,
    coordinator_session: OpenSession,
    /// One session for each worker, since each has its own settings.
    sessions: HashMap<SessionInfo, OpenSession>,
    pub tally: Tally,
}

impl<'c> ResultWriter<'c> {
    pub(super) fn open(
        census: &'c Census,
        pass: Pass,
        session_info: SessionInfo,
    ) -> StoreResult<Self> {
        let writer = Writer::new(census);
        let coordinator_session = writer.begin_session(pass, session_info)?;
        let tally = store::tally_of_pass(census, pass)?;
        Ok(Self { census, writer, pass, coordinator_session, sessions: HashMap::new(), tally })
    }

    /// Stores the entries in one transaction, and returns the notices to show to the user.
    pub(super) fn commit(&mut self, entries: &[Entry]) -> StoreResult<Vec<Notice>> {
        self.census.atomically(|| {
            let mut notices = Vec::new();
            for (_, fields) in entries {
                match decode(fields) {
                    Ok(batch) => notices.extend(self.store(batch)?),
                    Err(problem) => self.store_notice(
                        notices.push_mut(Notice::BadResults { problem: problem.to_string() }),
                    )?,
                }
            }
            Ok(notices)
        })
    }

    pub(super) fn store_notice(&self, notice: &Notice) -> StoreResult<()> {
        self.writer.insert_notice(&self.coordinator_session, &notice.into())
    }

    /// Keeps the domains that have no observation yet.
    pub(super) fn still_pending(&self, domains: Vec<Domain>) -> StoreResult<Vec<Domain>> {
        let if_pending = |domain: Domain| {
            store::is_pending(self.census, self.pass, domain.id)
                .map(|is_pending| is_pending.then_some(domain))
        };
        domains.into_iter().map(if_pending).filter_map(Result::transpose).collect()
    }

    pub(super) fn close(&self) -> StoreResult<()> {
        let mut sessions = self.sessions.values().chain([&self.coordinator_session]);
        sessions.try_for_each(|session| self.writer.end_session(session))
    }

    fn store(&mut self, batch: ResultBatch) -> StoreResult<Vec<Notice>> {
        let session = match self.sessions.entry(batch.session_info.clone()) {
            Slot::Occupied(slot) => slot.into_mut(),
            Slot::Vacant(slot) => {
                slot.insert(self.writer.begin_session(self.pass, batch.session_info.clone())?)
            }
        };
        let mut notices = Vec::new();
        for stored in &batch.notices {
            let worker = batch.session_info.worker.clone();
            let notice = Notice::FromWorker { worker, text: stored.text.clone() };
            let text = notice.to_string();
            self.writer.insert_notice(session, &StoredNotice { text, ..stored.clone() })?;
            notices.push(notice);
        }
        for observation in batch.into_observations() {
            if store::is_pending(self.census, self.pass, observation.domain)? {
                self.writer.append(session, &observation)?;
                self.tally.count(&observation);
            }
        }
        Ok(notices)
    }
}
