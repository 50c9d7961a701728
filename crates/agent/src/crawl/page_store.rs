//! Writes the pages of a crawl's file, and keeps their index in step.

use gatepost_index::IndexedPage;
use gatepost_site::page_or_twin_key;
use rusqlite::{Row, params};
use url::Url;

use super::database::{Database, FileResult, json_column, to_json, url_column};
use super::folder::file_names;
use super::visit::Snapshot;
use crate::page::Page;
use crate::passages::PageUsage;

const BATCH: usize = 1000;
const SELECT: &str =
    "SELECT id, url, title, sha256, read_in_pass, usage FROM pages WHERE gone_in_pass IS NULL";

/// A page that the file holds, without its content.
pub(super) struct StoredPage {
    pub id: i64,
    pub url: Url,
    pub title: Option<String>,
    pub sha256: String,
    /// Whether the current pass has read it, or found it unchanged.
    pub is_current: bool,
    pub usage: PageUsage,
}

#[derive(Clone, Copy)]
pub(super) struct PageStore<'d> {
    pub database: &'d Database,
    pub pass: i64,
}

impl PageStore<'_> {
    pub(super) fn at(self, url: &Url) -> FileResult<Option<StoredPage>> {
        self.database.row(&format!("{SELECT} AND url = ?"), [url.as_str()], |row| self.read(row))
    }

    /// The pages of this pass whose URLs are spellings of `url`, whatever their queries.
    pub(super) fn current_with_identity_of(
        self,
        url: &Url,
        snapshot: Option<&Snapshot>,
    ) -> FileResult<Vec<StoredPage>> {
        // One path may have thousands of queries, so those are narrowed down by their content here.
        let query = format!(
            "{SELECT} AND identity = ?1 AND read_in_pass = ?2 AND (instr(url, '?') = 0 OR sha256 = ?3 OR url GLOB '*' || ?4)"
        );
        let own_query =
            format!("[?]{}", url.query().unwrap_or_default().replace(['*', '[', '?'], "?"));
        let parameters =
            params![page_or_twin_key(url), self.pass, snapshot.map(|it| &it.sha256), own_query];
        self.database.rows(&query, parameters, |row| self.read(row))
    }

    /// A page that earlier passes had, and that this one has read too.
    pub(super) fn survivor(self) -> FileResult<Option<StoredPage>> {
        let query = format!(
            "{SELECT} AND read_in_pass = ? AND previous_sha256 NOT NULL ORDER BY sha256 != previous_sha256, id"
        );
        self.database.row(&query, [self.pass], |row| self.read(row))
    }

    /// Calls `visit` with each page, of which only a batch is in memory at a time.
    pub(super) fn for_each(
        self,
        mut visit: impl FnMut(StoredPage) -> FileResult<()>,
    ) -> FileResult<()> {
        let mut after = Some(0);
        while let Some(id) = after {
            let query = format!("{SELECT} AND id > ? ORDER BY id LIMIT {BATCH}");
            let pages = self.database.rows(&query, [id], |row| self.read(row))?;
            after = pages.last().map(|page| page.id);
            pages.into_iter().try_for_each(&mut visit)?;
        }
        Ok(())
    }

    pub(super) fn count_current(self) -> FileResult<usize> {
        self.database.count(
            "SELECT count(*) FROM pages WHERE gone_in_pass IS NULL AND read_in_pass = ?",
            [self.pass],
        )
    }

    pub(super) fn put(
        self,
        url: &Url,
        snapshot: &Snapshot,
        page: &Page,
        indexed: IndexedPage,
    ) -> FileResult<()> {
        let is_free = |name: &String| {
            let query = "SELECT count(*) FROM pages WHERE file = ? AND url != ?";
            self.database.count(query, [name, url.as_str()]).is_ok_and(|others| others == 0)
        };
        let anchors = Vec::from_iter(
            page.anchors.iter().map(|it| (&it.name, it.is_term, it.range.start, it.range.end)),
        );
        let statement = "INSERT INTO pages (url, identity, file, read_in_pass, sha256, title, lang, source, usage, notes, anchors, content)
            VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12)
            ON CONFLICT (url) DO UPDATE SET read_in_pass = ?4, sha256 = ?5, title = ?6, lang = ?7, source = ?8, usage = ?9,
                notes = ?10, anchors = ?11, content = ?12, gone_in_pass = NULL, reason = NULL, is_missing = FALSE
            RETURNING id";
        let (file, source) = (file_names(url).find(is_free), page.source.to_string());
        let (usage, notes, anchors) =
            (to_json(&snapshot.usage), to_json(&page.notes), to_json(&anchors));
        let values = params![
            url.as_str(),
            page_or_twin_key(url),
            file,
            self.pass,
            snapshot.sha256,
            page.title,
            page.lang,
            source,
            usage,
            notes,
            anchors,
            page.content
        ];
        let id = self
            .database
            .connection
            .prepare_cached(statement)?
            .query_row(values, |row| row.get(0))?;
        self.database.set_passages(id, Some(indexed))
    }

    pub(super) fn confirm(self, id: i64) -> FileResult<()> {
        let statement =
            "UPDATE pages SET read_in_pass = ?, reason = NULL, is_missing = FALSE WHERE id = ?";
        self.database.execute(statement, [self.pass, id]).map(drop)
    }

    /// Keeps a page that this pass could not read. One that `is_missing` is removed at the end of the pass.
    pub(super) fn keep(self, id: i64, reason: &str, is_missing: bool) -> FileResult<()> {
        self.database
            .execute(
                "UPDATE pages SET reason = ?, is_missing = ? WHERE id = ?",
                params![reason, is_missing, id],
            )
            .map(drop)
    }

    /// The row stays, so that the page's file can be removed from an output folder at any later time.
    pub(super) fn remove(self, id: i64, reason: &str) -> FileResult<()> {
        self.database.set_passages(id, None)?;
        let statement = "UPDATE pages SET gone_in_pass = ?, reason = ?, is_missing = FALSE, sha256 = NULL, notes = '[]', anchors = '[]', content = '' WHERE id = ?";
        self.database.execute(statement, params![self.pass, reason, id]).map(drop)
    }

    /// The id of each missing page, with the reason.
    pub(super) fn missing(self) -> FileResult<Vec<(i64, String)>> {
        self.database
            .rows("SELECT id, reason FROM pages WHERE is_missing", [], |row| row.try_into())
    }

    fn read(self, row: &Row<'_>) -> rusqlite::Result<StoredPage> {
        Ok(StoredPage {
            id: row.get(0)?,
            url: url_column(row, 1)?,
            title: row.get(2)?,
            sha256: row.get(3)?,
            is_current: row.get::<_, i64>(4)? == self.pass,
            usage: PageUsage(json_column(row, 5)?),
        })
    }
}
