//! The arguments of each tool. Their doc comments become the descriptions that a model reads.

use rmcp::schemars::{self, JsonSchema};
use serde::Deserialize;

use crate::{FetchOptions, Form, Prefer, Selection, Use};

/// The same default as mcp-server-fetch has.
const DEFAULT_MAX_LENGTH: usize = 5000;

#[derive(Deserialize, JsonSchema)]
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
    /// Keep navigation, sidebars and footer.
    #[serde(default)]
    full_page: bool,
    /// The form to try first. With html, the page is extracted even if the site offers Markdown.
    prefer: Option<PreferName>,
    /// What the page is for. It is refused if the site disallows that use.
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

impl FetchArguments {
    pub(super) fn options(&self) -> FetchOptions {
        FetchOptions {
            purpose: self.purpose.map(|name| match name {
                PurposeName::TrainAi => Use::TrainAi,
                PurposeName::AiUse => Use::AiUse,
                PurposeName::Search => Use::Search,
            }),
            prefer: self.prefer.map(|name| match name {
                PreferName::Markdown => Prefer::Markdown,
                PreferName::Som => Prefer::Som,
                PreferName::Html => Prefer::Html,
            }),
            full_page: self.full_page,
            form: if self.raw { Form::Raw } else { Form::Markdown },
        }
    }

    pub(super) fn selection(&self) -> Selection {
        Selection {
            section: self.section.clone().filter(|name| !name.is_empty()),
            outline: self.outline,
            outline_depth: self.outline_depth,
            start_index: self.start_index,
            max_tokens: self.max_tokens,
            max_chars: self.max_length.or(self.max_tokens.is_none().then_some(DEFAULT_MAX_LENGTH)),
        }
    }
}
