//! The types of a policy's values. Each is validated as it is read, so that no value can add a line
//! to a generated file.

use gatepost_robots::{Pattern, SomFormat, SomScope};
use gatepost_site::matches_any_spelling;
use serde::de::Error;
use serde::{Deserialize, Deserializer};
use url::Url;

#[derive(Clone, Copy, Debug, Deserialize, Eq, Ord, PartialEq, PartialOrd, strum::Display)]
#[serde(try_from = "String")]
#[strum(serialize_all = "lowercase")]
pub(crate) enum Permission {
    Allow,
    Block,
}

impl TryFrom<String> for Permission {
    type Error = String;

    fn try_from(word: String) -> Result<Self, String> {
        match word.trim().to_lowercase().as_str() {
            "allow" | "yes" => Ok(Self::Allow),
            "block" | "disallow" | "no" => Ok(Self::Block),
            _ => Err(format!(r#"expected "allow" or "block", not {word:?}"#)),
        }
    }
}

/// A path pattern in the syntax of robots.txt: a prefix, which may have `*` and `$`.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct PathPattern {
    /// The pattern as it is written into robots.txt.
    pub text: String,
    pub pattern: Pattern,
}

impl TryFrom<String> for PathPattern {
    type Error = String;

    fn try_from(path: String) -> Result<Self, String> {
        const MAX_BYTES: usize = 2000;
        let text = path.trim().replace(' ', "%20").replace('#', "%23");
        if !text.starts_with('/')
            || text.contains(|c: char| c.is_control() || c.is_whitespace())
            || text.len() > MAX_BYTES
        {
            return Err(format!(
                r#"{:?} is no path; write one that starts with /, like "/admin/""#,
                gatepost_text::shorten(&path, 60)
            ));
        }
        Ok(Self { pattern: Pattern::new(&text), text })
    }
}

impl PathPattern {
    pub(crate) fn matches(&self, url: &Url) -> bool {
        self.pattern.matches(url.as_str())
    }

    /// Whether one of `patterns` matches the page at `url`, under any spelling.
    pub(crate) fn any_matches_page(patterns: &[Self], url: &Url) -> bool {
        !patterns.is_empty()
            && matches_any_spelling(patterns.iter().map(|it| &it.pattern), url, None)
    }
}

/// An absolute URL, or one that is relative to the site's.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub struct UrlReference(String);

impl TryFrom<String> for UrlReference {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let resolved = Url::parse("https://site.invalid").and_then(|base| base.join(&text));
        let is_web = resolved.is_ok_and(|url| matches!(url.scheme(), "http" | "https"));
        if is_web && !text.trim().is_empty() && !text.contains(|c: char| c.is_control() || c == '#')
        {
            Ok(Self(text))
        } else {
            Err(format!(
                r#"{text:?} is no address; write a path like "/sitemap.xml", or an https:// URL"#
            ))
        }
    }
}

impl UrlReference {
    pub fn resolve(&self, base: &Url) -> Url {
        base.join(&self.0).unwrap_or_else(|_| base.clone())
    }
}

/// Text whose line breaks have been replaced with spaces.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct SingleLine(pub String);

impl TryFrom<String> for SingleLine {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, &'static str> {
        let line = Vec::from_iter(text.split_whitespace()).join(" ");
        if line.is_empty() {
            Err("this is empty; write some words, or leave the key out")
        } else {
            Ok(Self(line))
        }
    }
}

pub(super) fn som_format<'de, D: Deserializer<'de>>(input: D) -> Result<SomFormat, D::Error> {
    let name = String::deserialize(input)?;
    match SomFormat::named(name.trim()) {
        SomFormat::Other(_) => Err(D::Error::custom(format!(
            r#"expected "SOM/1.0", "markdown" or "accessibility-tree", not {name:?}"#
        ))),
        format => Ok(format),
    }
}

pub(super) fn som_scope<'de, D: Deserializer<'de>>(input: D) -> Result<Option<SomScope>, D::Error> {
    let name = String::deserialize(input)?;
    SomScope::named(name.trim()).map(Some).ok_or_else(|| {
        D::Error::custom(format!(
            r#"expected "full-page", "main-content" or "article-body", not {name:?}"#
        ))
    })
}
