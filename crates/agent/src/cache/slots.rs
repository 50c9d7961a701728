//! One shared slot for each key. Those used longest ago go when memory is full, unless they are in use.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::{Arc, Mutex};

use super::lock;

const MAX_BYTES: usize = 64 << 20;
/// What a slot costs beside its content. It also bounds their number.
const SLOT_BYTES: usize = 4 << 10;
/// Slots fill after they are made, so they are weighed after every so many new ones.
const SWEEP_EVERY: usize = 16;

pub(crate) trait Weigh {
    /// Roughly, on the heap.
    fn bytes(&self) -> usize;
}

impl<T: Weigh> Weigh for tokio::sync::Mutex<T> {
    fn bytes(&self) -> usize {
        self.try_lock().map_or(0, |content| content.bytes())
    }
}

impl<T: Weigh> Weigh for Option<T> {
    fn bytes(&self) -> usize {
        self.as_ref().map_or(0, T::bytes)
    }
}

pub(crate) struct Slots<K, V>(Mutex<Table<K, V>>);

struct Table<K, V> {
    /// Each with the turn of its last use.
    slots: HashMap<K, (u64, Arc<V>)>,
    turn: u64,
    made: usize,
}

impl<K, V> Default for Slots<K, V> {
    fn default() -> Self {
        Self(Mutex::new(Table { slots: HashMap::new(), turn: 0, made: 0 }))
    }
}

impl<K: Eq + Hash, V: Default + Weigh> Slots<K, V> {
    pub(crate) fn get(&self, key: K) -> Arc<V> {
        let table = &mut *lock(&self.0);
        let is_new = !table.slots.contains_key(&key);
        (table.turn, table.made) = (table.turn + 1, table.made + usize::from(is_new));
        if is_new && table.made.is_multiple_of(SWEEP_EVERY) {
            table.sweep();
        }
        let (used, slot) = table.slots.entry(key).or_default();
        *used = table.turn;
        Arc::clone(slot)
    }
}

impl<K, V: Weigh> Table<K, V> {
    fn sweep(&mut self) {
        let mut weights = Vec::from_iter(
            self.slots.values().map(|(used, slot)| (*used, SLOT_BYTES + slot.bytes())),
        );
        let mut bytes: usize = weights.iter().map(|(_, bytes)| bytes).sum();
        if bytes > MAX_BYTES {
            weights.sort_unstable();
            let leaves_room = |&(_, weight): &(u64, usize)| {
                bytes -= weight;
                bytes <= MAX_BYTES / 4 * 3
            };
            let last_to_go = weights.into_iter().find(leaves_room).map_or(0, |(used, _)| used);
            self.slots.retain(|_, (used, slot)| *used > last_to_go || Arc::strong_count(slot) > 1);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Default)]
    struct Megabyte(Mutex<bool>);

    impl Weigh for Megabyte {
        fn bytes(&self) -> usize {
            1 << 20
        }
    }

    #[test]
    fn memory_is_bounded_and_what_is_in_use_or_often_used_stays() {
        let slots = Slots::<usize, Megabyte>::default();
        let held = slots.get(0);
        *lock(&slots.get(1).0) = true;
        (2..1000).for_each(|key| drop((slots.get(key), slots.get(1))));
        assert!(lock(&slots.0).slots.len() <= 64 + SWEEP_EVERY);
        assert!(Arc::ptr_eq(&held, &slots.get(0)) && *lock(&slots.get(1).0));
    }
}
