//! Decides what a visit means for the file's pages: new, changed, the same, a duplicate, kept or gone.

use url::Url;

use super::{COMMIT_EVERY, Recorder, duplicate_of, is_twin};
use crate::crawl::database::FileResult;
use crate::crawl::page_store::StoredPage;
use crate::crawl::queue::{Entry, round};
use crate::crawl::summary::{Skip, SkipReason};
use crate::crawl::traps;
use crate::crawl::visit::{Snapshot, Visited};

#[derive(Clone, Copy)]
enum Redirect {
    Permanent,
    Temporary,
}

impl Recorder {
    pub(in crate::crawl) fn record(
        &mut self,
        entry: &Entry,
        outcome: Result<Visited, Skip>,
    ) -> FileResult<()> {
        self.waiting = self.waiting.saturating_sub(1);
        let redirect = match &outcome {
            Ok(Visited { snapshot, .. })
                if self.scope.root.normalize(&snapshot.final_url).as_ref() != Some(&entry.url) =>
            {
                let is_temporary =
                    snapshot.responses.first().is_none_or(|it| it.has_temporary_redirect);
                Some(if is_temporary { Redirect::Temporary } else { Redirect::Permanent })
            }
            Ok(_) => None,
            // That is mostly a sign-in page, which robots.txt disallows.
            Err(skip) => skip.is_of_redirect.then_some(Redirect::Temporary),
        };
        let settled = match outcome {
            Ok(visited) => self.record_visit(entry, visited)?,
            Err(skip) => Some(Err(skip)),
        };
        if let Some(settled) = settled {
            self.queue().settle(entry, &settled)?;
            if let Some(page) = self.store().at(&entry.url)?.filter(|page| !page.is_current) {
                let reason = settled.err().map_or(SkipReason::Duplicate, |skip| skip.reason);
                self.record_unread_page(&page, reason, redirect)?;
            }
        }
        self.options.progress.set(self.pages, self.waiting);
        if self.committed_at.elapsed() >= COMMIT_EVERY { self.commit() } else { Ok(()) }
    }

    /// Decides about a stored page whose URL did not give it.
    fn record_unread_page(
        &self,
        page: &StoredPage,
        reason: SkipReason,
        redirect: Option<Redirect>,
    ) -> FileResult<()> {
        use SkipReason::*;
        match (reason, redirect) {
            (Disallowed | Purpose | Excluded, None) => {
                self.queue().set_snapshot(&page.url, None)?;
                self.store().remove(page.id, reason.into())
            }
            (_, Some(Redirect::Temporary)) => self.store().keep(page.id, "redirected", false),
            (_, Some(Redirect::Permanent)) => self.store().keep(page.id, "moved", true),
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
                self.store().put(&url, &snapshot, &page, indexed)?;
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
            && self.queue().used(&traps::budget_of_shape(url, &snapshot.shape).name)? > 1
        {
            return Ok(Some(Skip::new(
                SkipReason::Failed,
                "it now gives the same text as another page",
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
}
