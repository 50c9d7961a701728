//! Reads a crawl's file: its pages, and the passages that answer a question. It makes no request.

use std::collections::HashSet;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use gatepost_index::Index;
use gatepost_page::{Anchor, Anchors, chunks};
use gatepost_polite::lock;
use gatepost_text::count;
use rusqlite::Row;
use serde::Serialize;
use url::Url;

use super::database::{CrawlState, Database, FileProblem, FileResult, json_column, url_column};
use crate::discovery::SiteRoot;
use crate::error::Error;
use crate::page::Source;
use crate::passages::{
    PageLabel, PageUsage, Passage, SearchOptions, SearchResults, SearchSource, Searched,
    hits_to_fill, parse_query, select,
};

/// The file that [`Client::crawl`](crate::Client::crawl) writes. Its methods block, and may be
/// called while a crawl is writing.
#[derive(Clone)]
pub struct CrawlFile {
    path: PathBuf,
    root: Url,
    database: Arc<Mutex<Database>>,
}

/// How a page differs from what the crawl before the last one left.
#[derive(Clone, Copy, Debug, Eq, PartialEq, Serialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum Change {
    /// The file did not have it.
    New,
    /// Its content is different.
    Changed,
    /// Its content is the same, or could not be read again.
    Same,
    /// It was removed from the file.
    Gone,
}

/// A page of a crawl.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CrawledPage {
    /// Its URL after redirects.
    pub url: Url,
    /// Its title.
    pub title: Option<String>,
    /// Its language, if it states one.
    pub lang: Option<String>,
    /// The form that the site gave.
    pub source: Source,
    /// Its Markdown or other text. It is empty if the page is gone.
    pub content: String,
    /// The SHA-256 of the content, in hexadecimal. A page that is gone has none.
    pub sha256: Option<String>,
    /// What the site says about using it.
    pub usage: PageUsage,
    /// What the last crawl changed.
    pub change: Change,
    /// Why it is gone or, if it is not, why the last crawl could not read it. It is a word such as
    /// `disallowed`, `not-found`, `moved` or `failed`.
    pub reason: Option<String>,
    /// Notes on what its conversion left out.
    pub notes: Vec<String>,
    anchors: Anchors,
    pub(super) file_name: String,
}

/// The pages of a [`CrawlFile`], which are read one at a time.
#[derive(Debug)]
pub struct CrawledPages {
    file: CrawlFile,
    /// The id of the last page given. It is `None` at the end, and after an error.
    after: Option<i64>,
    includes_long_gone: bool,
}

impl CrawlFile {
    /// Opens a file for reading.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let open = || {
            let database = Database::open_to_read(path)?;
            let root = state_of(&database)?.root;
            Ok(Self { path: path.to_owned(), root, database: Arc::new(Mutex::new(database)) })
        };
        open().map_err(|problem: FileProblem| problem.at(path))
    }

    /// The directory that was crawled.
    pub fn root(&self) -> &Url {
        &self.root
    }

    /// Whether the last crawl ran to its end.
    pub fn is_finished(&self) -> Result<bool, Error> {
        self.read(|database| Ok(state_of(database)?.is_finished))
    }

    /// Every page in the order first found, with those that the last crawl removed.
    pub fn pages(&self) -> CrawledPages {
        CrawledPages { file: self.clone(), after: Some(0), includes_long_gone: false }
    }

    pub(super) fn pages_ever_held(&self) -> CrawledPages {
        CrawledPages { includes_long_gone: true, ..self.pages() }
    }

    /// Finds the passages that best answer a question, which may be given in several phrasings.
    pub fn search(
        &self,
        phrasings: &[impl AsRef<str>],
        options: &SearchOptions,
    ) -> Result<SearchResults, Error> {
        let query = parse_query(phrasings)?;
        self.read(|database| {
            let closed = match options.purpose {
                Some(purpose) => {
                    let closed = "SELECT pages.id FROM pages, json_each(usage, '$.closed_to') WHERE gone_in_pass IS NULL AND value = ?";
                    HashSet::from_iter(database.rows(closed, [purpose.label()], |row| row.get(0))?)
                }
                None => HashSet::new(),
            };
            let hits = Index(&database.connection).search(&query, &closed, hits_to_fill(options.max_tokens))?;
            let selected = select(hits, options.max_tokens, |id| {
                let query = "SELECT url, title, usage FROM pages WHERE id = ?";
                let label = database.connection.prepare_cached(query)?.query_row([id], |row| {
                    Ok(PageLabel { url: url_column(row, 0)?, title: row.get(1)?, usage: PageUsage(json_column(row, 2)?) })
                });
                label.map_err(FileProblem::from)
            })?;
            let known_pages = database.count("SELECT count(sha256) FROM pages", [])?;
            let notes = [
                options.purpose.filter(|_| !closed.is_empty()).map(|it| format!("left out {} closed to {it}", count(closed.len(), "page"))),
                (!state_of(database)?.is_finished).then(|| "the crawl is not finished; run it again to resume it".to_owned()),
            ];
            let (url, pages) = (self.root.clone(), known_pages.saturating_sub(closed.len()));
            Ok(SearchResults {
                passages: selected.into_iter().map(|(_, passage)| passage).collect(),
                searched: Searched { source: SearchSource::Crawl, url, pages, known_pages, fetched: Vec::new() },
                notes: notes.into_iter().flatten().collect(),
            })
        })
    }

    /// Whether a search of the site at `url` is one of this crawl's pages.
    #[doc(hidden)]
    pub fn is_of(&self, url: &Url) -> bool {
        let root = SiteRoot::of(&self.root);
        root.normalize(url).is_some_and(|url| root.contains(&url) || url.path() == "/")
    }

    /// Runs `work` on one snapshot of the file.
    fn read<T>(&self, work: impl FnOnce(&Database) -> FileResult<T>) -> Result<T, Error> {
        let database = lock(&self.database);
        let snapshot = database.connection.unchecked_transaction().map_err(FileProblem::from);
        snapshot.and_then(|_snapshot| work(&database)).map_err(|problem| problem.at(&self.path))
    }
}

impl fmt::Debug for CrawlFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("CrawlFile").field("path", &self.path).finish_non_exhaustive()
    }
}

fn state_of(database: &Database) -> FileResult<CrawlState> {
    database.state()?.ok_or(FileProblem::Empty)
}

impl Iterator for CrawledPages {
    type Item = Result<CrawledPage, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        let query = "SELECT id, url, title, lang, source, content, sha256, previous_sha256, usage, notes, anchors, file,
                coalesce(reason, CASE WHEN read_in_pass != pass THEN 'not-visited' END)
            FROM pages, (SELECT pass FROM crawl)
            WHERE id > ? AND (? OR gone_in_pass IS NULL OR gone_in_pass = pass AND previous_sha256 NOT NULL)
            ORDER BY id LIMIT 1";
        let parameters = (self.after.take()?, self.includes_long_gone);
        let row = self
            .file
            .read(|it| it.row(query, parameters, |row| Ok((row.get(0)?, CrawledPage::read(row)?))));
        Some(row.transpose()?.map(|(id, page)| {
            self.after = Some(id);
            page
        }))
    }
}

impl CrawledPage {
    /// Splits the content at its headings, and so that no chunk has more than `max_tokens`. A code
    /// block that is cut has fences in each chunk, and a table its header.
    pub fn chunks(&self, max_tokens: usize) -> Vec<Passage> {
        let label = PageLabel {
            url: self.url.clone(),
            title: self.title.clone(),
            usage: self.usage.clone(),
        };
        let chunks = chunks(self.source.text(&self.content, &self.anchors), max_tokens);
        chunks.into_iter().map(|chunk| Passage::new(&label, chunk)).collect()
    }

    fn read(row: &Row<'_>) -> rusqlite::Result<Self> {
        let (sha256, previous): (Option<String>, Option<String>) = (row.get(6)?, row.get(7)?);
        let anchors: Vec<(Box<str>, bool, usize, usize)> = json_column(row, 10)?;
        Ok(Self {
            url: url_column(row, 1)?,
            title: row.get(2)?,
            lang: row.get(3)?,
            source: serde_json::from_value(row.get::<_, String>(4)?.into()).unwrap_or(Source::Text),
            content: row.get(5)?,
            change: match (&sha256, previous) {
                (None, _) => Change::Gone,
                (_, None) => Change::New,
                (Some(now), Some(then)) if *now == then => Change::Same,
                _ => Change::Changed,
            },
            sha256,
            usage: PageUsage(json_column(row, 8)?),
            notes: json_column(row, 9)?,
            anchors: anchors
                .into_iter()
                .map(|(name, is_term, start, end)| Anchor { name, is_term, range: start..end })
                .collect(),
            file_name: row.get(11)?,
            reason: row.get(12)?,
        })
    }
}
