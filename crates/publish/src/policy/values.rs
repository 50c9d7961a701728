//! A policy's values. Each is checked as it is read, so none can add a line to a file that we write.

use std::ops::Deref;

use gatepost_robots::{Robots, SomFormat, SomScope};
use serde::Deserialize;
use url::Url;

#[derive(Clone, Copy, Debug, Deserialize, Eq, Ord, PartialEq, PartialOrd, strum::Display)]
#[serde(try_from = "String")]
#[strum(serialize_all = "lowercase")]
pub(crate) enum Access {
    Allow,
    Block,
}

impl TryFrom<String> for Access {
    type Error = String;

    fn try_from(word: String) -> Result<Self, String> {
        match word.trim().to_lowercase().as_str() {
            "allow" | "yes" => Ok(Self::Allow),
            "block" | "disallow" | "no" => Ok(Self::Block),
            _ => Err(format!(r#"expected "allow" or "block", not {word:?}"#)),
        }
    }
}

/// As in robots.txt: a prefix, with `*` and `$`.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct PathPattern {
    text: String,
    as_rule: Robots,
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
        Ok(Self { as_rule: Robots::parse(format!("User-agent: *\nDisallow: {text}")), text })
    }
}

impl PathPattern {
    pub(crate) fn matches(&self, url_or_path: impl AsRef<str>) -> bool {
        !self.as_rule.is_allowed("any", url_or_path.as_ref())
    }
}

impl Deref for PathPattern {
    type Target = str;

    fn deref(&self) -> &str {
        &self.text
    }
}

/// A URL, or one relative to the site's.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct Address(String);

impl TryFrom<String> for Address {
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

impl Address {
    pub(crate) fn on(&self, base: &Url) -> Url {
        base.join(&self.0).unwrap_or_else(|_| base.clone())
    }
}

/// Text on one line, however it was wrapped.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct Line(pub String);

impl TryFrom<String> for Line {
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

#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct SomFormatName(pub SomFormat);

/// The one format that agents prefer to a twin.
impl Default for SomFormatName {
    fn default() -> Self {
        Self(SomFormat::Markdown)
    }
}

impl TryFrom<String> for SomFormatName {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        match SomFormat::named(name.trim()) {
            SomFormat::Other(_) => Err(format!(
                r#"expected "SOM/1.0", "markdown" or "accessibility-tree", not {name:?}"#
            )),
            format => Ok(Self(format)),
        }
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct SomScopeName(pub SomScope);

impl TryFrom<String> for SomScopeName {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        SomScope::named(name.trim()).map(Self).ok_or_else(|| {
            format!(r#"expected "full-page", "main-content" or "article-body", not {name:?}"#)
        })
    }
}
