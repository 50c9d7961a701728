//! The types of a parsed llms.txt.

use std::ops::Range;

use serde::Serialize;
use url::Url;

use crate::Departure;

/// A parsed llms.txt.
#[derive(Clone, Debug, Default, Eq, PartialEq, Serialize)]
#[non_exhaustive]
pub struct LlmsTxt {
    /// The first H1, as plain text. It is the only part that the format requires.
    pub title: Option<String>,
    /// The blockquote below the title, as Markdown on one line.
    pub summary: Option<String>,
    /// The Markdown between the summary and the first section.
    pub details: Option<String>,
    /// The value of a `Base URL:` line above the first section.
    pub base_url: Option<String>,
    /// The links that stand above the first section.
    pub top_links: Vec<Link>,
    /// The H2 sections in file order, repeated names included.
    pub sections: Vec<Section>,
    /// The places where the file departs from the format, in file order.
    pub departures: Vec<Departure>,
}

/// An H2 and the links below it.
#[derive(Clone, Debug, Eq, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Section {
    /// The heading, as plain text.
    pub name: String,
    /// The heading's line, from 1.
    pub line: usize,
    /// Whether the name is `Optional`, in any case: links that a short context may leave out.
    #[serde(rename = "optional")]
    pub is_optional: bool,
    /// Every link in the section, in file order.
    pub links: Vec<Link>,
}

/// A link, however it was written.
#[derive(Clone, Debug, Eq, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Link {
    /// The link's text, as plain text. A bare URL takes the label before it.
    pub title: String,
    /// The target as written, which may be relative. See [`LlmsTxt::resolve`].
    pub url: String,
    /// What follows the link in its list item, as Markdown on one line.
    pub notes: Option<String>,
    /// The line that the link starts on, from 1.
    pub line: usize,
    /// The link's byte range within that line, in UTF-8.
    #[serde(skip)]
    pub columns: Range<usize>,
    /// The syntax that the link was written in.
    pub form: LinkForm,
}

/// How a link was written.
#[derive(Clone, Copy, Debug, Eq, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum LinkForm {
    /// The first link of a list item.
    Item,
    /// Any other Markdown link: in a paragraph, a table, a heading or another link's notes.
    Inline,
    /// A URL with no Markdown around it, in a list item, in a table, or first on its line.
    Bare,
}

impl LlmsTxt {
    /// Every link, in file order.
    pub fn links(&self) -> impl Iterator<Item = &Link> {
        self.top_links.iter().chain(self.sections.iter().flat_map(|section| &section.links))
    }

    /// Every link outside `Optional`, in file order.
    pub fn essential_links(&self) -> impl Iterator<Item = &Link> {
        let essential = self.sections.iter().filter(|section| !section.is_optional);
        self.top_links.iter().chain(essential.flat_map(|section| &section.links))
    }

    /// Where `link` leads, for a file fetched from `location`. A `Base URL:` line, if there is one,
    /// takes the place of `location`.
    pub fn resolve(&self, link: &Link, location: &Url) -> Result<Url, url::ParseError> {
        let directory = self.base_url.as_ref().map(|it| format!("{}/", it.trim_end_matches('/')));
        let base = directory.and_then(|directory| location.join(&directory).ok());
        base.as_ref().unwrap_or(location).join(&link.url)
    }
}
