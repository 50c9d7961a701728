//! The site that a robots.txt is for. robots-parser gives no answer for a URL of any other.

use std::borrow::Cow;
use std::sync::LazyLock;

use url::{Position, Url};

/// A relative URL matches only a robots.txt whose own URL is relative too.
static RELATIVE: LazyLock<Option<Url>> = LazyLock::new(|| "http://relative.invalid/".parse().ok());

/// The scheme, the host, and the port unless it is the default.
pub(crate) struct Site(String);

impl Site {
    pub(crate) fn of(url: &str) -> Option<Self> {
        parse(url).map(|(site, _)| Self(site))
    }

    /// The URL as a client would request it, if it is on this site.
    pub(crate) fn normalised<'u>(&self, url: &'u str) -> Option<Cow<'u, str>> {
        // Most URLs are as a parser would leave them, and parsing takes several times as long as matching.
        let is_plain =
            |byte: u8| byte.is_ascii_alphanumeric() || b"/-_.~?=&+,:;@!$*()".contains(&byte);
        let is_normal = |path: &&str| {
            path.starts_with('/') && path.bytes().all(is_plain) && !path.contains("/.")
        };
        if url.strip_prefix(&self.0).filter(is_normal).is_some() {
            return Some(url.into());
        }
        let (site, url) = parse(url)?;
        (site == self.0).then(|| (site + &url[Position::BeforePath..Position::AfterQuery]).into())
    }
}

fn parse(url: &str) -> Option<(String, Url)> {
    let url = RELATIVE.as_ref()?.join(url).ok()?;
    Some(([url.scheme(), "://", &url[Position::BeforeHost..Position::AfterPort]].concat(), url))
}
