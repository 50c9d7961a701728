//! Gathers the evidence. All of a check's I/O is here.

mod client;
mod folder;
mod link_checker;
mod links;
mod live;
mod local;

use std::collections::HashMap;

use gatepost_crawlers::Registry;
use gatepost_net::{Client, Settings};
use url::Url;

use self::link_checker::LinkChecker;
pub use self::local::guess_kind;
use crate::error::CheckError;
use crate::evidence::{Evidence, LlmsFile, RobotsFile};
use crate::rules::crawler_refused;
use crate::settings::CheckSettings;
use crate::target::Target;
use crate::visit::LinkCheck;

/// Where a check starts, before any link is followed.
struct Start {
    checker: LinkChecker,
    robots: Option<RobotsFile>,
    llms: Vec<LlmsFile>,
    page: Option<Url>,
    page_path: Option<String>,
    visits: HashMap<Url, LinkCheck>,
}

pub async fn gather_evidence<'a>(
    target: &Target,
    settings: &CheckSettings,
    registry: &'a Registry,
    network: Settings,
) -> Result<Evidence<'a>, CheckError> {
    let named = if let Target::Site(url) = target { Some(url) } else { settings.base_url.as_ref() };
    let exempt = named.filter(|_| !settings.guards_target).map(Url::origin);
    let client = &Client::new(Settings { exempt, ..network })?;
    let Start { checker, robots, llms, page, page_path, visits } = match target {
        Target::Site(url) => live::start(url, settings, client).await?,
        Target::Folder(path) => local::start_in_folder(path, settings, client).await?,
        Target::File(input, kind) => local::start_at_file(input, *kind, settings, client)?,
    };
    let site = checker.site.clone();
    let mut evidence = Evidence {
        max_links: settings.max_links,
        max_chars: settings.max_chars,
        registry,
        site,
        robots,
        llms,
        page,
        page_path,
        som_answer: None,
        visits,
        sibling_robots: HashMap::new(),
        crawler_probes: Vec::new(),
    };
    links::visit_all(&checker, &mut evidence).await?;
    if evidence.site.is_live {
        live::read_sibling_robots(&checker.client, &mut evidence).await;
        live::ask_som_endpoint(&checker.client, &mut evidence).await;
        // Only an owner may send a burst under other names. It comes last, in case a firewall bans us for it.
        if settings.obeys_robots_as.is_none() && !crawler_refused::RULE.is_in(&settings.ignore) {
            live::ask_as_crawlers(&checker.client, &mut evidence).await;
        }
    }
    Ok(evidence)
}
