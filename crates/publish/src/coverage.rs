//! Which of a site's pages its main llms.txt should lead to. `check` asks this, so that it expects
//! exactly what `generate` would list.

use std::collections::HashSet;

use gatepost_crawlers::Registry;
use gatepost_robots::Robots;
use gatepost_site::Folder;
use url::Url;

use crate::admitted::AdmittedCrawlers;
use crate::editions::{Editions, MAIN};
use crate::listings::is_listing;
use crate::pages::{SitePage, SkipReason};
use crate::policy::SitePolicy;

pub struct CoverageScope<'a> {
    /// The directory of the llms.txt.
    pub base: &'a Url,
    pub policy: &'a SitePolicy,
    pub robots: &'a Robots,
    pub registry: &'a Registry,
    /// The site's files and the URL at which they are published, if they are on disk.
    pub folder: Option<(Folder, &'a Url)>,
}

/// The pages of the main language and version, without those that are left out on purpose.
#[derive(Debug, Default)]
pub struct IndexCoverage {
    pub expected: usize,
    /// The positions of those that no index has.
    pub missing: Vec<usize>,
}

impl IndexCoverage {
    /// Whether ten pages are missing, or two that are a twentieth of the site.
    pub fn is_much_missing(&self) -> bool {
        let missing = self.missing.len();
        missing >= 10 || missing >= 2 && missing * 20 >= self.expected
    }
}

impl CoverageScope<'_> {
    /// A page that is unread is judged by its URL alone.
    pub fn coverage(
        &self,
        pages: &mut [SitePage],
        is_listed: impl Fn(&Url) -> bool,
    ) -> IndexCoverage {
        let crawlers = AdmittedCrawlers::new(self.robots, self.registry, self.base);
        for page in pages.iter_mut() {
            self.folder.iter().for_each(|(folder, base)| page.resolve_aliases(folder, base));
            if !crawlers.may_all_fetch(&page.url)
                || self.policy.needs_signature(&page.url, None)
                || page.is_excluded(self.policy)
            {
                page.skip(SkipReason::Excluded);
            }
        }
        let editions = Editions::of(pages, self.base, &self.policy.llms);
        let is_expected = |&(id, page): &(usize, &SitePage)| {
            let path = editions.path_in_edition(id, page.segments(self.base));
            editions.of_page[id] == MAIN
                && page
                    .summary
                    .as_ref()
                    .is_ok_and(|it| !is_listing(&path, it.is_mostly_links, false))
        };
        let expected = Vec::from_iter(pages.iter().enumerate().filter(is_expected));
        let listed = expected.iter().filter(|(_, page)| is_listed(&page.url));
        let listed_texts = HashSet::<&str>::from_iter(listed.filter_map(|(_, page)| text_of(page)));
        let is_missing = |page: &SitePage| {
            !is_listed(&page.url) && text_of(page).is_none_or(|text| !listed_texts.contains(text))
        };
        let missing = expected.iter().filter(|(_, page)| is_missing(page)).map(|(id, _)| *id);
        IndexCoverage { missing: missing.collect(), expected: expected.len() }
    }
}

fn text_of(page: &SitePage) -> Option<&str> {
    Some(&*page.summary.as_ref().ok()?.markdown).filter(|text| !text.is_empty())
}
