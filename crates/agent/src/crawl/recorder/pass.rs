//! Begins, resumes and ends a pass.

use std::time::Instant;

use gatepost_text::count;
use rusqlite::params;
use serde_json::Value;
use url::Url;

use super::Recorder;
use crate::crawl::database::{CrawlState, Database, FileResult, to_json};
use crate::crawl::options::CrawlOptions;
use crate::crawl::queue::round;
use crate::crawl::scope::Scope;
use crate::crawl::summary::{CrawlSummary, SkipReason};
use crate::crawl::visit::Visit;
use crate::error::Error;

/// The flags whose values a pass stores, in their stored order.
const SETTINGS: [&str; 5] = ["--agent", "--purpose", "--include", "--exclude", "--allow-endless"];

impl Recorder {
    /// Resumes the file's pass if it is unfinished and has these settings, and else begins the next.
    /// It takes the URL as typed and the one to start at, and also returns whether the pass has its seeds.
    pub(in crate::crawl) fn open(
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
            None => recorder.begin_pass(&typed, &settings, state.as_ref())?,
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
        last: Option<&CrawlState>,
    ) -> FileResult<()> {
        let database = &self.database;
        database.execute("DELETE FROM crawl", [])?;
        let notes = Vec::from_iter(last.and_then(|it| note_on_change(&it.settings, settings)));
        let root = self.scope.root.url().as_str();
        let values = params![typed.as_str(), root, settings, self.pass, to_json(&notes)];
        database.execute("INSERT INTO crawl VALUES (?, ?, ?, ?, 'begun', ?)", values)?;
        if last.is_none_or(|it| it.is_finished) {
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
    pub(in crate::crawl) fn seed(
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
        let notes = [&self.database.state()?.map_or(Vec::new(), |it| it.notes), notes].concat();
        self.database.execute("UPDATE crawl SET state = 'seeded', notes = ?", [to_json(&notes)])?;
        self.commit()
    }

    /// If any page is missing, a visit that shows whether the site is still up.
    pub(in crate::crawl) fn liveness_check(&self) -> FileResult<Option<Visit>> {
        let has_missing = !self.store().missing()?.is_empty();
        let Some(page) = self.store().survivor()?.filter(|_| has_missing) else { return Ok(None) };
        Ok(Some(Visit {
            snapshot: self.queue().snapshot(&page.url)?,
            listed_twin: None,
            url: page.url,
        }))
    }

    /// Ends the pass. Missing pages are removed only if the site `is_up`.
    pub(in crate::crawl) fn finish(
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
}

/// Names the settings that differ from the last pass, since a forgotten flag lets in pages that it had kept out.
fn note_on_change(last: &str, current: &str) -> Option<String> {
    let [last, current] = [last, current].map(serde_json::from_str::<Vec<Value>>);
    let values = last.ok()?.into_iter().zip(current.ok()?);
    let changed = SETTINGS.iter().zip(values).filter(|(_, (last, current))| last != current);
    let flags = Vec::from_iter(changed.map(|(flag, _)| *flag)).join(", ");
    (!flags.is_empty()).then(|| {
        format!("this crawl differs from the file's last one in {flags}, and its own flags decide which pages the file holds")
    })
}
