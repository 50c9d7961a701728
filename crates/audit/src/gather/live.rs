//! The requests that only a live site gets.

use std::collections::{HashMap, HashSet};

use futures_util::future::join_all;
use gatepost_evidence::{FileKind, Probe, Request, State, as_directory, llms_txt_places};
use gatepost_net::Client;
use url::Url;

use super::Start;
use super::source::Source;
use super::web::Web;
use crate::evidence::{Evidence, File, LlmsFile, RobotsFile};
use crate::site::Site;
use crate::visit::{Outcome, Visit};
use crate::{CheckError, CheckSettings, rules};

/// The target's own head may follow a great deal of inline style and script.
const TARGET_PAGE_BYTES: usize = 2 << 20;

pub(super) async fn start(
    target: &Url,
    settings: &CheckSettings,
    client: &Client,
) -> Result<Start, CheckError> {
    let robots_url = FileKind::Robots.at_root_of(target);
    let site = Site { base: directory_of(&robots_url), is_live: true, moved_to: None };
    let mut web = Web::new(site.clone(), settings, client);

    let robots = web.fetch_robots(Probe::request(robots_url)).await;
    let silence = robots.file.failure.clone().filter(|_| robots.file.response.is_none());
    let dead = |failure| CheckError::Unreachable { target: site.base.clone(), failure };
    if let Some(failure) = silence.clone().filter(|failure| failure.cause.is_before_http()) {
        return Err(dead(failure));
    }

    let names_a_file = [FileKind::Robots, FileKind::Llms]
        .iter()
        .any(|kind| target.path().ends_with(&format!("/{kind}")));
    let page = if names_a_file { directory_of(target) } else { target.clone() };
    let (page_exchange, mut llms) = tokio::join!(
        web.fetch(Request::get(page.clone(), TARGET_PAGE_BYTES)),
        find_llms(&web, target)
    );
    if let Some(failure) =
        silence.filter(|_| page_exchange.response.is_none() && llms.file.response.is_none())
    {
        return Err(dead(failure));
    }
    let visit = Visit::of(&page_exchange, None, true);
    if let Some(announced) = visit
        .relations
        .llms_txt
        .first()
        .filter(|_| llms.verdict().state == State::Absent && !names_a_file)
    {
        let probe = web.probe_llms(announced.clone()).await;
        if probe.verdict().is_present() {
            llms = probe;
        }
    }
    // A file kept on a CDN, or one that a page announces elsewhere, does not move the site.
    let has_moved =
        llms.verdict().is_present() && llms.file.final_url().host() == visit.final_url.host();
    web.found_llms_at(has_moved.then(|| llms.file.final_url()));
    Ok(Start {
        source: Source::new(web, None),
        robots: Some(RobotsFile::new(File::new(robots, &site, None))),
        llms: vec![LlmsFile::new(File::new(llms, &site, None))?],
        visits: HashMap::from([(page.clone(), visit)]),
        page: Some(page),
        page_path: None,
    })
}

fn directory_of(url: &Url) -> Url {
    url.join(".").unwrap_or_else(|_| url.clone())
}

/// The file that the target names; or else the most specific that is present; or else the root's.
async fn find_llms(web: &Web, target: &Url) -> Probe {
    if target.path().ends_with("/llms.txt") {
        return web.probe_llms(target.clone()).await;
    }
    let mut nested = llms_txt_places(&as_directory(target));
    nested.pop();
    for candidate in nested {
        let probe = web.probe_llms(candidate).await;
        if probe.verdict().is_present() {
            return probe;
        }
    }
    web.probe_llms(FileKind::Llms.at_root_of(target)).await
}

/// robots.txt belongs to one origin, so links to a subdomain or the other scheme have their own.
pub(super) async fn read_sibling_robots(web: &Web, evidence: &mut Evidence<'_>) {
    let Some(known) = evidence.robots.as_ref().map(|robots| robots.file.exchange()) else { return };
    let asked = evidence.links().filter(|linked| linked.visit.outcome != Outcome::NotChecked);
    let reached = asked.flat_map(|linked| [linked.url, linked.visit.final_url.clone()]);
    let owners = reached.filter(|url| evidence.site.owns(url) || evidence.site.has_subdomain(url));
    let mut siblings: HashSet<Url> = owners.map(|url| FileKind::Robots.at_root_of(&url)).collect();
    siblings.retain(|url| {
        *url != known.request.url && !(url == known.final_url() && evidence.site.owns(url))
    });
    for url in siblings {
        let robots = web
            .robots_of(&url)
            .await
            .map(|probe| RobotsFile::new(File::new(probe, &evidence.site, None)));
        evidence.sibling_robots.extend(robots.map(|robots| (url.origin(), robots)));
    }
}

/// Asks the SOM endpoint for the target page, as an agent would.
pub(super) async fn ask_som_endpoint(web: &Web, evidence: &mut Evidence<'_>) {
    const MAX_BYTES: usize = 4 << 20;
    let Some(som) = evidence.present_robots().and_then(|robots| robots.policy.som()) else {
        return;
    };
    let page = evidence.page.as_ref().and_then(|page| evidence.visits.get(page));
    let url = page.and_then(|page| Url::parse(&som.request_url(page.final_url.as_str())).ok());
    if let Some(url) = url.filter(|url| matches!(url.scheme(), "http" | "https")) {
        evidence.som_answer = Some(web.fetch(Request::get(url, MAX_BYTES)).await);
    }
}

/// Asks for each file that we got once more for each major AI crawler, under both our names.
pub(super) async fn ask_as_crawlers(web: &Web, evidence: &mut Evidence<'_>) {
    // A burst under other names is for an owner to send.
    if evidence.settings.visitor.is_some()
        || evidence.settings.ignores(&rules::crawler_refused::RULE)
    {
        return;
    }
    let ask = async |token: &str, file: &File| {
        let request = Request {
            user_agent: Some(format!("{} (checking for {token})", web.user_agent())),
            ..file.exchange().request.clone()
        };
        let probe = match file.kind() {
            FileKind::Robots => web.fetch_robots(request).await,
            FileKind::Llms | FileKind::LlmsFull => {
                Probe::new(FileKind::Llms, web.fetch(request).await)
            }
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
