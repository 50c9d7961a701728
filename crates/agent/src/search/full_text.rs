//! Searches a site's llms-full.txt. A page's rules hold for its copy there too.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use gatepost_polite::{Rules, run_blocking};
use gatepost_site::as_directory;
use gatepost_text::count;
use url::Url;

use super::SiteSearch;
use crate::discovery::{SiteRoot, check_page_and_twin};
use crate::error::{Error, ErrorKind};
use crate::passages::{
    CachedCorpus, PageLabel, PageUsage, Passage, SearchSource, Searched, hits_to_fill, select,
};
use crate::refusal::Refusal;

/// A file may name pages on any number of hosts, and each host costs a request for its robots.txt.
const MAX_PAGES_CHECKED: usize = 200;

impl SiteSearch<'_> {
    /// Returns `None` if the site has no such file, or too little of it may be used.
    pub(super) async fn search_full_text(
        &mut self,
    ) -> Result<Option<(Vec<Passage>, Searched)>, Error> {
        let Some(full_text) = self.full_text().await? else { return Ok(None) };
        let (corpus, url) = (&full_text.corpus, full_text.files[0].url.clone());
        let (mut excluded, refusals_before) = (HashSet::new(), self.refusals.len());
        self.root =
            self.root.spelled_as(&full_text.files.last().unwrap_or(&full_text.files[0]).url);
        let rules = self.client.fetcher.rules(self.root.url()).await?;
        let (mut pages, mut untraced) = (HashSet::new(), Vec::new());
        for (id, page) in corpus.labels() {
            if full_text.files.iter().any(|file| file.url == page.url) {
                untraced.push(id);
            } else if !self.is_in_scope(&page.url, &url) {
                excluded.insert(id);
            } else {
                pages.insert(&page.url);
                if let Err(refusal) =
                    full_text.owners(id).try_for_each(|it| self.check_own_page(&rules, it))
                {
                    self.refusals.push(refusal);
                    excluded.insert(id);
                }
            }
        }
        let mut known_pages = pages.len();
        let is_mostly_traced = untraced.len() * 2 <= corpus.labels().len();
        let may_use_untraced = self.may_use_untraced_text(&rules, &url);
        if may_use_untraced {
            known_pages += untraced.len();
        } else if !untraced.is_empty() {
            let parts = count(untraced.len(), "part");
            self.notes.push(format!("left out {parts} of {url} with no page's URL, since the rules of those pages cannot be checked"));
            excluded.extend(untraced);
        }
        if excluded.len() == corpus.labels().len() || !is_mostly_traced && !may_use_untraced {
            self.refusals.truncate(refusals_before);
            return Ok(None);
        }
        self.notes.extend(full_text.notes.iter().cloned());
        let source = SearchSource::LlmsFullTxt;
        let mut searched = Searched { source, url, pages: 0, known_pages, fetched: Vec::new() };
        let passages = self.checked_passages(&full_text, excluded, &mut searched).await?;
        searched.pages = known_pages.saturating_sub(self.refusals.len() - refusals_before);
        // The file may hold only some of the site's pages.
        if passages.is_empty() && self.refusals.is_empty() && self.llms_txt.is_some() {
            self.notes.push(format!("nothing in {} matches", searched.url));
            return Ok(None);
        }
        Ok(Some((passages, searched)))
    }

    /// Checks a page of this site against `rules`. It is not requested, so a server's redirect to the
    /// URL with a final slash is not seen, and that URL is checked too.
    fn check_own_page(&self, rules: &Rules, page: &Url) -> Result<(), Error> {
        let Some(page) = self.root.normalize(page) else { return Ok(()) };
        let with_slash = (!page.path().rsplit('/').next().unwrap_or_default().contains('.'))
            .then(|| as_directory(&page));
        let check =
            |url: &Url| check_page_and_twin(rules, self.client.agent(), url, self.options.purpose);
        [page].iter().chain(&with_slash).try_for_each(check)
    }

    /// Text of an unknown page is safe to use only if no page that the file covers can be closed.
    fn may_use_untraced_text(&self, rules: &Rules, file: &Url) -> bool {
        let (covered, agent) = (SiteRoot::of(file), self.client.agent());
        let is_closed = |path: String| {
            let urls = [covered.url().join(&path), covered.url().join(&format!(".{path}"))];
            urls.iter()
                .flatten()
                .any(|url| covered.contains(url) && rules.check(agent, url, None).is_err())
        };
        let mut examples =
            rules.robots.groups().flat_map(|it| it.rules()).filter_map(|it| it.example_path());
        self.options.purpose.is_none()
            && covered.url().path().starts_with(self.root.url().path())
            && !examples.any(is_closed)
    }

    /// Selects passages, learns the terms of their pages, and selects again until all are known to be open.
    async fn checked_passages(
        &mut self,
        full_text @ CachedCorpus { corpus, .. }: &CachedCorpus,
        mut excluded: HashSet<i64>,
        searched: &mut Searched,
    ) -> Result<Vec<Passage>, Error> {
        let limit = self.options.purpose.map_or(MAX_PAGES_CHECKED, |_| self.options.max_pages);
        let (mut open, mut checked) = (HashMap::<i64, PageLabel>::new(), 0);
        loop {
            let (index, query, skipped) =
                (Arc::clone(corpus), self.query.clone(), excluded.clone());
            let wanted = hits_to_fill(self.options.max_tokens);
            let hits = run_blocking(move || index.search(&query, &skipped, wanted)).await?;
            let label_of = |id| Ok::<_, Error>(open.get(&id).unwrap_or(corpus.label(id)).clone());
            let selected = select(hits, self.options.max_tokens, label_of)?;
            if selected.iter().all(|(id, _)| open.contains_key(id)) {
                return Ok(selected.into_iter().map(|(_, passage)| passage).collect());
            }
            for (id, _) in selected {
                if open.contains_key(&id) || excluded.contains(&id) {
                    continue;
                }
                if checked == limit {
                    let pages = count(limit, "page");
                    self.notes.push(format!("the terms of {pages} were checked, which is the limit, so other pages give no passage"));
                    excluded.extend(
                        corpus.labels().map(|(id, _)| id).filter(|id| !open.contains_key(id)),
                    );
                    break;
                }
                checked += 1;
                let mut page = corpus.label(id).clone();
                searched.fetched.extend(self.options.purpose.map(|_| page.url.clone()));
                match self.usage_of_all(full_text.owners(id).cloned().collect()).await {
                    Ok(usage) => {
                        page.usage.merge(&usage);
                        open.insert(id, page);
                    }
                    Err(error) => {
                        self.refusals.push(error);
                        excluded.insert(id);
                    }
                }
            }
        }
    }

    async fn usage_of_all(&self, pages: Vec<Url>) -> Result<PageUsage, Error> {
        let mut usage = PageUsage::default();
        for page in &pages {
            usage.merge(&self.usage_of(page).await?);
        }
        Ok(usage)
    }

    /// Fails if the page is closed. With a purpose the page is requested, since its own headers may close it.
    async fn usage_of(&self, url: &Url) -> Result<PageUsage, Error> {
        let url = self.root.normalize(url).unwrap_or_else(|| url.clone());
        self.check_robots(&url).await?;
        if self.options.purpose.is_some() {
            match self.fetch(url.clone(), false).await {
                Ok(page) => return Ok(PageUsage::of(&page.terms, &url)),
                Err(error) if error.kind() != ErrorKind::NotFound => return Err(error),
                Err(_) => {}
            }
        }
        let (terms, _) = self.client.fetcher.site_terms(&url).await?;
        let refusal = Refusal::of_purpose(&url, self.options.purpose, &terms);
        refusal.map_or_else(|| Ok(PageUsage::of(&terms, &url)), |refusal| Err(refusal.into()))
    }
}
