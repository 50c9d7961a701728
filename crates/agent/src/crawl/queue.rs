//! The URLs of the current pass, with what became of each.

use gatepost_llms::pages_of_twin;
use gatepost_site::page_or_twin_key;
use rusqlite::params;
use strum::IntoEnumIterator;
use url::Url;

use super::database::{Database, FileResult, to_json, url_column};
use super::summary::{Skip, SkipReason, Skipped};
use super::traps::Budget;
use super::visit::Snapshot;

const EXAMPLES: usize = 5;

/// A round starts when the one before it has ended. So a page is known by its plainest URL before
/// its other URLs come up, and they need no request.
pub(super) mod round {
    pub(in crate::crawl) const STORED_PAGES: i64 = 0;
    pub(in crate::crawl) const PLAIN_URLS: i64 = 1;
    pub(super) const QUERIES: i64 = 2;
    pub(super) const TWINS: i64 = 3;
}

/// A URL that waits for its visit.
#[derive(Clone)]
pub(super) struct Entry {
    pub id: i64,
    pub round: i64,
    pub url: Url,
}

#[derive(Clone, Copy)]
pub(super) struct Queue<'d>(pub &'d Database);

impl Queue<'_> {
    pub(super) fn clear(self) -> FileResult<()> {
        Ok(self.0.connection.execute_batch("DELETE FROM queue; DELETE FROM budgets")?)
    }

    /// Whether a link to `url` is news: it has not been met, or only by links that were not followed.
    pub(super) fn is_open_to(self, url: &str) -> FileResult<bool> {
        let query = "SELECT count(*) FROM queue WHERE url = ? AND coalesce(outcome, '') NOT IN ('nofollow', 'endless')";
        Ok(self.0.count(query, [url])? == 0)
    }

    /// Adds `url` at the back of the round that suits it, but no earlier than `first_round`. With a
    /// `skip` it is only recorded.
    pub(super) fn add(self, url: &Url, first_round: i64, skip: Option<&Skip>) -> FileResult<()> {
        let round = match first_round {
            round::STORED_PAGES => round::STORED_PAGES,
            _ if !pages_of_twin(url).is_empty() => round::TWINS,
            _ if url.query().is_some() => first_round.max(round::QUERIES),
            _ => first_round,
        };
        let (outcome, detail) =
            (skip.map(|it| <&str>::from(it.reason)), skip.and_then(|it| it.detail.as_ref()));
        let statement =
            "REPLACE INTO queue (url, identity, round, outcome, detail) VALUES (?, ?, ?, ?, ?)";
        self.0
            .execute(
                statement,
                params![url.as_str(), page_or_twin_key(url), round, outcome, detail],
            )
            .map(drop)
    }

    pub(super) fn mark_listed(self, url: &Url) -> FileResult<()> {
        self.0.execute("UPDATE queue SET is_listed = TRUE WHERE url = ?", [url.as_str()]).map(drop)
    }

    /// The twin of `page` that llms.txt lists, if it lists one.
    pub(super) fn listed_twin(self, page: &Url) -> FileResult<Option<Url>> {
        let query = "SELECT url FROM queue WHERE identity = ? AND is_listed AND url GLOB '*.md' ORDER BY id";
        let twin = self.0.row(query, [page_or_twin_key(page)], |row| url_column(row, 0))?;
        Ok(twin.filter(|twin| twin != page && page.query().is_none()))
    }

    /// Whether the site has closed the page of this twin by that page's own headers or markup.
    pub(super) fn has_closed_page(self, twin: &Url) -> FileResult<bool> {
        let query = "SELECT count(*) FROM queue WHERE identity = ? AND outcome = 'purpose'";
        Ok(self.0.count(query, [page_or_twin_key(twin)])? > 0)
    }

    /// The first waiting URL or, with `after`, the next one in the same round.
    pub(super) fn next(self, after: Option<&Entry>) -> FileResult<Option<Entry>> {
        let read = |row: &rusqlite::Row<'_>| {
            Ok(Entry { id: row.get(0)?, round: row.get(1)?, url: url_column(row, 2)? })
        };
        let select = "SELECT id, round, url FROM queue WHERE outcome IS NULL";
        match after {
            None => self.0.row(&format!("{select} ORDER BY round, id LIMIT 1"), [], read),
            Some(it) => self.0.row(
                &format!("{select} AND round = ? AND id > ? ORDER BY id LIMIT 1"),
                [it.round, it.id],
                read,
            ),
        }
    }

    pub(super) fn waiting(self) -> FileResult<usize> {
        self.0.count("SELECT count(*) FROM queue WHERE outcome IS NULL", [])
    }

    pub(super) fn settle(self, entry: &Entry, outcome: &Result<(), Skip>) -> FileResult<()> {
        let (name, detail) = outcome
            .as_ref()
            .err()
            .map_or(("page", None), |it| (it.reason.into(), it.detail.as_ref()));
        self.0
            .execute(
                "UPDATE queue SET outcome = ?, detail = ? WHERE id = ?",
                params![name, detail, entry.id],
            )
            .map(drop)
    }

    /// Puts the URLs that failed in an earlier run back in their places. Each gets only one more
    /// try, so that a pass ends even if some URLs always fail.
    pub(super) fn retry_failed(self) -> FileResult<()> {
        let statement = "UPDATE queue SET outcome = NULL, detail = NULL, is_retried = TRUE WHERE outcome = 'failed' AND NOT is_retried";
        self.0.execute(statement, []).map(drop)
    }

    /// Gives up on the URLs that still wait, and forgets the snapshots of those that the pass never met.
    pub(super) fn close(self) -> FileResult<()> {
        self.0.execute("UPDATE queue SET outcome = 'max-pages' WHERE outcome IS NULL", [])?;
        let unused = "DELETE FROM snapshots WHERE url NOT IN (SELECT url FROM queue UNION SELECT url FROM pages WHERE gone_in_pass IS NULL)";
        self.0.execute(unused, []).map(drop)
    }

    /// Counts one use of a budget, and returns whether that is within its limit.
    pub(super) fn spend(self, budget: &Budget) -> FileResult<bool> {
        let statement = "INSERT INTO budgets VALUES (?, 1) ON CONFLICT DO UPDATE SET used = used + 1 RETURNING used";
        Ok(self.0.count(statement, [&budget.name])? <= budget.limit)
    }

    pub(super) fn used(self, budget: &str) -> FileResult<usize> {
        self.0.count("SELECT used FROM budgets WHERE name = ?", [budget])
    }

    /// A snapshot that does not parse only costs a download.
    pub(super) fn snapshot(self, url: &Url) -> FileResult<Option<Snapshot>> {
        let text =
            self.0.row("SELECT snapshot FROM snapshots WHERE url = ?", [url.as_str()], |row| {
                row.get::<_, String>(0)
            })?;
        Ok(text.and_then(|text| serde_json::from_str(&text).ok()))
    }

    pub(super) fn set_snapshot(self, url: &Url, snapshot: Option<&Snapshot>) -> FileResult<()> {
        match snapshot {
            Some(it) => {
                self.0.execute("REPLACE INTO snapshots VALUES (?, ?)", [url.as_str(), &to_json(it)])
            }
            None => self.0.execute("DELETE FROM snapshots WHERE url = ?", [url.as_str()]),
        }
        .map(drop)
    }

    pub(super) fn skipped(self) -> FileResult<Vec<Skipped>> {
        let mut skipped = Vec::new();
        for reason in SkipReason::iter() {
            let name = <&str>::from(reason);
            let count = self.0.count("SELECT count(*) FROM queue WHERE outcome = ?", [name])?;
            if count > 0 {
                let query = "SELECT url, detail FROM queue WHERE outcome = ? ORDER BY id LIMIT ?";
                let examples = self.0.rows(query, params![name, EXAMPLES], |row| {
                    Ok((url_column(row, 0)?, row.get(1)?))
                })?;
                skipped.push(Skipped { reason, count, examples });
            }
        }
        Ok(skipped)
    }
}
