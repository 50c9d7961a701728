//! The polite client of a check. It requests the owner's site whatever its robots.txt says, and
//! other hosts only as their robots.txt allows.

use std::time::Duration;

use gatepost_evidence::{Cause, Failure};
use gatepost_net::Client;
use gatepost_polite::{Limits, PoliteClient, Scope};
use url::Url;

use crate::audited_site::AuditedSite;
use crate::settings::CheckSettings;

pub(super) fn polite_client(
    site: &AuditedSite,
    settings: &CheckSettings,
    network: &Client,
) -> PoliteClient {
    // Someone is waiting for the report, so one slow host must not hold it up for long.
    let limits = Limits {
        concurrency: settings.concurrency.get().into(),
        max_wait: Duration::from_secs(15),
        max_total_crawl_delay: Duration::from_secs(30),
        ..Limits::ONE_RUN
    };
    let agent = settings.obeys_robots_as.as_deref();
    PoliteClient::new(network, agent, limits).with_scope(CheckScope {
        site: site.clone(),
        allows_external: settings.external.unwrap_or(site.is_live),
        is_run_by_owner: agent.is_none(),
    })
}

struct CheckScope {
    site: AuditedSite,
    allows_external: bool,
    is_run_by_owner: bool,
}

impl Scope for CheckScope {
    fn check(&self, url: &Url) -> Result<(), Failure> {
        let is_in_scope = if self.site.is_target(url) {
            self.site.is_live || self.allows_external && self.site.has_address()
        } else {
            self.allows_external
        };
        if is_in_scope {
            return Ok(());
        }
        let detail = format!("{url} is on another host, which only --external asks");
        Err(Failure::new(Cause::External, detail))
    }

    fn is_own_site(&self, url: &Url) -> bool {
        self.is_run_by_owner && self.site.is_target(url)
    }
}
