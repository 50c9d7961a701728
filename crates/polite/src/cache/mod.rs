//! The two stores behind every cache: one in memory and one on disk. Both are bounded.

mod disk;
mod memory;

pub(crate) use self::disk::{DiskCache, origin_key};
pub use self::memory::{HeapSize, MemoryCache};
