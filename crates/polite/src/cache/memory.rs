//! A map of shared values, bounded by their size. When it is full, it evicts the least recently
//! used values that nobody holds.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::{Arc, Mutex};

use crate::tasks::lock;

const MAX_BYTES: usize = 64 << 20;
/// What each entry is charged beside its content. This also bounds the number of entries.
const ENTRY_OVERHEAD_BYTES: usize = 4 << 10;
/// Callers fill a value after it is inserted, so all are measured again after this many inserts.
const INSERTS_PER_EVICTION: usize = 16;

pub trait HeapSize {
    /// Roughly how many bytes the value holds on the heap.
    fn heap_size(&self) -> usize;
}

impl<T: HeapSize> HeapSize for tokio::sync::Mutex<T> {
    fn heap_size(&self) -> usize {
        self.try_lock().map_or(0, |value| value.heap_size())
    }
}

impl<T: HeapSize> HeapSize for Option<T> {
    fn heap_size(&self) -> usize {
        self.as_ref().map_or(0, T::heap_size)
    }
}

impl<T: HeapSize> HeapSize for Arc<T> {
    fn heap_size(&self) -> usize {
        T::heap_size(self)
    }
}

pub struct MemoryCache<K, V>(Mutex<Table<K, V>>);

struct Table<K, V> {
    entries: HashMap<K, Entry<V>>,
    /// Counts look-ups, which puts the entries in order of use.
    clock: u64,
    inserts: usize,
}

struct Entry<V> {
    value: Arc<V>,
    last_used: u64,
}

impl<K, V> Default for MemoryCache<K, V> {
    fn default() -> Self {
        Self(Mutex::new(Table { entries: HashMap::new(), clock: 0, inserts: 0 }))
    }
}

impl<K: Eq + Hash, V: HeapSize> MemoryCache<K, V> {
    pub fn get_or_default(&self, key: K) -> Arc<V>
    where
        V: Default,
    {
        self.get_or_insert_with(key, V::default)
    }

    pub fn get_or_insert_with(&self, key: K, make: impl FnOnce() -> V) -> Arc<V> {
        let table = &mut *lock(&self.0);
        if !table.entries.contains_key(&key) {
            table.inserts += 1;
            if table.inserts.is_multiple_of(INSERTS_PER_EVICTION) {
                table.evict();
            }
        }
        let new = || Entry { value: Arc::new(make()), last_used: 0 };
        let entry = table.entries.entry(key).or_insert_with(new);
        table.clock += 1;
        entry.last_used = table.clock;
        Arc::clone(&entry.value)
    }
}

impl<K, V: HeapSize> Table<K, V> {
    /// If the cache is over its limit, shrinks it to three quarters of that.
    fn evict(&mut self) {
        let size = |entry: &Entry<V>| ENTRY_OVERHEAD_BYTES + entry.value.heap_size();
        let mut total: usize = self.entries.values().map(size).sum();
        if total <= MAX_BYTES {
            return;
        }
        let mut by_age = Vec::from_iter(self.entries.values().map(|it| (it.last_used, size(it))));
        by_age.sort_unstable();
        let newest_to_evict = by_age.into_iter().find_map(|(last_used, bytes)| {
            total = total.saturating_sub(bytes);
            (total <= MAX_BYTES / 4 * 3).then_some(last_used)
        });
        self.entries.retain(|_, entry| {
            Some(entry.last_used) > newest_to_evict || Arc::strong_count(&entry.value) > 1
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Default)]
    struct Megabyte(Mutex<bool>);

    impl HeapSize for Megabyte {
        fn heap_size(&self) -> usize {
            1 << 20
        }
    }

    #[test]
    fn memory_is_bounded_and_what_is_in_use_or_often_used_stays() {
        let cache = MemoryCache::<usize, Megabyte>::default();
        let get = |key| cache.get_or_default(key);
        let held = get(0);
        *lock(&get(1).0) = true;
        (2..1000).for_each(|key| drop((get(key), get(1))));
        assert!(lock(&cache.0).entries.len() <= 64 + INSERTS_PER_EVICTION);
        assert!(Arc::ptr_eq(&held, &get(0)) && *lock(&get(1).0));
    }
}
