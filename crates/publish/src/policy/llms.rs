//! `[policy.llms]`: overrides for what llms.txt and the twins otherwise take from the pages.

use std::num::NonZeroUsize;

use gatepost_page::CssSelector;
use serde::Deserialize;

use super::values::{PathPattern, SingleLine};

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub(crate) struct LlmsSettings {
    pub title: Option<SingleLine>,
    pub summary: Option<SingleLine>,
    pub sections: Vec<SectionSettings>,
    pub optional: Vec<PathPattern>,
    /// Pages that get no link and no twin.
    pub exclude: Vec<PathPattern>,
    /// The limit on links outside the section Optional.
    pub max_links: Option<NonZeroUsize>,
    /// The size past which llms-full.txt is split by section.
    pub max_full_bytes: Option<NonZeroUsize>,
    /// The language and the version that the main llms.txt lists.
    pub language: Option<SingleLine>,
    pub version: Option<SingleLine>,
    /// The folders that each hold a language or a version. A list replaces the search for them.
    pub language_folders: Option<Vec<PathPattern>>,
    pub version_folders: Option<Vec<PathPattern>>,
    pub content_selector: Option<CssSelector>,
    pub exclude_selectors: Vec<CssSelector>,
    pub twin_names: TwinNames,
    /// Whether each twin has a line that points to its llms.txt. By default it has.
    pub twin_pointer: Option<bool>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct SectionSettings {
    pub name: SingleLine,
    pub paths: Vec<PathPattern>,
}

/// How the twin of `page.html` is named.
#[derive(Clone, Copy, Debug, Default, Deserialize, Eq, PartialEq)]
pub(crate) enum TwinNames {
    #[default]
    #[serde(rename = "page.html.md")]
    Appended,
    #[serde(rename = "page.md")]
    Replaced,
}
