//! A page as an index sees it.

use std::cmp::Reverse;

use url::Url;

use crate::pages::PageSummary;

pub(super) struct ListedPage<'p> {
    /// Its index among all the pages of the site.
    pub id: usize,
    pub url: &'p Url,
    /// Its segments below the edition's folder.
    pub path: Vec<String>,
    pub language: Option<&'p str>,
    pub summary: &'p PageSummary,
}

/// The page at the top of the edition's folder, or at the top of the one folder that has all the pages.
pub(super) fn home_of<'p>(pages: &'p [ListedPage<'p>]) -> Option<&'p ListedPage<'p>> {
    // A page that only offers a choice of languages lies above the home page of the default one.
    let top = pages.iter().min_by_key(|page| (page.path.len(), Reverse(page.url.path().len())))?;
    pages.iter().all(|page| page.path.starts_with(&top.path)).then_some(top)
}
