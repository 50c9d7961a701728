//! Vectorised byte searches, inlined because most lines and paths fit in one or two steps.

use wide::{bytemuck, i8x16};

const LANES: usize = 16;

#[inline(always)]
fn load(bytes: &[u8; LANES]) -> i8x16 {
    bytemuck::cast(*bytes)
}

#[inline(always)]
fn is(lanes: i8x16, byte: u8) -> i8x16 {
    lanes.simd_eq(splat(byte))
}

#[inline(always)]
fn splat(byte: u8) -> i8x16 {
    i8x16::splat(byte.cast_signed())
}

/// Returns a bit for each of the up to 16 bytes from `start`, which is set if `test` matches the byte.
#[inline(always)]
fn marks_at(bytes: &[u8], start: usize, test: impl Fn(i8x16) -> i8x16) -> u32 {
    let rest = &bytes[start..];
    if let Some(chunk) = rest.first_chunk() {
        test(load(chunk)).to_bitmask()
    } else if let Some(chunk) = bytes.last_chunk() {
        // Read the last full chunk, and shift out what came before.
        test(load(chunk)).to_bitmask() >> (LANES - rest.len())
    } else {
        test(padded(rest)).to_bitmask() & ((1 << rest.len()) - 1)
    }
}

/// The position of the first byte at or after `from` that `test` marks and `accept` takes, or else
/// the length.
#[inline(always)]
fn find_where(
    bytes: &[u8],
    from: usize,
    test: impl Fn(i8x16) -> i8x16,
    mut accept: impl FnMut(usize) -> bool,
) -> usize {
    let mut start = from;
    while start < bytes.len() {
        let mut marks = marks_at(bytes, start, &test);
        while marks != 0 {
            let at = start + marks.trailing_zeros() as usize;
            if accept(at) {
                return at;
            }
            marks &= marks - 1;
        }
        start += LANES;
    }
    bytes.len()
}

#[inline(always)]
fn find(bytes: &[u8], from: usize, test: impl Fn(i8x16) -> i8x16) -> usize {
    find_where(bytes, from, test, |_| true)
}

/// Loads fewer than 16 bytes, padded with zeros. It uses overlapping loads, since copying the bytes
/// into a buffer would stall the vector load that follows.
#[inline(always)]
fn padded(bytes: &[u8]) -> i8x16 {
    let len = bytes.len();
    let word: u128 = if let (Some(&first), Some(&last)) = (bytes.first_chunk(), bytes.last_chunk())
    {
        u128::from(u64::from_le_bytes(first))
            | u128::from(u64::from_le_bytes(last)) << (8 * (len - 8))
    } else if let (Some(&first), Some(&last)) = (bytes.first_chunk(), bytes.last_chunk()) {
        (u64::from(u32::from_le_bytes(first))
            | u64::from(u32::from_le_bytes(last)) << (8 * (len - 4)))
            .into()
    } else {
        bytes.iter().rev().fold(0_u32, |word, &byte| word << 8 | u32::from(byte)).into()
    };
    bytemuck::cast([(word as u64).to_le(), ((word >> 64) as u64).to_le()])
}

/// `==` without a call to `memcmp`, which costs more than comparing a short text does.
#[inline(always)]
pub(crate) fn equal(one: &[u8], other: &[u8]) -> bool {
    #[inline(always)]
    fn ends_equal<const N: usize>(one: &[u8], other: &[u8]) -> bool {
        one.last_chunk::<N>() == other.last_chunk() && one.first_chunk::<N>() == other.first_chunk()
    }
    match one.len() {
        len if len != other.len() => false,
        0 => true,
        1 => one[0] == other[0],
        2..4 => ends_equal::<2>(one, other),
        4..8 => ends_equal::<4>(one, other),
        8..=16 => ends_equal::<8>(one, other),
        _ => ends_equal::<16>(one, other) && one == other,
    }
}

/// Finds a CR or LF.
#[inline(always)]
pub(crate) fn line_end(bytes: &[u8], from: usize) -> usize {
    // memchr is slower to start, and faster once it runs.
    let near = bytes.len().min(from + 4 * LANES);
    match find(&bytes[..near], from, |lanes| is(lanes, b'\n') | is(lanes, b'\r')) {
        end if end < near => end,
        _ => memchr::memchr2(b'\n', b'\r', &bytes[near..]).map_or(bytes.len(), |end| near + end),
    }
}

/// Finds the first special byte that `accept` takes. The special bytes are those that may need escaping
/// in a path: controls, the space, all of non-ASCII, and ``!"#$%&'()*<>?\^`{|}~``.
#[inline(always)]
pub(crate) fn special(bytes: &[u8], from: usize, accept: impl FnMut(usize) -> bool) -> usize {
    let is_special = |lanes: i8x16| {
        // As signed bytes, all of non-ASCII lies below the plus sign too.
        let outside = lanes.simd_lt(splat(b'+')) | lanes.simd_gt(splat(b'z'));
        // `<` and `>` differ in this bit alone, and so do `\` and `^`.
        let paired = lanes | splat(2);
        outside | is(paired, b'>') | is(paired, b'^') | is(lanes, b'?') | is(lanes, b'`')
    };
    find_where(bytes, from, is_special, accept)
}

#[inline(always)]
pub(crate) fn byte(bytes: &[u8], from: usize, byte: u8) -> usize {
    find(bytes, from, |lanes| is(lanes, byte))
}

/// Finds any of three bytes.
#[inline(always)]
pub(crate) fn any_of(bytes: &[u8], from: usize, [a, b, c]: [u8; 3]) -> usize {
    find(bytes, from, |lanes| is(lanes, a) | is(lanes, b) | is(lanes, c))
}

/// Calls `visit` with each position from `from` on that holds any of three bytes.
#[inline(always)]
pub(crate) fn for_each_of(
    bytes: &[u8],
    from: usize,
    [a, b, c]: [u8; 3],
    mut visit: impl FnMut(usize),
) {
    find_where(
        bytes,
        from,
        |lanes| is(lanes, a) | is(lanes, b) | is(lanes, c),
        #[inline(always)]
        |at| {
            visit(at);
            false
        },
    );
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn texts_that_differ_in_any_one_byte_are_not_equal() {
        for len in 0..50 {
            let text = vec![b'a'; len];
            assert!(equal(&text, &text));
            for at in 0..len {
                let mut other = text.clone();
                other[at] = b'b';
                assert!(!equal(&text, &other));
            }
        }
    }

    #[test]
    fn finds_a_byte_at_every_offset_of_every_short_length() {
        for len in 0..50 {
            for from in 0..=len {
                assert_eq!(special(&vec![b'a'; len], from, |_| true), len);
                for at in 0..len {
                    let mut bytes = vec![b'a'; len];
                    bytes[at] = 0xC3;
                    assert_eq!(special(&bytes, from, |_| true), if at >= from { at } else { len });
                }
            }
        }
    }
}
