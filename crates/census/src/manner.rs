//! How a pass asks, wherever it runs, and what the machine that runs it adds.

use std::num::{NonZeroU32, NonZeroUsize};
use std::time::Duration;

use gatepost_crawlers::Registry;
use gatepost_evidence::PROBE_ACCEPT;
use gatepost_net::{ACCEPT_ENCODING, Client, Settings};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::observation::Analyser;
use crate::schedule::{Limits, fit_concurrency};
use crate::store::Heading;
use crate::{CensusError, Notice, Probing, Terms};

/// The settings that travel with the work.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub(crate) struct Manner {
    /// With the contact in it.
    pub user_agent: String,
    pub contact: Option<String>,
    pub timeout: Duration,
    pub retries: u32,
    pub per_ip: NonZeroUsize,
    pub rate: NonZeroU32,
    pub full: bool,
    pub ignore_robots: bool,
    pub registry: Registry,
}

impl Manner {
    pub(crate) fn of(probing: &Probing, terms: &Terms) -> Self {
        let Probing { pacing, contact, network, registry, .. } = probing;
        let bracketed = contact.as_ref().map(|contact| format!(" (+{contact})"));
        Self {
            user_agent: format!("{}{}", network.user_agent, bracketed.unwrap_or_default()),
            contact: contact.clone(),
            timeout: network.timeout,
            retries: network.retries,
            per_ip: pacing.per_ip,
            rate: pacing.rate,
            full: terms.full,
            ignore_robots: terms.ignore_robots,
            registry: registry.clone(),
        }
    }

    pub(crate) fn analyser(&self) -> Analyser {
        Analyser::new(self.registry.clone(), self.full)
    }

    /// For the record.
    pub(crate) fn describe(&self) -> Value {
        json!({
            "user_agent": self.user_agent,
            "accept": PROBE_ACCEPT,
            "accept_encoding": ACCEPT_ENCODING,
            "contact": self.contact,
            "timeout": self.timeout.as_secs_f64(),
            "retries": self.retries,
            "per_ip": self.per_ip,
            "rate": self.rate,
        })
    }
}

/// The settings that are each machine's own, found to be sound.
pub(crate) struct Machine {
    pub name: String,
    pub concurrency: usize,
    /// If the concurrency had to be cut.
    pub cut: Option<Notice>,
    network: Settings,
}

impl Machine {
    pub(crate) fn new(
        name: String,
        concurrency: Option<NonZeroUsize>,
        network: Settings,
    ) -> Result<Self, CensusError> {
        let (concurrency, cut) = fit_concurrency(concurrency)?;
        Client::new(network.clone())?;
        Ok(Self { name, concurrency, cut, network })
    }

    pub(crate) fn client(&self, manner: &Manner) -> Result<Client, CensusError> {
        Ok(Client::new(Settings {
            user_agent: manner.user_agent.clone(),
            timeout: manner.timeout,
            // The scheduler retries, later and without holding a slot.
            retries: 0,
            max_lookups: (self.concurrency / 4).max(16),
            completes_chains: true,
            ..self.network.clone()
        })?)
    }

    pub(crate) fn limits(&self, manner: &Manner) -> Limits {
        Limits {
            concurrency: self.concurrency,
            rate: manner.rate.get().into(),
            retries: manner.retries,
        }
    }

    /// It holds no password and no path.
    pub(crate) fn heading(&self, manner: &Manner) -> Heading {
        let (network, mut settings) = (&self.network, manner.describe());
        if let Some(program) = &network.program {
            settings["user_agent"] = json!(program.user_agent);
            (settings["accept"], settings["accept_encoding"]) = (Value::Null, Value::Null);
        }
        settings["worker"] = json!(self.name);
        settings["concurrency"] = json!(self.concurrency);
        settings["dns"] = json!(network.resolvers);
        settings["allow_net"] = network.allow_nets.iter().map(ToString::to_string).collect();
        settings["proxy"] = json!(network.proxy.is_some());
        settings["signature_agent"] = json!(network.signer.as_ref().map(|signer| &signer.agent));
        settings["connect_to"] = json!(!network.connect_to.is_empty());
        Heading::new(self.name.clone(), settings.to_string())
    }
}
