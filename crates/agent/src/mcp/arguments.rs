//! The arguments of each tool. Their doc comments become the descriptions that a model reads.

use rmcp::schemars::{self, JsonSchema};
use serde::Deserialize;

use crate::{FetchOptions, Form, Prefer, SearchOptions, Selection, Use};

/// The same default as mcp-server-fetch has.
const DEFAULT_MAX_LENGTH: usize = 5000;
/// A user who asks for a page wants all of it, but it must still fit in a context.
const PROMPT_MAX_LENGTH: usize = 100_000;
/// One call of a model must not become a crawl.
const MAX_PAGES: usize = 50;

#[derive(Default, Deserialize, JsonSchema)]
pub(super) struct FetchArguments {
    /// The URL to fetch.
    pub url: String,
    /// The most characters to return. The default is 5000, unless max_tokens is given.
    #[schemars(range(min = 1))]
    max_length: Option<usize>,
    /// How many characters to skip, to go on where an earlier answer was cut.
    #[serde(default)]
    start_index: usize,
    /// Return the HTML itself, and not Markdown.
    #[serde(default)]
    raw: bool,
    /// The most tokens to return. It cuts between paragraphs.
    #[schemars(range(min = 1))]
    max_tokens: Option<usize>,
    /// Return only the headings, each with its size. Use it first on a long page.
    #[serde(default)]
    outline: bool,
    /// With outline, how many levels of headings to return.
    #[schemars(range(min = 1))]
    outline_depth: Option<usize>,
    /// Return only this part: a heading, an anchor (a URL's fragment), or a function's name.
    section: Option<String>,
    /// Return only the passages that best answer this question, in max_tokens or 2000. Use it on a long page.
    query: Option<String>,
    /// Keep navigation, sidebars and footer.
    #[serde(default)]
    full_page: bool,
    /// The version of the page to try first; som is a JSON description of it. With html, the page is extracted even if the site offers Markdown.
    prefer: Option<PreferName>,
    /// What the page is for. It is refused if the site disallows that use.
    purpose: Option<PurposeName>,
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct SearchArguments {
    /// A domain, or a URL under whose path to search.
    pub url: String,
    /// The question. Words are matched and meanings are not, so use the terms that the site would.
    query: String,
    /// The same question in other words. Two or three find more than one does.
    #[serde(default)]
    phrasings: Vec<String>,
    /// The most tokens to return. The default is 2000.
    #[schemars(range(min = 1))]
    max_tokens: Option<usize>,
    /// The most pages to fetch. The default is 10, and the limit 50.
    #[schemars(range(min = 1))]
    max_pages: Option<usize>,
    /// What the passages are for. A page gives none if the site disallows that use.
    purpose: Option<PurposeName>,
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct LlmsTxtArguments {
    /// A domain, any page of the site, or the file's own URL.
    pub url: String,
    /// The most characters to return. The default is 20000.
    #[schemars(range(min = 1))]
    pub max_length: Option<usize>,
    /// How many characters to skip, to go on where an earlier answer was cut.
    #[serde(default)]
    pub start_index: usize,
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct UrlArgument {
    /// A URL, or a domain.
    pub url: String,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[schemars(inline)]
enum PreferName {
    Markdown,
    Som,
    Html,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[schemars(inline)]
enum PurposeName {
    TrainAi,
    AiUse,
    Search,
}

impl From<PurposeName> for Use {
    fn from(name: PurposeName) -> Self {
        match name {
            PurposeName::TrainAi => Self::TrainAi,
            PurposeName::AiUse => Self::AiUse,
            PurposeName::Search => Self::Search,
        }
    }
}

impl SearchArguments {
    pub(super) fn phrasings(&self) -> Vec<String> {
        [self.query.clone()].into_iter().chain(self.phrasings.iter().cloned()).collect()
    }

    pub(super) fn options(&self) -> SearchOptions {
        let defaults = SearchOptions::default();
        SearchOptions {
            max_tokens: self.max_tokens.unwrap_or(defaults.max_tokens).max(1),
            max_pages: self.max_pages.unwrap_or(defaults.max_pages).clamp(1, MAX_PAGES),
            purpose: self.purpose.map(Use::from),
        }
    }
}

impl FetchArguments {
    pub(super) fn for_prompt(url: &str) -> Self {
        Self { url: url.to_owned(), max_length: Some(PROMPT_MAX_LENGTH), ..Self::default() }
    }

    pub(super) fn options(&self) -> FetchOptions {
        FetchOptions {
            purpose: self.purpose.map(Use::from),
            prefer: self.prefer.map(|name| match name {
                PreferName::Markdown => Prefer::Markdown,
                PreferName::Som => Prefer::Som,
                PreferName::Html => Prefer::Html,
            }),
            full_page: self.full_page,
            form: if self.raw { Form::Raw } else { Form::Markdown },
            reads_links: false,
        }
    }

    pub(super) fn selection(&self) -> Selection {
        let query = Vec::from_iter(self.query.clone().filter(|it| !it.trim().is_empty()));
        let has_other_limit = self.max_tokens.is_some() || !query.is_empty();
        Selection {
            query,
            section: self.section.clone().filter(|name| !name.is_empty()),
            outline: self.outline,
            outline_depth: self.outline_depth,
            start_index: self.start_index,
            max_tokens: self.max_tokens,
            max_chars: self.max_length.or((!has_other_limit).then_some(DEFAULT_MAX_LENGTH)),
        }
    }
}
