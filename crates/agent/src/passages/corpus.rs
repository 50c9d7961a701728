//! An index in memory of the pages that one search has read.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use gatepost_index::{Hit, Index, IndexedPage, Query};
use gatepost_page::{SourceText, passages};
use gatepost_polite::lock;
use gatepost_site::EditionlessPath;
use rusqlite::Connection;
use url::Url;

use super::usage::PageUsage;
use crate::error::Error;
use crate::page::{Page, Source};

/// How long the index of an llms-full.txt answers further questions.
const MAX_CACHED_AGE: Duration = Duration::from_secs(600);

/// What each passage of a page says about that page.
#[derive(Clone)]
pub(crate) struct PageLabel {
    pub url: Url,
    pub title: Option<String>,
    pub usage: PageUsage,
}

impl PageLabel {
    pub(crate) fn of(page: &Page) -> Self {
        let usage = PageUsage::of(&page.terms, &page.final_url);
        Self { url: page.final_url.clone(), title: page.title.clone(), usage }
    }
}

pub(crate) fn indexed(page: &Page) -> IndexedPage {
    let passages = passages(page.source_text(), &page.final_url);
    // Sites mark a twin `noindex` only so that search engines show the page instead.
    let is_secondary = page.terms.noindex && page.source == Source::Html;
    IndexedPage::new(page.title.as_deref(), passages, weight(&page.final_url, is_secondary))
}

/// The factor of a page's scores. A secondary page is one that its site plays down, such as a book's
/// version for printing, which is `noindex`. Of a page's editions, the default one wins a near tie.
pub(crate) fn weight(url: &Url, is_secondary: bool) -> f32 {
    let of_edition = if EditionlessPath::of(url).is_of_other_edition { 0.85 } else { 1.0 };
    of_edition * if is_secondary { 0.7 } else { 1.0 }
}

/// A page's id is its position in `pages`.
pub(crate) struct Corpus {
    connection: Mutex<Connection>,
    pages: Vec<PageLabel>,
}

impl Corpus {
    pub(crate) fn new() -> Result<Self, Error> {
        let connection = Connection::open_in_memory().map_err(failed)?;
        Index(&connection).create_tables().map_err(failed)?;
        // It is never committed, since FTS5 would merge its segments at each commit.
        connection.execute_batch("PRAGMA journal_mode = OFF; BEGIN").map_err(failed)?;
        Ok(Self { connection: Mutex::new(connection), pages: Vec::new() })
    }

    pub(crate) fn add_page(&mut self, page: &Page) -> Result<(), Error> {
        self.add(PageLabel::of(page), &indexed(page))
    }

    pub(crate) fn add_text(&mut self, label: PageLabel, text: SourceText<'_>) -> Result<(), Error> {
        let page = IndexedPage::new(
            label.title.as_deref(),
            passages(text, &label.url),
            weight(&label.url, false),
        );
        self.add(label, &page)
    }

    pub(crate) fn add(&mut self, label: PageLabel, page: &IndexedPage) -> Result<(), Error> {
        Index(&lock(&self.connection)).add(self.pages.len() as i64, page).map_err(failed)?;
        self.pages.push(label);
        Ok(())
    }

    pub(crate) fn label(&self, id: i64) -> &PageLabel {
        &self.pages[id as usize]
    }

    pub(crate) fn labels(&self) -> impl ExactSizeIterator<Item = (i64, &PageLabel)> {
        self.pages.iter().enumerate().map(|(id, label)| (id as i64, label))
    }

    pub(crate) fn search(
        &self,
        query: &Query,
        excluded: &HashSet<i64>,
        wanted: usize,
    ) -> Result<Vec<Hit>, Error> {
        Index(&lock(&self.connection)).search(query, excluded, wanted).map_err(failed)
    }
}

/// An index in memory can only fail for lack of memory.
fn failed(error: rusqlite::Error) -> Error {
    Error::too_large("the pages", format!("they could not be indexed ({error})"))
}

/// Keeps the index of the last llms-full.txt, since questions about one site tend to come together.
#[derive(Default)]
pub(crate) struct CorpusCache(Mutex<Option<CachedCorpus>>);

#[derive(Clone)]
pub(crate) struct CachedCorpus {
    /// The files that it was made from, the llms-full.txt first.
    pub files: Vec<PageLabel>,
    pub corpus: Arc<Corpus>,
    /// By a page's id, the other pages that its text may belong to.
    pub other_urls: Arc<HashMap<i64, Vec<Url>>>,
    pub notes: Vec<String>,
    pub made_at: Instant,
}

impl CachedCorpus {
    /// Every page whose rules hold for the text with this id.
    pub(crate) fn owners(&self, id: i64) -> impl Iterator<Item = &Url> {
        [&self.corpus.label(id).url]
            .into_iter()
            .chain(self.other_urls.get(&id).into_iter().flatten())
    }
}

impl CorpusCache {
    pub(crate) fn get(&self, url: &Url) -> Option<CachedCorpus> {
        let is_wanted = |it: &CachedCorpus| {
            it.files.first().is_some_and(|file| file.url == *url)
                && it.made_at.elapsed() < MAX_CACHED_AGE
        };
        lock(&self.0).clone().filter(is_wanted)
    }

    pub(crate) fn set(&self, corpus: CachedCorpus) {
        *lock(&self.0) = Some(corpus);
    }
}
