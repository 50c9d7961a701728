//! `gatepost generate URL`: an llms.txt for a live site, made from the pages in its sitemaps.

mod client;

use futures_util::{StreamExt, stream};
use gatepost_crawlers::Registry;
use gatepost_evidence::{BodyFormat, Content, Request};
use gatepost_llms::Relations;
use gatepost_net::Settings;
use gatepost_page::{MAX_HTML_BYTES, Menu};
use gatepost_polite::{PoliteClient, WaitPolicy};
use gatepost_site::pages_in_sitemaps;
use gatepost_site::{as_directory, page_key, page_path};
use gatepost_text::count;
use url::Url;

use self::client::polite_client;
use crate::admitted::AdmittedCrawlers;
use crate::editions::{Editions, MAIN};
use crate::error::PublishError;
use crate::llms_txt::{FileAccess, Site};
use crate::navigation::{MenuSet, PageIds};
use crate::pages::{SitePage, assign_titles};
use crate::policy::{PathPattern, SitePolicy};

const MAX_PAGES: usize = 300;
const CONCURRENT_PAGES: usize = 4;
const OTHER_EDITION: &str = "another language or version";

pub struct LiveSiteReport {
    pub llms_txt: String,
    /// Tells the user what was left out, and why.
    pub notes: Vec<String>,
}

pub async fn generate_for_live_site(
    site: &Url,
    policy: &SitePolicy,
    registry: &Registry,
    network: Settings,
) -> Result<LiveSiteReport, PublishError> {
    let client = polite_client(site, network)?;
    let (base, mut notes) = (as_directory(site), Vec::new());
    let rules = client.rules(site, WaitPolicy::Full).await.map_err(|denied| {
        PublishError::Unreachable { url: site.clone().into(), failure: denied.to_failure() }
    })?;
    let robots = &rules.robots;
    let crawlers = AdmittedCrawlers::new(robots, registry, &base);
    let mut urls =
        pages_in_sitemaps(|request| client.fetch(request), |url| url, &base, robots, &mut notes)
            .await;

    let listed = urls.len();
    urls.retain(|url| crawlers.may_all_fetch(url));
    notes.extend(left_out("a rule in robots.txt", listed - urls.len()));
    let (agent, for_crawlers) = (client.agent(), urls.len());
    urls.retain(|url| rules.check(agent, url, None).is_ok());
    let reason = format!("a rule in robots.txt against {agent}");
    notes.extend(left_out(&reason, for_crawlers - urls.len()));
    let allowed = urls.len();
    urls.retain(|url| !policy.needs_signature(url, None));
    notes.extend(left_out("require-signature", allowed - urls.len()));
    let unsigned = urls.len();
    urls.retain(|url| !PathPattern::any_matches_page(&policy.llms.exclude, url));
    notes.extend(left_out("llms.exclude", unsigned - urls.len()));
    if urls.len() > MAX_PAGES {
        // The URLs alone show most languages and versions, whose pages would use up the limit.
        let unread = Vec::from_iter(urls.iter().cloned().map(SitePage::unread));
        let mut editions = Editions::of(&unread, &base, &policy.llms).of_page.into_iter();
        urls.retain(|_| editions.next() == Some(MAIN));
        notes.extend(left_out(OTHER_EDITION, unread.len() - urls.len()));
    }
    if urls.len() > MAX_PAGES {
        let all = count(urls.len(), "page");
        notes.push(format!("of {all}, the {MAX_PAGES} nearest the root were read"));
        urls.sort_by_cached_key(|url| page_path(url).matches('/').count());
        urls.truncate(MAX_PAGES);
    }
    if let Some(delay) = robots.for_agent(agent).crawl_delay().filter(|delay| !delay.is_zero()) {
        let pages = count(urls.len(), "page");
        tracing::info!("reading {pages}, {delay:?} apart, as the site's Crawl-delay asks");
    }

    let read: Vec<_> = stream::iter(&urls)
        .map(|url| read_page(&client, url, &crawlers, policy))
        .buffered(CONCURRENT_PAGES)
        .collect()
        .await;
    let (mut pages, menus): (Vec<_>, Vec<_>) = read.into_iter().flatten().unzip();
    notes.extend(left_out("an error, noindex or a redirect", urls.len() - pages.len()));
    assign_titles(&mut pages);
    let ids = PageIds::new(pages.iter().map(|page| page.url.clone()));
    let menus = menus.into_iter().enumerate().map(|(id, menus)| MenuSet::of_page(id, menus, &ids));
    let menus = menus.fold(MenuSet::default(), MenuSet::union).into_menus();
    let editions = Editions::of(&pages, &base, &policy.llms);
    notes.extend(editions.notes.iter().cloned());
    notes
        .extend(left_out(OTHER_EDITION, editions.of_page.iter().filter(|&&it| it != MAIN).count()));
    let site = Site {
        base: &base,
        pages: &pages,
        menus: &menus,
        editions: &editions,
        settings: &policy.llms,
    };
    // Only llms.txt is printed, so it can link to no other file.
    let mut written = site.llms_files(&|_| FileAccess::Closed);
    notes.extend(left_out("having the same text as another", written.duplicates.len()));
    match written.files.remove("llms.txt") {
        Some(llms_txt) => Ok(LiveSiteReport { llms_txt, notes }),
        None => Err(PublishError::NoSitemap { site: base.into(), notes }),
    }
}

fn left_out(reason: &str, pages: usize) -> Option<String> {
    (pages > 0).then(|| format!("left out for {reason}: {}", count(pages, "page")))
}

/// Gives `None` for a page that is not to be listed. llms.txt links to the page's twin only if the
/// page declares a twin and it can be fetched.
async fn read_page(
    client: &PoliteClient,
    url: &Url,
    crawlers: &AdmittedCrawlers<'_>,
    policy: &SitePolicy,
) -> Option<(SitePage, Vec<Menu>)> {
    // A redirect may lead to another spelling of the page, but not to another page.
    let get = async |url: &Url| {
        let exchange = client.fetch(Request::get(url.clone(), MAX_HTML_BYTES)).await;
        exchange
            .success()
            .filter(|it| page_key(&it.url) == page_key(url) && crawlers.may_all_fetch(&it.url))
            .cloned()
    };
    let response = get(url).await?;
    let content = Content::of(&response);
    if content.format != BodyFormat::Html || content.challenge_vendor().is_some() {
        return None;
    }
    let (mut page, menus) = SitePage::read_with_menus(&response, policy);
    let (summary, mut relations) = (page.summary.as_mut().ok()?, Relations::default());
    response.headers.all("link").for_each(|link| relations.read_header(link, &response.url));
    relations.read_html(&content.text, &response.url);
    let may_link = |twin: &&Url| twin.host() == url.host() && crawlers.may_all_fetch(twin);
    if let Some(twin) = relations.twins.iter().find(may_link)
        && get(twin).await.is_some_and(|response| Content::of(&response).format == BodyFormat::Text)
    {
        summary.twin = Some(twin.clone());
    }
    Some((page, menus))
}
