//! Committing workers' results. A domain that is stored already is left as it is.

use std::collections::HashMap;
use std::collections::hash_map::Entry as Slot;

use super::streams::Entry;
use super::wire::{Parcel, unseal};
use crate::event::Note;
use crate::history::Pass;
use crate::store::{Domain, Heading, OpenSitting, Writer};
use crate::{Census, Notice, StoreError, Tally};

pub(super) struct Ledger<'c> {
    census: &'c Census,
    writer: Writer<'c>,
    pass: Pass,
    own: OpenSitting,
    /// One for each worker, with its own settings.
    sittings: HashMap<Heading, OpenSitting>,
    pub tally: Tally,
}

impl<'c> Ledger<'c> {
    pub(super) fn open(
        census: &'c Census,
        pass: Pass,
        heading: Heading,
    ) -> Result<Self, StoreError> {
        let writer = Writer::new(census);
        let own = writer.begin_sitting(pass, heading)?;
        Ok(Self { census, writer, pass, own, sittings: HashMap::new(), tally: census.tally(pass)? })
    }

    /// All in one transaction. Gives what the user should hear of them.
    pub(super) fn commit(&mut self, entries: &[Entry]) -> Result<Vec<Notice>, StoreError> {
        self.census.atomically(|| {
            let mut notices = Vec::new();
            for (_, fields) in entries {
                match unseal(fields) {
                    Ok(parcel) => notices.extend(self.store(parcel)?),
                    Err(problem) => self.note(
                        notices.push_mut(Notice::BadResults { problem: problem.to_string() }),
                    )?,
                }
            }
            Ok(notices)
        })
    }

    pub(super) fn note(&self, notice: &Notice) -> Result<(), StoreError> {
        self.writer.note(&self.own, &notice.into())
    }

    /// Those that have no observation yet.
    pub(super) fn awaited(&self, domains: Vec<Domain>) -> Result<Vec<Domain>, StoreError> {
        let if_awaited = |domain: Domain| {
            self.census.awaits(self.pass, domain.id).map(|is_so| is_so.then_some(domain))
        };
        domains.into_iter().map(if_awaited).filter_map(Result::transpose).collect()
    }

    pub(super) fn close(&self) -> Result<(), StoreError> {
        self.sittings
            .values()
            .chain([&self.own])
            .try_for_each(|sitting| self.writer.end_sitting(sitting))
    }

    fn store(&mut self, parcel: Parcel) -> Result<Vec<Notice>, StoreError> {
        let sitting = match self.sittings.entry(parcel.heading.clone()) {
            Slot::Occupied(slot) => slot.into_mut(),
            Slot::Vacant(slot) => {
                slot.insert(self.writer.begin_sitting(self.pass, parcel.heading.clone())?)
            }
        };
        let mut notices = Vec::new();
        for note in &parcel.notes {
            let notice = notices.push_mut(Notice::FromWorker {
                worker: parcel.heading.worker.clone(),
                text: note.text.clone(),
            });
            self.writer.note(sitting, &Note { text: notice.to_string(), ..note.clone() })?;
        }
        for observation in parcel.into_observations() {
            if self.census.awaits(self.pass, observation.domain)? {
                self.writer.append(sitting, &observation)?;
                self.tally.count(&observation);
            }
        }
        Ok(notices)
    }
}
