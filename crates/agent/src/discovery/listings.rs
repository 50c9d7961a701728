//! Reads the lists of pages that a site publishes: llms.txt with the indexes below it, and sitemaps.

use std::collections::{HashSet, VecDeque};
use std::sync::Arc;
use std::time::Duration;

use gatepost_evidence::resolve_links;
use gatepost_llms::LlmsTxt;
use gatepost_polite::WaitPolicy;
use gatepost_site::pages_in_sitemaps;
use gatepost_text::count;
use url::Url;

use super::site_root::SiteRoot;
use crate::error::Error;
use crate::fetch::Fetcher;
use crate::site_files::{LlmsIndex, MAX_LINK_BYTES};

/// A link that may lead to a page, with all that is said about it.
#[derive(Clone)]
pub(crate) struct ListedLink {
    pub url: Url,
    pub title: String,
    pub section: String,
    pub notes: String,
    /// Whether it is under `Optional`, or in an index that is.
    pub is_optional: bool,
}

impl ListedLink {
    pub(crate) fn new(url: Url, title: String) -> Self {
        Self { url, title, section: String::new(), notes: String::new(), is_optional: false }
    }

    /// The links of one file, in order.
    pub(crate) fn all_in(text: &str, url: &Url) -> Vec<Self> {
        let file = LlmsTxt::parse(text);
        let in_sections =
            file.sections.iter().flat_map(|it| it.links.iter().map(move |_| Some(it)));
        let sections = file.top_links.iter().map(|_| None).chain(in_sections);
        let links = file.links().zip(sections).zip(resolve_links(&file, url, MAX_LINK_BYTES));
        Vec::from_iter(links.filter_map(|((link, section), url)| {
            Some(Self {
                url: gatepost_evidence::web_address(url.ok()?.as_str()).ok()?,
                title: link.title.clone(),
                section: section.map(|it| it.name.clone()).unwrap_or_default(),
                notes: link.notes.clone().unwrap_or_default(),
                is_optional: section.is_some_and(|it| it.is_optional),
            })
        }))
    }
}

/// A file of the llms.txt family, which is no page of its site.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum SiteFile {
    Index,
    FullText,
}

impl SiteFile {
    pub(crate) fn of(url: &Url) -> Option<Self> {
        let name = url.path().rsplit('/').next()?.strip_suffix(".txt")?;
        let words = Vec::from_iter(name.split(['-', '_', '.']));
        let is_full = words.iter().any(|word| ["full", "small", "ctx"].contains(word));
        words.contains(&"llms").then_some(if is_full { Self::FullText } else { Self::Index })
    }
}

/// The links to pages in `top` and in at most `max_indexes` indexes below it. `Optional` ones are read last,
/// and those of other sites not at all.
pub(crate) async fn links_of_llms_txt(
    fetcher: &Fetcher,
    top: Arc<LlmsIndex>,
    (max_indexes, max_age): (usize, Duration),
    root: &SiteRoot,
    notes: &mut Vec<String>,
) -> Vec<ListedLink> {
    let (mut pages, mut indexes) = (Vec::new(), VecDeque::<ListedLink>::new());
    let (mut seen, mut next) = (HashSet::from([top.url.clone()]), Some((top, false)));
    for read in 0.. {
        if let Some((index, is_optional)) = next.take() {
            for mut link in ListedLink::all_in(&index.text, &index.url) {
                link.is_optional |= is_optional;
                let own_url = root
                    .normalize(&link.url)
                    .or_else(|| SiteRoot::of(&index.url).normalize(&link.url));
                match SiteFile::of(&link.url) {
                    _ if !seen.insert(link.url.clone()) => {}
                    Some(SiteFile::Index) if let Some(url) = own_url => {
                        indexes.push_back(ListedLink { url, ..link })
                    }
                    Some(_) => {}
                    None => pages.push(ListedLink {
                        url: root.normalize(&link.url).unwrap_or(link.url),
                        ..link
                    }),
                }
            }
        }
        indexes.make_contiguous().sort_by_key(|link| link.is_optional);
        let Some(link) = indexes.pop_front_if(|_| read < max_indexes) else { break };
        match fetcher.site_files.llms_index_at(&link.url, WaitPolicy::Full, max_age).await {
            Ok(Some(index)) => next = Some((index, link.is_optional)),
            Ok(None) => notes.push(format!("{} is listed, but is no index", link.url)),
            Err(error) => notes.push(format!("an index was not read: {error}")),
        }
    }
    if !indexes.is_empty() {
        let unread = count(indexes.len(), "further llms.txt file");
        notes.push(format!("not read, past the limit of {max_indexes}: {unread}"));
    }
    pages
}

/// The pages under `root` in the sitemaps that robots.txt names, and in the nearest `sitemap.xml`.
pub(crate) async fn urls_in_sitemaps(
    fetcher: &Fetcher,
    root: &SiteRoot,
    notes: &mut Vec<String>,
) -> Result<Vec<Url>, Error> {
    let robots = fetcher.rules(root.url()).await?.robots;
    let (fetch, to_site) =
        (|request| fetcher.client.fetch(request), |url: Url| root.normalize(&url).unwrap_or(url));
    let (mut problems, top) = (Vec::new(), root.url().join("/").ok().filter(|it| it != root.url()));
    let mut urls = pages_in_sitemaps(fetch, to_site, root.url(), &robots, &mut problems).await;
    if let Some(top) = top.filter(|_| urls.is_empty() && robots.sitemaps().next().is_none()) {
        problems.clear();
        urls = pages_in_sitemaps(fetch, to_site, &top, &robots, &mut problems).await;
    }
    // A site need not have a sitemap.
    if !urls.is_empty() || robots.sitemaps().next().is_some() {
        notes.append(&mut problems);
    }
    urls.retain(|url| root.contains(url));
    Ok(urls)
}
