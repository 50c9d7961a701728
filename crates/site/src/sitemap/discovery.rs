//! Finds a live site's pages through its sitemaps.

use std::collections::{HashSet, VecDeque};

use gatepost_evidence::{Exchange, Request};
use gatepost_robots::Robots;
use gatepost_text::count;
use url::Url;

use super::{MAX_SITEMAP_BYTES, Sitemap, read_sitemap};
use crate::page_key;

const MAX_SITEMAPS: usize = 20;

/// The distinct pages below `base` in the sitemaps that robots.txt names, and in `sitemap.xml`.
/// What could not be read is added to `notes`. `to_site` gives the URL at which to look for one that
/// a sitemap names, which differs on a preview of the site.
pub async fn pages_in_sitemaps<Answer: Future<Output = Exchange>>(
    fetch: impl Fn(Request) -> Answer,
    to_site: impl Fn(Url) -> Url,
    base: &Url,
    robots: &Robots,
    notes: &mut Vec<String>,
) -> Vec<Url> {
    let mut queue =
        VecDeque::from_iter(robots.sitemaps().filter_map(|url| base.join(&url).ok()).map(&to_site));
    // When robots.txt names sitemaps, a missing `sitemap.xml` is not reported.
    let default_sitemap = base.join("sitemap.xml").ok().filter(|url| !queue.contains(url));
    let optional = default_sitemap.clone().filter(|_| !queue.is_empty());
    queue.extend(default_sitemap);
    let mut seen_sitemaps = HashSet::new();
    queue.retain(|url| seen_sitemaps.insert(url.clone()));

    let (mut pages, mut seen_pages, mut outside) = (Vec::new(), HashSet::new(), 0);
    for _ in 0..MAX_SITEMAPS {
        let Some(url) = queue.pop_front() else { break };
        // With one byte more than its limit, the reader can tell that a file was cut.
        let exchange = fetch(Request::get(url.clone(), MAX_SITEMAP_BYTES + 1)).await;
        let sitemap = match sitemap_in(&exchange) {
            Ok(sitemap) => sitemap,
            Err(_) if optional.as_ref() == Some(&url) => continue,
            Err(why) => {
                notes.push(format!("the sitemap {url} was not read: {why}"));
                continue;
            }
        };
        notes.extend(sitemap.notes().iter().map(|note| format!("the sitemap {url}: {note}")));
        let children = sitemap.sitemaps.into_iter().map(|entry| to_site(entry.url));
        queue.extend(children.filter(|url| seen_sitemaps.insert(url.clone())));
        for page in sitemap.pages.into_iter().map(|entry| to_site(entry.url)) {
            if page.host() != base.host() || !format!("{}/", page.path()).starts_with(base.path()) {
                outside += 1;
            } else if seen_pages.insert(page_key(&page)) {
                pages.push(page);
            }
        }
    }
    if !queue.is_empty() {
        let unread = count(queue.len(), "sitemap");
        notes.push(format!("not read, past the limit of {MAX_SITEMAPS}: {unread}"));
    }
    if outside > 0 {
        notes.push(format!("left out for lying outside {base}: {}", count(outside, "page")));
    }
    pages
}

/// The error is the reason, in words for the user.
fn sitemap_in(exchange: &Exchange) -> Result<Sitemap, String> {
    let response = exchange.success().ok_or_else(|| match &exchange.failure {
        Some(failure) => failure.to_string(),
        None => format!("it answers {}", exchange.status().unwrap_or_default()),
    })?;
    read_sitemap(&response.body[..]).map_err(|why| why.to_string())
}
