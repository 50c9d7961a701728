//! How a pass asks, wherever it runs, and what the machine that runs it adds.

use std::num::{NonZeroU32, NonZeroUsize};
use std::time::Duration;

use gatepost_crawlers::Registry;
use gatepost_evidence::PROBE_ACCEPT;
use gatepost_net::{ACCEPT_ENCODING, Client, Settings};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::analyser::Analyser;
use super::descriptors::fit_concurrency;
use crate::error::CensusError;
use crate::model::{Notice, SessionInfo};

/// The settings that travel with the work.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub(crate) struct ProbeSettings {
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

impl ProbeSettings {
    pub(crate) fn analyser(&self) -> Analyser {
        Analyser::new(self.registry.clone(), self.full)
    }

    /// For the record.
    pub(crate) fn to_json_value(&self) -> Value {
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
pub(crate) struct NodeSettings {
    pub name: String,
    pub concurrency: usize,
    /// If the concurrency had to be cut.
    pub cut: Option<Notice>,
    network: Settings,
}

impl NodeSettings {
    pub(crate) fn new(
        name: String,
        concurrency: Option<NonZeroUsize>,
        network: Settings,
    ) -> Result<Self, CensusError> {
        let (concurrency, cut) = fit_concurrency(concurrency)?;
        Client::new(network.clone())?;
        Ok(Self { name, concurrency, cut, network })
    }

    pub(crate) fn client(&self, settings: &ProbeSettings) -> Result<Client, CensusError> {
        Ok(Client::new(Settings {
            user_agent: settings.user_agent.clone(),
            timeout: settings.timeout,
            // The scheduler retries, later and without holding a slot.
            retries: 0,
            max_lookups: (self.concurrency / 4).max(16),
            completes_chains: true,
            ..self.network.clone()
        })?)
    }

    pub(crate) fn limits(&self, settings: &ProbeSettings) -> SchedulerLimits {
        SchedulerLimits {
            concurrency: self.concurrency,
            rate: settings.rate.get().into(),
            retries: settings.retries,
        }
    }

    /// It holds no password and no path.
    pub(crate) fn session_info(&self, settings: &ProbeSettings) -> SessionInfo {
        let (network, mut record) = (&self.network, settings.to_json_value());
        if let Some(program) = &network.program {
            record["user_agent"] = json!(program.user_agent);
            (record["accept"], record["accept_encoding"]) = (Value::Null, Value::Null);
        }
        record["worker"] = json!(self.name);
        record["concurrency"] = json!(self.concurrency);
        record["dns"] = json!(network.resolvers);
        record["allow_net"] = network.allow_nets.iter().map(ToString::to_string).collect();
        record["proxy"] = json!(network.proxy.is_some());
        record["signature_agent"] = json!(network.signer.as_ref().map(|signer| &signer.agent));
        record["connect_to"] = json!(!network.connect_to.is_empty());
        SessionInfo::new(self.name.clone(), record.to_string())
    }
}

pub(crate) struct SchedulerLimits {
    pub concurrency: usize,
    pub rate: f64,
    pub retries: u32,
}
