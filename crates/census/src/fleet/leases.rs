//! The batches that a worker has leased, and the local queue that feeds them to its scheduler.

use std::collections::{HashSet, VecDeque};
use std::sync::{Arc, Mutex, MutexGuard};

use super::wire::WorkBatch;
use crate::error::StoreResult;
use crate::model::Domain;
use crate::probing::DomainFeed;

#[derive(Clone, Default)]
pub(super) struct LocalQueue(Arc<Mutex<LocalQueueState>>);

#[derive(Default)]
struct LocalQueueState {
    domains: VecDeque<Domain>,
    is_closed: bool,
}

impl LocalQueue {
    fn contents(&self) -> MutexGuard<'_, LocalQueueState> {
        gatepost_polite::lock(&self.0)
    }
}

impl DomainFeed for LocalQueue {
    fn next_domain(&mut self) -> StoreResult<Option<Domain>> {
        Ok(self.contents().domains.pop_front())
    }

    fn is_exhausted(&self) -> bool {
        let contents = self.contents();
        contents.is_closed && contents.domains.is_empty()
    }
}

struct LeasedBatch {
    id: String,
    /// The batch's domains that have no result yet.
    domains: Vec<i64>,
    is_suspect: bool,
}

#[derive(Default)]
pub(super) struct LeasedBatches {
    local_queue: LocalQueue,
    concurrency: usize,
    batches: Vec<LeasedBatch>,
    /// Domains that are in the local queue or with the scheduler.
    unfinished: HashSet<i64>,
    /// A suspect batch's domains, which wait here until all others are finished.
    deferred: Vec<Domain>,
    finished: usize,
}

impl LeasedBatches {
    pub(super) fn new(local_queue: LocalQueue, concurrency: usize) -> Self {
        Self { local_queue, concurrency, ..Self::default() }
    }

    /// A worker leases little more than it can start, and leaves the rest to other workers. The
    /// limit grows as it works, since domains that wait for one shared host pile up.
    pub(super) fn wants_more(&self) -> bool {
        let local_queue = self.local_queue.contents();
        !local_queue.is_closed
            && local_queue.domains.len() < (self.concurrency / 4).clamp(1, 100)
            && self.unfinished.len() < 4 * self.concurrency + 100 + self.finished / 20
            && !self.batches.iter().any(|leased| leased.is_suspect)
    }

    pub(super) fn add(&mut self, id: String, batch: WorkBatch) {
        self.batches.push(LeasedBatch {
            id,
            domains: batch.domains.iter().map(|domain| domain.id).collect(),
            is_suspect: batch.is_suspect(),
        });
        if batch.is_suspect() { self.deferred = batch.domains } else { self.enqueue(batch.domains) }
    }

    pub(super) fn finish(&mut self, domain: i64) {
        self.finished += usize::from(self.unfinished.remove(&domain));
    }

    /// Returns the ids of the batches whose domains all have a result.
    pub(super) fn ended(&mut self) -> Vec<String> {
        let is_deferred = |leased: &LeasedBatch| leased.is_suspect && !self.deferred.is_empty();
        for leased in self.batches.iter_mut().filter(|leased| !is_deferred(leased)) {
            leased.domains.retain(|domain| self.unfinished.contains(domain));
        }
        let ended = self.batches.iter().filter(|leased| leased.domains.is_empty());
        ended.map(|leased| leased.id.clone()).collect()
    }

    /// Drops these batches. Call it only once Redis has their removal and all results so far.
    pub(super) fn forget(&mut self, ids: &[String]) {
        self.batches.retain(|leased| !ids.contains(&leased.id));
        if self.unfinished.is_empty() {
            let deferred = std::mem::take(&mut self.deferred);
            self.enqueue(deferred);
        }
    }

    pub(super) fn ids(&self) -> Vec<String> {
        self.batches.iter().map(|leased| leased.id.clone()).collect()
    }

    /// Removes the domains that the scheduler has not started, so that they can be given back.
    pub(super) fn withdraw(&mut self) {
        self.deferred.clear();
        for domain in self.local_queue.contents().domains.drain(..) {
            self.unfinished.remove(&domain.id);
        }
    }

    /// Stops taking batches. A deferred suspect batch is left to another worker.
    pub(super) fn close(&mut self) {
        self.deferred.clear();
        self.local_queue.contents().is_closed = true;
    }

    fn enqueue(&mut self, domains: Vec<Domain>) {
        let new = domains.into_iter().filter(|domain| self.unfinished.insert(domain.id));
        self.local_queue.contents().domains.extend(new);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn batch(ids: std::ops::Range<i64>, expiries: u8) -> WorkBatch {
        WorkBatch { domains: ids.map(|id| Domain { id, name: String::new() }).collect(), expiries }
    }

    fn taken(local_queue: &mut LocalQueue) -> Vec<i64> {
        std::iter::from_fn(|| local_queue.next_domain().unwrap()).map(|domain| domain.id).collect()
    }

    #[test]
    fn a_batch_ends_with_its_last_domain_and_none_is_probed_twice_at_once() {
        let mut local_queue = LocalQueue::default();
        let mut leases = LeasedBatches::new(local_queue.clone(), 100);
        leases.add("a".into(), batch(0..2, 0));
        leases.add("b".into(), batch(1..3, 1));
        assert_eq!(taken(&mut local_queue), [0, 1, 2]);
        leases.finish(0);
        assert!(leases.ended().is_empty());
        leases.finish(1);
        assert_eq!(leases.ended(), ["a"]);
    }

    #[test]
    fn a_suspect_batch_is_worked_on_alone() {
        let mut local_queue = LocalQueue::default();
        let mut leases = LeasedBatches::new(local_queue.clone(), 100);
        leases.add("a".into(), batch(0..1, 0));
        leases.add("suspect".into(), batch(1..2, 2));
        leases.forget(&[]);
        assert_eq!((taken(&mut local_queue), leases.wants_more()), (vec![0], false));
        for (domain, id, next) in [(0, "a", vec![1]), (1, "suspect", vec![])] {
            leases.finish(domain);
            let ended = leases.ended();
            leases.forget(&ended);
            assert_eq!(
                (ended, leases.wants_more(), taken(&mut local_queue)),
                (vec![id.to_owned()], domain == 1, next)
            );
        }
    }
}
