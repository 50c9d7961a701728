//! Which URLs are one page, which file serves a URL, and what a sitemap or an llms-full.txt holds. Internal to
//! gatepost: no part of this crate is a stable interface.
//!
//! Everything here is pure, except that [`Folder`] and [`published_entries`] ask the file system which files exist,
//! and [`pages_in_sitemaps`] has its caller make requests.

#![doc(hidden)]

mod editions;
mod folder;
mod full_text;
mod page;
mod resolve;
mod sitemap;
mod spellings;

pub use editions::{
    AMBIGUOUS_LANGUAGE_CODES, CURRENT_VERSION_NAMES, EditionlessPath, is_language_tag,
    is_version_word, language_name, language_tag, primary_subtag,
};
pub use folder::{Folder, FolderFile, published_entries};
pub use full_text::{EmbeddedPage, embedded_pages, without_markers};
pub use page::{is_home_page, is_same_page, normalized_url, page_key, page_or_twin_key, page_path};
pub use resolve::{
    Resolved, as_directory, directory_of_index, is_html_file, is_private_path, resolve,
    url_of_file, url_of_page,
};
pub use sitemap::{
    MAX_SITEMAP_BYTES, NotASitemap, Sitemap, SitemapCutoff, SitemapEntry, SitemapFormat,
    SkippedEntries, UnusableEntry, looks_like_sitemap, pages_in_sitemaps, read_sitemap,
};
pub use spellings::matches_any_spelling;
