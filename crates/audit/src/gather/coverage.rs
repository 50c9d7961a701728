//! Finds the pages of the sitemap, or of the folder, that are in no index.

use std::collections::HashSet;
use std::path::Path;

use futures_util::stream::{self, StreamExt};
use gatepost_evidence::{BodyFormat, Content, Request, Response};
use gatepost_llms::{covers, pages_of_twin};
use gatepost_page::MAX_HTML_BYTES;
use gatepost_polite::run_blocking;
use gatepost_publish::{CoverageScope, SitePage, html_files};
use gatepost_robots::Robots;
use gatepost_site::{Folder, page_key, page_path, pages_in_sitemaps, url_of_page};
use url::Url;

use super::link_checker::LinkChecker;
use super::sample;
use crate::evidence::{Evidence, UnlistedPages};

/// On a live site, one unlisted page is read for this many of `--max-pages`.
const PAGES_PER_READ: usize = 5;

/// `folder` is the one that is being checked, if the site is not live.
pub(super) async fn find_unlisted(
    checker: &LinkChecker<'_>,
    evidence: &mut Evidence<'_>,
    folder: Option<&Path>,
) {
    let Some(llms_txt) =
        evidence.present_llms().next().map(|it| it.file.exchange().request.url.clone())
    else {
        return;
    };
    let Ok(base) = llms_txt.join(".") else { return };
    let robots =
        evidence.present_robots().map_or_else(|| Robots::parse(""), |it| it.policy.clone());
    let mut urls = match folder.map(html_files) {
        Some(Ok(files)) => {
            files.pages.iter().map(|name| url_of_page(&evidence.site.base, name)).collect()
        }
        Some(Err(error)) => {
            return evidence.sampled.push(format!("no pages, to look for in the indexes: {error}"));
        }
        None => {
            let (fetch, to_preview) =
                (|request| checker.fetch(request), |url| checker.site.to_preview(&url));
            // sitemap-broken reports the sitemaps that cannot be read.
            pages_in_sitemaps(fetch, to_preview, &base, &robots, &mut Vec::new()).await
        }
    };
    let source = if folder.is_some() {
        "the folder's"
    } else if urls.is_empty() {
        "the site's"
    } else {
        "the sitemap's"
    };
    if urls.is_empty() && folder.is_none() {
        urls = linked_pages(evidence);
    }
    urls.retain(|url| covers(&llms_txt, url) && !checker.is_ignored(url));
    let listed = listed_paths(evidence);
    // Without `--base-url`, the links of a folder cannot be told from links to other sites.
    if listed.is_empty() && !evidence.site.has_address() {
        return;
    }
    let is_listed = |url: &Url| listed.contains(&page_path(url));
    let scope = CoverageScope {
        base: &base,
        policy: &checker.settings.policy,
        robots: &robots,
        registry: evidence.registry,
        folder: folder
            .map(|root| (Folder::new(root, checker.site.base.path()), &checker.site.base)),
    };
    let mut pages = Vec::from_iter(urls.iter().cloned().map(SitePage::unread));
    let mut coverage = scope.coverage(&mut pages, is_listed);
    if coverage.is_much_missing() {
        // Only a page itself shows that it is `noindex`, a redirect, a copy or in another language.
        let suspects = match folder {
            Some(_) => Vec::from_iter(0..urls.len()),
            None => sample::take(
                coverage.missing,
                checker.limit(1) / PAGES_PER_READ,
                "unlisted pages, to see if they should be listed",
                evidence,
            ),
        };
        // The home page may redirect to the current version, so it is always read.
        let home = urls
            .iter()
            .position(|url| page_key(url) == page_key(&base))
            .filter(|id| !suspects.contains(id));
        let read = stream::iter(home.into_iter().chain(suspects))
            .map(async |id| (id, read_page(checker, &urls[id]).await));
        let read: Vec<_> =
            read.buffer_unordered(checker.settings.concurrency.get().into()).collect().await;
        read.into_iter().for_each(|(id, page)| pages[id] = page);
        coverage = scope.coverage(&mut pages, is_listed);
    }
    evidence.unlisted = coverage.is_much_missing().then(|| UnlistedPages {
        missing: coverage.missing.iter().map(|&id| urls[id].clone()).collect(),
        expected: coverage.expected,
        source,
    });
}

/// The pages that the indexes and the twins link to, which is all that is known of a site with no sitemap.
fn linked_pages(evidence: &Evidence<'_>) -> Vec<Url> {
    let in_twins = evidence
        .twin_comparisons
        .iter()
        .flat_map(|it| &it.links)
        .filter_map(|(url, _)| evidence.check_of(url));
    let working = evidence
        .links()
        .map(|link| link.check)
        .chain(in_twins)
        .filter(|it| it.is_working() && evidence.site.owns(&it.final_url));
    let pages = working.filter_map(|it| match it.twin {
        Some(_) => pages_of_twin(&it.final_url).into_iter().next(),
        None => it.is_html().then(|| it.final_url.clone()),
    });
    let mut seen = HashSet::new();
    pages.filter(|url| seen.insert(page_key(url))).collect()
}

/// The pages that an index links to, directly, through their twins or by a redirect.
fn listed_paths(evidence: &Evidence<'_>) -> HashSet<String> {
    let written = evidence.indexes().flat_map(|index| index.web_links().map(|(_, url)| url));
    let urls = written.chain(evidence.links().map(|link| link.check.final_url.clone()));
    let pages = urls
        .filter(|url| evidence.site.owns(url))
        .flat_map(|url| pages_of_twin(&url).into_iter().chain([url]));
    pages.map(|url| page_path(&url)).collect()
}

async fn read_page(checker: &LinkChecker<'_>, url: &Url) -> SitePage {
    let exchange = checker.fetch(Request::get(url.clone(), MAX_HTML_BYTES)).await;
    let is_the_page = |response: &&Response| {
        page_key(&response.url) == page_key(url) && Content::of(response).format == BodyFormat::Html
    };
    match exchange.success().filter(is_the_page).cloned() {
        Some(response) => {
            let policy = checker.settings.policy.clone();
            run_blocking(move || SitePage::read(&response, &policy)).await
        }
        None if exchange.response.is_some() => SitePage::gone(url.clone()),
        None => SitePage::unread(url.clone()),
    }
}
