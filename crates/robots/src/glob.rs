//! Matches patterns with `*` and a closing `$`.
//!
//! Taking the leftmost place for each literal run is always right, so nothing backtracks.

use crate::scan;

/// Up to this length a plain search beats building a substring searcher, and its quadratic
/// worst case does not matter.
const SHORT_PATH: usize = 256;

pub(crate) fn matches(pattern: &[u8], path: &[u8]) -> bool {
    let unanchored = pattern.strip_suffix(b"$");
    let (pattern, is_anchored) = (unanchored.unwrap_or(pattern), unanchored.is_some());
    let mut star = if pattern.starts_with(b"/*") { 1 } else { scan::byte(pattern, 0, b'*') };
    if !has_prefix(path, &pattern[..star]) {
        return false;
    }
    let mut matched = star;
    if star == pattern.len() {
        return !is_anchored || matched == path.len();
    }
    loop {
        let start = star + 1;
        star = scan::byte(pattern, start, b'*');
        let run = &pattern[start..star];
        if is_anchored && star == pattern.len() {
            return path[matched..].ends_with(run);
        }
        match end_of_first(run, path, matched) {
            Some(_) if star == pattern.len() => return true,
            Some(end) => matched = end,
            None => return false,
        }
    }
}

#[inline(always)]
pub(crate) fn has_prefix(path: &[u8], prefix: &[u8]) -> bool {
    path.get(..prefix.len()).is_some_and(|start| scan::equal(start, prefix))
}

/// Where the first `run` in `path[from..]` ends.
#[inline(always)]
fn end_of_first(run: &[u8], path: &[u8], from: usize) -> Option<usize> {
    if path.len() - from > SHORT_PATH && run.len() > 1 {
        return memchr::memmem::find(&path[from..], run).map(|at| from + at + run.len());
    }
    // Look for a byte that is not a slash, which paths are full of.
    let offset = usize::from(matches!(run, [b'/', _, ..]));
    let Some(&needle) = run.get(offset) else { return Some(from) };
    let mut start = from;
    while start + run.len() <= path.len() {
        start = scan::byte(path, start + offset, needle) - offset;
        if has_prefix(&path[start..], run) {
            return Some(start + run.len());
        }
        start += 1;
    }
    None
}

/// A Bloom filter of a path's pairs of adjacent bytes. It rejects most patterns that cannot match,
/// without scanning the path for each.
pub(crate) struct PairFilter([u64; 64]);

impl PairFilter {
    pub(crate) fn of(paths: [&[u8]; 2]) -> Self {
        let mut bits = [0; 64];
        for pair in paths.iter().flat_map(|path| path.windows(2)) {
            bits[usize::from(pair[0] % 64)] |= 1 << (pair[1] % 64);
        }
        Self(bits)
    }

    pub(crate) fn rules_out(&self, pattern: &[u8]) -> bool {
        let pattern = pattern.strip_suffix(b"$").unwrap_or(pattern);
        // Similar patterns differ near their ends, so the test starts there.
        pattern.windows(2).rev().any(|pair| {
            !pair.contains(&b'*') && self.0[usize::from(pair[0] % 64)] & (1 << (pair[1] % 64)) == 0
        })
    }
}
