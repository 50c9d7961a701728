//! Gathers the evidence. All of a check's I/O is here.

mod client;
mod coverage;
mod folder;
mod link_checker;
mod links;
mod live;
mod local;
mod negotiation;
mod preview;
mod sample;
mod twins;

use futures_util::future::BoxFuture;
use gatepost_crawlers::Registry;
use gatepost_net::{Client, Settings};
use url::Url;

use self::link_checker::LinkChecker;
pub use self::local::guess_kind;
use crate::audited_site::AuditedSite;
use crate::error::CheckError;
use crate::evidence::Evidence;
use crate::rules::{
    crawler_refused, link_not_markdown, llms_coverage, markdown_negotiation, twin_broken,
    twin_parity,
};
use crate::settings::CheckSettings;
use crate::target::Target;

/// Reads robots.txt, llms.txt and the target page, and then checks every URL that they name.
pub fn gather_evidence<'a>(
    target: &'a Target,
    settings: &'a CheckSettings,
    registry: &'a Registry,
    network: Settings,
) -> BoxFuture<'a, Result<Evidence<'a>, CheckError>> {
    Box::pin(async move {
        let base_url = settings.base_url.as_ref();
        let (site, typed_url) = match target {
            Target::Site(url) => (AuditedSite::live(url), Some(url)),
            _ => (AuditedSite::published_at(base_url), base_url),
        };
        let exempt = typed_url.filter(|_| !settings.guards_target).map(Url::origin);
        let network = Client::new(Settings { exempt, ..network })?;
        let client = client::polite_client(&site, settings, &network);
        let mut evidence = Evidence::new(site, registry, settings.max_links, settings.max_chars);
        let mut folder = None;
        match target {
            Target::Site(url) => live::fetch_files_and_page(url, &client, &mut evidence).await?,
            Target::Folder(root) => folder = Some(local::read_folder(root, &mut evidence)?),
            Target::File(input, kind) => local::read_file(input, *kind, &mut evidence)?,
        }
        if let Some(production) = base_url.filter(|_| evidence.site.is_live) {
            preview::take_as_preview_of(production, &mut evidence);
        }
        let checker = LinkChecker::new(settings, evidence.site.clone(), client, folder);
        links::check_all(&checker, &mut evidence).await?;
        // A single file says nothing of the site around it.
        if !matches!(target, Target::File(..)) {
            if settings.wants_any(&[&twin_parity::RULE, &twin_broken::RULE]) {
                twins::compare_all(&checker, &mut evidence).await;
            }
            if settings.wants_any(&[&llms_coverage::RULE]) {
                let root = if let Target::Folder(root) = target { Some(&**root) } else { None };
                coverage::find_unlisted(&checker, &mut evidence, root).await;
            }
        }
        if evidence.site.is_live {
            if settings.wants_any(&[&markdown_negotiation::RULE, &link_not_markdown::RULE]) {
                negotiation::ask_for_markdown(&checker, &mut evidence).await;
            }
            live::fetch_sibling_robots(&checker.client, &mut evidence).await;
            live::query_som_endpoint(&checker.client, &mut evidence).await;
            // Only a site's owner may send a burst of requests with other crawlers' tokens. They are
            // sent last, in case a firewall bans us for them.
            if settings.obeys_robots_as.is_none() && !crawler_refused::RULE.is_in(&settings.ignore)
            {
                live::fetch_as_crawlers(&checker.client, &mut evidence).await;
            }
        }
        Ok(evidence)
    })
}
