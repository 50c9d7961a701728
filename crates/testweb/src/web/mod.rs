//! Any number of domains, `s0.web.test` and so on, each with a known truth that follows from its
//! number and a seed. Linux answers on every loopback address; other systems need aliases.

mod cases;
mod hosts;
mod resolver;
mod score;
mod server;
mod texts;
mod truth;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

pub use self::score::Score;
pub use self::truth::Truth;
use crate::background::Background;
use crate::{Authority, Dns};

#[derive(Clone, Debug, clap::Args)]
pub struct WebPlan {
    #[arg(long, default_value_t = 10_000)]
    pub domains: usize,
    #[arg(long, default_value_t = 0)]
    pub seed: u64,
    /// How many addresses the ordinary sites are spread over
    #[arg(long, default_value_t = 500)]
    pub addresses: usize,
    /// Milliseconds before each answer
    #[arg(long, default_value_t = 0)]
    pub latency: u64,
    /// The share of hosts that accept a connection and never answer
    #[arg(long, default_value_t = 0.0)]
    pub hanging: f64,
    /// The share of sites on one address that answers 429 past 40 requests a second
    #[arg(long, default_value_t = 0.0)]
    pub shared: f64,
    /// Past this many queries a second, the resolver drops some and fails the rest
    #[arg(long)]
    pub resolver_capacity: Option<usize>,
    /// The share of the list, in its middle, for which a Wi-Fi portal answers while it is up
    #[arg(long, default_value_t = 0.1)]
    pub portal: f64,
    /// No traps: every site that does not hang has a robots.txt and no llms.txt
    #[arg(long)]
    pub plain: bool,
}

impl WebPlan {
    /// Small enough for many tests to run one each.
    pub fn of(domains: usize) -> Self {
        Self {
            domains,
            seed: 0,
            addresses: 8,
            latency: 0,
            hanging: 0.0,
            shared: 0.0,
            resolver_capacity: None,
            portal: 0.0,
            plain: false,
        }
    }

    fn is_behind_portal(&self, number: usize) -> bool {
        ((number as f64 + 0.5) / self.domains as f64 - 0.5).abs() < self.portal / 2.0
    }

    /// In Tranco's format.
    pub fn list(&self) -> String {
        (0..self.domains)
            .map(|number| format!("{},{}\n", number + 1, truth::name_of(number)))
            .collect()
    }
}

/// What the servers have seen, and switches for the resolver and the portal.
#[derive(Default)]
pub struct Counters {
    pub connections: AtomicUsize,
    pub requests: AtomicUsize,
    pub queries: AtomicUsize,
    pub lost_queries: AtomicUsize,
    pub rate_limited: AtomicUsize,
    /// The most requests that one address had to answer at once.
    pub most_at_one_address: AtomicUsize,
    /// While set, every query fails.
    pub is_resolver_down: AtomicBool,
    pub is_portal_up: AtomicBool,
}

struct World {
    plan: WebPlan,
    counters: Counters,
    authority: Authority,
}

impl World {
    fn latency(&self) -> Duration {
        Duration::from_millis(self.plan.latency)
    }
}

pub struct Web {
    world: Arc<World>,
    resolver: Dns,
    /// For HTTPS and HTTP, the same on every address.
    ports: [u16; 2],
    _sites: Background,
}

impl Web {
    pub fn start(plan: WebPlan) -> Self {
        rlimit::increase_nofile_limit(u64::MAX).unwrap();
        let world = Arc::new(World {
            plan,
            counters: Counters::default(),
            authority: Authority::generate(),
        });
        let (resolver, (_sites, ports)) = (resolver::start(&world), server::start(&world));
        Self { world, resolver, ports, _sites }
    }

    pub fn plan(&self) -> &WebPlan {
        &self.world.plan
    }

    pub fn counters(&self) -> &Counters {
        &self.world.counters
    }

    pub fn set_resolver_down(&self, is_down: bool) {
        self.counters().is_resolver_down.store(is_down, Relaxed);
    }

    pub fn set_portal_up(&self, is_up: bool) {
        self.counters().is_portal_up.store(is_up, Relaxed);
    }

    /// What leads gatepost here.
    pub fn flags(&self) -> Vec<String> {
        vec![
            format!("--dns={}", self.resolver.address),
            format!("--cacert={}", self.world.authority.pem_file().display()),
            format!("--connect-to=:443::{}", self.ports[0]),
            format!("--connect-to=:80::{}", self.ports[1]),
            format!("--allow-net={}", hosts::NETWORK),
        ]
    }
}
