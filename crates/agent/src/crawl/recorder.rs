//! Records a pass in the crawl's file: which URL is next, and what each visit means for the pages.

use std::time::{Duration, Instant};

use gatepost_llms::pages_of_twin;
use gatepost_site::directory_of_index;
use gatepost_text::count;
use rusqlite::params;
use url::Url;

use super::database::{Database, FileResult, to_json};
use super::options::CrawlOptions;
use super::page_store::{PageStore, StoredPage};
use super::queue::{Entry, Queue, round};
use super::scope::Scope;
use super::summary::{CrawlSummary, Skip, SkipReason};
use super::traps;
use super::visit::{Snapshot, Visit, Visited};
use crate::error::Error;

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

/// What a visit gave, or why none was needed.
pub(super) type Outcome = Result<Visited, Skip>;

impl Recorder {
    /// Resumes the file's pass if it is unfinished and has these settings, and else begins the next.
    /// It takes the URL as typed and the one to start at, and also returns whether the pass has its seeds.
    pub(super) fn open(
        database: Database,
        (typed, start): (Url, Url),
        scope: Scope,
        agent: &str,
        options: CrawlOptions,
    ) -> FileResult<(Self, bool)> {
        let CrawlOptions { include, exclude, purpose, allow_endless, .. } = &options;
        let settings =
            to_json(&(agent, purpose.map(|it| it.label()), include, exclude, allow_endless));
        let state = database.state()?;
        let resumed = state.as_ref().filter(|it| !it.is_finished && it.settings == settings);
        let pass = state.as_ref().map_or(0, |it| it.pass) + i64::from(resumed.is_none());
        let mut recorder = Self {
            database,
            scope,
            options,
            start,
            pass,
            pages: 0,
            waiting: 0,
            committed_at: Instant::now(),
        };
        match resumed {
            Some(_) => recorder.queue().retry_failed()?,
            None => recorder.begin_pass(
                &typed,
                &settings,
                state.as_ref().is_none_or(|it| it.is_finished),
            )?,
        }
        recorder.remove_closed_pages()?;
        (recorder.pages, recorder.waiting) =
            (recorder.store().count_current()?, recorder.queue().waiting()?);
        recorder.commit()?;
        Ok((recorder, resumed.is_some_and(|it| it.is_seeded)))
    }

    /// The changes of an unfinished pass have not been reported, so they carry over into this one.
    fn begin_pass(
        &mut self,
        typed: &Url,
        settings: &str,
        has_last_finished: bool,
    ) -> FileResult<()> {
        let database = &self.database;
        database.execute("DELETE FROM crawl", [])?;
        let values = params![typed.as_str(), self.scope.root.url().as_str(), settings, self.pass];
        database.execute("INSERT INTO crawl VALUES (?, ?, ?, ?, 'begun', '[]')", values)?;
        if has_last_finished {
            database.execute(
                "UPDATE pages SET previous_sha256 = sha256 WHERE previous_sha256 IS NOT sha256",
                [],
            )?;
        } else {
            database.execute(
                "UPDATE pages SET gone_in_pass = ?1 WHERE gone_in_pass = ?1 - 1",
                [self.pass],
            )?;
        }
        database.execute("UPDATE pages SET reason = NULL, is_missing = FALSE WHERE gone_in_pass IS NULL AND reason NOT NULL", [])?;
        self.queue().clear()?;
        self.store().for_each(|page| self.queue().add(&page.url, round::STORED_PAGES, None))?;
        self.add(&self.start.clone(), round::PLAIN_URLS, None)
    }

    /// This needs no request, so it holds even for the pages that the pass will not reach.
    fn remove_closed_pages(&self) -> FileResult<()> {
        self.store().for_each(|page| {
            let is_closed = self.scope.purpose.is_some_and(|it| page.usage.is_closed_to(it));
            match self.scope.check(&page.url) {
                Err(skip) => self.store().remove(page.id, skip.reason.into()),
                // Its visit will tell whether it is still closed, and then bring it back.
                Ok(()) if is_closed => self.store().remove(page.id, SkipReason::Purpose.into()),
                Ok(()) => Ok(()),
            }
        })
    }

    /// Queues the pages that llms.txt and the sitemaps list.
    pub(super) fn seed(
        &mut self,
        listed: &[Url],
        in_sitemaps: &[Url],
        notes: &[String],
    ) -> FileResult<()> {
        for (urls, is_listed) in [(listed, true), (in_sitemaps, false)] {
            for url in urls {
                let Some(url) = self.scope.root.normalize(url) else { continue };
                self.add(&url, round::PLAIN_URLS, None)?;
                if is_listed {
                    self.queue().mark_listed(&url)?;
                }
            }
        }
        self.database.execute("UPDATE crawl SET state = 'seeded', notes = ?", [to_json(&notes)])?;
        self.commit()
    }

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

    pub(super) fn record(&mut self, entry: &Entry, outcome: Outcome) -> FileResult<()> {
        self.waiting = self.waiting.saturating_sub(1);
        let is_temporary = outcome.as_ref().is_ok_and(|it| {
            it.snapshot.responses.first().is_some_and(|it| it.has_temporary_redirect)
        });
        let has_moved = outcome.as_ref().is_ok_and(|it| {
            self.scope.root.normalize(&it.snapshot.final_url).as_ref() != Some(&entry.url)
        });
        let settled = match outcome {
            Ok(visited) => self.record_visit(entry, visited)?,
            Err(skip) => Some(Err(skip)),
        };
        if let Some(settled) = settled {
            self.queue().settle(entry, &settled)?;
            if let Some(page) = self.store().at(&entry.url)?.filter(|page| !page.is_current) {
                let reason = settled.err().map_or(SkipReason::Duplicate, |skip| skip.reason);
                self.record_unread_page(&page, reason, has_moved.then_some(is_temporary))?;
            }
        }
        self.options.progress.set(self.pages, self.waiting);
        if self.committed_at.elapsed() >= COMMIT_EVERY { self.commit() } else { Ok(()) }
    }

    /// Decides about a stored page whose URL did not give it. `redirect` says whether one is temporary.
    fn record_unread_page(
        &self,
        page: &StoredPage,
        reason: SkipReason,
        redirect: Option<bool>,
    ) -> FileResult<()> {
        use SkipReason::*;
        match (reason, redirect) {
            (Disallowed | Purpose | Excluded, None) => {
                self.queue().set_snapshot(&page.url, None)?;
                self.store().remove(page.id, reason.into())
            }
            (_, Some(true)) => self.store().keep(page.id, "redirected", false),
            (_, Some(false)) => self.store().keep(page.id, "moved", true),
            (reason, None) => self.store().keep(
                page.id,
                reason.into(),
                matches!(reason, NotFound | NotText | Duplicate),
            ),
        }
    }

    /// Returns `None` if the URL must be visited again, without conditions.
    fn record_visit(
        &mut self,
        entry: &Entry,
        Visited { snapshot, content }: Visited,
    ) -> FileResult<Option<Result<(), Skip>>> {
        if content.is_some() {
            self.queue().set_snapshot(&entry.url, Some(&snapshot))?;
        }
        let redirect =
            || Skip::new(SkipReason::Outside, format!("it redirects to {}", snapshot.final_url));
        let Some(url) = self
            .scope
            .root
            .normalize(&snapshot.final_url)
            .filter(|it| self.scope.root.contains(it))
        else {
            return Ok(Some(Err(redirect())));
        };
        let is_closed = self.scope.check(&url).err();
        if is_closed.is_none() || entry.url == self.start {
            self.follow_links(&url, entry.round.max(round::PLAIN_URLS), &snapshot)?;
        }
        let stored = self.store().at(&url)?;
        if let Some(skip) = is_closed
            .or(snapshot.skip())
            .map_or_else(|| self.repetition(&url, &snapshot, stored.as_ref()), |it| Ok(Some(it)))?
        {
            return Ok(Some(Err(skip)));
        }
        match (content, stored) {
            (Some((page, indexed)), _) => {
                self.store().put(&url, &snapshot, &page, &indexed)?;
                if url != entry.url {
                    self.queue().set_snapshot(&url, Some(&snapshot.without_redirects()))?;
                }
            }
            (None, Some(stored)) if stored.sha256 == snapshot.sha256 => {
                self.store().confirm(stored.id)?
            }
            // The URL is unchanged, but the file lacks its content, as it does a former duplicate's.
            (None, _) => {
                self.queue().set_snapshot(&entry.url, None)?;
                self.queue().add(&entry.url, entry.round, None)?;
                self.waiting += 1;
                return Ok(None);
            }
        }
        self.pages += 1;
        self.remove_twins_of(&url)?;
        Ok(Some(Ok(())))
    }

    /// Why the content is no page of its own, if this pass has read it already.
    fn repetition(
        &self,
        url: &Url,
        snapshot: &Snapshot,
        stored: Option<&StoredPage>,
    ) -> FileResult<Option<Skip>> {
        let is_same = |page: &&StoredPage| {
            let has_same_query = page.url.query() == url.query();
            (is_twin(url) || !is_twin(&page.url))
                && (page.url == *url
                    || page.sha256 == snapshot.sha256
                    || has_same_query
                        && (is_twin(url) || page.title.is_some() && page.title == snapshot.title))
        };
        if let Some(page) =
            self.store().current_with_identity_of(url, Some(snapshot))?.iter().find(is_same)
        {
            return Ok(Some(duplicate_of(page)));
        }
        // A maintenance page that comes with status 200 must not replace every page.
        if stored.is_some_and(|it| it.sha256 != snapshot.sha256 && it.title != snapshot.title)
            && let Some(other) = self.store().current_with_content(&snapshot.sha256)?
        {
            return Ok(Some(Skip::new(
                SkipReason::Failed,
                format!("it now gives the same text as {}", other.url),
            )));
        }
        Ok(None)
    }

    /// A twin stands for its page only until the page itself is found.
    fn remove_twins_of(&mut self, page: &Url) -> FileResult<()> {
        let others = self.store().current_with_identity_of(page, None)?;
        for twin in others
            .iter()
            .filter(|it| is_twin(&it.url) && !is_twin(page) && it.url.query() == page.query())
        {
            self.store().remove(twin.id, SkipReason::Duplicate.into())?;
            self.pages -= 1;
        }
        Ok(())
    }

    fn follow_links(&mut self, page: &Url, round: i64, snapshot: &Snapshot) -> FileResult<()> {
        let is_limited = !self.options.allow_endless;
        let is_trap =
            is_limited && !self.queue().spend(&traps::budget_of_shape(page, &snapshot.shape))?;
        let origin = page.origin().ascii_serialization();
        for (links, is_nofollow) in [(&snapshot.links, false), (&snapshot.nofollow_links, true)] {
            for link in links.iter().map(|path| format!("{origin}{path}")) {
                // Most links are in a menu, and have been met before.
                let Some(link) =
                    self.queue().is_open_to(&link)?.then(|| Url::parse(&link).ok()).flatten()
                else {
                    continue;
                };
                let is_past_budget = || {
                    traps::budget_of_series(page, &link)
                        .map_or(Ok(false), |it| self.queue().spend(&it).map(|fits| !fits))
                };
                let reason = match () {
                    () if is_nofollow => Some(SkipReason::Nofollow),
                    () if is_trap
                        || is_limited && (traps::has_endless_path(&link) || is_past_budget()?) =>
                    {
                        Some(SkipReason::Endless)
                    }
                    () => None,
                };
                self.add(&link, round, reason)?;
            }
        }
        Ok(())
    }

    fn add(&mut self, url: &Url, round: i64, unfollowed: Option<SkipReason>) -> FileResult<()> {
        if self.queue().is_open_to(url.as_str())? {
            let skip = self.check(url).err().or(unfollowed.map(Skip::from));
            self.waiting += usize::from(skip.is_none());
            self.queue().add(url, round, skip.as_ref())?;
        }
        Ok(())
    }

    /// If any page is missing, a visit that shows whether the site is still up.
    pub(super) fn liveness_check(&self) -> FileResult<Option<Visit>> {
        let has_missing = !self.store().missing()?.is_empty();
        let Some(page) = self.store().survivor()?.filter(|_| has_missing) else { return Ok(None) };
        Ok(Some(Visit {
            snapshot: self.queue().snapshot(&page.url)?,
            listed_twin: None,
            url: page.url,
        }))
    }

    /// Ends the pass. Missing pages are removed only if the site `is_up`.
    pub(super) fn finish(
        &mut self,
        is_up: bool,
        first_error: Option<Error>,
    ) -> FileResult<CrawlSummary> {
        let (missing, mut notes) =
            (self.store().missing()?, self.database.state()?.map_or(Vec::new(), |it| it.notes));
        if is_up {
            missing.iter().try_for_each(|(id, reason)| self.store().remove(*id, reason))?;
        } else if !missing.is_empty() {
            let pages = count(missing.len(), "missing page");
            notes.push(format!("kept {pages}, since no earlier page answers either, as in an outage; if the site has really moved, crawl into a new file"));
        }
        self.queue().close()?;
        self.database.execute("UPDATE crawl SET state = 'finished'", [])?;
        self.commit()?;
        let count = |condition: &str| {
            self.database
                .count(&format!("SELECT count(*) FROM pages WHERE {condition} AND ?1"), [self.pass])
        };
        let unreadable = || Error::unreadable(&self.start, "it leads to no page with text");
        Ok(CrawlSummary {
            root: self.scope.root.url().clone(),
            new: count("sha256 NOT NULL AND previous_sha256 IS NULL")?,
            changed: count("sha256 != previous_sha256")?,
            same: count("sha256 = previous_sha256")?,
            gone: count("gone_in_pass = ?1 AND previous_sha256 NOT NULL")?,
            stale: count("gone_in_pass IS NULL AND read_in_pass != ?1")?,
            skipped: self.queue().skipped()?,
            notes,
            failure: (self.pages == 0).then(|| first_error.unwrap_or_else(unreadable)),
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
