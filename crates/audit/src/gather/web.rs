//! Requests on an owner's behalf: their own site whatever its robots.txt says, other hosts only
//! as theirs allows.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use gatepost_evidence::{Cause, Exchange, Failure, FileKind, Probe, Request, permission};
use gatepost_net::{Client, Gate, Session};
use gatepost_robots::{Options, Robots};
use tokio::sync::OnceCell;
use url::{Origin, Url};

use super::throttle::{Throttle, Turn, lock};
use crate::CheckSettings;
use crate::site::Site;

struct HostPolicy {
    /// The rules, or why the host cannot be asked at all.
    robots: Result<Robots, Failure>,
    /// Kept for the owner's hosts, whose robots.txt is also evidence.
    probe: Option<Probe>,
}

pub(super) struct Web {
    pub site: Site,
    session: Session,
    may_leave: bool,
    visitor: Option<String>,
    has_found_llms: bool,
    throttle: Throttle,
    policies: Mutex<HashMap<Origin, Arc<OnceCell<HostPolicy>>>>,
}

impl Web {
    pub(super) fn new(site: Site, settings: &CheckSettings, client: &Client) -> Self {
        Self {
            may_leave: settings.external.unwrap_or(site.is_live),
            visitor: settings.visitor.clone(),
            has_found_llms: !site.is_live,
            site,
            session: client.session(),
            throttle: Throttle::new(settings.concurrency.get().into()),
            policies: Mutex::default(),
        }
    }

    /// Settles which hosts are the owner's.
    pub(super) fn found_llms_at(&mut self, url: Option<&Url>) {
        self.site.moved_to = url.filter(|url| !self.site.is_target(url)).cloned();
        self.has_found_llms = true;
    }

    pub(super) fn user_agent(&self) -> &str {
        &self.session.client().settings().user_agent
    }

    pub(super) async fn fetch(&self, request: Request) -> Exchange {
        self.session.fetch(request, &Obedient(self)).await
    }

    /// No robots.txt has a say over another, even where one redirects across hosts.
    pub(super) async fn fetch_robots(&self, request: Request) -> Probe {
        Probe::new(FileKind::Robots, self.session.fetch(request, self).await)
    }

    pub(super) async fn probe_llms(&self, url: Url) -> Probe {
        self.session.probe(FileKind::Llms, url, &Obedient(self)).await
    }

    fn check_reach(&self, url: &Url) -> Result<(), Failure> {
        let is_within_reach = if self.site.is_target(url) {
            self.site.is_live || self.may_leave && self.site.has_address()
        } else {
            self.may_leave
        };
        if is_within_reach {
            Ok(())
        } else {
            Err(Failure::new(
                Cause::External,
                format!("{url} is on another host, which only --external asks"),
            ))
        }
    }

    /// The Crawl-delay to keep, if another host's robots.txt lets us ask for `url`.
    async fn permission(&self, url: &Url) -> Result<Duration, Failure> {
        let cell = self.policy_cell(url);
        let policy = cell
            .get_or_init(|| self.read_policy(url))
            .await
            .robots
            .as_ref()
            .map_err(Failure::clone)?;
        let rules = policy
            .for_agent(self.visitor.as_deref().unwrap_or(self.session.client().product_token()));
        permission(&rules, url).map(|()| rules.crawl_delay().unwrap_or_default())
    }

    /// The robots.txt of another of the owner's origins, fetched at most once.
    pub(super) async fn robots_of(&self, url: &Url) -> Option<Probe> {
        self.policy_cell(url).get_or_init(|| self.read_policy(url)).await.probe.clone()
    }

    fn policy_cell(&self, url: &Url) -> Arc<OnceCell<HostPolicy>> {
        Arc::clone(lock(&self.policies).entry(url.origin()).or_default())
    }

    async fn read_policy(&self, url: &Url) -> HostPolicy {
        let probe = self.fetch_robots(Probe::request(FileKind::Robots.at_root_of(url))).await;
        let robots = probe.policy_of_another_host(Options::new());
        // Until llms.txt has been found, any host may turn out to be where the site has moved.
        let may_be_owners =
            !self.has_found_llms || self.site.owns(url) || self.site.has_subdomain(url);
        HostPolicy { robots, probe: may_be_owners.then_some(probe) }
    }
}

/// Keeps within reach and waits its turn, but reads no robots.txt.
impl Gate for Web {
    type Pass = Turn;

    async fn admit(&self, url: &Url) -> Result<Turn, Failure> {
        self.check_reach(url)?;
        self.throttle.wait_for_turn(url, self.site.is_target(url), Duration::ZERO).await
    }

    fn observe(&self, attempt: &Exchange, pause: Option<Duration>) {
        self.throttle.observe(attempt, self.site.is_target(attempt.final_url()), pause);
    }
}

/// Also obeys the robots.txt of other hosts.
struct Obedient<'a>(&'a Web);

impl Gate for Obedient<'_> {
    type Pass = Turn;

    async fn admit(&self, url: &Url) -> Result<Turn, Failure> {
        let (web, is_target) = (self.0, self.0.site.is_target(url));
        web.check_reach(url)?;
        let crawl_delay = if is_target && web.visitor.is_none() {
            Duration::ZERO
        } else {
            Box::pin(web.permission(url)).await?
        };
        web.throttle.wait_for_turn(url, is_target, crawl_delay).await
    }

    fn observe(&self, attempt: &Exchange, pause: Option<Duration>) {
        self.0.observe(attempt, pause);
    }
}
