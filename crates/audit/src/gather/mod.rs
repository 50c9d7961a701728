//! Gathers the evidence. All of a check's I/O is here.

mod folder;
mod links;
mod live;
mod local;
mod source;
mod throttle;
mod web;

use std::collections::HashMap;

use gatepost_crawlers::Registry;
use gatepost_net::Client;
use url::Url;

pub(crate) use self::local::guess_kind;
use self::source::Source;
use crate::evidence::{Evidence, LlmsFile, RobotsFile};
use crate::visit::Visit;
use crate::{CheckError, CheckSettings, Target};

/// Where a check starts, before any link is followed.
struct Start {
    source: Source,
    robots: Option<RobotsFile>,
    llms: Vec<LlmsFile>,
    page: Option<Url>,
    page_path: Option<String>,
    visits: HashMap<Url, Visit>,
}

pub(crate) async fn gather<'a>(
    target: &Target,
    settings: &'a CheckSettings,
    registry: &'a Registry,
    client: &Client,
) -> Result<Evidence<'a>, CheckError> {
    let Start { source, robots, llms, page, page_path, visits } = match target {
        Target::Site(url) => live::start(url, settings, client).await?,
        Target::Folder(path) => local::start_in_folder(path, settings, client).await?,
        Target::File(input, kind) => local::start_at_file(input, *kind, settings, client)?,
    };
    let site = source.site().clone();
    let mut evidence = Evidence {
        settings,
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
    links::visit_all(&source, &mut evidence).await?;
    if evidence.site.is_live {
        live::read_sibling_robots(source.web(), &mut evidence).await;
        live::ask_som_endpoint(source.web(), &mut evidence).await;
        // Last, in case a firewall answers these by banning us.
        live::ask_as_crawlers(source.web(), &mut evidence).await;
    }
    Ok(evidence)
}
