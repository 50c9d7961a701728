//! Vectorised byte searches, inlined because most lines and paths fit in one or two steps.

use wide::i8x16;

pub(crate) const LANES: usize = 16;

#[inline(always)]
fn load(bytes: &[u8; LANES]) -> i8x16 {
    i8x16::from_array(bytes.map(u8::cast_signed))
}

#[inline(always)]
fn is(lanes: i8x16, byte: u8) -> i8x16 {
    lanes.simd_eq(splat(byte))
}

#[inline(always)]
fn splat(byte: u8) -> i8x16 {
    i8x16::splat(byte.cast_signed())
}

/// The position of the first byte at or after `from` that `test` marks, or else the length.
#[inline(always)]
fn find(bytes: &[u8], from: usize, test: impl Fn(i8x16) -> i8x16) -> usize {
    let marks = |chunk: &[u8; LANES]| test(load(chunk)).to_bitmask();
    let mut at = from;
    while let Some(chunk) = bytes.get(at..).and_then(<[u8]>::first_chunk) {
        match marks(chunk) {
            0 => at += LANES,
            found => return at + found.trailing_zeros() as usize,
        }
    }
    let tail = bytes.get(at..).unwrap_or_default();
    let found = match bytes.last_chunk() {
        // Read the last full chunk again, and shift out what came before the tail.
        Some(chunk) => marks(chunk) >> (LANES - tail.len()),
        None => {
            let mut padded = [0; LANES];
            padded[..tail.len()].copy_from_slice(tail);
            marks(&padded)
        }
    };
    (at + found.trailing_zeros() as usize).min(bytes.len())
}

/// Finds a CR or LF.
#[inline(always)]
pub(crate) fn line_end(bytes: &[u8], from: usize) -> usize {
    find(bytes, from, |lanes| is(lanes, b'\n') | is(lanes, b'\r'))
}

/// Finds a byte that may not stand for itself in a path: a control, a space, anything non-ASCII,
/// or one of ``!"#$%&'()*<>?\^`{|}~``.
#[inline(always)]
pub(crate) fn special(bytes: &[u8], from: usize) -> usize {
    find(bytes, from, |lanes| {
        // As signed bytes, all of non-ASCII lies below the plus sign too.
        let outside = lanes.simd_lt(splat(b'+')) | lanes.simd_gt(splat(b'z'));
        // `<` and `>` differ in this bit alone, and so do `\` and `^`.
        let paired = lanes | splat(2);
        outside | is(paired, b'>') | is(paired, b'^') | is(lanes, b'?') | is(lanes, b'`')
    })
}

/// Finds `byte`.
#[inline(always)]
pub(crate) fn byte(bytes: &[u8], from: usize, byte: u8) -> usize {
    find(bytes, from, |lanes| is(lanes, byte))
}

/// Finds any of three bytes.
#[inline(always)]
pub(crate) fn any_of(bytes: &[u8], from: usize, [a, b, c]: [u8; 3]) -> usize {
    find(bytes, from, |lanes| is(lanes, a) | is(lanes, b) | is(lanes, c))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_a_byte_at_every_offset_of_every_short_length() {
        for len in 0..50 {
            for from in 0..=len {
                assert_eq!(special(&vec![b'a'; len], from), len);
                for at in 0..len {
                    let mut bytes = vec![b'a'; len];
                    bytes[at] = 0xC3;
                    assert_eq!(special(&bytes, from), if at >= from { at } else { len });
                }
            }
        }
    }
}
