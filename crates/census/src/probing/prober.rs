//! The state that all attempts share.

use std::cell::RefCell;
use std::net::IpAddr;
use std::time::Duration;

use gatepost_net::Client;
use tokio::sync::Semaphore;

use super::address_limiter::AddressLimiter;
use super::settings::ProbeSettings;
use super::task::Task;

/// What all attempts share.
pub(crate) struct Prober {
    pub client: Client,
    pub addresses: RefCell<AddressLimiter<Task>>,
    /// Told of each address that has answered 429, and for how long it is left alone.
    pub on_back_off: Box<dyn Fn(IpAddr, Duration)>,
    pub(super) asks_for_full: bool,
    pub(super) ignores_robots: bool,
    /// How many domains may at once hold a body past each of [`gatepost_net::BODY_STEPS`].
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
