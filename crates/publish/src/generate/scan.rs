//! Reads and converts every page of a built site, in parallel.

use std::collections::HashSet;
use std::path::Path;

use gatepost_evidence::{Headers, Response};
use gatepost_files::Input;
use gatepost_page::MAX_HTML_BYTES;
use gatepost_site::{directory_of_index, page_key, url_of_file};
use rayon::prelude::*;
use url::Url;

use crate::error::PublishError;
use crate::html_files::html_files;
use crate::page_summary::{PageSummary, SkipReason, TableOfContents};
use crate::policy::SitePolicy;

pub(super) struct ScannedPage {
    /// The file's path below the folder.
    pub name: String,
    pub summary: Result<PageSummary, SkipReason>,
}

#[derive(Default)]
pub(super) struct ScannedSite {
    /// Sorted by name.
    pub pages: Vec<ScannedPage>,
    /// Taken from the page whose lists link to the most pages of the site.
    pub contents: TableOfContents,
}

pub(super) fn scan(
    folder: &Path,
    base: &Url,
    policy: &SitePolicy,
) -> Result<ScannedSite, PublishError> {
    let names = html_files(folder)?;
    if names.is_empty() {
        return Err(PublishError::NoPages(folder.to_owned()));
    }
    let keys: HashSet<_> = names.iter().map(|name| page_key(&url_of_file(base, name))).collect();
    let read = |name: String| {
        let body = Input::File(folder.join(&name)).read_start(MAX_HTML_BYTES + 1)?;
        let url = url_of_file(base, directory_of_index(&name).unwrap_or(&name));
        let (summary, mut contents) =
            PageSummary::read(&Response::new(url, 200, Headers::default(), body), policy);
        let mut seen = HashSet::new();
        contents.retain(|link| keys.get(&page_key(&link.url)).is_some_and(|key| seen.insert(key)));
        Ok(ScannedSite { pages: vec![ScannedPage { name, summary }], contents })
    };
    names.into_par_iter().map(read).try_reduce(ScannedSite::default, |mut site, later| {
        site.pages.extend(later.pages);
        if later.contents.len() > site.contents.len() {
            site.contents = later.contents;
        }
        Ok(site)
    })
}
