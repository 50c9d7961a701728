//! Reads the space-separated fields of a log line.

use std::borrow::Cow;

pub(super) struct Cursor<'a>(pub &'a str);

impl<'a> Cursor<'a> {
    pub(super) fn word(&mut self) -> Option<&'a str> {
        let end = self.0.bytes().position(|byte| byte == b' ').unwrap_or(self.0.len());
        Some(self.take(end, 1)).filter(|word| !word.is_empty())
    }

    /// Reads a quoted field and unescapes it. If the closing quote is missing, it runs to the end of the line.
    pub(super) fn quoted(&mut self) -> Option<Cow<'a, str>> {
        self.0 = self.0.strip_prefix('"')?;
        let (bytes, mut from, mut has_escapes) = (self.0.as_bytes(), 0, false);
        let end = loop {
            let rest = bytes.get(from..).unwrap_or_default();
            let Some(at) = memchr::memchr2(b'"', b'\\', rest) else { break bytes.len() };
            match bytes[from + at..] {
                [b'"'] | [b'"', b' ' | b'\t', ..] => break from + at,
                // Some servers do not escape a quote.
                [b'"', ..] => from += at + 1,
                _ => (from, has_escapes) = (from + at + 2, true),
            }
        };
        let text = self.take(end, 2);
        Some(match text {
            "-" => Cow::Borrowed(""),
            _ if has_escapes => unescaped(text).into(),
            _ => text.into(),
        })
    }

    /// Returns the first `len` bytes, and skips the `gap` bytes after them.
    fn take(&mut self, len: usize, gap: usize) -> &'a str {
        let taken = &self.0[..len];
        self.0 = self.0.get(len + gap..).unwrap_or_default();
        taken
    }
}

/// nginx writes `\x22`, and Apache `\"`.
pub(super) fn unescaped(text: &str) -> String {
    let (mut rest, mut plain) = (text.as_bytes(), Vec::with_capacity(text.len()));
    loop {
        let (byte, len) = match *rest {
            [] => return String::from_utf8_lossy(&plain).into_owned(),
            [b'\\', b'x', high, low, ..] if let Some(byte) = hex_byte(high, low) => (byte, 4),
            [b'\\', b't', ..] => (b'\t', 2),
            [b'\\', byte @ (b'"' | b'\\' | b'\''), ..] => (byte, 2),
            [byte, ..] => (byte, 1),
        };
        plain.push(byte);
        rest = &rest[len..];
    }
}

pub(super) fn hex_byte(high: u8, low: u8) -> Option<u8> {
    let digit = |byte| char::from(byte).to_digit(16);
    u8::try_from(digit(high)? * 16 + digit(low)?).ok()
}

/// A connection that ended before any answer has `-1`, `-` or `000`.
pub(super) fn status(text: &str) -> Option<u16> {
    let status = if matches!(text, "-" | "-1") { 0 } else { whole_number(text)? };
    (status < 1000).then_some(status)
}

pub(super) fn size(text: &str) -> Option<usize> {
    if text == "-" { Some(0) } else { whole_number(text) }
}

/// A table that has passed through pandas or BigQuery has `200.0`.
#[inline]
fn whole_number<T: std::str::FromStr>(text: &str) -> Option<T> {
    text.parse().ok().or_else(|| text.trim_end_matches('0').strip_suffix('.')?.parse().ok())
}
