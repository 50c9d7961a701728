//! Fetches a site's llms-full.txt, and indexes the pages that it holds.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Instant;

use gatepost_files::MAX_INPUT_BYTES;
use gatepost_page::{Anchors, SourceText, title};
use gatepost_polite::run_blocking;
use gatepost_site::{embedded_pages, without_markers};
use gatepost_text::{count, grouped};
use url::Url;

use super::SiteSearch;
use crate::discovery::{ListedLink, SiteFile};
use crate::error::{Error, ErrorKind};
use crate::page::{Page, Source};
use crate::passages::{CachedCorpus, Corpus, PageLabel, PageUsage};
use crate::terms::Terms;

/// An llms-full.txt that is shorter than this and links to others is only a list of its parts.
const MAX_LIST_BYTES: usize = 32 << 10;
const MAX_PARTS: usize = 100;
/// Text before the first page that is shorter than this is only the file's title and summary.
const MAX_PREAMBLE_BYTES: usize = 1000;
/// The largest file known has some 10,000 pages.
const MAX_PAGES: usize = 100_000;

impl SiteSearch<'_> {
    pub(super) async fn full_text(&mut self) -> Result<Option<CachedCorpus>, Error> {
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
        let full_text = run_blocking(move || index(files, notes, &parts, &listed)).await?;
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
fn index(
    files: Vec<PageLabel>,
    mut notes: Vec<String>,
    parts: &[Page],
    listed: &[ListedLink],
) -> Result<CachedCorpus, Error> {
    let (mut corpus, anchors, mut other_urls) =
        (Corpus::new()?, Anchors::default(), HashMap::new());
    let listed = Vec::from_iter(listed.iter().map(|it| (it.title.clone(), it.url.clone())));
    for file in parts {
        // The file's own `noindex` keeps it out of search engines, and says nothing about its pages.
        let usage = PageUsage::of(&Terms { noindex: false, ..file.terms.clone() }, &file.final_url);
        let pages = embedded_pages(&file.content, &file.final_url, &listed);
        let has_preamble = matches!(&pages[..], [first, second, ..] if first.url.is_none() && first.range.len() < MAX_PREAMBLE_BYTES && second.url.is_some());
        for page in pages.into_iter().skip(usize::from(has_preamble)) {
            if corpus.labels().len() == MAX_PAGES {
                notes.push(format!("{} is cut off after {} pages", file.url, grouped(MAX_PAGES)));
                break;
            }
            let markdown = &without_markers(&file.content[page.range], &file.final_url);
            let text =
                SourceText { markdown, anchors: &anchors, guesses_anchors: page.url.is_some() };
            other_urls.extend(
                Some((corpus.labels().len() as i64, page.other_urls)).filter(|it| !it.1.is_empty()),
            );
            let url = page.url.unwrap_or_else(|| file.final_url.clone());
            corpus
                .add_text(PageLabel { url, title: title(markdown), usage: usage.clone() }, text)?;
        }
    }
    Ok(CachedCorpus {
        files,
        corpus: Arc::new(corpus),
        other_urls: Arc::new(other_urls),
        notes,
        made_at: Instant::now(),
    })
}
