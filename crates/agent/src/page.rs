//! A page as it is handed to the caller.

use std::sync::OnceLock;
use std::time::Duration;

use gatepost_evidence::Headers;
use gatepost_page::{Anchors, PageLink, SourceText, count_tokens, estimate_tokens};
use gatepost_text::count;
use serde::{Deserialize, Serialize};
use url::Url;

use crate::terms::Terms;

/// Counting more HTML than this would take longer than the fetch.
const MAX_COUNTED_HTML_BYTES: usize = 4 << 20;

/// A fetched page, with its metadata and its terms.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Page {
    /// The URL that was asked for, without its fragment.
    pub url: Url,
    /// The page's own URL after redirects.
    pub final_url: Url,
    /// Where the content came from: the page, its Markdown copy, or an endpoint.
    pub content_url: Url,
    /// The form that the site gave.
    pub source: Source,
    /// How that form was found.
    pub route: Route,
    /// Markdown, unless the page is other text or another [`Form`](crate::Form) was asked for.
    pub content: String,
    /// The text of its `title` element, or else the first heading of its Markdown.
    pub title: Option<String>,
    /// Its language, such as `en-GB`, as the HTML or the `Content-Language` header states it.
    pub lang: Option<String>,
    /// The URL that its HTML names as canonical.
    pub canonical: Option<Url>,
    /// Whether the HTML is only a shell that a script would fill, so that the content is missing.
    pub needs_script: bool,
    /// The status of the response that gave the content. A page that was not fetched has none.
    pub status: Option<u16>,
    /// The `Content-Type` of that response.
    pub content_type: Option<String>,
    /// The `ETag` of that response.
    pub etag: Option<String>,
    /// The `Last-Modified` of that response.
    pub last_modified: Option<String>,
    /// What the site says about using it.
    pub terms: Terms,
    /// The llms.txt that covers it.
    pub llms_txt: Option<Url>,
    /// The `SOM-Token-Budget` of the endpoint that gave it. It is an excerpt's default
    /// `max_tokens`.
    pub token_budget: Option<usize>,
    /// Notes on what was left out, which forms were skipped and why, and other caveats.
    pub notes: Vec<String>,
    /// The file itself, if it is not text and [`Form::Raw`](crate::Form::Raw) was asked for.
    pub bytes: Option<Vec<u8>>,
    pub(crate) anchors: Anchors,
    /// Every link of the page's own response, if the options ask for them.
    pub(crate) links: Vec<PageLink>,
    pub(crate) original: Original,
    pub(crate) freshness: Option<Duration>,
    /// Whether the content is a SOM document, which is only valid whole.
    pub(crate) is_som_json: bool,
    /// Whether the page came with status 200, but says that there is no such page.
    pub(crate) is_soft_404: bool,
    token_counts: TokenCounts,
}

/// The form that a site gave.
#[derive(Clone, Copy, Debug, Deserialize, Eq, PartialEq, Serialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum Source {
    /// The publisher's Markdown, untouched.
    Markdown,
    /// The site's Semantic Object Model, written out as Markdown.
    Som,
    /// HTML, from which the client extracted the content.
    Html,
    /// Any other text, untouched.
    Text,
    /// A file that is not text. The content only names its type and size.
    Binary,
    /// A PDF, whose text the client converted to Markdown.
    Pdf,
}

impl Source {
    /// Content of this form, ready to be split. Only a publisher's Markdown has anchors worth guessing.
    pub(crate) fn text<'a>(self, markdown: &'a str, anchors: &'a Anchors) -> SourceText<'a> {
        let guesses_anchors = self == Self::Markdown && anchors.iter().next().is_none();
        SourceText { markdown, anchors, guesses_anchors }
    }
}

/// How a form of the page was found.
#[derive(Clone, Copy, Debug, Deserialize, Eq, PartialEq, Serialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum Route {
    /// The page's own URL gave it.
    Page,
    /// The `SOM-Endpoint` of robots.txt gave it.
    Endpoint,
    /// The page links to it, or names it in JSON-LD.
    Link,
    /// llms.txt lists it.
    LlmsTxt,
}

/// The HTML that the content replaces, which [`Page::tokens_saved`] is measured against.
#[derive(Clone, Debug, Default)]
pub(crate) enum Original {
    #[default]
    Unknown,
    Html(String),
    /// Only its token count is known, from the `X-Original-Tokens` header.
    Tokens(usize),
}

#[derive(Clone, Debug, Default)]
struct TokenCounts {
    content: OnceLock<usize>,
    original: OnceLock<usize>,
}

impl Page {
    /// A page with no metadata yet.
    pub(crate) fn new(url: Url, source: Source, content: String) -> Self {
        Self {
            final_url: url.clone(),
            content_url: url.clone(),
            url,
            source,
            route: Route::Page,
            content,
            title: None,
            lang: None,
            canonical: None,
            needs_script: false,
            status: None,
            content_type: None,
            etag: None,
            last_modified: None,
            terms: Terms::default(),
            llms_txt: None,
            token_budget: None,
            notes: Vec::new(),
            bytes: None,
            anchors: Anchors::default(),
            links: Vec::new(),
            original: Original::Unknown,
            freshness: None,
            is_som_json: false,
            is_soft_404: false,
            token_counts: TokenCounts::default(),
        }
    }

    /// Takes the metadata of the response that gave the content, where the HTML gave none.
    pub(crate) fn set_response(&mut self, status: u16, headers: &Headers) {
        let header = |name| headers.get(name).map(str::to_owned);
        (self.status, self.content_type) = (Some(status), header("content-type"));
        (self.etag, self.last_modified) = (header("etag"), header("last-modified"));
        self.lang = self.lang.take().or(header("content-language"));
        if self.title.is_none() && matches!(self.source, Source::Markdown | Source::Som) {
            self.title = gatepost_page::title(&self.content);
        }
    }

    /// Whether it only says that there is no such page. A long page with such a title is about that error.
    pub(crate) fn is_missing(&self) -> bool {
        const MAX_ERROR_PAGE_BYTES: usize = 1000;
        self.is_soft_404 && self.content.len() < MAX_ERROR_PAGE_BYTES
    }

    pub(crate) fn source_text(&self) -> SourceText<'_> {
        self.source.text(&self.content, &self.anchors)
    }

    /// The number of `cl100k_base` tokens in the whole content. They are counted at the first call,
    /// and past 8 MiB are estimated from a sample.
    pub fn tokens(&self) -> usize {
        *self.token_counts.content.get_or_init(|| estimate_tokens(&self.content))
    }

    /// How many more tokens the HTML has, if it was fetched or `X-Original-Tokens` gives its count.
    pub fn tokens_saved(&self) -> Option<usize> {
        let original = match &self.original {
            Original::Html(html) if html.len() <= MAX_COUNTED_HTML_BYTES => {
                *self.token_counts.original.get_or_init(|| count_tokens(html))
            }
            Original::Tokens(tokens) => *tokens,
            _ => return None,
        };
        Some(original.saturating_sub(self.tokens()))
    }

    /// How long a copy may be cached, if the site says so with `SOM-Freshness`.
    #[doc(hidden)]
    pub fn max_age(&self) -> Option<Duration> {
        self.freshness
    }

    /// Roughly how many bytes the page holds, for a cache to count.
    #[doc(hidden)]
    pub fn heap_size(&self) -> usize {
        let html = if let Original::Html(html) = &self.original { html.len() } else { 0 };
        self.content.len() + html + self.bytes.as_ref().map_or(0, Vec::len)
    }

    /// A few lines for a reader: the form, the tokens, the terms and the llms.txt.
    #[doc(hidden)]
    pub fn summary(&self) -> Vec<String> {
        let mut source = format!("source: {}", self.source);
        source.extend((self.route != Route::Page).then(|| format!(" from {}", self.content_url)));
        source += &format!("; {}", count(self.tokens(), "token"));
        let saved = self.tokens_saved().filter(|&saved| saved > 0);
        source.extend(saved.map(|saved| format!(", {} saved", gatepost_text::grouped(saved))));
        let (mut lines, terms) = (vec![source], self.terms.to_string());
        let is_redirected = self.final_url != self.url;
        lines.extend(is_redirected.then(|| format!("redirected to: {}", self.final_url)));
        lines.extend((!terms.is_empty()).then(|| format!("terms: {terms}")));
        lines.extend(self.llms_txt.as_ref().map(|url| format!("llms.txt: {url}")));
        lines.extend(self.notes.iter().map(|note| format!("note: {note}")));
        lines
    }
}
