//! Lists the HTML files of a built site.

use std::path::{MAIN_SEPARATOR, Path};

use gatepost_site::is_html_file;
use walkdir::{DirEntry, WalkDir};

use crate::error::PublishError;

const MAX_PAGES: usize = 200_000;

/// Each file's path below `folder`, in sorted order. Dotfiles are private, and symbolic links may
/// lead out of the site, so neither is listed.
pub fn html_files(folder: &Path) -> Result<Vec<String>, PublishError> {
    let is_part_of_site = |entry: &DirEntry| {
        let name = entry.file_name();
        entry.depth() == 0 || !name.as_encoded_bytes().starts_with(b".") && name != "node_modules"
    };
    let mut names = Vec::new();
    for entry in WalkDir::new(folder).sort_by_file_name().into_iter().filter_entry(is_part_of_site)
    {
        let entry = entry?;
        let name = entry.path().strip_prefix(folder).ok().and_then(Path::to_str);
        if let Some(name) = name.filter(|name| entry.file_type().is_file() && is_html_file(name)) {
            names.push(name.replace(MAIN_SEPARATOR, "/"));
        }
        if names.len() > MAX_PAGES {
            return Err(PublishError::TooManyPages(folder.to_owned(), MAX_PAGES));
        }
    }
    Ok(names)
}
