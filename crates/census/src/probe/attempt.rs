//! What stands between an attempt and each of its requests: a look-up, a seat at the address, and
//! robots.txt.

use std::cell::{Cell, RefCell};
use std::net::IpAddr;
use std::time::{Duration, Instant};

use gatepost_evidence::{Cause, Exchange, Failure, FileKind, Probe, Request};
use gatepost_net::{BODY_STEPS, Checked, Gate, Session};
use gatepost_robots::Options;
use tokio::sync::SemaphorePermit;
use url::{Host, Url};

use super::visit::{Judged, Policy, is_passing_trouble, trim};
use super::{Ending, Prober, Visit};
use crate::schedule::{Doubt, MAX_PAUSE, Task};

/// How long a domain that waits its turn keeps its addresses.
const LOOKUP_LIFE: Duration = Duration::from_secs(600);

/// The names that one domain has needed, each asked once.
#[derive(Default)]
pub(crate) struct Lookups(Vec<(Host, Result<Checked, Failure>, Instant)>);

/// What an attempt showed of our own network.
#[derive(Clone, Debug, Default)]
pub(crate) struct Signs {
    pub doubt: Option<Doubt>,
    pub has_resolved: bool,
    /// Where a server answered.
    pub answered_at: Option<(Url, IpAddr)>,
    /// The address that answered 429.
    pub limited_by: Option<IpAddr>,
    /// The longest that any answer asked us to wait.
    pub retry_after: Option<Duration>,
}

/// Ends an attempt early. The request that met it says nothing of the site, and is dropped.
pub(super) struct Halt(pub Ending);

pub(super) struct Attempt<'p> {
    prober: &'p Prober,
    session: Session,
    /// After too many postponements, a domain is given up rather than postponed again.
    may_wait: bool,
    seats: RefCell<Vec<IpAddr>>,
    lookups: RefCell<Lookups>,
    /// The address and port of the request under way.
    dialled: Cell<Option<(IpAddr, u16)>>,
    silent: RefCell<Vec<(IpAddr, u16)>>,
    policies: RefCell<Vec<Policy>>,
    room: RefCell<[Option<SemaphorePermit<'p>>; BODY_STEPS.len()]>,
    halt: Cell<Option<Halt>>,
    signs: RefCell<Signs>,
}

impl<'p> Attempt<'p> {
    pub(super) fn new(prober: &'p Prober, task: &mut Task, mut policies: Vec<Policy>) -> Self {
        let mut lookups = std::mem::take(&mut task.lookups);
        lookups.0.retain(|(_, found, at)| found.is_ok() && at.elapsed() < LOOKUP_LIFE);
        policies.retain(|policy| {
            policy.exchange.as_ref().is_some_and(|exchange| !is_passing_trouble(exchange))
        });
        Self {
            prober,
            session: prober.client.session(),
            may_wait: task.may_wait(),
            seats: RefCell::new(std::mem::take(&mut task.addresses)),
            lookups: RefCell::new(lookups),
            dialled: Cell::default(),
            silent: RefCell::default(),
            policies: RefCell::new(policies),
            room: RefCell::default(),
            halt: Cell::default(),
            signs: RefCell::default(),
        }
    }

    /// Closes the connections and gives up the seats.
    pub(super) fn finish(self, task: &mut Task, visit: &mut Visit) -> Signs {
        task.addresses = self.seats.into_inner();
        task.addresses
            .iter()
            .for_each(|&address| self.prober.addresses.borrow_mut().leave(address, Instant::now()));
        task.lookups = self.lookups.into_inner();
        visit.policies = self.policies.into_inner();
        visit.policies.retain(|policy| policy.exchange.is_some());
        self.signs.into_inner()
    }

    pub(super) async fn fetch(&self, request: Request, gate: &impl Gate) -> Result<Exchange, Halt> {
        // Boxed, so that a domain's future holds room for one request and not for each kind.
        let exchange = Box::pin(self.session.fetch(request, gate)).await;
        self.halt.take().map_or(Ok(exchange), Err)
    }

    /// No robots.txt has a say over another, even where one redirects across hosts.
    pub(super) async fn robots(&self, url: Url) -> Result<Probe, Halt> {
        Ok(Probe::new(FileKind::Robots, self.fetch(Probe::request(url), self).await?))
    }

    /// Junk is trimmed once it is judged, and other domains may have the room that it took.
    pub(super) fn free_room_of(&self, judged: &Judged) {
        if !judged.verdict.is_present() {
            self.room.take();
        }
    }

    /// Whether the name has already failed to resolve, or its address and port have been silent.
    pub(super) async fn is_known_dead(&self, url: &Url) -> bool {
        let Ok((host, port)) = self.prober.client.dialled(url) else { return false };
        if let Some(Err(_)) = self.recall(&host) {
            return true;
        }
        let is_silent = |found: Checked| self.silent.borrow().contains(&(found.lowest(), port));
        let has_met_silence = !self.silent.borrow().is_empty();
        has_met_silence && self.look_up(host).await.is_ok_and(is_silent)
    }

    /// The domain's robots.txt also speaks for an origin whose own robots.txt it redirects to.
    pub(super) fn learn_policy(&self, robots: &Judged) {
        let (asked, answered) = (&robots.probe.file.request.url, robots.probe.file.final_url());
        let is_also_theirs = answered.origin() != asked.origin()
            && answered.path() == "/robots.txt"
            && robots.probe.file.failure.is_none();
        let policy = robots.probe.crawl_policy(Options::new());
        for url in std::iter::once(asked).chain(is_also_theirs.then_some(answered)) {
            self.policies.borrow_mut().push(Policy {
                origin: url.origin(),
                robots: Ok(policy.clone()),
                exchange: None,
            });
        }
    }

    fn recall(&self, host: &Host) -> Option<Result<Checked, Failure>> {
        self.lookups
            .borrow()
            .0
            .iter()
            .find(|(known, ..)| known == host)
            .map(|(_, found, _)| found.clone())
    }

    async fn look_up(&self, host: Host) -> Result<Checked, Failure> {
        if let Some(found) = self.recall(&host) {
            return found;
        }
        let found = Box::pin(self.prober.client.look_up(&host)).await;
        let is_lost = found.as_ref().is_err_and(|failure| failure.cause.is_transient());
        self.signs.borrow_mut().has_resolved |= !is_lost;
        self.lookups.borrow_mut().0.push((host, found.clone(), Instant::now()));
        found
    }

    fn take_seat(&self, address: IpAddr) -> Result<(), Failure> {
        let (mut seats, mut addresses, now) =
            (self.seats.borrow_mut(), self.prober.addresses.borrow_mut(), Instant::now());
        if seats.contains(&address) && !addresses.is_paused(address, now) {
            return Ok(());
        }
        if addresses.try_seat(address, now) {
            seats.push(address);
            return Ok(());
        }
        if self.may_wait && !addresses.is_hopeless(address, now) {
            self.halt.set(Some(Halt(Ending::Postponed(address))));
        }
        Err(Failure::new(
            Cause::GaveUp,
            format!("{address} stays silent, or keeps asking us to wait"),
        ))
    }

    async fn read_policy(&self, url: &Url) -> Result<(), Failure> {
        let mut probe = self.robots(FileKind::Robots.at_root_of(url)).await.map_err(|halt| {
            self.halt.set(Some(halt));
            Failure::new(Cause::GaveUp, "its robots.txt has to wait")
        })?;
        let robots = probe.policy_of_another_host(Options::new());
        trim(&mut probe.file, true);
        self.policies.borrow_mut().push(Policy {
            origin: url.origin(),
            robots,
            exchange: Some(probe.file),
        });
        Ok(())
    }

    /// `None` if the origin's robots.txt has not been read.
    fn permission(&self, url: &Url) -> Option<Result<(), Failure>> {
        let (policies, origin) = (self.policies.borrow(), url.origin());
        let robots = policies
            .iter()
            .find(|policy| policy.origin == origin)?
            .robots
            .as_ref()
            .map_err(Failure::clone);
        Some(robots.and_then(|robots| {
            gatepost_evidence::permission(
                &robots.for_agent(self.prober.client.product_token()),
                url,
            )
        }))
    }
}

impl Gate for Attempt<'_> {
    type Pass = Checked;

    async fn admit(&self, url: &Url) -> Result<Checked, Failure> {
        self.dialled.set(None);
        if self.signs.borrow().retry_after > Some(MAX_PAUSE) {
            return Err(Failure::new(
                Cause::GaveUp,
                "the site has asked us to come back much later",
            ));
        }
        let (host, port) = self.prober.client.dialled(url)?;
        let found = self.look_up(host).await?;
        // Any of them may be the one that answers.
        found.all().iter().try_for_each(|&address| self.take_seat(address))?;
        self.dialled.set(Some((found.lowest(), port)));
        Ok(found)
    }

    fn addresses(pass: &Checked) -> Option<&Checked> {
        Some(pass)
    }

    async fn make_room(&self, step: usize) {
        if self.room.borrow()[step].is_none() {
            let permit = self.prober.large_bodies[step].acquire().await.ok();
            self.room.borrow_mut()[step] = permit;
        }
    }

    fn observe(&self, exchange: &Exchange, _: Option<Duration>) {
        let mut signs = self.signs.borrow_mut();
        signs.doubt = signs.doubt.or(exchange.cause().and_then(Doubt::about));
        signs.retry_after =
            signs.retry_after.max(exchange.retry_after().filter(|_| exchange.is_retryable()));
        if exchange.cause() == Some(Cause::Local) {
            self.halt.set(Some(Halt(Ending::Shortage)));
        }
        let Some((address, port)) = self.dialled.take() else { return };
        let answered = exchange.response.as_ref().filter(|_| !exchange.failed_on_a_hop());
        if let Some(response) = answered.filter(|_| signs.answered_at.is_none()) {
            signs.answered_at = Some((response.url.clone(), address));
        }
        let mut addresses = self.prober.addresses.borrow_mut();
        match (answered.map(|response| response.status), exchange.cause()) {
            (Some(429), _) => {
                let address = answered
                    .and_then(|response| response.address)
                    .map_or(address, |peer| peer.ip());
                let pause = addresses.back_off(address, exchange.retry_after(), Instant::now());
                (self.prober.on_back_off)(address, pause);
                signs.limited_by = Some(address);
            }
            (None, Some(Cause::ConnectTimeout | Cause::NoRoute)) => {
                addresses.note_silence(address, Instant::now());
                self.silent.borrow_mut().push((address, port))
            }
            // A page that hangs may be one name's, but not if the other port was silent too.
            (None, Some(Cause::Timeout))
                if self.silent.borrow().iter().any(|(silent, _)| *silent == address) =>
            {
                self.silent.borrow_mut().push((address, port))
            }
            (Some(_), _) => self.seats.borrow().iter().for_each(|&seat| addresses.forgive(seat)),
            _ => {}
        }
    }
}

/// Also obeys the robots.txt of each origin on the way.
pub(super) struct Obedient<'a, 'p>(pub &'a Attempt<'p>);

impl Gate for Obedient<'_, '_> {
    type Pass = Checked;

    async fn admit(&self, url: &Url) -> Result<Checked, Failure> {
        let Self(attempt) = self;
        if !attempt.prober.ignores_robots {
            attempt.dialled.set(None);
            if attempt.permission(url).is_none() {
                attempt.read_policy(url).await?;
            }
            attempt.permission(url).transpose()?;
        }
        attempt.admit(url).await
    }

    fn addresses(pass: &Checked) -> Option<&Checked> {
        Some(pass)
    }

    async fn make_room(&self, step: usize) {
        self.0.make_room(step).await;
    }

    fn observe(&self, exchange: &Exchange, pause: Option<Duration>) {
        self.0.observe(exchange, pause);
    }
}
