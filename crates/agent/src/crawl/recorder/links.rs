//! Adds the links of a page to the queue, or records why they are not followed.

use url::Url;

use super::Recorder;
use crate::crawl::database::FileResult;
use crate::crawl::summary::{Skip, SkipReason};
use crate::crawl::traps;
use crate::crawl::visit::Snapshot;

impl Recorder {
    pub(super) fn follow_links(
        &mut self,
        page: &Url,
        round: i64,
        snapshot: &Snapshot,
    ) -> FileResult<()> {
        let is_repeated = !self.queue().spend(&traps::budget_of_shape(page, &snapshot.shape))?;
        let origin = page.origin().ascii_serialization();
        for (paths, is_nofollow) in [(&snapshot.links, false), (&snapshot.nofollow_links, true)] {
            for link in paths.iter().map(|path| format!("{origin}{path}")) {
                // Most links are in a menu and have been met before, so they are not even parsed.
                if self.queue().is_open_to(&link)?
                    && let Ok(link) = Url::parse(&link)
                {
                    let unfollowed = if is_nofollow {
                        Some(SkipReason::Nofollow)
                    } else {
                        let is_trap = !self.options.allow_endless
                            && (is_repeated || self.is_endless(page, &link)?);
                        is_trap.then_some(SkipReason::Endless)
                    };
                    self.add(&link, round, unfollowed)?;
                }
            }
        }
        Ok(())
    }

    fn is_endless(&self, page: &Url, link: &Url) -> FileResult<bool> {
        let budget =
            traps::budget_of_series(page, link, |name| self.queue().used(name).map(|it| it > 0))?;
        let is_within_budget = budget.map_or(Ok(true), |it| self.queue().spend(&it))?;
        Ok(!is_within_budget || traps::has_endless_path(link))
    }

    pub(super) fn add(
        &mut self,
        url: &Url,
        round: i64,
        unfollowed: Option<SkipReason>,
    ) -> FileResult<()> {
        if self.queue().is_open_to(url.as_str())? {
            let skip = self.check(url).err().or(unfollowed.map(Skip::from));
            self.waiting += usize::from(skip.is_none());
            self.queue().add(url, round, skip.as_ref())?;
        }
        Ok(())
    }
}
