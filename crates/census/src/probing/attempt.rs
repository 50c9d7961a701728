//! One attempt at a domain: its connections, DNS results and address permits.

use std::cell::{Cell, RefCell};
use std::net::IpAddr;
use std::time::{Duration, Instant};

use gatepost_evidence::{Cause, Exchange, Failure, FileKind, Probe, Request};
use gatepost_net::{BODY_SIZE_TIERS, CheckedAddresses, Gate, Session};
use tokio::sync::SemaphorePermit;
use url::{Host, Url};

use super::address_limiter::MAX_PAUSE;
use super::domain_probes::JudgedProbe;
use super::failure::SuspectFailure;
use super::prober::Prober;
use super::task::{Lookup, Task};

/// A domain that has to wait reuses its DNS results for this long.
const LOOKUP_TTL: Duration = Duration::from_secs(600);

/// What an attempt showed about the health of our own network, and about rate limits.
#[derive(Clone, Debug, Default)]
pub(crate) struct NetworkSignals {
    /// The first failure that our own network could have caused.
    pub suspect_failure: Option<SuspectFailure>,
    /// Whether any look-up got a definite answer, even NXDOMAIN. If so, our resolver works.
    pub got_dns_answer: bool,
    /// The URL and address of the first response.
    pub first_response: Option<(Url, IpAddr)>,
    /// The address that answered 429.
    pub rate_limited_by: Option<IpAddr>,
    /// The longest Retry-After of any response.
    pub retry_after: Option<Duration>,
}

/// Ends an attempt early. The interrupted request says nothing about the site, and is dropped.
pub(super) struct Abort(pub AttemptOutcome);

#[derive(Debug)]
pub(crate) enum AttemptOutcome {
    /// Every file was requested, whether or not the request succeeded.
    Completed,
    /// This address has no free permit, or is paused.
    Postponed(IpAddr),
    /// This machine ran out of file descriptors or ports.
    OutOfResources,
}

/// As a `Gate`, an attempt resolves each host and takes a permit for each of its addresses.
pub(super) struct Attempt<'p> {
    pub prober: &'p Prober,
    session: Session,
    /// After too many postponements, a domain is given up rather than postponed again.
    may_wait: bool,
    /// The addresses for which this attempt holds a permit from the `AddressLimiter`.
    held_addresses: RefCell<Vec<IpAddr>>,
    lookups: RefCell<Vec<Lookup>>,
    /// The address and port of the request in flight.
    peer: Cell<Option<(IpAddr, u16)>>,
    timed_out: RefCell<Vec<(IpAddr, u16)>>,

    /// The attempt's place in `Prober::large_bodies`, for each size tier that a body has passed.
    memory_reservations: RefCell<[Option<SemaphorePermit<'p>>; BODY_SIZE_TIERS.len()]>,
    abort: Cell<Option<Abort>>,
    signals: RefCell<NetworkSignals>,
}

impl<'p> Attempt<'p> {
    pub(super) fn new(prober: &'p Prober, task: &mut Task) -> Self {
        let mut lookups = std::mem::take(&mut task.lookups);
        lookups.retain(|lookup| lookup.result.is_ok() && lookup.at.elapsed() < LOOKUP_TTL);
        Self {
            prober,
            session: prober.client.session(),
            may_wait: task.may_wait(),
            held_addresses: RefCell::new(std::mem::take(&mut task.addresses)),
            lookups: RefCell::new(lookups),
            peer: Cell::default(),
            timed_out: RefCell::default(),

            memory_reservations: RefCell::default(),
            abort: Cell::default(),
            signals: RefCell::default(),
        }
    }

    /// Closes the connections and releases the address permits. The task keeps the addresses, so
    /// that the backlog can acquire their permits before it starts the next attempt.
    pub(super) fn finish(self, task: &mut Task) -> NetworkSignals {
        task.addresses = self.held_addresses.into_inner();
        for &address in &task.addresses {
            self.prober.addresses.borrow_mut().release(address, Instant::now());
        }
        task.lookups = self.lookups.into_inner();

        self.signals.into_inner()
    }

    pub(super) async fn fetch(
        &self,
        request: Request,
        gate: &impl Gate,
    ) -> Result<Exchange, Abort> {
        // Boxing keeps a domain's future small: it holds one request, not one of each kind.
        let exchange = Box::pin(self.session.fetch(request, gate)).await;
        self.abort.take().map_or(Ok(exchange), Err)
    }

    /// A request for robots.txt is never itself subject to robots.txt, even across a redirect.
    pub(super) async fn fetch_robots(&self, url: Url) -> Result<Probe, Abort> {
        Ok(Probe::new(FileKind::Robots, self.fetch(Probe::request(url), self).await?))
    }

    /// Frees the memory reservations unless the file is present. Any other body, such as an error
    /// page, has been through `JudgedProbe::trim_junk` by then.
    pub(super) fn release_memory(&self, judged: &JudgedProbe) {
        if !judged.verdict.is_present() {
            self.memory_reservations.take();
        }
    }

    /// Whether the name has already failed to resolve, or its address and port have timed out.
    pub(super) async fn is_known_dead(&self, url: &Url) -> bool {
        let Ok((host, port)) = self.prober.client.connect_target(url) else { return false };
        if let Some(Err(_)) = self.cached_lookup(&host) {
            return true;
        }
        let has_timed_out =
            |found: CheckedAddresses| self.timed_out.borrow().contains(&(found.lowest(), port));
        let has_any_timeout = !self.timed_out.borrow().is_empty();
        has_any_timeout && self.look_up(url, host).await.is_ok_and(has_timed_out)
    }

    /// Ends the attempt as soon as the request in flight returns.
    pub(super) fn abort(&self, abort: Abort) {
        self.abort.set(Some(abort));
    }

    /// Called before each hop, so that a failure is not counted against the previous hop's server.
    pub(super) fn forget_peer(&self) {
        self.peer.set(None);
    }

    fn cached_lookup(&self, host: &Host) -> Option<Result<CheckedAddresses, Failure>> {
        let lookups = self.lookups.borrow();
        lookups.iter().find(|lookup| lookup.host == *host).map(|lookup| lookup.result.clone())
    }

    /// `host` is the one at which `url` is reached.
    async fn look_up(&self, url: &Url, host: Host) -> Result<CheckedAddresses, Failure> {
        if let Some(found) = self.cached_lookup(&host) {
            return found;
        }
        let found = Box::pin(self.prober.client.look_up(url)).await;
        let is_transient_failure =
            found.as_ref().is_err_and(|failure| failure.cause.is_transient());
        self.signals.borrow_mut().got_dns_answer |= !is_transient_failure;
        self.lookups.borrow_mut().push(Lookup { host, result: found.clone(), at: Instant::now() });
        found
    }

    fn acquire_address_permit(&self, address: IpAddr) -> Result<(), Failure> {
        let mut held_addresses = self.held_addresses.borrow_mut();
        let mut addresses = self.prober.addresses.borrow_mut();
        let now = Instant::now();
        if held_addresses.contains(&address) && !addresses.is_paused(address, now) {
            return Ok(());
        }
        if addresses.try_acquire(address, now) {
            held_addresses.push(address);
            return Ok(());
        }
        if self.may_wait && !addresses.is_given_up(address, now) {
            self.abort(Abort(AttemptOutcome::Postponed(address)));
        }
        let detail = format!("{address} stays silent, or keeps asking us to wait");
        Err(Failure::new(Cause::GaveUp, detail))
    }
}

impl Gate for Attempt<'_> {
    type Permit = CheckedAddresses;

    async fn admit(&self, url: &Url) -> Result<CheckedAddresses, Failure> {
        self.forget_peer();
        if self.signals.borrow().retry_after > Some(MAX_PAUSE) {
            let detail = "the site has asked us to come back much later";
            return Err(Failure::new(Cause::GaveUp, detail));
        }
        let (host, port) = self.prober.client.connect_target(url)?;
        let found = self.look_up(url, host).await?;
        // The connection may go to any of the addresses, so it needs a permit for each.
        found.all().iter().try_for_each(|&address| self.acquire_address_permit(address))?;
        self.peer.set(Some((found.lowest(), port)));
        Ok(found)
    }

    fn addresses(resolved: &CheckedAddresses) -> Option<&CheckedAddresses> {
        Some(resolved)
    }

    async fn reserve_memory(&self, tier: usize) {
        if self.memory_reservations.borrow()[tier].is_none() {
            let reservation = self.prober.large_bodies[tier].acquire().await.ok();
            self.memory_reservations.borrow_mut()[tier] = reservation;
        }
    }

    fn observe(&self, exchange: &Exchange, _: Option<Duration>) {
        let mut signals = self.signals.borrow_mut();
        signals.suspect_failure =
            signals.suspect_failure.or(exchange.cause().and_then(SuspectFailure::of_cause));
        signals.retry_after =
            signals.retry_after.max(exchange.retry_after().filter(|_| exchange.is_retryable()));
        if exchange.cause() == Some(Cause::Local) {
            self.abort(Abort(AttemptOutcome::OutOfResources));
        }
        let Some((address, port)) = self.peer.take() else { return };
        let answered = exchange.response.as_ref().filter(|_| !exchange.failed_on_a_hop());
        if let Some(response) = answered.filter(|_| signals.first_response.is_none()) {
            signals.first_response = Some((response.url.clone(), address));
        }
        let mut addresses = self.prober.addresses.borrow_mut();
        match (answered.map(|response| response.status), exchange.cause()) {
            (Some(429), _) => {
                let address = answered
                    .and_then(|response| response.address)
                    .map_or(address, |peer| peer.ip());
                let pause = addresses.back_off(address, exchange.retry_after(), Instant::now());
                tracing::debug!(%address, ?pause, "backing off after a 429");
                (self.prober.on_back_off)(address, pause);
                signals.rate_limited_by = Some(address);
            }
            (None, Some(Cause::ConnectTimeout | Cause::NoRoute)) => {
                addresses.note_timeout(address, Instant::now());
                self.timed_out.borrow_mut().push((address, port))
            }
            // A slow response may affect only one host name. It marks the port as dead only if this
            // address has already timed out, usually on the other of ports 443 and 80.
            (None, Some(Cause::Timeout))
                if self.timed_out.borrow().iter().any(|(timed_out, _)| *timed_out == address) =>
            {
                self.timed_out.borrow_mut().push((address, port))
            }
            (Some(_), _) => {
                self.held_addresses.borrow().iter().for_each(|&held| addresses.note_answer(held))
            }
            _ => {}
        }
    }
}
