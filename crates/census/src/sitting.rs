//! One sitting of a pass: probing its domains until all are stored, or it is told to stop.

use std::time::Instant;

use gatepost_crawlers::Registry;
use gatepost_evidence::PROBE_ACCEPT;
use gatepost_net::{ACCEPT_ENCODING, Client, Settings};
use serde::Serialize;
use serde_json::json;

use crate::history::Pass;
use crate::observation::Analyser;
use crate::probe::Prober;
use crate::schedule::{Limits, Scheduler, fit_concurrency};
use crate::store::{Heading, Pending, Recorder};
use crate::{Census, CensusError, Event, Notice, Pacing};

/// The worker's name when none is given.
const LOCAL: &str = "local";

/// How domains are probed. It may change from one sitting to the next.
pub struct Probing {
    pub pacing: Pacing,
    /// How site owners can reach whoever runs this.
    pub contact: Option<String>,
    /// A name for this machine and its network.
    pub vantage: Option<String>,
    pub network: Settings,
    pub registry: Registry,
}

/// What one sitting got done.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Effort {
    pub probed_now: usize,
    pub seconds: f64,
}

/// Ready to probe. Whatever can be wrong with the settings has been found before any file is touched.
pub(crate) struct Equipped {
    probing: Probing,
    client: Client,
    limits: Limits,
    notices: Vec<Notice>,
}

impl Probing {
    pub(crate) fn equip(self) -> Result<Equipped, CensusError> {
        let (concurrency, cut) = fit_concurrency(self.pacing.concurrency)?;
        let contact = self.contact.as_ref().map(|contact| format!(" (+{contact})"));
        let client = Client::new(Settings {
            user_agent: format!("{}{}", self.network.user_agent, contact.unwrap_or_default()),
            // The scheduler retries, later and without holding a slot.
            retries: 0,
            max_lookups: (concurrency / 4).max(16),
            completes_chains: true,
            ..self.network.clone()
        })?;
        let is_anonymous = self.contact.is_none() && self.network.program.is_none();
        Ok(Equipped {
            client,
            limits: Limits {
                concurrency,
                rate: self.pacing.rate.get().into(),
                retries: self.network.retries,
            },
            notices: cut.into_iter().chain(is_anonymous.then_some(Notice::NoContact)).collect(),
            probing: self,
        })
    }
}

impl Equipped {
    pub(crate) fn client(&self) -> &Client {
        &self.client
    }

    /// `stop` is first polled when probing starts. Gives the file back.
    pub(crate) async fn sit(
        self,
        census: Census,
        pass: Pass,
        stop: impl Future<Output = ()>,
        tell: &mut dyn FnMut(Event<'_>),
    ) -> Result<(Census, Effort), CensusError> {
        let (started, pending) =
            (Instant::now(), Pending::of(Census::open_live(census.path())?, pass)?);
        if pending.is_exhausted() {
            return Ok((census, Effort::default()));
        }
        let (terms, settings) = (census.terms()?, self.describe());
        let Self { probing, client, limits, notices } = self;
        let heading =
            Heading { pass, worker: probing.vantage.unwrap_or(LOCAL.to_owned()), settings };
        let recorder =
            Recorder::start(census, Analyser::new(probing.registry, terms.full), heading)?;
        let probed_before = recorder.tally().probed;
        let prober = Prober::new(client, &terms, probing.pacing.per_ip.get());
        let outcome = tokio::select! {
            outcome = Scheduler::new(&prober, &recorder, pending, &limits, tell)?.run(notices.into_iter()) => outcome,
            () = stop => Ok(()),
        };
        let (census, tally) = recorder.finish()?;
        outcome?;
        let seconds = started.elapsed().as_secs_f64();
        Ok((census, Effort { probed_now: tally.probed - probed_before, seconds }))
    }

    /// The method, as JSON. It holds no password and no path.
    fn describe(&self) -> String {
        let (network, Probing { pacing, contact, vantage, .. }) =
            (self.client.settings(), &self.probing);
        let (user_agent, accept) = match &network.program {
            Some(program) => (program.user_agent.as_ref(), None),
            None => (Some(&network.user_agent), Some(PROBE_ACCEPT)),
        };
        json!({
            "user_agent": user_agent,
            "accept": accept,
            "accept_encoding": accept.and(Some(ACCEPT_ENCODING)),
            "contact": contact,
            "vantage": vantage,
            "timeout": network.timeout.as_secs_f64(),
            "retries": self.limits.retries,
            "concurrency": self.limits.concurrency,
            "per_ip": pacing.per_ip,
            "rate": pacing.rate,
            "dns": network.resolvers,
            "allow_net": Vec::from_iter(network.allow_nets.iter().map(ToString::to_string)),
            "proxy": network.proxy.is_some(),
            "connect_to": !network.connect_to.is_empty(),
        })
        .to_string()
    }
}
