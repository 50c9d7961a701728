//! The requests that only a live site gets.

use std::collections::{HashMap, HashSet};

use futures_util::future::join_all;
use gatepost_evidence::{FileKind, Probe, Request, State, guess_directory, llms_txt_urls};
use gatepost_net::Client;
use gatepost_polite::PoliteClient;
use url::Url;

use super::Start;
use super::client::polite_client;
use super::link_checker::LinkChecker;
use crate::error::CheckError;
use crate::evidence::{Evidence, FetchedFile, LlmsFile, RobotsFile};
use crate::settings::CheckSettings;
use crate::site::Site;
use crate::visit::{LinkCheck, LinkStatus};

/// The target's own head may follow a great deal of inline style and script.
const TARGET_PAGE_BYTES: usize = 2 << 20;

pub(super) async fn start(
    target: &Url,
    settings: &CheckSettings,
    network: &Client,
) -> Result<Start, CheckError> {
    let robots_url = FileKind::Robots.at_root_of(target);
    let mut site = Site { base: directory_of(&robots_url), is_live: true, moved_to: None };
    let client = polite_client(&site, settings, network);

    let robots = client.robots_probe(&robots_url).await;
    let silence = robots.file.failure.clone().filter(|_| robots.file.response.is_none());
    let dead = |failure| CheckError::Unreachable { target: site.base.to_string(), failure };
    if let Some(failure) = robots.file.connection_failure() {
        return Err(dead(failure.clone()));
    }

    let names_a_file = [FileKind::Robots, FileKind::Llms]
        .iter()
        .any(|kind| target.path().ends_with(&format!("/{kind}")));
    let page = if names_a_file { directory_of(target) } else { target.clone() };
    let (page_exchange, mut llms) = tokio::join!(
        client.fetch(Request::get(page.clone(), TARGET_PAGE_BYTES)),
        find_llms(&client, target)
    );
    if let Some(failure) =
        silence.filter(|_| page_exchange.response.is_none() && llms.file.response.is_none())
    {
        return Err(dead(failure));
    }
    let visit = LinkCheck::of(&page_exchange, None, true);
    if let Some(announced) = visit
        .relations
        .llms_txt
        .first()
        .filter(|_| llms.verdict().state == State::Absent && !names_a_file)
    {
        let probe = client.probe_llms(announced.clone()).await;
        if probe.verdict().is_present() {
            llms = probe;
        }
    }
    // A file kept on a CDN, or one that a page announces elsewhere, does not move the site.
    let has_moved =
        llms.verdict().is_present() && llms.file.final_url().host() == visit.final_url.host();
    site.moved_to =
        Some(llms.file.final_url()).filter(|url| has_moved && !site.is_target(url)).cloned();
    Ok(Start {
        robots: Some(RobotsFile::new(FetchedFile::new(robots, &site, None))),
        llms: vec![LlmsFile::new(FetchedFile::new(llms, &site, None))?],
        visits: HashMap::from([(page.clone(), visit)]),
        page: Some(page),
        page_path: None,
        checker: LinkChecker::new(site, client, None),
    })
}

fn directory_of(url: &Url) -> Url {
    url.join(".").unwrap_or_else(|_| url.clone())
}

/// The file that the target names; or else the most specific that is present; or else the root's.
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

/// robots.txt belongs to one origin, so links to a subdomain or the other scheme have their own.
pub(super) async fn read_sibling_robots(client: &PoliteClient, evidence: &mut Evidence<'_>) {
    let Some(known) = evidence.robots.as_ref().map(|robots| robots.file.exchange()) else { return };
    let asked = evidence.links().filter(|linked| linked.visit.outcome != LinkStatus::NotChecked);
    let reached = asked.flat_map(|linked| [linked.url, linked.visit.final_url.clone()]);
    let owners = reached.filter(|url| evidence.site.owns(url) || evidence.site.has_subdomain(url));
    let mut siblings: HashSet<Url> = owners.map(|url| FileKind::Robots.at_root_of(&url)).collect();
    siblings.retain(|url| {
        *url != known.request.url && !(url == known.final_url() && evidence.site.owns(url))
    });
    for url in siblings {
        let file = FetchedFile::new(client.robots_probe(&url).await, &evidence.site, None);
        evidence.sibling_robots.insert(url.origin(), RobotsFile::new(file));
    }
}

/// Asks the SOM endpoint for the target page, as an agent would.
pub(super) async fn ask_som_endpoint(client: &PoliteClient, evidence: &mut Evidence<'_>) {
    const MAX_BYTES: usize = 4 << 20;
    let Some(som) = evidence.present_robots().and_then(|robots| robots.policy.som()) else {
        return;
    };
    let page = evidence.page.as_ref().and_then(|page| evidence.visits.get(page));
    let url = page.and_then(|page| Url::parse(&som.request_url(page.final_url.as_str())).ok());
    if let Some(url) = url.filter(|url| matches!(url.scheme(), "http" | "https")) {
        evidence.som_answer = Some(client.fetch(Request::get(url, MAX_BYTES)).await);
    }
}

/// Asks for each file that we got once more for each major AI crawler, under both our names.
pub(super) async fn ask_as_crawlers(client: &PoliteClient, evidence: &mut Evidence<'_>) {
    let ask = async |token: &str, file: &FetchedFile| {
        let request = Request {
            user_agent: Some(format!("{} (checking for {token})", client.network().user_agent)),
            ..file.exchange().request.clone()
        };
        let probe = if file.kind() == FileKind::Robots {
            client.fetch_robots(request).await
        } else {
            Probe::new(file.kind(), client.fetch(request).await)
        };
        // Most answers are ours to the byte, and need not be kept.
        let body = |probe: &Probe| probe.file.success().map(|response| response.body.clone());
        let was_sent = probe.verdict().state != State::Skipped;
        (was_sent && body(&probe) != body(&file.probe)).then(|| (token.to_owned(), probe))
    };
    let crawlers = evidence.registry.major().filter(|crawler| crawler.fetches_for_ai());
    let asks = evidence
        .served_files()
        .flat_map(|(file, _)| crawlers.clone().map(|crawler| ask(&crawler.token, file)));
    evidence.crawler_probes = join_all(asks).await.into_iter().flatten().collect();
}
