//! Splits a row's URL into the host whose robots.txt applies, and the path that its rules are held against.

use std::borrow::Cow;

use gatepost_evidence::web_address;
use url::{Position, Url};
use wide::u8x16;

/// The bytes of a host name that a URL parser leaves as they are.
const IS_IN_HOST: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0);
    while byte < 128 {
        table[byte as usize] = matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'.' | b'-');
        byte += 1;
    }
    table
};

#[derive(Debug, Eq, PartialEq)]
pub(crate) struct Target<'u> {
    /// In lower case and punycode, with its port unless that is the default.
    pub host: Cow<'u, str>,
    /// The path and the query.
    pub path: Cow<'u, str>,
}

impl<'u> Target<'u> {
    #[inline(always)]
    pub(crate) fn of(url: &'u str) -> Option<Self> {
        match Self::if_normal(url) {
            Some((host, path)) => Some(Self { host: host.into(), path: path.into() }),
            None => Self::normalised(url),
        }
    }

    /// The fast path, for the nearly all URLs that a parser would leave as they are. Returns the host and the path.
    #[inline(always)]
    fn if_normal(url: &str) -> Option<(&str, &str)> {
        let rest = url.strip_prefix("https://").or_else(|| url.strip_prefix("http://"))?;
        let host_len = rest.bytes().position(|byte| !IS_IN_HOST[usize::from(byte)])?;
        let (host, path) = rest.split_at_checked(host_len)?;
        // A last label that starts with a digit may be part of an address in an unusual notation.
        let last_label = host.bytes().rposition(|byte| byte == b'.').map_or(0, |dot| dot + 1);
        let is_normal = path.starts_with('/')
            && host.as_bytes().get(last_label).is_some_and(u8::is_ascii_lowercase)
            && !has_odd_bytes(rest.as_bytes(), host_len);
        is_normal.then_some((host, path))
    }

    #[cold]
    fn normalised(text: &str) -> Option<Self> {
        let text = text.trim_matches(|c: char| c.is_whitespace() || "\"'<>“”\u{FEFF}".contains(c));
        let url = Url::parse(text).ok().filter(Url::has_host).or_else(|| web_address(text).ok())?;
        let name = url.host_str().filter(|_| matches!(url.scheme(), "http" | "https"))?;
        let host = format!(
            "{}{}",
            name.trim_end_matches('.'),
            &url[Position::AfterHost..Position::AfterPort]
        );
        Some(Self {
            host: host.into(),
            path: url[Position::BeforePath..Position::AfterQuery].to_owned().into(),
        })
    }
}

/// Whether `url[path_start..]` has a space, a control character, a backslash or what may be a dot segment.
#[inline(always)]
fn has_odd_bytes(url: &[u8], path_start: usize) -> bool {
    const LANES: usize = 16;
    let odd_lanes = |block: &[u8; LANES + 1]| {
        let ([bytes @ .., _], [_, next @ ..]) = (*block, *block);
        let (bytes, next) = (u8x16::from_array(bytes), u8x16::from_array(next));
        let is = |lanes: u8x16, byte: u8| lanes.simd_eq(u8x16::splat(byte));
        let is_space_or_control = next.min(u8x16::splat(b' ')).simd_eq(next);
        is_space_or_control | is(next, b'\\') | is(bytes, b'/') & (is(next, b'.') | is(next, b'%'))
    };
    // The last block overlaps those before it. A URL shorter than a block is padded with a harmless letter.
    let last = url
        .last_chunk()
        .copied()
        .unwrap_or_else(|| std::array::from_fn(|at| url.get(at).copied().unwrap_or(b'a')));
    let blocks = url[path_start..].array_windows().step_by(LANES);
    blocks.fold(odd_lanes(&last), |found, block| found | odd_lanes(block)).to_bitmask() != 0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_fast_path_takes_no_url_with_a_dot_segment_or_a_backslash() {
        for odd in ["/../", "/%2e/", "\\", "\t"] {
            for (before, after) in (0..40).flat_map(|it| (0..20).map(move |after| (it, after))) {
                let url = format!("http://a.test/{}{odd}{}", "x".repeat(before), "y".repeat(after));
                assert_eq!(Target::if_normal(&url), None, "{url}");
                assert!(Target::if_normal(&url.replace(odd, "z")).is_some(), "{url}");
            }
        }
    }

    #[test]
    fn every_spelling_of_a_url_has_one_target() {
        let expected = Target { host: "xn--tee-6ka.test".into(), path: "/cart?a=1".into() };
        for url in [
            "https://xn--tee-6ka.test/cart?a=1",
            "HTTP://me:pw@XN--TEE-6KA.test.:80/cart?a=1#top",
            "https://xn--tee-6ka.test/docs/../cart?a=1",
            "https://xn--tee-6ka.test/docs/%2E%2e/cart?a=1",
            "https://xn--tee-6ka.test/docs\\..\\cart?a=1",
            "https://xn--tee-6ka.test/cart?a=1 ",
            " \"xn--tee-6ka.test/cart?a=1\"",
        ] {
            assert_eq!(Target::of(url).as_ref(), Some(&expected), "{url}");
        }
        assert_eq!(
            Target::of("https://München.test:8443").unwrap().host,
            "xn--mnchen-3ya.test:8443"
        );
        assert!(
            ["", "url", "ftp://a.test/", "/cart", "https:///", "mailto:a@b.test"]
                .iter()
                .all(|url| Target::of(url).is_none())
        );
    }
}
