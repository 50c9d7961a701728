//! The pages that a search could fetch, ranked by what their links say about them.

use std::collections::{HashMap, HashSet};

use gatepost_index::{IndexedPage, Query};
use gatepost_page::Chunk;
use gatepost_site::page_or_twin_key;
use percent_encoding::percent_decode_str;
use url::Url;

use crate::discovery::{ListedLink, SiteFile, is_asset};
use crate::error::Error;
use crate::passages::{Corpus, PageLabel, PageUsage, weight};

/// Later links are not ranked. The largest sites list about this many pages in one sitemap.
pub(super) const MAX_LINKS: usize = 200_000;

/// Each link is a passage of its own, so a page may be found by any of the links to it.
pub(super) struct Candidates {
    links: Corpus,
    /// For each page, the ids of the links to it. The first one's URL is the one to fetch.
    pages: HashMap<String, Vec<i64>>,
    texts: HashSet<(String, String)>,
    /// The links to pages that have been taken.
    taken: HashSet<i64>,
}

impl Candidates {
    pub(super) fn new() -> Result<Self, Error> {
        let (pages, texts, taken) = Default::default();
        Ok(Self { links: Corpus::new()?, pages, texts, taken })
    }

    pub(super) fn pages(&self) -> usize {
        self.pages.len()
    }

    pub(super) fn is_full(&self) -> bool {
        self.links.labels().len() >= MAX_LINKS
    }

    pub(super) fn add(&mut self, link: ListedLink) -> Result<(), Error> {
        let ListedLink { url, title, section, notes, is_optional } = link;
        let is_page = !is_asset(&url) && SiteFile::of(&url).is_none();
        if !is_page || self.is_full() || !self.texts.insert((key(&url), title.clone())) {
            return Ok(());
        }
        let (id, others) =
            (self.links.labels().len() as i64, self.pages.entry(key(&url)).or_default());
        if others.first().is_some_and(|first| self.taken.contains(first)) {
            return Ok(());
        }
        others.push(id);
        let path = percent_decode_str(&url[url::Position::BeforePath..]).decode_utf8_lossy();
        let chunk = Chunk {
            headings: vec![section, title],
            content: format!("{notes} {path}"),
            ..Chunk::default()
        };
        let indexed = IndexedPage::new(None, vec![chunk], weight(&url, is_optional));
        self.links.add(PageLabel { url, title: None, usage: PageUsage::default() }, &indexed)
    }

    /// Takes the pages whose links match best. If none does, it takes them in the order that they were added.
    pub(super) fn take_best(&mut self, query: &Query, pages: usize) -> Result<Vec<Url>, Error> {
        let mut ids = Vec::from_iter(
            self.links.search(query, &self.taken, pages)?.into_iter().map(|hit| hit.page),
        );
        if ids.is_empty() {
            ids.extend(self.links.labels().map(|(id, _)| id));
        }
        let mut best = Vec::new();
        for id in ids {
            if best.len() < pages && !self.taken.contains(&id) {
                best.extend(self.take(&self.links.label(id).url.clone()));
            }
        }
        Ok(best)
    }

    /// Marks a page as taken, and returns the URL to fetch for it.
    pub(super) fn take(&mut self, url: &Url) -> Option<Url> {
        let ids = self.pages.get(&key(url))?;
        self.taken.extend(ids);
        Some(self.links.label(*ids.first()?).url.clone())
    }
}

fn key(url: &Url) -> String {
    format!("{}?{}", page_or_twin_key(url), url.query().unwrap_or_default())
}
