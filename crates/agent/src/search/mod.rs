//! Answers a question from a live site, by the cheapest thing that the site offers.

mod candidates;
mod full_text;
mod full_text_file;
mod linked_pages;

use std::sync::Arc;

use futures_util::future::BoxFuture;
use gatepost_index::Query;
use gatepost_text::{count, join_some};
use url::Url;

use crate::client::{Client, LLMS_TXT_MAX_AGE, web_address};
use crate::discovery::{SiteRoot, check_page_and_twin, check_page_of_twin};
use crate::error::Error;
use crate::fetch::SiteFileLookup;
use crate::options::{FetchOptions, Prefer};
use crate::page::Page;
use crate::passages::{Passage, SearchOptions, SearchResults, Searched, parse_query};
use crate::refusal::RefusalKind;
use crate::site_files::LlmsIndex;

const REFUSALS_SHOWN: usize = 3;

impl Client {
    /// Finds the passages of a site that best answer a question, which may be given in several
    /// phrasings. `site` is a domain, or a URL under whose path to search.
    ///
    /// It reads llms-full.txt if the site has one. Otherwise it fetches the pages that look best in
    /// llms.txt, or else in the sitemap, and those that they link to.
    pub async fn search(
        &self,
        site: &str,
        phrasings: &[impl AsRef<str>],
        options: &SearchOptions,
    ) -> Result<SearchResults, Error> {
        let (url, query) = (web_address(site)?, parse_query(phrasings)?);
        let (root, options) = (SiteRoot::of(&url), options.clone());
        let (refusals, notes) = Default::default();
        SiteSearch { client: self, url, root, query, options, llms_txt: None, refusals, notes }
            .run()
            .await
    }
}

struct SiteSearch<'c> {
    client: &'c Client,
    url: Url,
    root: SiteRoot,
    query: Query,
    options: SearchOptions,
    llms_txt: Option<Arc<LlmsIndex>>,
    /// Why pages that might have been searched were not.
    refusals: Vec<Error>,
    notes: Vec<String>,
}

impl<'c> SiteSearch<'c> {
    fn run(mut self) -> BoxFuture<'c, Result<SearchResults, Error>> {
        Box::pin(async move {
            let fetcher = &self.client.fetcher;
            match fetcher.permit(&self.url).await {
                // Pages below a closed one may be open.
                Err(Error::Refused(refusal)) if refusal.kind == RefusalKind::Disallowed => {}
                outcome => drop(outcome?),
            }
            match fetcher.site_files.llms_index_of_site(&self.url, LLMS_TXT_MAX_AGE).await {
                Ok(index) => self.llms_txt = index,
                Err(error @ Error::TooSoon { .. }) => return Err(error),
                Err(error) => self.notes.push(format!("llms.txt was not read: {error}")),
            }
            if let Some(index) = &self.llms_txt {
                self.root = self.root.spelled_as(&index.url);
            }
            let (passages, searched) = match self.search_full_text().await? {
                Some(found) => found,
                None => self.search_linked_pages().await?,
            };
            self.finish(passages, searched)
        })
    }

    fn finish(
        mut self,
        passages: Vec<Passage>,
        searched: Searched,
    ) -> Result<SearchResults, Error> {
        if searched.pages == 0 && !self.refusals.is_empty() {
            return Err(self.refusals.swap_remove(0));
        }
        if !self.refusals.is_empty() {
            let reasons = Vec::from_iter(self.refusals.iter().map(Error::to_string));
            let pages = count(reasons.len(), "page");
            self.notes.push(format!("left out {pages}: {}", join_some(&reasons, REFUSALS_SHOWN)));
        }
        Ok(SearchResults { passages, searched, notes: self.notes })
    }

    /// Whether a page that llms.txt or llms-full.txt names is in the part of the site that was asked
    /// about. If that is all that the file at `listed_in` covers, every page is, on any host.
    fn is_in_scope(&self, page: &Url, listed_in: &Url) -> bool {
        let (asked, covered) = (self.root.url().path(), SiteRoot::of(listed_in));
        covered.url().path().starts_with(asked) || format!("{}/", page.path()).starts_with(asked)
    }

    async fn check_robots(&self, url: &Url) -> Result<(), Error> {
        let fetcher = &self.client.fetcher;
        check_page_and_twin(&fetcher.rules(url).await?, fetcher.agent(), url, self.options.purpose)
    }

    /// Fetches what `url` itself gives. That is one request, unless a twin's page must be checked too.
    async fn fetch(&self, url: Url, reads_links: bool) -> Result<Page, Error> {
        self.check_robots(&url).await?;
        check_page_of_twin(&self.client.fetcher, &url, self.options.purpose).await?;
        let (purpose, prefer) = (self.options.purpose, Some(Prefer::Html));
        let options = FetchOptions { purpose, prefer, reads_links, ..FetchOptions::default() };
        self.client.fetcher.page(url, options, SiteFileLookup::OnlyTerms).await
    }
}
