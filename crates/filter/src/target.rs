//! Splits a row's URL into the host whose robots.txt applies, and the path that its rules are held against.

use std::borrow::Cow;

use gatepost_evidence::web_address;
use url::{Position, Url};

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
    pub(crate) fn of(url: &'u str) -> Option<Self> {
        Self::if_normal(url).or_else(|| Self::normalised(url))
    }

    /// The fast path, for the nearly all URLs that a parser would leave as they are.
    fn if_normal(url: &'u str) -> Option<Self> {
        let rest = url.strip_prefix("https://").or_else(|| url.strip_prefix("http://"))?;
        let host_len = rest.bytes().position(|byte| !IS_IN_HOST[usize::from(byte)])?;
        let (host, path) = rest.split_at_checked(host_len)?;
        // A last label that starts with a digit may be part of an address in an unusual notation.
        let last_label = host.bytes().rposition(|byte| byte == b'.').map_or(0, |dot| dot + 1);
        let is_normal = path.starts_with('/')
            && host.as_bytes().get(last_label).is_some_and(u8::is_ascii_lowercase)
            && !has_odd_bytes(rest.as_bytes(), host_len);
        is_normal.then(|| Self { host: host.into(), path: path.into() })
    }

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
fn has_odd_bytes(url: &[u8], path_start: usize) -> bool {
    const BLOCK: usize = 16;
    let any_odd = |bytes: &[u8]| {
        bytes.iter().zip(&bytes[1..]).fold(false, |found, (&byte, &next)| {
            let starts_odd_segment = (byte == b'/') & ((next == b'.') | (next == b'%'));
            found | (next <= b' ') | (next == b'\\') | starts_odd_segment
        })
    };
    // Blocks of a fixed size compile to a few vector instructions. The last one overlaps those before it.
    let Some(last) = url.last_chunk::<{ BLOCK + 1 }>() else { return any_odd(&url[path_start..]) };
    let blocks = url[path_start..].array_windows::<{ BLOCK + 1 }>().step_by(BLOCK);
    blocks.fold(any_odd(last), |found, block| found | any_odd(block))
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
