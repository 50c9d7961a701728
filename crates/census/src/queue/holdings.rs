//! The batches that a worker holds, and the tray from which its scheduler takes their domains.

use std::collections::{HashSet, VecDeque};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::wire::Batch;
use crate::StoreError;
use crate::schedule::Supply;
use crate::store::Domain;

#[derive(Clone, Default)]
pub(super) struct Tray(Arc<Mutex<Contents>>);

#[derive(Default)]
struct Contents {
    domains: VecDeque<Domain>,
    is_closed: bool,
}

impl Tray {
    fn contents(&self) -> MutexGuard<'_, Contents> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Supply for Tray {
    fn next(&mut self) -> Result<Option<Domain>, StoreError> {
        Ok(self.contents().domains.pop_front())
    }

    fn is_exhausted(&self) -> bool {
        let contents = self.contents();
        contents.is_closed && contents.domains.is_empty()
    }
}

struct Held {
    id: String,
    /// Those without a result.
    domains: Vec<i64>,
    is_suspect: bool,
}

pub(super) struct Holdings {
    tray: Tray,
    concurrency: usize,
    held: Vec<Held>,
    /// On the tray, or with the scheduler.
    unfinished: HashSet<i64>,
    /// A suspect batch's domains, until all others are finished.
    parked: Vec<Domain>,
    finished: usize,
}

impl Holdings {
    pub(super) fn new(tray: Tray, concurrency: usize) -> Self {
        Self {
            tray,
            concurrency,
            held: Vec::new(),
            unfinished: HashSet::new(),
            parked: Vec::new(),
            finished: 0,
        }
    }

    /// A worker takes little more than it can start, and leaves the rest to the others. The allowance
    /// grows as it works, since domains that wait for one shared host pile up.
    pub(super) fn wants_more(&self) -> bool {
        let tray = self.tray.contents();
        !tray.is_closed
            && tray.domains.len() < (self.concurrency / 4).clamp(1, 100)
            && self.unfinished.len() < 4 * self.concurrency + 100 + self.finished / 20
            && !self.held.iter().any(|held| held.is_suspect)
    }

    pub(super) fn add(&mut self, id: String, batch: Batch) {
        self.held.push(Held {
            id,
            domains: batch.domains.iter().map(|domain| domain.id).collect(),
            is_suspect: batch.is_suspect(),
        });
        if batch.is_suspect() { self.parked = batch.domains } else { self.offer(batch.domains) }
    }

    pub(super) fn finish(&mut self, domain: i64) {
        self.finished += usize::from(self.unfinished.remove(&domain));
    }

    /// The batches that end with the results so far.
    pub(super) fn ended(&mut self) -> Vec<String> {
        let is_parked = |held: &Held| held.is_suspect && !self.parked.is_empty();
        for held in self.held.iter_mut().filter(|held| !is_parked(held)) {
            held.domains.retain(|domain| self.unfinished.contains(domain));
        }
        self.held
            .iter()
            .filter(|held| held.domains.is_empty())
            .map(|held| held.id.clone())
            .collect()
    }

    /// Once their end, and every result so far, is on the queue.
    pub(super) fn forget(&mut self, ids: &[String]) {
        self.held.retain(|held| !ids.contains(&held.id));
        if self.unfinished.is_empty() {
            let parked = std::mem::take(&mut self.parked);
            self.offer(parked);
        }
    }

    pub(super) fn ids(&self) -> Vec<String> {
        self.held.iter().map(|held| held.id.clone()).collect()
    }

    /// Takes back the domains that the scheduler has not begun.
    pub(super) fn withdraw(&mut self) {
        self.parked.clear();
        self.tray
            .contents()
            .domains
            .drain(..)
            .for_each(|domain| _ = self.unfinished.remove(&domain.id));
    }

    /// No batch is added after this, and a suspect one is left to another worker.
    pub(super) fn close(&mut self) {
        self.parked.clear();
        self.tray.contents().is_closed = true;
    }

    fn offer(&mut self, domains: Vec<Domain>) {
        self.tray
            .contents()
            .domains
            .extend(domains.into_iter().filter(|domain| self.unfinished.insert(domain.id)));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn batch(ids: std::ops::Range<i64>, strikes: u8) -> Batch {
        Batch { domains: ids.map(|id| Domain { id, name: String::new() }).collect(), strikes }
    }

    fn taken(tray: &mut Tray) -> Vec<i64> {
        std::iter::from_fn(|| tray.next().unwrap()).map(|domain| domain.id).collect()
    }

    #[test]
    fn a_batch_ends_with_its_last_domain_and_none_is_probed_twice_at_once() {
        let mut tray = Tray::default();
        let mut holdings = Holdings::new(tray.clone(), 100);
        holdings.add("a".into(), batch(0..2, 0));
        holdings.add("b".into(), batch(1..3, 1));
        assert_eq!(taken(&mut tray), [0, 1, 2]);
        holdings.finish(0);
        assert!(holdings.ended().is_empty());
        holdings.finish(1);
        assert_eq!(holdings.ended(), ["a"]);
    }

    #[test]
    fn a_suspect_batch_is_worked_on_alone() {
        let mut tray = Tray::default();
        let mut holdings = Holdings::new(tray.clone(), 100);
        holdings.add("a".into(), batch(0..1, 0));
        holdings.add("suspect".into(), batch(1..2, 2));
        holdings.forget(&[]);
        assert_eq!((taken(&mut tray), holdings.wants_more()), (vec![0], false));
        for (domain, id, next) in [(0, "a", vec![1]), (1, "suspect", vec![])] {
            holdings.finish(domain);
            let ended = holdings.ended();
            holdings.forget(&ended);
            assert_eq!(
                (ended, holdings.wants_more(), taken(&mut tray)),
                (vec![id.to_owned()], domain == 1, next)
            );
        }
    }
}
