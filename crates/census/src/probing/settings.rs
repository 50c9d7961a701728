//! The settings for probing: those of the pass, and those of each machine.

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

/// The settings that every worker of a pass shares. The coordinator sends them with the work.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub(crate) struct ProbeSettings {
    /// The whole User-Agent, including the contact.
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

    /// Returns the settings in the form in which a session stores them.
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

/// The settings that each machine has of its own. `new` checks that they work.
pub(crate) struct NodeSettings {
    pub name: String,
    pub concurrency: usize,
    /// The warning to give if the concurrency had to be cut.
    pub cut_notice: Option<Notice>,
    network: Settings,
}

impl NodeSettings {
    pub(crate) fn new(
        name: String,
        concurrency: Option<NonZeroUsize>,
        network: Settings,
    ) -> Result<Self, CensusError> {
        let (concurrency, cut_notice) = fit_concurrency(concurrency)?;
        Client::new(network.clone())?;
        Ok(Self { name, concurrency, cut_notice, network })
    }

    pub(crate) fn client(&self, settings: &ProbeSettings) -> Result<Client, CensusError> {
        Ok(Client::new(Settings {
            user_agent: settings.user_agent.clone(),
            timeout: settings.timeout,
            // The scheduler does the retries, later and without holding a slot.
            retries: 0,
            max_lookups: (self.concurrency / 4).max(16),
            completes_chains: true,
            ..self.network.clone()
        })?)
    }

    /// Describes the session for the store. No password or file path is included.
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
        record["proxy_dns"] = json!(network.leaves_names_to_a_proxy());
        record["signature_agent"] = json!(network.signer.as_ref().map(|signer| &signer.agent));
        record["connect_to"] = json!(!network.connect_to.is_empty());
        SessionInfo::new(self.name.clone(), record.to_string())
    }
}
