//! The JSON of searches and crawls.

use gatepost_robots::Use;
use gatepost_robots::json::ByUse;
use serde::Serialize;
use url::Url;

use crate::crawl::{Change, CrawlSummary, CrawledPage};
use crate::page::Source;
use crate::passages::{PageUsage, Passage, SearchResults, Searched};

#[derive(Serialize)]
struct UsageJson {
    usage: ByUse<&'static str>,
    closed_to: Vec<&'static str>,
}

impl UsageJson {
    fn new(usage: &PageUsage) -> Self {
        let closed = Use::ALL.iter().filter(|&&kind| usage.is_closed_to(kind));
        Self {
            usage: ByUse::new(|kind| usage.preference(kind).name()),
            closed_to: closed.map(|it| it.label()).collect(),
        }
    }
}

#[derive(Serialize)]
pub struct PassageJson {
    url: Url,
    title: Option<String>,
    headings: Vec<String>,
    content: String,
    tokens: usize,
    #[serde(flatten)]
    usage: UsageJson,
}

impl From<Passage> for PassageJson {
    fn from(Passage { url, title, headings, content, tokens, usage }: Passage) -> Self {
        Self { url, title, headings, content, tokens, usage: UsageJson::new(&usage) }
    }
}

#[derive(Serialize)]
pub struct SearchJson {
    results: Vec<PassageJson>,
    searched: SearchedJson,
    notes: Vec<String>,
}

#[derive(Serialize)]
struct SearchedJson {
    source: String,
    url: Url,
    pages: usize,
    known_pages: usize,
    fetched: Vec<Url>,
}

impl From<SearchResults> for SearchJson {
    fn from(SearchResults { passages, searched, notes }: SearchResults) -> Self {
        let Searched { source, url, pages, known_pages, fetched } = searched;
        let searched =
            SearchedJson { source: source.to_string(), url, pages, known_pages, fetched };
        Self { results: passages.into_iter().map(PassageJson::from).collect(), searched, notes }
    }
}

/// A page that is gone has `null` for its content and its hash.
#[derive(Serialize)]
pub struct CrawledPageJson {
    url: Url,
    title: Option<String>,
    lang: Option<String>,
    source: Source,
    change: Change,
    reason: Option<String>,
    sha256: Option<String>,
    #[serde(flatten)]
    usage: UsageJson,
    notes: Vec<String>,
    content: Option<String>,
}

impl CrawledPageJson {
    pub fn new(page: &CrawledPage) -> Self {
        Self::with_content(page, page.sha256.as_ref().map(|_| page.content.clone()))
    }

    fn with_content(page: &CrawledPage, content: Option<String>) -> Self {
        Self {
            url: page.url.clone(),
            title: page.title.clone(),
            lang: page.lang.clone(),
            source: page.source,
            change: page.change,
            reason: page.reason.clone(),
            sha256: page.sha256.clone(),
            usage: UsageJson::new(&page.usage),
            notes: page.notes.clone(),
            content,
        }
    }
}

/// A chunk has every key of its page, with its own content.
#[derive(Serialize)]
pub struct ChunkJson {
    #[serde(flatten)]
    page: CrawledPageJson,
    chunk: usize,
    anchor: Option<String>,
    headings: Vec<String>,
    tokens: usize,
}

impl ChunkJson {
    /// A page that is gone has one row, so that a reader learns to drop its chunks.
    pub fn all_of(page: &CrawledPage, max_tokens: usize) -> Vec<Self> {
        let row = |chunk, passage: Option<Passage>| Self {
            chunk,
            anchor: passage.as_ref().and_then(|it| it.url.fragment().map(decoded)),
            headings: passage.as_ref().map_or(Vec::new(), |it| it.headings.clone()),
            tokens: passage.as_ref().map_or(0, |it| it.tokens),
            page: CrawledPageJson::with_content(page, passage.map(|it| it.content)),
        };
        match page.change {
            Change::Gone => vec![row(0, None)],
            _ => page
                .chunks(max_tokens)
                .into_iter()
                .enumerate()
                .map(|(nth, it)| row(nth, Some(it)))
                .collect(),
        }
    }
}

fn decoded(fragment: &str) -> String {
    percent_encoding::percent_decode_str(fragment).decode_utf8_lossy().into_owned()
}

#[derive(Serialize)]
pub struct CrawlJson {
    root: Url,
    pages: usize,
    new: usize,
    changed: usize,
    same: usize,
    gone: usize,
    stale: usize,
    skipped: Vec<SkippedJson>,
    notes: Vec<String>,
}

#[derive(Serialize)]
struct SkippedJson {
    reason: &'static str,
    count: usize,
    examples: Vec<ExampleJson>,
}

#[derive(Serialize)]
struct ExampleJson {
    url: Url,
    detail: Option<String>,
}

impl CrawlJson {
    pub fn new(summary: &CrawlSummary) -> Self {
        let CrawlSummary { root, new, changed, same, gone, stale, skipped, notes, .. } =
            summary.clone();
        let skipped = Vec::from_iter(skipped.into_iter().map(|it| SkippedJson {
            reason: it.reason.into(),
            count: it.count,
            examples:
                it.examples.into_iter().map(|(url, detail)| ExampleJson { url, detail }).collect(),
        }));
        Self { root, pages: summary.pages(), new, changed, same, gone, stale, skipped, notes }
    }
}
