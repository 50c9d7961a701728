//! The robots.txt gate. It checks every hop of a request against the rules of that hop's origin.

use std::sync::Arc;
use std::time::Duration;

use gatepost_evidence::{Exchange, Failure};
use gatepost_net::{CheckedAddresses, Gate};
use gatepost_robots::{Preference, Robots, Use, is_usage_token};
use url::Url;

use crate::denied::{Denied, DenyReason};

/// The rules that hold on one origin.
#[derive(Clone, Debug)]
pub struct Rules {
    pub robots: Arc<Robots>,
    /// How the last request for robots.txt ended. It is shown while robots.txt is unreachable.
    pub last_fetch_outcome: String,
}

impl Rules {
    /// Checks that `agent` may request `url` for `purpose`, and returns the Crawl-delay to keep.
    pub fn check(
        &self,
        agent: &str,
        url: &Url,
        purpose: Option<Use>,
    ) -> Result<Duration, Box<Denied>> {
        // A usage token never gets the rules for `*`, so a client that took one as its name would escape them.
        let rules = self.robots.for_agent(if is_usage_token(agent) { "*" } else { agent });
        let decision = rules.decide(url.as_str());
        if !decision.is_allowed() {
            let reason = match decision.rule() {
                Some(rule) => DenyReason::Disallowed { rule: rule.to_string(), line: rule.line() },
                None => DenyReason::RobotsUnreachable { problem: self.last_fetch_outcome.clone() },
            };
            return Err(Denied::new(url, reason));
        }
        if let Some(purpose) = purpose
            && let usage = rules.usage(url.as_str())
            && usage.preference(purpose) == Preference::Disallow
            && let Some(statement) = usage.source(purpose).cloned()
        {
            let robots = Arc::clone(&self.robots);
            return Err(Denied::new(url, DenyReason::Purpose { purpose, statement, robots }));
        }
        Ok(rules.crawl_delay().unwrap_or_default())
    }
}

/// Decides when a request may go, and knows each origin's rules. [`PoliteClient`](crate::PoliteClient)
/// schedules by origin, and the census by IP address.
///
/// Used directly as a [`Gate`], a scheduler skips the robots.txt check. That is how robots.txt itself is requested.
pub trait Scheduler: Gate {
    /// The rules of the origin of `url`, or `None` if the job need not obey them.
    fn rules(&self, url: &Url) -> impl Future<Output = Result<Option<Rules>, Failure>>;

    /// Like [`Gate::admit`], for an origin that asks for `crawl_delay` between requests.
    fn admit_with_delay(
        &self,
        url: &Url,
        _crawl_delay: Duration,
    ) -> impl Future<Output = Result<Self::Permit, Failure>> {
        self.admit(url)
    }

    /// Turns a denial into the failure that the exchange records.
    fn deny(&self, denied: Denied) -> Failure {
        denied.to_failure()
    }
}

/// Admits a hop if robots.txt allows it, at the time that the scheduler chooses.
pub struct RobotsGate<'a, S> {
    pub scheduler: &'a S,
    /// The product token to obey robots.txt as.
    pub agent: &'a str,
    pub purpose: Option<Use>,
}

impl<S: Scheduler> Gate for RobotsGate<'_, S> {
    type Permit = S::Permit;

    async fn admit(&self, url: &Url) -> Result<S::Permit, Failure> {
        // Boxed, because it may make a whole request, whose state would double this future's size.
        let rules = Box::pin(self.scheduler.rules(url)).await?;
        let crawl_delay = rules
            .map_or(Ok(Duration::ZERO), |rules| rules.check(self.agent, url, self.purpose))
            .map_err(|denied| self.scheduler.deny(*denied))?;
        self.scheduler.admit_with_delay(url, crawl_delay).await
    }

    fn addresses(permit: &S::Permit) -> Option<&CheckedAddresses> {
        S::addresses(permit)
    }

    fn reserve_memory(&self, tier: usize) -> impl Future<Output = ()> {
        self.scheduler.reserve_memory(tier)
    }

    fn observe(&self, attempt: &Exchange, retry_pause: Option<Duration>) {
        self.scheduler.observe(attempt, retry_pause);
    }
}
