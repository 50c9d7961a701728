//! The part of a URL that rules are compared with: path and query, without the fragment.

use std::borrow::Cow;

use crate::dialect::{Escapes, Traits};
use crate::{escape, scan};

pub(crate) struct Path<'a> {
    /// It always starts with a slash.
    bytes: Cow<'a, [u8]>,
    /// The same with `%2F` and `%3A` decoded in the query, if that differs.
    decoded: Option<Vec<u8>>,
    /// False only if it holds neither `?` nor `&`.
    pub may_have_query: bool,
}

impl<'a> Path<'a> {
    /// Takes a URL or a path. Nothing is validated, and text that has no path is taken as `/`.
    #[inline(always)]
    pub(crate) fn of(url: &'a [u8], traits: &Traits) -> Self {
        let is_canonical = traits.escapes == Escapes::Canonical;
        let start = match url {
            [b'/', b'/', ..] if !is_canonical => authority_end(url, 2, traits),
            [b'/', ..] => 0,
            [b'h', b't', b't', b'p', b's', b':', b'/', b'/', ..] => authority_end(url, 8, traits),
            _ => authority_end(url, scheme_len(url), traits),
        };
        let (mut needs_escaping, mut may_have_query) = (false, false);
        let end = scan::special(url, start, |at| {
            needs_escaping |= is_canonical && url[at] != b'#' && !is_plain(url[at]);
            may_have_query = true;
            url[at] == b'#'
        });
        let given = &url[start..end];
        if !needs_escaping && given.starts_with(b"/") {
            return Self { bytes: Cow::Borrowed(given), decoded: None, may_have_query };
        }
        Self::rewritten(given, needs_escaping)
    }

    #[cold]
    fn rewritten(given: &[u8], needs_escaping: bool) -> Self {
        let mut bytes = Vec::with_capacity(given.len() + 8);
        bytes.extend((!given.starts_with(b"/")).then_some(b'/'));
        if !needs_escaping {
            bytes.extend(given);
            return Self { bytes: Cow::Owned(bytes), decoded: None, may_have_query: true };
        }
        escape::push_canonical(&mut bytes, given);
        let decoded = escape::with_query_separators_decoded(&bytes);
        Self { bytes: Cow::Owned(bytes), decoded, may_have_query: true }
    }

    pub(crate) fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// What a pattern that holds a `?` is compared with.
    pub(crate) fn with_decoded_query(&self) -> &[u8] {
        self.decoded.as_deref().unwrap_or(&self.bytes)
    }
}

/// Whether a byte that [`scan::special`] stops at needs no escaping after all.
#[inline(always)]
pub(crate) fn is_plain(byte: u8) -> bool {
    matches!(byte, b'?' | b'&' | b'!' | b'~' | b'\'' | b'(' | b')')
}

fn scheme_len(url: &[u8]) -> usize {
    let slash = scan::any_of(url, 0, *b"/?;");
    if url[..slash].ends_with(b":") && url[slash..].starts_with(b"//") { slash + 2 } else { 0 }
}

#[inline(always)]
fn authority_end(url: &[u8], from: usize, traits: &Traits) -> usize {
    let end = scan::any_of(url, from, *b"/?#");
    match traits.escapes {
        Escapes::Canonical => end,
        // Google lets a `;` start the path too.
        Escapes::RulesOnly => scan::byte(&url[..end], from, b';'),
    }
}
