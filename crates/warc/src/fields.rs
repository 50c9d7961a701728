//! The `name: value` lines at the start of a WARC record, and of the HTTP message inside one.

use std::borrow::Cow;

use memchr::memchr_iter;

/// A first line, and the fields that follow it.
#[derive(Debug, Default)]
pub struct Fields<'a>(Cow<'a, str>);

impl<'a> Fields<'a> {
    /// Splits `bytes` at its first empty line. Lines may end in CRLF or in LF.
    pub(crate) fn split(bytes: &'a [u8]) -> Option<(Self, &'a [u8])> {
        let len = Self::len_in(bytes)?;
        Some((Self::new(&bytes[..len]), &bytes[len..]))
    }

    /// The length of the fields at the start of `bytes`, with the empty line after them.
    pub(crate) fn len_in(bytes: &[u8]) -> Option<usize> {
        memchr_iter(b'\n', bytes).find_map(|at| match bytes[at + 1..] {
            [b'\n', ..] => Some(at + 2),
            [b'\r', b'\n', ..] => Some(at + 3),
            _ => None,
        })
    }

    pub(crate) fn new(bytes: &'a [u8]) -> Self {
        // Checking first is several times as fast as the lossy conversion.
        let text = str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::from);
        let is_folded = |at: usize| matches!(bytes.get(at + 1), Some(b' ' | b'\t'));
        if !memchr_iter(b'\n', bytes).any(is_folded) {
            return Self(text);
        }
        Self(text.replace("\r\n", "\n").replace("\n ", " ").replace("\n\t", " ").into())
    }

    pub(crate) fn first_line(&self) -> &str {
        self.0.lines().next().unwrap_or_default()
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        let pairs = self.0.lines().skip(1).filter_map(|line| line.split_once(':'));
        pairs.map(|(name, value)| (name.trim_ascii(), value.trim_ascii()))
    }

    /// The first value of a field, whose name may be in any case.
    pub fn get(&self, name: &str) -> Option<&str> {
        let mut starts = memchr_iter(b'\n', self.0.as_bytes()).map(|at| &self.0[at + 1..]);
        starts.find_map(|rest| {
            let (found, rest) = rest.split_at_checked(name.len())?;
            let value = rest.strip_prefix(':').filter(|_| found.eq_ignore_ascii_case(name))?;
            Some(value.lines().next().unwrap_or_default().trim_ascii())
        })
    }
}
