//! One attempt at one domain: which requests it takes, and in what order.

mod attempt;
mod visit;

use std::cell::RefCell;
use std::net::IpAddr;
use std::time::Duration;

use gatepost_evidence::{Cause, FileKind, Probe, Request};
use gatepost_net::Client;
use tokio::sync::Semaphore;
use url::Url;

use self::attempt::{Attempt, Halt, Obedient};
pub(crate) use self::attempt::{Lookups, Signs};
use self::visit::is_passing_trouble;
pub(crate) use self::visit::{Judged, Visit};
use crate::Time;
use crate::manner::Manner;
use crate::schedule::{Addresses, Doubt, Task};

/// How much of llms-full.txt is read.
const FULL_START_BYTES: usize = 64 << 10;

/// What all attempts share.
pub(crate) struct Prober {
    pub client: Client,
    pub addresses: RefCell<Addresses<Task>>,
    /// Told of each address that has answered 429, and for how long it is left alone.
    pub on_back_off: Box<dyn Fn(IpAddr, Duration)>,
    asks_for_full: bool,
    ignores_robots: bool,
    /// How many domains may at once hold a body past each of [`gatepost_net::BODY_STEPS`].
    large_bodies: [Semaphore; 2],
}

pub(crate) enum Ending {
    /// Every file was asked for, whatever came of it.
    Through,
    /// This address is full or wants a pause.
    Postponed(IpAddr),
    /// This machine ran out of something.
    Shortage,
}

impl Prober {
    pub(crate) fn new(client: Client, manner: &Manner) -> Self {
        Self {
            client,
            addresses: RefCell::new(Addresses::new(manner.per_ip.get())),
            on_back_off: Box::new(|_, _| {}),
            asks_for_full: manner.full,
            ignores_robots: manner.ignore_robots,
            large_bodies: [Semaphore::new(64), Semaphore::new(4)],
        }
    }

    /// Asks for whatever earlier attempts have left unsettled. The task comes with a seat at each of
    /// its addresses, and leaves with none.
    pub(crate) async fn attempt(&self, task: &mut Task) -> (Ending, Signs) {
        let mut visit = task.visit.take().unwrap_or_else(|| {
            Box::new(Visit { taken_at: task.taken_at, began_at: Time::now(), ..Visit::default() })
        });
        let attempt = Attempt::new(self, task, std::mem::take(&mut visit.policies));
        let halt = self.ask(&attempt, task, &mut visit).await.err();
        let mut signs = attempt.finish(task, &mut visit);
        signs.doubt = signs.doubt.or(visit.was_turned_away().then_some(Doubt::Connect));
        task.visit = (halt.is_none() || visit.robots.is_some()).then_some(visit);
        (halt.map_or(Ending::Through, |Halt(ending)| ending), signs)
    }

    async fn ask(&self, attempt: &Attempt<'_>, task: &Task, visit: &mut Visit) -> Result<(), Halt> {
        if visit.robots.is_some() && task.is_repeat() {
            retry_earlier_origins(attempt, visit).await?;
        }
        match &mut visit.robots {
            None => visit.robots = find_origin(attempt, task, &mut visit.unanswered).await?,
            Some(robots) if robots.is_worth_asking_again() => {
                let again = attempt.robots(robots.probe.file.request.url.clone()).await?;
                robots.update(again);
            }
            Some(_) => {}
        }
        let Some(robots) = &visit.robots else { return Ok(()) };
        attempt.free_room_of(robots);
        attempt.learn_policy(robots);
        let request =
            |kind: FileKind| Probe::request(kind.at_root_of(&robots.probe.file.request.url));
        settle(attempt, FileKind::Llms, request(FileKind::Llms), &mut visit.llms).await?;
        if self.asks_for_full {
            let request = Request { max_bytes: FULL_START_BYTES, ..request(FileKind::LlmsFull) };
            settle(attempt, FileKind::LlmsFull, request, &mut visit.full).await?;
        }
        Ok(())
    }
}

/// The robots.txt of the first origin that gives any HTTP response.
async fn find_origin(
    attempt: &Attempt<'_>,
    task: &Task,
    unanswered: &mut Vec<Probe>,
) -> Result<Option<Judged>, Halt> {
    unanswered.clear();
    let name = &task.domain.name;
    let prefixes = if name.starts_with("www.") { &[""][..] } else { &["", "www."] };
    for prefix in prefixes {
        for scheme in ["https", "http"] {
            let Ok(url) = Url::parse(&format!("{scheme}://{prefix}{name}/robots.txt")) else {
                continue;
            };
            if attempt.is_known_dead(&url).await {
                continue;
            }
            let probe = attempt.robots(url).await?;
            if probe.file.response.is_some() {
                return Ok(Some(Judged::new(probe)));
            }
            unanswered.push(probe);
        }
        // The resolver may be at fault, and `www.` is only for a name that really gives nothing.
        let is_lookup_lost = |probe: &Probe| {
            matches!(probe.file.cause(), Some(Cause::DnsServfail | Cause::DnsTimeout))
        };
        if !task.has_been_retried() && unanswered.iter().all(is_lookup_lost) {
            break;
        }
    }
    Ok(None)
}

/// A fallback may have answered only because of a passing failure before it, and is often another
/// site: a server's default page on port 80, say.
async fn retry_earlier_origins(attempt: &Attempt<'_>, visit: &mut Visit) -> Result<(), Halt> {
    for nth in 0..visit.unanswered.len() {
        let earlier = &visit.unanswered[nth].file;
        if !is_passing_trouble(earlier) {
            continue;
        }
        let probe = attempt.robots(earlier.request.url.clone()).await?;
        if probe.file.response.is_some() {
            visit.unanswered.truncate(nth);
            (visit.robots, visit.llms, visit.full) = (Some(Judged::new(probe)), None, None);
            break;
        }
        visit.unanswered[nth] = probe;
    }
    Ok(())
}

/// Asks for a file, then for its control, unless that is settled.
async fn settle(
    attempt: &Attempt<'_>,
    kind: FileKind,
    request: Request,
    kept: &mut Option<Judged>,
) -> Result<(), Halt> {
    let gate = Obedient(attempt);
    let judged = match kept {
        Some(judged) if !judged.is_worth_asking_again() && !judged.waits_for_robots() => judged,
        _ => {
            let probe = Probe::new(kind, attempt.fetch(request, &gate).await?);
            match kept {
                Some(judged) => judged.update(probe),
                None => kept.insert(Judged::new(probe)),
            }
        }
    };
    if judged.lacks_control() {
        let control =
            attempt.fetch(gatepost_net::control_request(&judged.probe.file.request), &gate).await?;
        judged.add_control(control);
    }
    attempt.free_room_of(judged);
    Ok(())
}
