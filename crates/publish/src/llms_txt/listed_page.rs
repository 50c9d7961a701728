//! A page as an index sees it.

use std::cmp::Reverse;
use std::collections::HashMap;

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

/// The value, such as a language or a site's name, that more than half of the pages have.
pub(super) fn majority<'p>(
    pages: &[ListedPage<'p>],
    value_of: impl Fn(&ListedPage<'p>) -> Option<&'p str>,
) -> Option<&'p str> {
    let counts = frequencies(pages.iter().filter_map(value_of));
    counts.into_iter().find(|&(_, times)| times * 2 > pages.len()).map(|(value, _)| value)
}

pub(super) fn frequencies<'t>(texts: impl Iterator<Item = &'t str>) -> HashMap<&'t str, usize> {
    let mut counts = HashMap::new();
    texts.for_each(|text| *counts.entry(text).or_default() += 1);
    counts
}
