//! The domains that are not in flight: not yet started, waiting for an address, or due for a retry.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::net::IpAddr;
use std::time::Instant;

use crate::error::StoreResult;
use crate::model::Domain;
use crate::probing::address_limiter::AddressLimiter;
use crate::probing::task::Task;
use crate::store::Pending;

/// No new domain is taken while waiting ones use this much memory (about 100,000 unstarted ones).
const MAX_BYTES: usize = 32 << 20;

/// Supplies the scheduler with domains, from the census file or from a worker's local queue.
pub(crate) trait DomainFeed {
    /// Returns `None` if no domain is available at the moment.
    fn next_domain(&mut self) -> StoreResult<Option<Domain>>;

    /// Whether no more domains will ever come.
    fn is_exhausted(&self) -> bool;
}

impl DomainFeed for Pending {
    fn next_domain(&mut self) -> StoreResult<Option<Domain>> {
        Pending::next_domain(self)
    }

    fn is_exhausted(&self) -> bool {
        Pending::is_exhausted(self)
    }
}

pub(super) struct Backlog<'a> {
    feed: &'a mut dyn DomainFeed,
    addresses: &'a RefCell<AddressLimiter<Task>>,
    delayed: BTreeMap<(Instant, i64), Task>,
    pub waiting: usize,
    bytes: usize,
}

impl<'a> Backlog<'a> {
    pub(super) fn new(
        feed: &'a mut dyn DomainFeed,
        addresses: &'a RefCell<AddressLimiter<Task>>,
    ) -> Self {
        Self { feed, addresses, delayed: BTreeMap::new(), waiting: 0, bytes: 0 }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.waiting == 0 && self.feed.is_exhausted()
    }

    pub(super) fn wait_until(&mut self, due: Instant, task: Task) {
        self.add_to_totals(&task);
        self.delayed.insert((due, task.domain.id), task);
    }

    pub(super) fn wait_for(&mut self, address: IpAddr, mut task: Task) {
        if !task.addresses.contains(&address) {
            task.addresses.push(address);
        }
        self.add_to_totals(&task);
        let has_begun = task.probes.is_some();
        self.addresses.borrow_mut().wait(address, task, has_begun);
    }

    /// Returns a domain that can start now, with a permit for each address it is known to need.
    pub(super) fn next(&mut self, now: Instant) -> StoreResult<Option<Task>> {
        while let Some(mut task) = self.next_waiter(now) {
            let mut addresses = self.addresses.borrow_mut();
            if task.addresses.iter().any(|&address| addresses.is_given_up(address, now)) {
                task.addresses.clear();
                task.give_up_waiting();
            }
            match task.addresses.iter().find(|&&address| !addresses.has_free_permit(address, now)) {
                Some(&full) => {
                    drop(addresses);
                    self.wait_for(full, task);
                }
                None => {
                    task.addresses.retain(|&address| addresses.try_acquire(address, now));
                    return Ok(Some(task));
                }
            }
        }
        if self.bytes > MAX_BYTES {
            return Ok(None);
        }
        Ok(self.feed.next_domain()?.map(Task::new))
    }

    fn next_waiter(&mut self, now: Instant) -> Option<Task> {
        let due = self.delayed.first_entry().filter(|entry| entry.key().0 <= now);
        let task = due.map(|entry| entry.remove());
        let task = task.or_else(|| self.addresses.borrow_mut().next_waiter(now))?;
        self.waiting -= 1;
        self.bytes -= task.bytes();
        Some(task)
    }

    fn add_to_totals(&mut self, task: &Task) {
        self.waiting += 1;
        self.bytes += task.bytes();
    }
}
