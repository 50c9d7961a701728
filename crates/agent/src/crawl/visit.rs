//! Visits one URL: asks whether it has changed, and fetches and indexes it if it has.

use std::collections::HashSet;

use gatepost_index::IndexedPage;
use gatepost_robots::Use;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use url::{Position, Url};

use super::summary::{Skip, SkipReason};
use super::traps;
use crate::discovery::{SiteRoot, check_page_of_twin};
use crate::error::Error;
use crate::fetch::{Fetcher, KnownResponse, PageFetch, Requester, SiteFileLookup};
use crate::options::FetchOptions;
use crate::page::{Original, Page, Source};
use crate::passages::{PageUsage, StoredUsage, indexed};

/// What a URL gave, apart from its content. A refresh that gets 304 goes on from this. This is the
/// form that is stored.
#[derive(Clone, Deserialize, Serialize)]
pub(super) struct Snapshot {
    pub final_url: Url,
    pub responses: Vec<KnownResponse>,
    /// The terms of robots.txt and tdmrep.json, as text. If they change, the page is read again.
    site_terms: String,
    pub usage: StoredUsage,
    pub kind: ContentKind,
    pub title: Option<String>,
    pub sha256: String,
    pub shape: String,
    /// The path and query of each link within the site.
    pub links: Vec<String>,
    pub nofollow_links: Vec<String>,
}

#[derive(Clone, Copy, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum ContentKind {
    Text,
    Empty,
    NeedsScript,
    Soft404,
    Binary,
}

pub(super) struct Visited {
    pub snapshot: Snapshot,
    /// It is `None` if the snapshot is still current.
    pub content: Option<(Page, IndexedPage)>,
}

/// A URL to visit, with what the file knows about it.
#[derive(Clone)]
pub(super) struct Visit {
    pub url: Url,
    pub snapshot: Option<Snapshot>,
    pub listed_twin: Option<Url>,
}

impl Visit {
    pub(super) async fn run(
        self,
        fetcher: &Fetcher,
        purpose: Option<Use>,
    ) -> Result<Visited, Error> {
        check_page_of_twin(fetcher, &self.url, purpose).await?;
        let had_alternate = self
            .snapshot
            .as_ref()
            .is_some_and(|it| it.responses.iter().any(KnownResponse::is_of_alternate));
        let requester = Requester::new(fetcher, purpose);
        if let Some(snapshot) = self.snapshot
            && purpose.is_none_or(|it| !PageUsage(snapshot.usage.clone()).is_closed_to(it))
            && site_terms(fetcher, &snapshot.final_url).await? == snapshot.site_terms
            && requester.is_unchanged(&snapshot.responses).await
        {
            return Ok(Visited { snapshot, content: None });
        }
        let options = FetchOptions { purpose, reads_links: true, ..FetchOptions::default() };
        let fetch = PageFetch::new(&requester, self.url, options, SiteFileLookup::OnlyTerms);
        let page = fetch.with_listed_twin(self.listed_twin).run().await?;
        let responses = match requester.into_responses() {
            Ok(responses) => responses,
            // The stored twin is better than our extraction, so the page is kept as it is.
            Err(outage) if had_alternate => return Err(outage),
            // With no validators, the next pass reads the page again and so tries its twin.
            Err(_) => Vec::new(),
        };
        let site_terms = site_terms(fetcher, &page.final_url).await?;
        Ok(fetcher.compute(move || digest(page, responses, site_terms)).await)
    }
}

async fn site_terms(fetcher: &Fetcher, url: &Url) -> Result<String, Error> {
    Ok(fetcher.site_terms(url).await?.0.to_string())
}

fn digest(mut page: Page, responses: Vec<KnownResponse>, site_terms: String) -> Visited {
    let (site, mut seen) = (SiteRoot::of(&page.final_url), HashSet::new());
    let (mut links, mut nofollow_links) = (Vec::new(), Vec::new());
    for link in std::mem::take(&mut page.links) {
        let is_nofollow = link.is_nofollow || page.terms.nofollow;
        if seen.insert((link.url.clone(), is_nofollow))
            && let Some(url) = site.normalize(&link.url)
        {
            let list = if is_nofollow { &mut nofollow_links } else { &mut links };
            list.push(url[Position::BeforePath..].to_owned());
        }
    }
    let kind = match page.source {
        Source::Binary => ContentKind::Binary,
        _ if page.is_missing() => ContentKind::Soft404,
        Source::Html if page.needs_script => ContentKind::NeedsScript,
        _ if page.content.trim().is_empty() => ContentKind::Empty,
        _ => ContentKind::Text,
    };
    let snapshot = Snapshot {
        final_url: page.final_url.clone(),
        responses,
        site_terms,
        usage: PageUsage::of(&page.terms, &page.final_url).0,
        kind,
        title: page.title.clone(),
        sha256: hex::encode(Sha256::digest(&page.content)),
        shape: traps::shape(&page.final_url, &page.content),
        links,
        nofollow_links,
    };
    page.original = Original::Unknown;
    let index = indexed(&page);
    Visited { snapshot, content: Some((page, index)) }
}

impl Snapshot {
    /// The snapshot for a request of the final URL itself, which skips the redirects.
    pub(super) fn without_redirects(&self) -> Self {
        let mut direct = self.clone();
        let first = direct.responses.iter().position(|it| it.final_url == self.final_url);
        direct.responses.drain(..first.unwrap_or_default());
        for response in direct.responses.iter_mut().filter(|it| it.final_url == self.final_url) {
            (response.url, response.has_temporary_redirect) = (self.final_url.clone(), false);
        }
        direct
    }

    /// Why it holds no page, if it holds none.
    pub(super) fn skip(&self) -> Option<Skip> {
        Some(match self.kind {
            ContentKind::Text => return None,
            ContentKind::Empty => SkipReason::Empty.into(),
            ContentKind::NeedsScript => {
                Skip::new(SkipReason::Empty, "it needs JavaScript, and scripts are not run")
            }
            ContentKind::Soft404 => Skip::new(
                SkipReason::NotFound,
                "it answers 200, but says that there is no such page",
            ),
            ContentKind::Binary => SkipReason::NotText.into(),
        })
    }
}
