//! The state that all attempts share.

use std::cell::RefCell;
use std::net::IpAddr;
use std::time::Duration;

use gatepost_net::Client;
use tokio::sync::Semaphore;

use super::address_limiter::AddressLimiter;
use super::settings::{NodeSettings, ProbeSettings};
use super::task::Task;
use crate::error::CensusError;

pub(crate) struct Prober {
    pub client: Client,
    pub addresses: RefCell<AddressLimiter<Task>>,
    /// Called with the address and the pause after each 429, so that a worker can share it.
    pub on_back_off: Box<dyn Fn(IpAddr, Duration)>,
    pub(super) settings: ProbeSettings,
    pub(super) concurrency: usize,
    /// Limits how many domains at once hold a body past each of [`gatepost_net::BODY_SIZE_TIERS`].
    pub(super) large_bodies: [Semaphore; 2],
}

impl Prober {
    pub(crate) fn new(node: &NodeSettings, settings: &ProbeSettings) -> Result<Self, CensusError> {
        Ok(Self {
            client: node.client(settings)?,
            addresses: RefCell::new(AddressLimiter::new(settings.per_ip.get())),
            on_back_off: Box::new(|_, _| {}),
            settings: settings.clone(),
            concurrency: node.concurrency,
            large_bodies: [Semaphore::new(64), Semaphore::new(4)],
        })
    }
}
