//! The state that all attempts share.

use std::cell::RefCell;
use std::net::IpAddr;
use std::time::Duration;

use gatepost_net::Client;
use tokio::sync::Semaphore;

use super::address_limiter::AddressLimiter;
use super::settings::ProbeSettings;
use super::task::Task;

pub(crate) struct Prober {
    pub client: Client,
    pub addresses: RefCell<AddressLimiter<Task>>,
    /// Called with the address and the pause after each 429, so that a worker can share it.
    pub on_back_off: Box<dyn Fn(IpAddr, Duration)>,
    pub(super) asks_for_full: bool,
    pub(super) ignores_robots: bool,
    /// Limits how many domains at once hold a body past each of [`gatepost_net::BODY_STEPS`].
    pub(super) large_bodies: [Semaphore; 2],
}

impl Prober {
    pub(crate) fn new(client: Client, settings: &ProbeSettings) -> Self {
        Self {
            client,
            addresses: RefCell::new(AddressLimiter::new(settings.per_ip.get())),
            on_back_off: Box::new(|_, _| {}),
            asks_for_full: settings.full,
            ignores_robots: settings.ignore_robots,
            large_bodies: [Semaphore::new(64), Semaphore::new(4)],
        }
    }
}
