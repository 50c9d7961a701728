//! The web's DNS.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use super::World;
use super::hosts::{ALIAS_TARGET, Hosting, PORTAL};
use super::server::ISSUER_HOST;
use super::truth::number_in;
use crate::{Dns, Name};

pub(super) fn start(world: &Arc<World>) -> Dns {
    let (world, mut capacity) =
        (Arc::clone(world), world.plan.resolver_capacity.map(Allowance::per_second));
    Dns::answering(move |name| {
        let counters = &world.counters;
        counters.queries.fetch_add(1, Relaxed);
        if counters.is_resolver_down.load(Relaxed) {
            Some(Name::Servfail)
        } else if capacity.as_mut().is_some_and(|capacity| !capacity.take()) {
            Some(if counters.lost_queries.fetch_add(1, Relaxed) % 4 == 0 {
                Name::Silent
            } else {
                Name::Servfail
            })
        } else {
            answer(&world, name)
        }
    })
}

fn answer(world: &World, name: &str) -> Option<Name> {
    if name == ISSUER_HOST {
        return Some(Name::Addresses(vec![Hosting::HttpOnly.address(0, &world.plan)]));
    }
    if name == ALIAS_TARGET {
        return Some(Name::Addresses(vec![Hosting::Https.address(0, &world.plan)]));
    }
    let (number, is_www) = number_in(name)?;
    if world.counters.is_portal_up.load(Relaxed) && world.plan.is_behind_portal(number) {
        return Some(Name::Addresses(vec![PORTAL]));
    }
    match (world.plan.persona(number).hosting, is_www) {
        (Hosting::NoSuchName, _) | (Hosting::NoAddress, true) => None,
        (Hosting::NoAddress | Hosting::WwwOnly, false) => Some(Name::Addresses(Vec::new())),
        (Hosting::Servfail, _) => Some(Name::Servfail),
        (hosting, _) => Some(Name::Addresses(vec![hosting.address(number, &world.plan)])),
    }
}

/// A token bucket that holds a quarter of a second's worth.
pub(super) struct Allowance {
    rate: f64,
    tokens: f64,
    filled_at: Instant,
}

impl Allowance {
    pub(super) fn per_second(rate: usize) -> Self {
        Self { rate: rate as f64, tokens: rate as f64 / 4.0, filled_at: Instant::now() }
    }

    pub(super) fn take(&mut self) -> bool {
        let idle = std::mem::replace(&mut self.filled_at, Instant::now()).elapsed();
        self.tokens = (self.tokens + self.rate * idle.as_secs_f64()).min(self.rate / 4.0);
        let has_token = self.tokens >= 1.0;
        self.tokens -= f64::from(has_token);
        has_token
    }
}
