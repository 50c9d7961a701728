//! Where a token stands in the vocabulary's hash table. The build script shares this file.

/// There are 2.6 slots for each token, so that a search soon meets an empty one.
pub(crate) const COUNT: usize = 1 << 18;
pub(crate) const EMPTY: u32 = u32::MAX;

/// The slots to try, in order.
pub(crate) fn of(token: &[u8]) -> impl Iterator<Item = usize> {
    let first = xxhash_rust::xxh3::xxh3_64(token) as usize % COUNT;
    (first..COUNT).chain(0..first)
}
