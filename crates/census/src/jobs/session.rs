//! Runs one session of a pass, locally or on workers, until the pass is done or is stopped.

use std::time::Instant;

use futures_util::future::LocalBoxFuture;
use gatepost_crawlers::Registry;
use gatepost_net::Settings;
use serde::Serialize;

use crate::error::CensusError;
use crate::fleet::{Coordinator, CoordinatorOptions};
use crate::model::{Notice, Pacing, Pass, StoredPlan};
use crate::probing::{
    Monitor, NodeSettings, ProbeSettings, SessionStats, SessionWork, probe_locally,
};
use crate::store::{Census, Pending};

/// The worker's name when none is given.
const LOCAL: &str = "local";

/// How domains are probed. Unlike the `Plan`, these may change when a pass is resumed.
pub struct ProbeOptions {
    pub pacing: Pacing,
    /// How site owners can reach whoever runs this.
    pub contact: Option<String>,
    /// A name for this machine and its network.
    pub vantage: Option<String>,
    pub network: Settings,
    pub registry: Registry,
    /// Set if workers do the probing, and this process only coordinates them.
    pub coordinator: Option<CoordinatorOptions>,
}

/// A session that is ready to run. Making it checks the options before any file is touched.
pub(crate) struct SessionRunner {
    options: ProbeOptions,
    executor: Executor,
}

enum Executor {
    Local(NodeSettings),
    Fleet(Coordinator),
}

impl ProbeOptions {
    fn settings(&self, plan: &StoredPlan) -> ProbeSettings {
        let Self { pacing, contact, network, registry, .. } = self;
        let bracketed = contact.as_ref().map(|contact| format!(" (+{contact})"));
        ProbeSettings {
            user_agent: format!("{}{}", network.user_agent, bracketed.unwrap_or_default()),
            contact: contact.clone(),
            timeout: network.timeout,
            retries: network.retries,
            per_ip: pacing.per_ip,
            rate: pacing.rate,
            full: plan.full,
            ignore_robots: plan.ignore_robots,
            registry: registry.clone(),
        }
    }

    pub(crate) fn into_runner(mut self) -> Result<SessionRunner, CensusError> {
        let name = self.vantage.clone().unwrap_or(LOCAL.to_owned());
        let (pacing, network) = (self.pacing, &self.network);
        let executor = match self.coordinator.take() {
            Some(options) => Executor::Fleet(Coordinator::connect(options, &network.cacerts)?),
            None => Executor::Local(NodeSettings::new(name, pacing.concurrency, network.clone())?),
        };
        Ok(SessionRunner { options: self, executor })
    }
}

impl SessionRunner {
    /// Returns the census with the statistics. `stop` is first polled when probing starts.
    pub(crate) fn run<'a>(
        self,
        census: Census,
        pass: Pass,
        stop: LocalBoxFuture<'a, ()>,
        monitor: &'a Monitor,
    ) -> LocalBoxFuture<'a, Result<(Census, SessionStats), CensusError>> {
        Box::pin(async move {
            let started = Instant::now();
            let pending = Pending::of(Census::open_live(census.path())?, pass)?;
            if pending.is_exhausted() {
                return Ok((census, SessionStats::default()));
            }
            let is_anonymous =
                self.options.contact.is_none() && self.options.network.program.is_none();
            let notices = Vec::from_iter(is_anonymous.then_some(Notice::NoContact));
            let settings = self.options.settings(&census.plan()?);
            let work = SessionWork { pass, settings, pending, notices };
            tracing::debug!(pass = pass.id, kind = %pass.kind, "starting a session");
            let (census, stats) = match self.executor {
                Executor::Local(node) => probe_locally(census, work, node, stop, monitor).await?,
                Executor::Fleet(coordinator) => {
                    let stats = coordinator.coordinate(&census, work, stop, monitor).await?;
                    (census, stats)
                }
            };
            Ok((census, SessionStats { seconds: started.elapsed().as_secs_f64(), ..stats }))
        })
    }
}

/// The result of a pass, with the statistics of the session that has just worked on it.
#[derive(Debug, Serialize)]
pub struct WithStats<T> {
    #[serde(flatten)]
    pub result: T,
    #[serde(flatten)]
    pub stats: SessionStats,
}
