//! Normalises percent-encoding, so that two spellings of one path compare as equal bytes.
//!
//! In the canonical form a byte is escaped, in upper case, only if no URI may hold it, if it is a
//! literal `*` or `$`, or if it is reserved and was escaped as given.

use crate::dialect::{Escapes, Traits};
use crate::scan;

/// Appends a rule's value in the form in which the dialect compares it.
pub(crate) fn push_pattern(out: &mut Vec<u8>, value: &[u8], traits: &Traits) {
    let start = out.len();
    match traits.escapes {
        Escapes::RulesOnly => return push_non_ascii_escaped(out, value),
        Escapes::Canonical if traits.has_wildcards => {
            let unanchored = value.strip_suffix(b"$");
            let literals = unanchored.unwrap_or(value).split(|&byte| byte == b'*');
            for (nth, literal) in literals.enumerate() {
                out.extend((nth > 0).then_some(b'*'));
                push_canonical(out, literal);
            }
            out.extend(unanchored.map(|_| b'$'));
        }
        Escapes::Canonical => push_canonical(out, value),
    }
    if let Some(decoded) = with_query_separators_decoded(&out[start..]) {
        out.truncate(start);
        out.extend(decoded);
    }
}

/// Appends text that holds no wildcard, in the canonical form.
pub(crate) fn push_canonical(out: &mut Vec<u8>, mut text: &[u8]) {
    loop {
        let (plain, rest) = text.split_at(scan::special(text, 0, |_| true));
        out.extend_from_slice(plain);
        text = rest;
        let Some(&first) = text.first() else { return };
        let (byte, len) = unescape(text).map_or((first, 1), |byte| (byte, 3));
        let is_reserved_escape = len == 3 && b"%:/?#[]@!&'()+,;=".contains(&byte);
        if is_reserved_escape || !byte.is_ascii_graphic() || br#"*$"<>\^`{|}"#.contains(&byte) {
            push_escaped(out, byte);
        } else {
            out.push(byte);
        }
        text = &text[len..];
    }
}

/// RFC 9309's table treats `?u=https://x` and `?u=https%3A%2F%2Fx` as one URL. This turns the
/// second into the first, and returns `None` if the query has no such escape.
pub(crate) fn with_query_separators_decoded(canonical: &[u8]) -> Option<Vec<u8>> {
    let (path, mut query) = canonical.split_at(memchr::memchr(b'?', canonical)?);
    let separator = |text: &[u8]| unescape(text).filter(|byte| matches!(byte, b'/' | b':'));
    query.windows(3).find_map(separator)?;
    let mut out = path.to_vec();
    while let Some(&first) = query.first() {
        let (byte, len) = separator(query).map_or((first, 1), |byte| (byte, 3));
        out.push(byte);
        query = &query[len..];
    }
    Some(out)
}

fn push_non_ascii_escaped(out: &mut Vec<u8>, mut text: &[u8]) {
    while let Some(&first) = text.first() {
        let escaped = unescape(text);
        match escaped {
            Some(byte) => push_escaped(out, byte),
            None if first.is_ascii() => out.push(first),
            None => push_escaped(out, first),
        }
        text = &text[if escaped.is_some() { 3 } else { 1 }..];
    }
}

/// Whether `text` starts with an escape that every dialect leaves as it is.
#[inline(always)]
pub(crate) fn is_canonical_escape(text: &[u8]) -> bool {
    matches!(text, [b'%', b'2', b'0', ..] | [b'%', b'8' | b'9' | b'A'..=b'F', b'0'..=b'9' | b'A'..=b'F', ..])
}

/// The byte that a leading `%XX` stands for.
pub(crate) fn unescape(text: &[u8]) -> Option<u8> {
    let [b'%', high, low, ..] = *text else { return None };
    let digit = |byte: u8| char::from(byte).to_digit(16).map(|value| value as u8);
    Some(digit(high)? << 4 | digit(low)?)
}

fn push_escaped(out: &mut Vec<u8>, byte: u8) {
    const HEX: &[u8; 16] = b"0123456789ABCDEF";
    out.extend([b'%', HEX[usize::from(byte >> 4)], HEX[usize::from(byte & 15)]]);
}
