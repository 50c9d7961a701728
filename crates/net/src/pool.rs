//! Keeps a session's idle connections, with one limit for all origins.

use std::collections::VecDeque;
use std::sync::{Mutex, MutexGuard, PoisonError};

use url::Origin;

use crate::connection::Connection;

/// This is well under the usual limit of 256 or 1,024 file descriptors.
const MAX_IDLE: usize = 64;

#[derive(Default)]
pub(crate) struct Pool {
    /// The least recently used connection comes first.
    idle: Mutex<VecDeque<(Origin, Connection)>>,
}

impl Pool {
    pub(crate) fn take(&self, origin: &Origin) -> Option<Connection> {
        let mut idle = self.lock();
        idle.retain(|(_, connection)| !connection.is_closed());
        let (origin, connection) =
            idle.iter().rposition(|(kept, _)| kept == origin).and_then(|at| idle.remove(at))?;
        idle.extend(connection.share().map(|shared| (origin, shared)));
        Some(connection)
    }

    pub(crate) fn put(&self, origin: Origin, connection: Connection) {
        let mut idle = self.lock();
        if connection.is_shared() {
            idle.retain(|(kept, _)| *kept != origin);
        }
        if idle.len() == MAX_IDLE {
            idle.pop_front();
        }
        idle.push_back((origin, connection));
    }

    /// Keeps others from using a shared connection that has failed.
    pub(crate) fn discard(&self, connection: &Connection) {
        self.lock().retain(|(_, kept)| !kept.is_same_as(connection));
    }

    fn lock(&self) -> MutexGuard<'_, VecDeque<(Origin, Connection)>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
