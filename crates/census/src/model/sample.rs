//! Stratified sampling. A sample depends only on the names and the seed, not on their order.

use std::collections::BinaryHeap;

use sha2::{Digest, Sha256};

/// The last rank of each band but the last. Domains without a rank are a band of their own.
const BAND_ENDS: [u32; 4] = [1_000, 10_000, 100_000, 1_000_000];
pub(crate) const BAND_NAMES: [&str; 6] =
    ["1-1000", "1001-10000", "10001-100000", "100001-1000000", "1000001-", "unranked"];

pub(crate) type PerBand<T> = [T; BAND_NAMES.len()];

pub(crate) fn band_of(rank: Option<u32>) -> usize {
    rank.map_or(BAND_NAMES.len() - 1, |rank| BAND_ENDS.partition_point(|&end| end < rank))
}

/// Returns the hash that decides a domain's place in samples and shards.
pub(crate) fn seeded_hash(seed: &[u8], name: &str) -> u64 {
    let hash = Sha256::new().chain_update(seed).chain_update(name).finalize();
    hash.iter().take(8).fold(0, |number, &byte| number << 8 | u64::from(byte))
}

/// Draws a random sample in one pass, by keeping the domains with the lowest hashes.
pub(crate) struct Sampler {
    size: usize,
    seed: Vec<u8>,
    lowest: BinaryHeap<(u64, i64)>,
}

impl Sampler {
    pub(crate) fn new(size: usize, seed: u64) -> Self {
        Self { size, seed: seed.to_be_bytes().into(), lowest: BinaryHeap::new() }
    }

    /// Makes a sampler that is independent of the sample which chose the census's own domains.
    pub(crate) fn within_census(size: usize, seed: u64) -> Self {
        let mut sampler = Self::new(size, seed);
        sampler.seed.extend(b"within");
        sampler
    }

    pub(crate) fn offer(&mut self, name: &str, id: i64) {
        self.lowest.push((seeded_hash(&self.seed, name), id));
        if self.lowest.len() > self.size {
            self.lowest.pop();
        }
    }

    /// Returns the ids that were drawn, the lowest hash first.
    pub(crate) fn into_ids(self) -> impl Iterator<Item = i64> {
        self.lowest.into_sorted_vec().into_iter().map(|(_, id)| id)
    }
}

/// Splits `size` equally, so that small strata are measured well. Any excess goes to the others.
pub(crate) fn allocate_equally<const N: usize>(size: usize, populations: [usize; N]) -> [usize; N] {
    let mut smallest_first: Vec<usize> = (0..populations.len()).collect();
    smallest_first.sort_by_key(|&band| populations[band]);
    let (mut shares, mut left) = ([0; N], size);
    for (nth, band) in smallest_first.into_iter().enumerate() {
        shares[band] = populations[band].min(left / (populations.len() - nth));
        left -= shares[band];
    }
    shares
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_band_includes_its_last_rank() {
        let names =
            [Some(1000), Some(1001), Some(1_000_001), None].map(|rank| BAND_NAMES[band_of(rank)]);
        assert_eq!(names, ["1-1000", "1001-10000", "1000001-", "unranked"]);
    }

    #[test]
    fn shares_are_equal_as_far_as_the_bands_allow() {
        let million = [1000, 9000, 90_000, 900_000, 0, 0];
        assert_eq!(allocate_equally(402, million), [100, 100, 101, 101, 0, 0]);
        assert_eq!(allocate_equally(7000, million), [1000, 2000, 2000, 2000, 0, 0]);
        assert_eq!(allocate_equally(usize::MAX, million), million);
    }

    /// Stored samples and shards must be drawn the same by every later version.
    #[test]
    fn a_seeded_hash_is_the_start_of_a_sha256() {
        assert_eq!(seeded_hash(b"a", "bc"), 0xba78_16bf_8f01_cfea);
    }
}
