//! What is remembered of sites, in memory and on disk. Both are bounded.

mod disk;
mod slots;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub(crate) use self::disk::Disk;
pub(crate) use self::slots::{Slots, Weigh};

/// Nothing behind these locks can be left half done by a panic.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
