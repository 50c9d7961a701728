//! Prepares fetched bytes for parsing: applies the size limit, converts UTF-16, and drops a byte-order mark.

use std::borrow::Cow;

use crate::Options;

const UTF8_BOM: &[u8] = b"\xEF\xBB\xBF";

pub(crate) struct DecodedFile<'a> {
    pub text: Cow<'a, [u8]>,
    pub is_truncated: bool,
}

pub(crate) fn decode<'a>(bytes: &'a [u8], options: &Options) -> DecodedFile<'a> {
    let (kept, rest) = bytes.split_at(bytes.len().min(options.max_bytes));
    let unit = utf16_unit(kept).filter(|_| options.dialect.traits().reads_editor_artefacts);
    let mut text = match unit {
        Some(unit) => Cow::Owned(from_utf16(kept, unit)),
        None => Cow::Borrowed(without_bom(kept)),
    };
    let cuts_a_line = rest.first().is_some_and(|next| !matches!(next, b'\n' | b'\r'));
    if cuts_a_line {
        let whole_lines = memchr::memrchr2(b'\n', b'\r', &text).map_or(0, |end| end + 1);
        match &mut text {
            Cow::Borrowed(text) => *text = &text[..whole_lines],
            Cow::Owned(text) => text.truncate(whole_lines),
        }
    }
    DecodedFile { text, is_truncated: !rest.is_empty() }
}

/// Also skips the first one or two bytes of an incomplete mark, as Google's conformance cases require.
fn without_bom(bytes: &[u8]) -> &[u8] {
    &bytes[bytes.iter().zip(UTF8_BOM).take_while(|(a, b)| a == b).count()..]
}

/// How to read a code unit, if the text starts with a UTF-16 mark or two ASCII units.
fn utf16_unit(bytes: &[u8]) -> Option<fn([u8; 2]) -> u16> {
    match bytes {
        [0xFF, 0xFE, ..] | [1..0x80, 0, 1..0x80, 0, ..] => Some(u16::from_le_bytes),
        [0xFE, 0xFF, ..] | [0, 1..0x80, 0, 1..0x80, ..] => Some(u16::from_be_bytes),
        _ => None,
    }
}

fn from_utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Vec<u8> {
    let units = bytes.as_chunks().0.iter().copied().map(unit).skip_while(|&unit| unit == 0xFEFF);
    let chars = char::decode_utf16(units).map(|it| it.unwrap_or(char::REPLACEMENT_CHARACTER));
    String::from_iter(chars).into_bytes()
}
