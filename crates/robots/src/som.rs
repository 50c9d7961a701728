//! Reads the Semantic Object Model (SOM) directives, by which a site offers a structured form of its pages.

use std::time::Duration;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use crate::{Key, Robots};

/// A site's `SOM-*` records, which name an endpoint that serves its pages as a Semantic Object Model or in
/// another form for agents. They apply to the whole file, and the first of a repeated record counts. `Disallow`
/// still applies to the pages that the endpoint is asked for.
///
/// ```
/// use gatepost_robots::{Robots, SomFormat};
///
/// let robots = Robots::parse("SOM-Endpoint: https://a.test/som\nSOM-Format: SOM/1.0\n");
/// let som = robots.som().unwrap();
/// assert_eq!(som.format, Some(SomFormat::Som));
/// assert_eq!(som.freshness.as_secs(), 86_400);
/// assert_eq!(som.request_url("https://a.test/b#c"), "https://a.test/som?url=https%3A%2F%2Fa.test%2Fb");
/// ```
#[derive(Clone, Debug, Eq, PartialEq)]
#[non_exhaustive]
pub struct Som {
    /// `SOM-Endpoint`, as written. It may be on another host.
    pub endpoint: String,
    /// `SOM-Format`, which is required but may be missing.
    pub format: Option<SomFormat>,
    /// `SOM-Scope`; the full page if it is missing or unknown.
    pub scope: SomScope,
    /// `SOM-Freshness`: how old a copy may be. A day if it is missing or not a number.
    pub freshness: Duration,
    /// `SOM-Token-Budget`: about how many tokens an answer has at most.
    pub token_budget: Option<u64>,
}

/// What a SOM endpoint answers with.
#[derive(Clone, Debug, Eq, PartialEq)]
#[non_exhaustive]
pub enum SomFormat {
    /// `SOM/1.0`: a Semantic Object Model in JSON.
    Som,
    /// `markdown`
    Markdown,
    /// `accessibility-tree`
    AccessibilityTree,
    /// Any other value, as written.
    Other(String),
}

impl SomFormat {
    /// The format with this name, in any case.
    pub fn named(name: &str) -> Self {
        let mut known = [Self::Som, Self::Markdown, Self::AccessibilityTree].into_iter();
        let found = known.find(|format| format.name().eq_ignore_ascii_case(name));
        found.unwrap_or_else(|| Self::Other(name.to_owned()))
    }

    /// Its name in robots.txt.
    pub fn name(&self) -> &str {
        match self {
            Self::Som => "SOM/1.0",
            Self::Markdown => "markdown",
            Self::AccessibilityTree => "accessibility-tree",
            Self::Other(name) => name,
        }
    }
}

/// How much of a page a SOM endpoint covers.
#[derive(Clone, Copy, Debug, Default, Eq, PartialEq)]
#[non_exhaustive]
pub enum SomScope {
    /// `full-page`
    #[default]
    FullPage,
    /// `main-content`
    MainContent,
    /// `article-body`
    ArticleBody,
}

impl SomScope {
    /// The scope with this name, in any case.
    pub fn named(name: &str) -> Option<Self> {
        let mut known = [Self::FullPage, Self::MainContent, Self::ArticleBody].into_iter();
        known.find(|scope| scope.name().eq_ignore_ascii_case(name))
    }

    /// Its name in robots.txt.
    pub fn name(self) -> &'static str {
        match self {
            Self::FullPage => "full-page",
            Self::MainContent => "main-content",
            Self::ArticleBody => "article-body",
        }
    }
}

impl Som {
    /// The URL to request for `page`, which is sent percent-encoded and without its fragment.
    pub fn request_url(&self, page: &str) -> String {
        const RESERVED: &AsciiSet =
            &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');
        // Some sites write the parameter's name into the endpoint.
        let bare = self.endpoint.strip_suffix("url=").filter(|rest| rest.ends_with(['?', '&']));
        let endpoint = bare.unwrap_or(&self.endpoint);
        let separator = match endpoint.contains('?') {
            false => "?",
            true if endpoint.ends_with(['?', '&']) => "",
            true => "&",
        };
        let page = utf8_percent_encode(page.split('#').next().unwrap_or(page), RESERVED);
        format!("{endpoint}{separator}url={page}")
    }
}

impl Robots {
    /// The site's SOM directives, if it names an endpoint.
    pub fn som(&self) -> Option<Som> {
        let first = |name: &str| {
            let records = self.records().filter(|record| record.key() == Key::Som);
            let named = records.filter(|record| record.name().eq_ignore_ascii_case(name));
            named.map(|record| record.value()).find(|value| !value.is_empty())
        };
        let number = |name: &str| first(name).and_then(|value| value.parse::<u64>().ok());
        Some(Som {
            endpoint: first("SOM-Endpoint")?.into_owned(),
            format: first("SOM-Format").map(|name| SomFormat::named(&name)),
            scope: first("SOM-Scope").and_then(|name| SomScope::named(&name)).unwrap_or_default(),
            freshness: Duration::from_secs(number("SOM-Freshness").unwrap_or(86_400)),
            token_budget: number("SOM-Token-Budget").filter(|&tokens| tokens > 0),
        })
    }
}
