//! The cookies of one chain of redirects. Some chains, such as a round trip to a sign-in service,
//! end only if their cookies are sent back.

use cookie_store::{CookieStore, RawCookie};
use hyper::header::{HeaderMap, HeaderValue, SET_COOKIE};
use url::Url;

#[derive(Default)]
pub(crate) struct Cookies(CookieStore);

impl Cookies {
    pub(crate) fn store(&mut self, url: &Url, headers: &HeaderMap) {
        for header in headers.get_all(SET_COOKIE) {
            // Each byte is read as one character, so that a value in any encoding goes back as it came.
            let text = String::from_iter(header.as_bytes().iter().map(|&byte| char::from(byte)));
            let Ok(mut cookie) = RawCookie::parse(text) else { continue };
            if let Some(suffix) =
                cookie.domain().map(str::to_lowercase).filter(|it| psl::domain_str(it).is_none())
            {
                // RFC 6265 lets a public suffix set a cookie for itself alone.
                if url.host_str() != Some(&suffix) {
                    continue;
                }
                cookie.unset_domain();
            }
            // A browser ignores a cookie for another domain too.
            let _ = self.0.insert_raw(&cookie, url);
        }
    }

    pub(crate) fn header_for(&self, url: &Url) -> Option<HeaderValue> {
        let mut cookies = self.0.matches(url);
        // The longest path comes first, as in a browser, and the name makes the order repeatable.
        cookies.sort_by_key(|it| (std::cmp::Reverse(it.path.len()), it.name(), it.value()));
        let pairs =
            Vec::from_iter(cookies.iter().map(|it| format!("{}={}", it.name(), it.value())));
        let bytes = Vec::from_iter(pairs.join("; ").chars().map(|c| c as u8));
        HeaderValue::from_bytes(&bytes).ok().filter(|value| !value.is_empty())
    }
}

#[test]
fn a_cookie_reaches_its_domain_and_never_a_public_suffix() {
    for (from, cookie, to, is_sent) in [
        (
            "https://idp.tea.test/a/b",
            "s=é; Domain=.Tea.test; Path=/",
            "https://www.tea.test/",
            true,
        ),
        ("https://idp.tea.test/", "s=é", "https://www.tea.test/", false),
        ("https://tea.test/", "s=é; Domain=cups.test", "https://cups.test/", false),
        ("https://tea.test/", "s=é; Domain=test", "https://cups.test/", false),
        ("https://tea.co.uk/", "s=é; Domain=co.uk", "https://cups.co.uk/", false),
        ("https://tea.github.io/", "s=é; Domain=github.io", "https://cups.github.io/", false),
        ("https://github.io/", "s=é; Domain=github.io", "https://cups.github.io/", false),
        ("https://github.io/", "s=é; Domain=github.io", "https://github.io/", true),
        ("https://tea.test/", "s=é; Secure", "http://tea.test/", false),
        ("https://tea.test/", "s=é; Max-Age=0", "https://tea.test/", false),
    ] {
        let (mut cookies, value) = (Cookies::default(), HeaderValue::from_bytes(cookie.as_bytes()));
        cookies
            .store(&from.parse().unwrap(), &HeaderMap::from_iter([(SET_COOKIE, value.unwrap())]));
        let sent = cookies.header_for(&to.parse().unwrap());
        assert_eq!(
            sent.as_ref().map(HeaderValue::as_bytes),
            is_sent.then_some("s=é".as_bytes()),
            "{cookie} to {to}"
        );
    }
}
