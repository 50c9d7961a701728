//! Searches a site that has no llms-full.txt, by fetching the pages whose links look best. It does so
//! a few at a time, since each page's own links may look better than the rest.

use std::collections::HashSet;

use futures_util::future::join_all;
use gatepost_polite::run_blocking;
use gatepost_text::grouped;
use url::Url;

use super::SiteSearch;
use super::candidates::{Candidates, MAX_LINKS};
use crate::client::LLMS_TXT_MAX_AGE;
use crate::discovery::{ListedLink, links_of_llms_txt, urls_in_sitemaps};
use crate::error::Error;
use crate::page::{Page, Source};
use crate::passages::{Corpus, Passage, SearchSource, Searched, hits_to_fill, select};

const MAX_INDEXES: usize = 20;
/// How many times the links are ranked again, with those of the pages fetched so far.
const ROUNDS: usize = 3;
/// A refused page costs no request, so this many may be passed over beyond the limit on pages.
const MAX_REFUSED: usize = 1000;

/// The state that is moved to a blocking thread and back.
struct Indexes {
    candidates: Candidates,
    pages: Corpus,
}

impl SiteSearch<'_> {
    pub(super) async fn search_linked_pages(&mut self) -> Result<(Vec<Passage>, Searched), Error> {
        let (mut searched, mut links) = self.listed_pages().await?;
        let mut indexes = Indexes { candidates: Candidates::new()?, pages: Corpus::new()? };
        // A sitemap has no titles, so the first page is read for those of its links.
        let mut first = (searched.source != SearchSource::LlmsTxt).then(|| self.url.clone());
        let mut is_first_round = true;
        links.extend(first.clone().map(|url| ListedLink::new(url, String::new())));
        let (max_pages, mut pages) = (self.options.max_pages, Vec::<Page>::new());
        loop {
            let is_open_ended = self.refusals.len() < MAX_REFUSED;
            let left =
                if is_open_ended { max_pages.saturating_sub(searched.fetched.len()) } else { 0 };
            let (query, wanted, start) =
                (self.query.clone(), left.min(max_pages.div_ceil(ROUNDS)), first.take());
            let urls;
            (indexes, urls) = run_blocking(move || {
                for page in &pages {
                    indexes.candidates.take(&page.final_url);
                    indexes.pages.add_page(page)?;
                }
                links.into_iter().try_for_each(|link| indexes.candidates.add(link))?;
                let urls = match start.filter(|_| wanted > 0) {
                    Some(url) => vec![indexes.candidates.take(&url).map_or(url.clone(), |_| url)],
                    None => indexes.candidates.take_best(&query, wanted)?,
                };
                Ok::<_, Error>((indexes, urls))
            })
            .await?;
            if urls.is_empty() {
                break;
            }
            pages = self.fetch_all(urls, &mut searched).await;
            links = pages.iter().flat_map(|page| self.links_to_follow(page)).collect();
            let has_failed = self.refusals.iter().any(|it| !matches!(it, Error::Refused(_)));
            let was_first_round = std::mem::take(&mut is_first_round);
            // An llms.txt whose best links are all dead may be out of date, or written for another host.
            if was_first_round
                && pages.is_empty()
                && has_failed
                && searched.source == SearchSource::LlmsTxt
            {
                first = Some(self.url.clone());
                links.push(ListedLink::new(self.url.clone(), String::new()));
            }
            pages.retain(|page| !page.content.trim().is_empty());
        }
        (searched.pages, searched.known_pages) =
            (indexes.pages.labels().len(), indexes.candidates.pages());
        if indexes.candidates.is_full() {
            self.notes.push(format!("only the first {} links were ranked", grouped(MAX_LINKS)));
        }
        if searched.fetched.len() >= max_pages && searched.known_pages > searched.fetched.len() {
            let remedy = "--max-pages (max_pages) reads more, and a crawl reads all";
            self.notes.push(format!("the pages were chosen by their links alone; {remedy}"));
        }
        let hits = indexes.pages.search(
            &self.query,
            &HashSet::new(),
            hits_to_fill(self.options.max_tokens),
        )?;
        let selected = select(hits, self.options.max_tokens, |id| {
            Ok::<_, Error>(indexes.pages.label(id).clone())
        })?;
        Ok((selected.into_iter().map(|(_, passage)| passage).collect(), searched))
    }

    /// The pages that llms.txt lists, or else those of the sitemap.
    async fn listed_pages(&mut self) -> Result<(Searched, Vec<ListedLink>), Error> {
        let searched = |source, url: &Url| Searched {
            source,
            url: url.clone(),
            pages: 0,
            known_pages: 0,
            fetched: Vec::new(),
        };
        let (fetcher, mut notes) = (&self.client.fetcher, Vec::new());
        if let Some(top) = self.llms_txt.clone() {
            let (url, limits) = (top.url.clone(), (MAX_INDEXES, LLMS_TXT_MAX_AGE));
            let mut links = links_of_llms_txt(fetcher, top, limits, &self.root, &mut notes).await;
            links.retain(|link| self.is_in_scope(&link.url, &url));
            self.notes.append(&mut notes);
            if !links.is_empty() {
                return Ok((searched(SearchSource::LlmsTxt, &url), links));
            }
        }
        let urls = urls_in_sitemaps(fetcher, &self.root, &mut self.notes).await?;
        let source = if urls.is_empty() { SearchSource::Links } else { SearchSource::Sitemap };
        let links = urls.into_iter().map(|url| ListedLink::new(url, String::new()));
        Ok((searched(source, self.root.url()), links.collect()))
    }

    async fn fetch_all(&mut self, urls: Vec<Url>, searched: &mut Searched) -> Vec<Page> {
        let mut open = Vec::new();
        for url in urls {
            match self.check_robots(&url).await {
                Ok(()) => open.push(url),
                Err(refusal) => self.refusals.push(refusal),
            }
        }
        searched.fetched.extend(open.iter().cloned());
        let mut pages = Vec::new();
        for outcome in join_all(open.into_iter().map(|url| self.fetch(url, true))).await {
            match outcome {
                Ok(page) if page.source == Source::Binary => {
                    self.refusals.push(Error::unreadable(&page.url, "it is not text"));
                }
                Ok(page) if page.is_missing() => {
                    self.refusals
                        .push(Error::unreadable(&page.url, "it says that there is no such page"));
                }
                Ok(page) => {
                    if page.url == self.url {
                        self.root = self.root.after_redirect(&page.final_url);
                    }
                    if page.needs_script {
                        self.notes
                            .push(format!("{} needs JavaScript to show its content", page.url));
                    }
                    pages.push(page);
                }
                Err(error) => self.refusals.push(error),
            }
        }
        pages
    }

    fn links_to_follow(&self, page: &Page) -> Vec<ListedLink> {
        let followed = page.links.iter().filter(|link| !link.is_nofollow && !page.terms.nofollow);
        Vec::from_iter(followed.filter_map(|link| {
            let url = self.root.normalize(&link.url).filter(|url| self.root.contains(url))?;
            Some(ListedLink::new(url, link.text.clone()))
        }))
    }
}
