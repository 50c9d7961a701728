//! `gatepost generate URL`: an llms.txt from a live site's sitemap.

use std::collections::{HashSet, VecDeque};
use std::io::Read;

use futures_util::{StreamExt, stream};
use gatepost_crawlers::Registry;
use gatepost_evidence::{Cause, Content, Failure, FileKind, Format, Probe, Request};
use gatepost_llms::Relations;
use gatepost_net::{Client, Gate, Session, Settings};
use gatepost_robots::{Options, Robots};
use gatepost_text::{count, decode};
use url::Url;

use crate::generate::directory;
use crate::index::Index;
use crate::readers::Readers;
use crate::summary::{Contents, Summary, page_key};
use crate::{Policy, PublishError};

/// The protocol's own limit.
const MAX_SITEMAP_BYTES: usize = 50 << 20;
const MAX_SITEMAPS: usize = 20;
const MAX_PAGES: usize = 300;
const AT_ONCE: usize = 4;

pub struct Drafted {
    pub text: String,
    pub notes: Vec<String>,
}

pub async fn draft(
    site: &Url,
    policy: &Policy,
    registry: &Registry,
    network: Settings,
) -> Result<Drafted, PublishError> {
    let session = Client::new(Settings { exempt: Some(site.origin()), ..network })?.session();
    let (base, mut notes) = (directory(site), Vec::new());
    let probe = Probe::new(
        FileKind::Robots,
        session.fetch(Probe::request(FileKind::Robots.at_root_of(site)), &SameHost(site)).await,
    );
    let robots = probe
        .policy_of_another_host(Options::new())
        .map_err(|failure| PublishError::Unreachable { url: site.clone().into(), failure })?;
    let readers = Readers::of(&robots, registry, &base);
    let mut urls = listed_in_sitemaps(&session, &base, &robots).await;
    urls.retain(|url| readers.may_all_read(url));
    if urls.len() > MAX_PAGES {
        notes.push(format!(
            "of {}, the {MAX_PAGES} nearest the root were read",
            count(urls.len(), "page")
        ));
        urls.sort_by_key(|url| page_key(url).matches('/').count());
        urls.truncate(MAX_PAGES);
    }
    let read: Vec<_> = stream::iter(&urls)
        .map(|url| read_page(&session, url, &readers, policy))
        .buffered(AT_ONCE)
        .collect()
        .await;
    let (pages, contents): (Vec<Summary>, Vec<Contents>) = read.into_iter().flatten().unzip();
    if pages.is_empty() {
        return Err(PublishError::NoSitemap(base.into()));
    } else if pages.len() < urls.len() {
        notes.push(format!(
            "left out for an error, noindex or a redirect: {}",
            count(urls.len() - pages.len(), "page")
        ));
    }
    let contents = contents.into_iter().max_by_key(Vec::len).unwrap_or_default();
    let (text, _) = Index::of(&pages, &contents, &policy.llms, &base).texts(|_| false);
    Ok(Drafted { text, notes })
}

async fn listed_in_sitemaps(session: &Session, base: &Url, robots: &Robots) -> Vec<Url> {
    let mut to_read =
        VecDeque::from_iter(robots.sitemaps().filter_map(|sitemap| base.join(&sitemap).ok()));
    to_read.extend(base.join("sitemap.xml").ok().filter(|usual| !to_read.contains(usual)));
    let (mut urls, mut seen) = (Vec::new(), HashSet::new());
    for _ in 0..MAX_SITEMAPS {
        let Some(sitemap) = to_read.pop_front() else { break };
        let exchange =
            session.fetch(Request::get(sitemap, MAX_SITEMAP_BYTES), &SameHost(base)).await;
        for (url, is_sitemap) in
            exchange.success().map(|response| locations(&response.body)).unwrap_or_default()
        {
            match is_sitemap {
                true => to_read.extend(seen.insert(url.to_string()).then_some(url)),
                false
                    if url.host() == base.host()
                        && format!("{}/", url.path()).starts_with(base.path()) =>
                {
                    urls.extend(seen.insert(page_key(&url)).then_some(url));
                }
                false => {}
            }
        }
    }
    urls
}

/// Each with whether it is a further sitemap.
fn locations(body: &[u8]) -> Vec<(Url, bool)> {
    let mut unpacked = Vec::new();
    let is_packed = flate2::read::GzDecoder::new(body)
        .take(MAX_SITEMAP_BYTES as u64)
        .read_to_end(&mut unpacked)
        .is_ok();
    let text = decode(if is_packed { &unpacked } else { body }, None).text;
    // Many are not well-formed, and crawlers read them all the same.
    let is_index = text.contains("<sitemapindex");
    let location = |after: &str| {
        let address = after
            .split_once("</loc>")?
            .0
            .trim()
            .trim_start_matches("<![CDATA[")
            .trim_end_matches("]]>");
        Some((address.replace("&amp;", "&").replace("&apos;", "'").parse().ok()?, is_index))
    };
    text.split("<loc>").skip(1).filter_map(location).collect()
}

/// It is linked by its twin if it announces one that is there.
async fn read_page(
    session: &Session,
    url: &Url,
    readers: &Readers<'_>,
    policy: &Policy,
) -> Option<(Summary, Contents)> {
    let get = async |url: &Url| {
        let exchange = session
            .fetch(Request::get(url.clone(), gatepost_page::MAX_HTML_BYTES), &SameHost(url))
            .await;
        exchange
            .success()
            .filter(|it| page_key(&it.url) == page_key(url) && readers.may_all_read(&it.url))
            .cloned()
    };
    let response = get(url).await?;
    let content = Some(Content::of(&response))
        .filter(|it| it.format == Format::Html && it.wall().is_none())?;
    let (summary, contents) = Summary::of(&response, policy);
    let (mut summary, mut relations) = (summary.ok()?, Relations::default());
    response.headers.all("link").for_each(|link| relations.read_header(link, &response.url));
    relations.read_html(&content.text, &response.url);
    if let Some(twin) =
        relations.twins.iter().find(|twin| twin.host() == url.host() && readers.may_all_read(twin))
        && get(twin).await.is_some_and(|response| Content::of(&response).format == Format::Text)
    {
        summary.target = twin.clone();
    }
    Some((summary, contents))
}

/// Other hosts have their own robots.txt, and nothing there belongs in this site's file.
struct SameHost<'a>(&'a Url);

impl Gate for SameHost<'_> {
    type Pass = ();

    async fn admit(&self, url: &Url) -> Result<(), Failure> {
        (url.host() == self.0.host()).then_some(()).ok_or_else(|| {
            Failure::new(Cause::External, format!("{url} is on another host; name that one"))
        })
    }
}
