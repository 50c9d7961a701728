//! The results of a search, and how the passages of some pages become them.

mod corpus;
mod selection;
mod usage;

use std::collections::HashSet;
use std::fmt;

use gatepost_index::Query;
use gatepost_page::Chunk;
use gatepost_robots::Use;
use gatepost_text::{count, grouped, printable, shorten};
use url::Url;

pub(crate) use self::corpus::{CachedCorpus, Corpus, CorpusCache, PageLabel, indexed, weight};
pub(crate) use self::selection::{hits_to_fill, select};
pub use self::usage::PageUsage;
pub(crate) use self::usage::StoredUsage;
use crate::error::Error;
use crate::page::Page;

const DEFAULT_MAX_TOKENS: usize = 2000;
const MAX_TITLE_CHARS: usize = 200;
const SEPARATOR: &str = "---\n\n";

/// How to search. Start from the default, and set fields.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SearchOptions {
    /// The most tokens that the passages may have, with their URLs and headings: 2,000 by default.
    pub max_tokens: usize,
    /// The most pages to fetch from a site: 10 by default.
    pub max_pages: usize,
    /// What the passages are for. A page gives none if the site disallows that use of it.
    pub purpose: Option<Use>,
}

impl Default for SearchOptions {
    fn default() -> Self {
        Self { max_tokens: DEFAULT_MAX_TOKENS, max_pages: 10, purpose: None }
    }
}

/// A piece of a page that can be read alone. It displays with its URL and headings above it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Passage {
    /// The page's URL, with the anchor of the passage's heading if that has one.
    pub url: Url,
    /// The page's title.
    pub title: Option<String>,
    /// The headings that it stands under, from the top.
    pub headings: Vec<String>,
    /// Its Markdown.
    pub content: String,
    /// The number of `cl100k_base` tokens in the content.
    pub tokens: usize,
    /// What the site says about using the page.
    pub usage: PageUsage,
}

/// The passages that answer a question, and what was searched for them.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SearchResults {
    /// The passages, best first.
    pub passages: Vec<Passage>,
    /// What was searched.
    pub searched: Searched,
    /// Notes on the pages that were refused, failed or were not looked at.
    pub notes: Vec<String>,
}

/// What a search looked at. It displays as one line.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Searched {
    /// Where the pages, or the list of them, came from.
    pub source: SearchSource,
    /// The URL of that file, or of the site.
    pub url: Url,
    /// How many pages' text was searched.
    pub pages: usize,
    /// How many pages were known of, searched or not.
    pub known_pages: usize,
    /// The pages that were fetched one by one.
    pub fetched: Vec<Url>,
}

/// Where a search got its pages.
#[derive(Clone, Copy, Debug, Eq, PartialEq, strum::Display)]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum SearchSource {
    /// The site's llms-full.txt, which holds their text.
    LlmsFullTxt,
    /// The links of llms.txt and of the indexes below it.
    LlmsTxt,
    /// The site's sitemaps.
    Sitemap,
    /// Only the links of the pages themselves.
    Links,
    /// A crawl's file.
    Crawl,
}

impl Passage {
    pub(crate) fn new(page: &PageLabel, chunk: Chunk) -> Self {
        let mut url = page.url.clone();
        url.set_fragment(chunk.anchor.as_deref());
        let (title, usage) = (page.title.clone(), page.usage.clone());
        let tokens = gatepost_page::count_tokens(&chunk.content);
        Self { url, title, headings: chunk.headings, content: chunk.content, tokens, usage }
    }

    /// The lines that stand above the content.
    fn label(&self) -> String {
        // Some pages have only sibling sections, whose headings do not say what the page is about.
        let is_in_headings = |title: &&String| {
            self.headings
                .first()
                .is_some_and(|it| title.contains(it.as_str()) || it.contains(title.as_str()))
        };
        let path = self.title.iter().filter(|it| !is_in_headings(it)).chain(&self.headings);
        let path = Some(Vec::from_iter(path.map(|it| shorten(it, MAX_TITLE_CHARS))).join(" > "))
            .filter(|it| !it.is_empty());
        let lines = [
            // A page that was converted without a URL is at `about:blank`.
            self.url.has_host().then(|| format!("Source: {}", self.url)),
            path.map(|path| format!("Section: {}", printable(&path))),
            Some(self.usage.to_string())
                .filter(|it| !it.is_empty())
                .map(|it| format!("Usage: {it}")),
        ];
        String::from_iter(lines.into_iter().flatten().map(|line| line + "\n")) + "\n"
    }
}

impl fmt::Display for Passage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}{}", self.label(), self.content)
    }
}

impl SearchResults {
    /// The passages as one text for a model. It is within the search's `max_tokens`.
    pub fn text(&self) -> String {
        as_text(&self.passages)
    }

    /// A few lines for a reader: what was searched, and the notes.
    #[doc(hidden)]
    pub fn summary(&self) -> Vec<String> {
        let found = match self.passages.len() {
            0 => "no passage matches, so try the words that the site would use".to_owned(),
            passages => count(passages, "passage"),
        };
        let notes = self.notes.iter().map(|note| format!("note: {note}"));
        [format!("searched {}; {found}", self.searched)].into_iter().chain(notes).collect()
    }
}

impl fmt::Display for Searched {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { source, url, pages, known_pages, .. } = self;
        if pages < known_pages {
            write!(f, "{} of ", grouped(*pages))?;
        }
        let place = match source {
            SearchSource::LlmsFullTxt => "in",
            SearchSource::LlmsTxt => "found from",
            SearchSource::Sitemap => "found from the sitemap of",
            SearchSource::Links => "found by links from",
            SearchSource::Crawl => "in the crawl of",
        };
        write!(f, "{} {place} {url}", count(*known_pages.max(pages), "page"))
    }
}

pub(crate) fn as_text(passages: &[Passage]) -> String {
    Vec::from_iter(passages.iter().map(Passage::to_string)).join(&format!("\n{SEPARATOR}"))
}

pub(crate) fn parse_query(phrasings: &[impl AsRef<str>]) -> Result<Query, Error> {
    Query::new(phrasings).map_err(|error| Error::Invalid(error.to_string()))
}

pub(crate) fn search_page(
    page: &Page,
    phrasings: &[String],
    max_tokens: Option<usize>,
) -> Result<Vec<Passage>, Error> {
    let (query, mut corpus) = (parse_query(phrasings)?, Corpus::new()?);
    corpus.add_page(page)?;
    let max_tokens = max_tokens.unwrap_or(DEFAULT_MAX_TOKENS);
    let hits = corpus.search(&query, &HashSet::new(), hits_to_fill(max_tokens))?;
    let selected = select(hits, max_tokens, |id| Ok::<_, Error>(corpus.label(id).clone()))?;
    Ok(selected.into_iter().map(|(_, passage)| passage).collect())
}
