//! Runs visits as tasks of their own, and gives their results in the order that they were started.

use std::collections::{HashMap, VecDeque};

use tokio::task::JoinSet;

use super::queue::Entry;

/// Dropping it cancels the visits.
pub(super) struct InFlight<T> {
    started: VecDeque<Entry>,
    tasks: JoinSet<(i64, T)>,
    ended: HashMap<i64, T>,
}

impl<T> Default for InFlight<T> {
    fn default() -> Self {
        Self { started: VecDeque::new(), tasks: JoinSet::new(), ended: HashMap::new() }
    }
}

impl<T: Send + 'static> InFlight<T> {
    pub(super) fn len(&self) -> usize {
        self.started.len()
    }

    pub(super) fn last(&self) -> Option<&Entry> {
        self.started.back()
    }

    pub(super) fn push(&mut self, entry: Entry, visit: impl Future<Output = T> + Send + 'static) {
        let id = entry.id;
        self.tasks.spawn(async move { (id, visit.await) });
        self.started.push_back(entry);
    }

    /// The earliest visit, if it has ended.
    pub(super) fn pop_ended(&mut self) -> Option<(Entry, T)> {
        let result = self.ended.remove(&self.started.front()?.id)?;
        Some((self.started.pop_front()?, result))
    }

    /// Waits until the earliest visit has ended. Nothing is lost if this future is dropped.
    pub(super) async fn wait_for_first(&mut self) {
        while self.started.front().is_some_and(|first| !self.ended.contains_key(&first.id)) {
            match self.tasks.join_next().await {
                Some(Ok((id, result))) => drop(self.ended.insert(id, result)),
                Some(Err(error)) if error.is_panic() => {
                    std::panic::resume_unwind(error.into_panic())
                }
                // The runtime is shutting down, and is about to drop this task too.
                _ => std::future::pending().await,
            }
        }
    }
}
