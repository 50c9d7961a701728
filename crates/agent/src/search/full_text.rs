//! Searches a site's llms-full.txt. A page's rules hold for its copy there too.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::Instant;

use gatepost_files::MAX_INPUT_BYTES;
use gatepost_page::{Anchors, SourceText, title};
use gatepost_polite::{Rules, run_blocking};
use gatepost_text::count;
use url::Url;

use super::SiteSearch;
use super::full_text_pages::{embedded_pages, without_markers};
use crate::discovery::{ListedLink, SiteFile, SiteRoot, check_page_and_twin};
use crate::error::{Error, ErrorKind};
use crate::page::{Page, Source};
use crate::passages::{
    CachedCorpus, Corpus, PageLabel, PageUsage, Passage, SearchSource, Searched, hits_to_fill,
    select,
};
use crate::refusal::Refusal;

/// An llms-full.txt that is shorter than this and links to others is only a list of its parts.
const MAX_LIST_BYTES: usize = 32 << 10;
const MAX_PARTS: usize = 100;
/// Text before the first page that is shorter than this is only the file's title and summary.
const MAX_PREAMBLE_BYTES: usize = 1000;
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
        let (rules, agent) =
            (self.client.fetcher.rules(self.root.url()).await?, self.client.agent());
        let (mut known_pages, mut untraced) = (0, Vec::new());
        for (id, page) in corpus.labels() {
            if full_text.files.iter().any(|file| file.url == page.url) {
                untraced.push(id);
            } else if !self.is_in_scope(&page.url, &url) {
                excluded.insert(id);
            } else if let Some(own) = self.root.normalize(&page.url)
                && let Err(refusal) = check_page_and_twin(&rules, agent, &own, self.options.purpose)
            {
                self.refusals.push(refusal);
                excluded.insert(id);
                known_pages += 1;
            } else {
                known_pages += 1;
            }
        }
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
        CachedCorpus { corpus, .. }: &CachedCorpus,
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
                match self.usage_of(&page.url).await {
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

    async fn full_text(&mut self) -> Result<Option<CachedCorpus>, Error> {
        let listed =
            self.llms_txt.as_ref().map_or(Vec::new(), |it| ListedLink::all_in(&it.text, &it.url));
        let Some(url) = self.full_text_url(&listed) else { return Ok(None) };
        if let Some(cached) = self.client.last_corpus.get(&url)
            && self.may_reuse(&cached).await
        {
            return Ok(Some(cached));
        }
        let mut notes = Vec::new();
        let Some(first) = self.fetch_text(url.clone(), &mut notes).await else {
            self.notes.append(&mut notes);
            return Ok(None);
        };
        let mut files = vec![PageLabel { url, ..PageLabel::of(&first) }];
        let parts = self.fetch_parts(first, &mut notes).await;
        files.extend(parts.iter().map(PageLabel::of));
        let is_complete = notes.is_empty();
        let corpus = Arc::new(run_blocking(move || index(&parts, &listed)).await?);
        let full_text = CachedCorpus { files, corpus, notes, made_at: Instant::now() };
        if is_complete {
            self.client.last_corpus.set(full_text.clone());
        }
        Ok(Some(full_text))
    }

    /// The file is beside llms.txt, unless the user names it or llms.txt links to only one elsewhere.
    fn full_text_url(&self, listed: &[ListedLink]) -> Option<Url> {
        if SiteFile::of(&self.url) == Some(SiteFile::FullText) {
            return Some(self.url.clone());
        }
        let directory = self.llms_txt.as_ref().map_or(self.root.url(), |it| &it.url);
        let beside = directory.join("llms-full.txt").ok()?;
        let linked =
            Vec::from_iter(listed.iter().filter(|it| it.url.path().ends_with("/llms-full.txt")));
        let is_own = |it: &ListedLink| it.url.host() == beside.host() && listed.len() == 1;
        Some(
            if let [only] = linked[..]
                && is_own(only)
            {
                only.url.clone()
            } else {
                beside
            },
        )
    }

    async fn may_reuse(&self, cached: &CachedCorpus) -> bool {
        for file in &cached.files {
            let is_closed = self.options.purpose.is_some_and(|it| file.usage.is_closed_to(it));
            if is_closed || self.check_robots(&file.url).await.is_err() {
                return false;
            }
        }
        true
    }

    /// A missing file needs no note, and neither does the page that a site gives for any URL.
    async fn fetch_text(&self, url: Url, notes: &mut Vec<String>) -> Option<Page> {
        let is_own_text = |page: &Page| {
            matches!(page.source, Source::Text | Source::Markdown)
                && !page.is_soft_404
                && page.content.lines().any(|line| line.starts_with('#'))
                && page.final_url.path().ends_with(".txt")
                && self
                    .llms_txt
                    .as_ref()
                    .is_none_or(|it| it.text.trim() != page.content.trim() || it.url == self.url)
        };
        match self.fetch(url, false).await {
            Ok(page) => Some(page).filter(is_own_text),
            Err(error) if error.kind() == ErrorKind::NotFound => None,
            Err(error) => {
                notes.push(format!("the full text was not read: {error}"));
                None
            }
        }
    }

    /// The files that `first` lists as its parts, or else `first` itself.
    async fn fetch_parts(&self, first: Page, notes: &mut Vec<String>) -> Vec<Page> {
        let is_list = first.content.len() < MAX_LIST_BYTES;
        let links =
            if is_list { ListedLink::all_in(&first.content, &first.final_url) } else { Vec::new() };
        if links.is_empty()
            || links.iter().any(|it| SiteFile::of(&it.url) != Some(SiteFile::FullText))
        {
            return vec![first];
        }
        let (mut parts, mut bytes) = (Vec::new(), 0);
        for (nth, link) in links.iter().enumerate() {
            if nth == MAX_PARTS || bytes > MAX_INPUT_BYTES {
                let (unread, limit) = (count(links.len() - nth, "part"), MAX_INPUT_BYTES >> 20);
                notes.push(format!("not read, past the limit of {MAX_PARTS} parts or {limit} MiB: {unread} of the full text"));
                break;
            }
            match self.fetch_text(link.url.clone(), &mut Vec::new()).await {
                Some(part) => {
                    bytes += part.content.len();
                    parts.push(part);
                }
                None => notes.push(format!("a part of the full text was not read: {}", link.url)),
            }
        }
        parts
    }
}

/// Text that cannot be traced to a page gets the URL of its file.
fn index(files: &[Page], listed: &[ListedLink]) -> Result<Corpus, Error> {
    let (mut corpus, anchors) = (Corpus::new()?, Anchors::default());
    for file in files {
        let pages = embedded_pages(&file.content, &file.final_url, listed);
        let has_preamble = pages.len() > 1
            && pages[0].url.is_none()
            && pages[0].range.len() < MAX_PREAMBLE_BYTES
            && pages[1].url.is_some();
        for page in pages.into_iter().skip(usize::from(has_preamble)) {
            let markdown = &without_markers(&file.content[page.range], &file.final_url);
            let text =
                SourceText { markdown, anchors: &anchors, guesses_anchors: page.url.is_some() };
            let url = page.url.unwrap_or_else(|| file.final_url.clone());
            // The file's own `noindex` keeps it out of search engines, and says nothing about its pages.
            let terms = crate::terms::Terms { noindex: false, ..file.terms.clone() };
            corpus.add_text(
                PageLabel { usage: PageUsage::of(&terms, &url), title: title(markdown), url },
                text,
            )?;
        }
    }
    Ok(corpus)
}
