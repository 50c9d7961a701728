//! Gives the robots.txt gate the rules of each origin that an attempt meets, redirects included.

use std::cell::RefCell;
use std::sync::Arc;
use std::time::Duration;

use gatepost_evidence::{Cause, Exchange, Failure, FileKind};
use gatepost_net::{CheckedAddresses, Gate};
use gatepost_polite::{Rules, Scheduler};
use gatepost_robots::{Options, Robots};
use url::Url;

use super::attempt::Attempt;
use super::domain_probes::{JudgedProbe, OriginRules, trim};
use super::failure::is_worth_retrying;

/// The census's scheduler for one attempt. It holds the rules itself, since they are stored as evidence.
pub(super) struct AttemptScheduler<'a, 'p> {
    attempt: &'a Attempt<'p>,
    origins: RefCell<Vec<OriginRules>>,
}

impl<'a, 'p> AttemptScheduler<'a, 'p> {
    /// Reuses the rules that earlier attempts fetched, unless the fetch failed and is worth a retry.
    pub(super) fn new(attempt: &'a Attempt<'p>, mut earlier: Vec<OriginRules>) -> Self {
        earlier.retain(|rules| !rules.exchange.as_ref().is_some_and(is_worth_retrying));
        Self { attempt, origins: RefCell::new(earlier) }
    }

    /// Returns the rules that had to be fetched, whose exchanges are stored as evidence.
    pub(super) fn into_fetched_rules(self) -> Vec<OriginRules> {
        self.origins.into_inner().into_iter().filter(|rules| rules.exchange.is_some()).collect()
    }

    /// Adds the domain's rules. If robots.txt redirected to another origin's, they apply there too.
    pub(super) fn add_own_rules(&self, robots: &JudgedProbe) {
        let Some(policy) = &robots.policy else { return };
        let (asked, answered) = (&robots.probe.file.request.url, robots.probe.file.final_url());
        let is_also_theirs = answered.origin() != asked.origin()
            && answered.path() == "/robots.txt"
            && robots.probe.file.failure.is_none();
        for url in std::iter::once(asked).chain(is_also_theirs.then_some(answered)) {
            let (origin, robots) = (url.origin(), Ok(Arc::clone(policy)));
            self.origins.borrow_mut().push(OriginRules { origin, robots, exchange: None });
        }
    }

    async fn rules_for(&self, url: &Url) -> Result<Arc<Robots>, Failure> {
        let origin = url.origin();
        if let Some(known) = self.origins.borrow().iter().find(|rules| rules.origin == origin) {
            return known.robots.clone();
        }
        let robots_url = FileKind::Robots.at_root_of(url);
        let mut probe = self.attempt.fetch_robots(robots_url).await.map_err(|abort| {
            self.attempt.abort(abort);
            Failure::new(Cause::GaveUp, "its robots.txt has to wait")
        })?;
        let robots = match probe.file.connection_failure() {
            Some(failure) => Err(failure.clone()),
            None => Ok(Arc::new(probe.crawl_policy(Options::new()))),
        };
        trim(&mut probe.file, true);
        let exchange = Some(probe.file);
        self.origins.borrow_mut().push(OriginRules { origin, robots: robots.clone(), exchange });
        robots
    }
}

impl Scheduler for AttemptScheduler<'_, '_> {
    async fn rules(&self, url: &Url) -> Result<Option<Rules>, Failure> {
        if self.attempt.prober.settings.ignore_robots {
            return Ok(None);
        }
        self.attempt.forget_peer();
        Ok(Some(Rules { robots: self.rules_for(url).await?, last_fetch_outcome: String::new() }))
    }
}

impl Gate for AttemptScheduler<'_, '_> {
    type Permit = CheckedAddresses;

    async fn admit(&self, url: &Url) -> Result<CheckedAddresses, Failure> {
        self.attempt.admit(url).await
    }

    fn addresses(resolved: &CheckedAddresses) -> Option<&CheckedAddresses> {
        Some(resolved)
    }

    async fn reserve_memory(&self, tier: usize) {
        self.attempt.reserve_memory(tier).await;
    }

    fn observe(&self, exchange: &Exchange, pause: Option<Duration>) {
        self.attempt.observe(exchange, pause);
    }
}
