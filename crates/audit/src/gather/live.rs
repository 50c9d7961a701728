//! Makes the requests that only a live site gets.

use std::collections::HashSet;

use futures_util::future::join_all;
use gatepost_evidence::{FileKind, Probe, Request, State, guess_directory, llms_txt_urls};
use gatepost_polite::PoliteClient;
use url::Url;

use crate::error::CheckError;
use crate::evidence::{Evidence, FetchedFile, LlmsFile, RobotsFile, parse_http_url};
use crate::url_check::{UrlCheck, UrlStatus};

/// More is read of the target page than of others, since its `<link>` elements may follow a great
/// deal of inline style and script.
const TARGET_PAGE_BYTES: usize = 2 << 20;
const SOM_BYTES: usize = 4 << 20;

/// Fetches robots.txt, llms.txt and the target page. It fails if none of them gets a response.
pub(super) async fn fetch_files_and_page(
    target: &Url,
    client: &PoliteClient,
    evidence: &mut Evidence<'_>,
) -> Result<(), CheckError> {
    let site = &mut evidence.site;
    let unreachable = |failure| CheckError::Unreachable { target: site.base.to_string(), failure };
    let robots = client.robots_probe(&FileKind::Robots.at_root_of(target)).await;
    if let Some(failure) = robots.file.connection_failure() {
        return Err(unreachable(failure.clone()));
    }

    let names_a_file = ["/robots.txt", "/llms.txt"].iter().any(|end| target.path().ends_with(end));
    let directory = target.join(".").ok().filter(|_| names_a_file);
    let page = directory.unwrap_or_else(|| target.clone());
    let fetch_page = client.fetch(Request::get(page.clone(), TARGET_PAGE_BYTES));
    let (page_exchange, mut llms) = tokio::join!(fetch_page, find_llms(client, target));
    if let Some(failure) = &robots.file.failure
        && [&robots.file, &page_exchange, &llms.file].iter().all(|it| it.response.is_none())
    {
        return Err(unreachable(failure.clone()));
    }
    let checked = UrlCheck::of(&page_exchange, None, true);
    if let Some(declared) = checked.relations.llms_txt.first()
        && llms.verdict().state == State::Absent
        && !names_a_file
    {
        let probe = client.probe_llms(declared.clone()).await;
        if probe.verdict().is_present() {
            llms = probe;
        }
    }
    // The site has only moved if the page has too. An llms.txt alone may just be kept on a CDN.
    let llms_url = llms.file.final_url();
    let has_moved = llms.verdict().is_present() && llms_url.host() == checked.final_url.host();
    site.moved_to = (has_moved && !site.is_target(llms_url)).then(|| llms_url.clone());
    evidence.robots = Some(RobotsFile::new(FetchedFile::new(robots, site, None)));
    evidence.llms.push(LlmsFile::new(FetchedFile::new(llms, site, None))?);
    evidence.checked_urls.insert(page.clone(), checked);
    evidence.page = Some(page);
    Ok(())
}

/// Probes the llms.txt that the target names, or else the deepest one above it, or else the root's.
async fn find_llms(client: &PoliteClient, target: &Url) -> Probe {
    if target.path().ends_with("/llms.txt") {
        return client.probe_llms(target.clone()).await;
    }
    let mut nested = llms_txt_urls(&guess_directory(target));
    nested.pop();
    for candidate in nested {
        let probe = client.probe_llms(candidate).await;
        if probe.verdict().is_present() {
            return probe;
        }
    }
    client.probe_llms(FileKind::Llms.at_root_of(target)).await
}

/// Fetches the robots.txt of each other origin of the site that a link reaches, such as a subdomain.
pub(super) async fn fetch_sibling_robots(client: &PoliteClient, evidence: &mut Evidence<'_>) {
    let Some(known) = evidence.robots.as_ref().map(|robots| robots.file.exchange()) else { return };
    let requested = evidence.links().filter(|link| link.check.status != UrlStatus::NotChecked);
    let reached = requested.flat_map(|link| [link.url, link.check.final_url.clone()]);
    let own_urls =
        reached.filter(|url| evidence.site.owns(url) || evidence.site.has_subdomain(url));
    let mut siblings: HashSet<Url> =
        own_urls.map(|url| FileKind::Robots.at_root_of(&url)).collect();
    siblings.retain(|url| {
        *url != known.request.url && !(url == known.final_url() && evidence.site.owns(url))
    });
    for url in siblings {
        let file = FetchedFile::new(client.robots_probe(&url).await, &evidence.site, None);
        evidence.sibling_robots.insert(url.origin(), RobotsFile::new(file));
    }
}

/// Requests the target page from the SOM endpoint, as an agent would.
pub(super) async fn query_som_endpoint(client: &PoliteClient, evidence: &mut Evidence<'_>) {
    if let Some(som) = evidence.present_robots().and_then(|robots| robots.policy.som())
        && let Some(page) = evidence.page.as_ref().and_then(|page| evidence.checked_urls.get(page))
        && let Some(url) = parse_http_url(&som.request_url(page.final_url.as_str()))
    {
        evidence.som_answer =
            Some(client.fetch(Request::get(evidence.site.to_preview(&url), SOM_BYTES)).await);
    }
}

/// Requests each served file again for each major AI crawler, with its token in our User-Agent.
pub(super) async fn fetch_as_crawlers(client: &PoliteClient, evidence: &mut Evidence<'_>) {
    let fetch = async |token: &str, file: &FetchedFile| {
        let user_agent = Some(format!("{} (checking for {token})", client.network().user_agent));
        let request = Request { user_agent, ..file.exchange().request.clone() };
        let probe = if file.kind() == FileKind::Robots {
            client.fetch_robots(request).await
        } else {
            Probe::new(file.kind(), client.fetch(request).await)
        };
        // Most responses are identical to the one that we got, and need not be kept.
        let body = |probe: &Probe| probe.file.success().map(|response| response.body.clone());
        let was_sent = probe.verdict().state != State::Skipped;
        (was_sent && body(&probe) != body(&file.probe)).then(|| (token.to_owned(), probe))
    };
    let crawlers = evidence.registry.major().filter(|crawler| crawler.fetches_for_ai());
    let fetches = evidence
        .served_files()
        .flat_map(|(file, _)| crawlers.clone().map(|crawler| fetch(&crawler.token, file)));
    evidence.crawler_probes = join_all(fetches).await.into_iter().flatten().collect();
}
