//! The patterns of `--ignore-url`, which have the syntax of robots.txt: a prefix, with `*` and `$`.

use std::str::FromStr;

use gatepost_robots::Pattern;
use url::{Position, Url};

use crate::audited_site::AuditedSite;

#[derive(Clone, Debug)]
pub enum UrlPattern {
    /// A path of the audited site, such as `/drafts/`.
    Path(Pattern),
    /// A host and a path, such as `*.example.com/docs/`. The scheme is not compared.
    Anywhere(Pattern),
}

#[derive(Clone, Debug, thiserror::Error)]
#[error(
    "{0:?} is no URL pattern; write a path like /drafts/, or a URL like https://example.com/*.pdf"
)]
pub struct InvalidUrlPattern(String);

impl FromStr for UrlPattern {
    type Err = InvalidUrlPattern;

    fn from_str(text: &str) -> Result<Self, InvalidUrlPattern> {
        let text = text.trim();
        if text.starts_with('/') {
            return Ok(Self::Path(Pattern::new(text)));
        }
        let without_scheme = text.split_once("://").map_or(text, |(_, rest)| rest);
        let (host, path) =
            without_scheme.split_at(without_scheme.find('/').unwrap_or(without_scheme.len()));
        if host.is_empty() || host.starts_with('#') {
            return Err(InvalidUrlPattern(text.to_owned()));
        }
        // A host alone must not match the longer names that start with it.
        let path = if path.is_empty() && !host.contains(['*', '$']) { "/" } else { path };
        Ok(Self::Anywhere(Pattern::new(&format!("/{}{path}", host.to_lowercase()))))
    }
}

impl UrlPattern {
    pub(crate) fn any_matches(patterns: &[Self], url: &Url, site: &AuditedSite) -> bool {
        patterns.iter().any(|pattern| match pattern {
            Self::Path(pattern) => site.owns(url) && pattern.matches(url.as_str()),
            Self::Anywhere(pattern) => {
                pattern.matches(&format!("/{}", &url[Position::BeforeHost..]))
            }
        })
    }
}
