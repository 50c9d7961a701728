//! Lists the HTML files of a built site.

use std::path::{MAIN_SEPARATOR, Path};

use gatepost_site::{is_html_file, published_entries};

use crate::error::PublishError;
use crate::pages::SkipReason;

const MAX_PAGES: usize = 200_000;

/// Paths below the folder, in sorted order.
#[derive(Default)]
pub struct HtmlFiles {
    pub pages: Vec<String>,
    /// Other files that may be pages, and why they are not read.
    pub(crate) unread: Vec<(SkipReason, String)>,
}

pub fn html_files(folder: &Path) -> Result<HtmlFiles, PublishError> {
    let mut files = HtmlFiles::default();
    for entry in published_entries(folder) {
        let entry = entry?;
        let name =
            entry.path().strip_prefix(folder).ok().and_then(Path::to_str).unwrap_or_default();
        if entry.file_type().is_file() && is_html_file(name) {
            files.pages.push(name.replace(MAIN_SEPARATOR, "/"));
        } else if entry.depth() > 0
            && entry.path_is_symlink()
            && (is_html_file(name) || entry.path().is_dir())
        {
            // A link may lead out of the site.
            files.unread.push((SkipReason::SymbolicLink, name.replace(MAIN_SEPARATOR, "/")));
        } else if [".html", ".htm", ".xhtml", ".shtml"]
            .iter()
            .any(|it| name.to_lowercase().ends_with(it))
            && entry.file_type().is_file()
        {
            files.unread.push((SkipReason::OtherExtension, name.replace(MAIN_SEPARATOR, "/")));
        }
        if files.pages.len() > MAX_PAGES {
            return Err(PublishError::TooManyPages(folder.to_owned(), MAX_PAGES));
        }
    }
    Ok(files)
}
