//! Requests on an owner's behalf: their own site whatever its robots.txt says, other hosts only
//! as theirs allows.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use gatepost_evidence::{Cause, Exchange, Failure, FileKind, Probe, Request};
use gatepost_net::{Client, Gate, Session};
use gatepost_robots::{Options, Robots};
use tokio::sync::OnceCell;
use url::{Origin, Url};

use super::throttle::{Throttle, Turn};
use crate::CheckSettings;
use crate::evidence::Site;

/// A host's robots.txt, or why the host cannot be asked at all.
type HostPolicy = Result<Robots, Failure>;

pub(super) struct Web {
    pub site: Site,
    session: Session,
    may_leave: bool,
    throttle: Throttle,
    policies: Mutex<HashMap<Origin, Arc<OnceCell<HostPolicy>>>>,
}

impl Web {
    pub(super) fn new(site: Site, settings: &CheckSettings, client: &Client) -> Self {
        Self {
            may_leave: settings.external.unwrap_or(site.is_live),
            site,
            session: client.session(),
            throttle: Throttle::new(settings.concurrency.get().into()),
            policies: Mutex::default(),
        }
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
        let is_within_reach = if self.site.owns(url) {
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
        let cell = Arc::clone(
            self.policies
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .entry(url.origin())
                .or_default(),
        );
        let policy =
            cell.get_or_init(|| self.read_policy(url)).await.as_ref().map_err(Failure::clone)?;
        let (rules, host) = (
            policy.for_agent(self.session.client().product_token()),
            url.host_str().unwrap_or_default(),
        );
        match rules.decide(url.as_str()) {
            decision if decision.is_allowed() => Ok(rules.crawl_delay().unwrap_or_default()),
            decision => Err(match decision.line() {
                Some(line) => Failure::new(
                    Cause::Disallowed,
                    format!("line {line} of the robots.txt of {host} disallows it"),
                ),
                None => Failure::new(
                    Cause::RobotsUnreachable,
                    format!("the robots.txt of {host} is unreachable, which disallows everything"),
                ),
            }),
        }
    }

    async fn read_policy(&self, url: &Url) -> HostPolicy {
        let probe = self.fetch_robots(Probe::request(FileKind::Robots.at_root_of(url))).await;
        match probe.file.failure {
            Some(failure) if probe.file.response.is_none() && failure.cause.is_before_http() => {
                Err(failure)
            }
            _ => Ok(probe.crawl_policy(Options::new())),
        }
    }
}

/// Keeps within reach and waits its turn, but reads no robots.txt.
impl Gate for Web {
    type Pass = Turn;

    async fn admit(&self, url: &Url) -> Result<Turn, Failure> {
        self.check_reach(url)?;
        self.throttle.wait_for_turn(url, self.site.owns(url), Duration::ZERO).await
    }

    fn observe(&self, attempt: &Exchange, pause: Option<Duration>) {
        self.throttle.observe(attempt, self.site.owns(attempt.final_url()), pause);
    }
}

/// Also obeys the robots.txt of other hosts.
struct Obedient<'a>(&'a Web);

impl Gate for Obedient<'_> {
    type Pass = Turn;

    async fn admit(&self, url: &Url) -> Result<Turn, Failure> {
        let (web, is_own) = (self.0, self.0.site.owns(url));
        web.check_reach(url)?;
        let crawl_delay =
            if is_own { Duration::ZERO } else { Box::pin(web.permission(url)).await? };
        web.throttle.wait_for_turn(url, is_own, crawl_delay).await
    }

    fn observe(&self, attempt: &Exchange, pause: Option<Duration>) {
        self.0.observe(attempt, pause);
    }
}
