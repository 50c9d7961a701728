//! Parses a URL as a person or a model types it.

use gatepost_text::shorten;
use url::{Host, Url};

const MAX_URL_BYTES: usize = 8192;

#[derive(Debug, Eq, PartialEq, thiserror::Error)]
pub enum AddressError {
    #[error("{0:?} is no URL; give one like https://example.com/page")]
    NotOne(String),
    #[error("{0} is not a valid URL: {1}")]
    Invalid(String, url::ParseError),
    #[error("{0}: only http:// and https:// URLs can be read")]
    Scheme(String),
    #[error(
        "a URL with a user name or password is not supported, since crawlers have none; remove them"
    )]
    Credentials,
    #[error("{0} is longer than the limit of 8 KiB for a URL")]
    TooLong(String),
}

/// Parses a URL, or a bare domain, which means `https://`. The fragment is dropped.
pub fn web_address(text: &str) -> Result<Url, AddressError> {
    let text = text.trim();
    let shown = || shorten(text, 200).into_owned();
    if text.len() > MAX_URL_BYTES {
        return Err(AddressError::TooLong(shown()));
    }
    // A query may hold another URL.
    let has_scheme =
        text.split_once("://").is_some_and(|(start, _)| !start.contains(['/', '?', '#']));
    let mut url = if has_scheme {
        Url::parse(text).map_err(|error| AddressError::Invalid(shown(), error))?
    } else {
        let is_path = text.starts_with(['/', '.', '~']) || text.contains('\\');
        let url = Url::parse(&format!("https://{text}")).ok();
        url.filter(|url| !is_path && looks_like_a_site(url, text))
            .ok_or_else(|| AddressError::NotOne(shown()))?
    };
    if !matches!(url.scheme(), "http" | "https") {
        return Err(AddressError::Scheme(shown()));
    }
    if !url.username().is_empty() || url.password().is_some() {
        return Err(AddressError::Credentials);
    }
    url.set_fragment(None);
    Ok(url)
}

/// `dist`, `robots.txt` and `404` are mistyped paths, which must not be looked up in DNS.
fn looks_like_a_site(url: &Url, typed: &str) -> bool {
    const FILE_EXTENSIONS: [&str; 7] = ["txt", "text", "html", "htm", "json", "toml", "xml"];
    let is_word_byte = |byte: u8| byte.is_ascii_alphanumeric() || b"-_".contains(&byte);
    let is_label = |label: &str| !label.is_empty() && label.bytes().all(is_word_byte);
    match url.host() {
        Some(Host::Domain(name)) => match name.trim_end_matches('.').rsplit_once('.') {
            Some((_, tld)) if FILE_EXTENSIONS.contains(&tld) => false,
            Some((stem, tld)) => stem.split('.').chain([tld]).all(is_label),
            None => name == "localhost" || url.port().is_some(),
        },
        Some(Host::Ipv4(address)) => typed.starts_with(&address.to_string()),
        Some(Host::Ipv6(_)) => true,
        None => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bare_domain_means_https() {
        let address = |text| web_address(text).unwrap().to_string();
        assert_eq!(address(" Bücher.test/Docs#top "), "https://xn--bcher-kva.test/Docs");
        assert_eq!(address("localhost:3000"), "https://localhost:3000/");
        assert_eq!(address("a.test/?to=http://b.test"), "https://a.test/?to=http://b.test");
        assert_eq!(address("[::1]:8"), "https://[::1]:8/");
        assert_eq!(address("HTTP://127.0.0.1"), "http://127.0.0.1/");
    }

    #[test]
    fn a_mistyped_path_is_no_domain() {
        for text in [
            "dist",
            "dist/site",
            "./site.test",
            "/site.test",
            "robots.txt",
            "404",
            "",
            "a b.test",
            "a,test",
            "data:text/html,a",
            "javascript:alert(1)",
            "a..test",
            "https:/a.test",
            "C:\\site",
        ] {
            assert_eq!(web_address(text), Err(AddressError::NotOne(text.to_owned())));
        }
        assert!(matches!(web_address("htps://a.test"), Err(AddressError::Scheme(_))));
        assert!(matches!(web_address(&"a.test/".repeat(2000)), Err(AddressError::TooLong(_))));
        assert_eq!(web_address("https://u:p@a.test"), Err(AddressError::Credentials));
    }
}
