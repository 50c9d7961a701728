//! Records a pass in the crawl's file, and says which URLs to visit next.

mod links;
mod outcomes;
mod pass;

use std::time::{Duration, Instant};

use gatepost_llms::pages_of_twin;
use gatepost_site::directory_of_index;
use url::Url;

use super::database::{Database, FileResult};
use super::options::CrawlOptions;
use super::page_store::{PageStore, StoredPage};
use super::queue::{Entry, Queue};
use super::scope::Scope;
use super::summary::{Skip, SkipReason};
use super::visit::Visit;

/// A kill loses the visits of at most this long. Committing each page would double the CPU time of indexing.
pub(super) const COMMIT_EVERY: Duration = Duration::from_millis(200);

pub(super) struct Recorder {
    database: Database,
    scope: Scope,
    options: CrawlOptions,
    start: Url,
    pass: i64,
    /// How many pages this pass has read, or found unchanged.
    pages: usize,
    waiting: usize,
    committed_at: Instant,
}

impl Recorder {
    /// The URLs to start, until `most` are in flight. `last` is the latest of the `in_flight` ones.
    pub(super) fn next_visits(
        &self,
        mut last: Option<Entry>,
        in_flight: usize,
        most: usize,
    ) -> FileResult<Vec<(Entry, Result<Visit, Skip>)>> {
        let (room, mut visits) =
            (most.min(self.options.max_pages.saturating_sub(self.pages)), Vec::new());
        while in_flight + visits.len() < room
            && let Some(entry) = self.queue().next(last.as_ref())?
        {
            let url = entry.url.clone();
            let visit = match self.reason_to_skip(&url)? {
                Some(skip) => Err(skip),
                None => Ok(Visit {
                    snapshot: self.queue().snapshot(&url)?,
                    listed_twin: self.queue().listed_twin(&url)?,
                    url,
                }),
            };
            last = Some(entry.clone());
            visits.push((entry, visit));
        }
        Ok(visits)
    }

    fn reason_to_skip(&self, url: &Url) -> FileResult<Option<Skip>> {
        if let Err(skip) = self.check(url) {
            return Ok(Some(skip));
        }
        if is_twin(url) && self.queue().has_closed_page(url)? {
            return Ok(Some(Skip::new(SkipReason::Purpose, "its page is closed")));
        }
        let path = |url: &Url| directory_of_index(url.path()).unwrap_or(url.path()).to_owned();
        let is_surely_same = |page: &StoredPage| {
            page.url.query() == url.query() && (is_twin(url) || path(&page.url) == path(url))
        };
        Ok(self
            .store()
            .current_with_identity_of(url, None)?
            .iter()
            .find(|it| is_surely_same(it))
            .map(duplicate_of))
    }

    /// The first URL is read for its links even if the patterns rule it out.
    fn check(&self, url: &Url) -> Result<(), Skip> {
        self.scope.check(url).or_else(|skip| {
            if skip.reason == SkipReason::Excluded && *url == self.start {
                Ok(())
            } else {
                Err(skip)
            }
        })
    }

    pub(super) fn commit(&mut self) -> FileResult<()> {
        self.database.commit()?;
        self.committed_at = Instant::now();
        Ok(())
    }

    fn queue(&self) -> Queue<'_> {
        Queue(&self.database)
    }

    fn store(&self) -> PageStore<'_> {
        PageStore { database: &self.database, pass: self.pass }
    }
}

fn is_twin(url: &Url) -> bool {
    !pages_of_twin(url).is_empty()
}

fn duplicate_of(page: &StoredPage) -> Skip {
    Skip::new(SkipReason::Duplicate, format!("it is {}", page.url))
}
