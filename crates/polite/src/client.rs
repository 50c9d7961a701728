//! The polite client. It sends a request only if robots.txt allows it, and no sooner than the origin asks.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use futures_util::future::BoxFuture;
use gatepost_evidence::{Exchange, Failure, FileKind, Probe, Request};
use gatepost_net::{Client, Gate, Session, Settings, control_request};
use tokio::sync::Semaphore;
use url::{Origin, Url};

use crate::cache::{DiskCache, HeapSize, MemoryCache};
use crate::denied::{Denied, DenyReason};
use crate::gate::{RobotsGate, Rules, Scheduler};
use crate::limiter::{Limiter, Permit};
use crate::robots_cache::RobotsEntry;
use crate::settings::{Limits, RequestOptions, Scope, WaitPolicy};
use crate::tasks::lock;

pub struct PoliteClient {
    session: Session,
    agent: String,
    limits: Limits,
    scope: Option<Box<dyn Scope>>,
    disk: Option<Arc<DiskCache>>,
    origins: MemoryCache<Origin, OriginState>,
    slots: Arc<Semaphore>,
}

struct OriginState {
    /// Locked while robots.txt is fetched, so that concurrent callers share one request.
    robots: tokio::sync::Mutex<RobotsEntry>,
    limiter: Limiter,
}

impl HeapSize for OriginState {
    fn heap_size(&self) -> usize {
        self.robots.heap_size()
    }
}

impl PoliteClient {
    /// A client that obeys robots.txt as `agent`, or else as the first word of its User-Agent.
    pub fn new(network: &Client, agent: Option<&str>, limits: Limits) -> Self {
        Self {
            session: network.session(),
            agent: agent.unwrap_or(network.product_token()).to_owned(),
            limits,
            scope: None,
            disk: None,
            origins: MemoryCache::default(),
            slots: Arc::new(Semaphore::new(limits.concurrency)),
        }
    }

    pub fn with_scope(self, scope: impl Scope + 'static) -> Self {
        Self { scope: Some(Box::new(scope)), ..self }
    }

    /// Shares robots.txt, pauses and every [`TtlCache`](crate::TtlCache) with other processes.
    pub fn with_cache_dir(self, folder: Option<PathBuf>) -> Self {
        let disk = folder.map(|folder| DiskCache::new(folder, self.network().cache_partition()));
        Self { disk: disk.map(Arc::new), ..self }
    }

    /// The product token that the client obeys robots.txt as.
    pub fn agent(&self) -> &str {
        &self.agent
    }

    pub fn network(&self) -> &Settings {
        self.session.client().settings()
    }

    /// Why the cache folder could not be used, if that has happened.
    pub fn cache_problem(&self) -> Option<&String> {
        self.disk.as_ref()?.problem()
    }

    /// The cache folder, for what sites have answered. An answer to the user's own headers may be
    /// private, so a client that sends any shares only its pauses.
    pub(crate) fn disk_for_responses(&self) -> Option<&Arc<DiskCache>> {
        self.disk.as_ref().filter(|_| self.network().headers.is_empty())
    }

    /// Sends a request with the default options. A denial is recorded as the exchange's failure.
    pub async fn fetch(&self, request: Request) -> Exchange {
        self.scheduler(WaitPolicy::Full).fetch(request, RequestOptions::default()).await
    }

    /// Sends a request, and fails if it or one of its redirects is denied.
    pub async fn try_fetch(
        &self,
        request: Request,
        options: RequestOptions,
    ) -> Result<Exchange, Box<Denied>> {
        let scheduler = self.scheduler(options.wait);
        let exchange = scheduler.fetch(request, options).await;
        scheduler.take_denial().map(|()| exchange)
    }

    /// Requests an llms.txt and, if it looks present, a random name to detect a catch-all.
    pub async fn probe_llms(&self, url: Url) -> Probe {
        let mut probe = Probe::new(FileKind::Llms, self.fetch(Probe::request(url)).await);
        if probe.needs_control() {
            probe.control = Some(self.fetch(control_request(&probe.file.request)).await);
        }
        probe
    }

    /// Sends a request for a robots.txt, bypassing the cache.
    pub async fn fetch_robots(&self, request: Request) -> Probe {
        self.scheduler(WaitPolicy::Full).fetch_robots(request).await
    }

    /// Returns the robots.txt request behind the rules for `url`, making it first if needed.
    pub async fn robots_probe(&self, url: &Url) -> Probe {
        let (origin, denial) = (self.origin(url), self.rules(url, WaitPolicy::Full).await.err());
        origin.robots.lock().await.probe.clone().unwrap_or_else(|| {
            let mut exchange = Exchange::begun(robots_request(url), std::time::SystemTime::now());
            exchange.failure = denial.map(|denied| denied.to_failure());
            Probe::new(FileKind::Robots, exchange)
        })
    }

    /// The rules of the origin of `url`, from the cache or else from the site.
    pub async fn rules(&self, url: &Url, wait: WaitPolicy) -> Result<Rules, Box<Denied>> {
        self.load_rules(url, wait, true).await
    }

    /// Like [`Self::rules`], but it requests robots.txt even if a cached copy is fresh.
    pub async fn current_rules(&self, url: &Url) -> Result<Rules, Box<Denied>> {
        self.load_rules(url, WaitPolicy::Full, false).await
    }

    async fn load_rules(
        &self,
        url: &Url,
        wait: WaitPolicy,
        may_reuse: bool,
    ) -> Result<Rules, Box<Denied>> {
        let (origin, user_agent) = (self.origin(url), &self.network().user_agent);
        let mut entry = origin.robots.lock().await;
        if let Some(disk) = self.disk_for_responses().filter(|_| entry.fresh().is_none()) {
            entry.load(disk, url, user_agent).await;
        }
        let rules = match entry.fresh().filter(|_| may_reuse) {
            Some(rules) => rules,
            None => {
                let scheduler = self.scheduler(wait);
                let probe = scheduler.fetch_robots(robots_request(url)).await;
                // A denied redirect makes robots.txt unreachable. A denied first request or a
                // required pause is returned uncached instead.
                if let Err(denied) = scheduler.take_denial()
                    && (probe.file.response.is_none()
                        || matches!(denied.reason, DenyReason::TooSoon { .. }))
                {
                    return Err(denied);
                }
                let rules = entry.update(probe, user_agent, self.limits.min_robots_lifetime);
                if let Some(disk) = self.disk_for_responses().filter(|_| rules.is_ok()) {
                    entry.save(disk, url).await;
                }
                rules
            }
        };
        rules.map_err(|failure| Denied::new(url, DenyReason::Failed(failure)))
    }

    /// Checks `url` against its robots.txt without requesting it, and returns the origin's rules.
    pub async fn permit(&self, url: &Url, options: RequestOptions) -> Result<Rules, Box<Denied>> {
        let rules = self.rules(url, options.wait).await?;
        rules.check(&self.agent, url, options.purpose)?;
        Ok(rules)
    }

    /// Waits until the origin's pause has ended, before requests that another client will make.
    pub async fn wait_for_pause(&self, url: &Url, wait: WaitPolicy) -> Result<(), Box<Denied>> {
        self.acquire(url, Duration::ZERO, wait).await.map(drop)
    }

    async fn acquire(
        &self,
        url: &Url,
        crawl_delay: Duration,
        wait: WaitPolicy,
    ) -> Result<Permit, Box<Denied>> {
        self.check_scope(url)?;
        self.origin(url).limiter.acquire(url, crawl_delay, wait, self.disk.as_ref()).await
    }

    async fn save_pauses(&self, exchange: &Exchange) {
        let Some(disk) = &self.disk else { return };
        let targets = exchange.hops.iter().filter_map(|hop| hop.target.as_ref());
        for url in std::iter::once(&exchange.request.url).chain(targets) {
            self.origin(url).limiter.save(url, disk).await;
        }
    }

    fn check_scope(&self, url: &Url) -> Result<(), Box<Denied>> {
        let outcome = self.scope.as_ref().map_or(Ok(()), |scope| scope.check(url));
        outcome.map_err(|failure| Denied::new(url, DenyReason::Failed(failure)))
    }

    fn is_own_site(&self, url: &Url) -> bool {
        self.scope.as_ref().is_some_and(|scope| scope.is_own_site(url))
    }

    fn origin(&self, url: &Url) -> Arc<OriginState> {
        self.origins.get_or_insert_with(url.origin(), || OriginState {
            robots: tokio::sync::Mutex::default(),
            limiter: Limiter::new(self.limits, self.is_own_site(url), Arc::clone(&self.slots)),
        })
    }

    fn scheduler(&self, wait: WaitPolicy) -> OriginScheduler<'_> {
        OriginScheduler { client: self, wait, denial: Mutex::default() }
    }
}

fn robots_request(url: &Url) -> Request {
    Probe::request(FileKind::Robots.at_root_of(url))
}

/// Schedules the hops of one request by their origins.
struct OriginScheduler<'c> {
    client: &'c PoliteClient,
    wait: WaitPolicy,
    /// A gate can only return a plain failure, so the typed denial is kept here.
    denial: Mutex<Option<Box<Denied>>>,
}

impl OriginScheduler<'_> {
    fn fetch(&self, request: Request, options: RequestOptions) -> BoxFuture<'_, Exchange> {
        Box::pin(async move {
            let PoliteClient { session, agent, .. } = self.client;
            let gate = RobotsGate { scheduler: self, agent, purpose: options.purpose };
            let exchange = match self.wait {
                WaitPolicy::Full => session.fetch(request, &gate).await,
                WaitPolicy::NoRetry | WaitPolicy::Until(_) => session.attempt(request, &gate).await,
            };
            self.client.save_pauses(&exchange).await;
            exchange
        })
    }

    /// No robots.txt governs a request for robots.txt, even one that redirects to another host.
    fn fetch_robots(&self, request: Request) -> BoxFuture<'_, Probe> {
        Box::pin(async move {
            let exchange = self.client.session.fetch(request, self).await;
            self.client.save_pauses(&exchange).await;
            Probe::new(FileKind::Robots, exchange)
        })
    }

    fn take_denial(&self) -> Result<(), Box<Denied>> {
        lock(&self.denial).take().map_or(Ok(()), Err)
    }
}

impl Gate for OriginScheduler<'_> {
    type Permit = Permit;

    async fn admit(&self, url: &Url) -> Result<Permit, Failure> {
        self.admit_with_delay(url, Duration::ZERO).await
    }

    fn observe(&self, attempt: &Exchange, retry_pause: Option<Duration>) {
        self.client.origin(attempt.final_url()).limiter.observe(attempt, retry_pause);
    }
}

impl Scheduler for OriginScheduler<'_> {
    async fn rules(&self, url: &Url) -> Result<Option<Rules>, Failure> {
        self.client.check_scope(url).map_err(|denied| self.deny(*denied))?;
        if self.client.is_own_site(url) {
            return Ok(None);
        }
        self.client.rules(url, self.wait).await.map(Some).map_err(|denied| self.deny(*denied))
    }

    async fn admit_with_delay(&self, url: &Url, crawl_delay: Duration) -> Result<Permit, Failure> {
        self.client.acquire(url, crawl_delay, self.wait).await.map_err(|denied| self.deny(*denied))
    }

    fn deny(&self, denied: Denied) -> Failure {
        tracing::debug!(url = %denied.url, "not requested: {}", denied.to_failure());
        lock(&self.denial).insert(Box::new(denied)).to_failure()
    }
}
