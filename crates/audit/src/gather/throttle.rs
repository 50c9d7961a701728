//! Politeness: how many requests are under way, in all and per host, and how close together.

use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use gatepost_evidence::{Cause, Exchange, Failure};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::Instant;
use url::{Origin, Url};

/// At most this many at once go to a host that is not the owner's.
const PER_OTHER_HOST: usize = 4;
/// A link whose turn lies further off than this is left unconfirmed.
const MAX_WAIT: Duration = Duration::from_secs(30);
/// After this many timeouts in a row a host is taken to be down, and its other URLs fail at once.
const TIMEOUTS_TO_GIVE_UP: usize = 16;

pub(super) struct Throttle {
    concurrency: usize,
    slots: Arc<Semaphore>,
    hosts: Mutex<HashMap<Origin, Arc<Host>>>,
}

struct Host {
    slots: Arc<Semaphore>,
    next_turn: Mutex<Instant>,
    timeouts_in_a_row: AtomicUsize,
}

pub(super) struct Turn {
    _slots: [Option<OwnedSemaphorePermit>; 2],
}

impl Throttle {
    pub(super) fn new(concurrency: usize) -> Self {
        Self { concurrency, slots: Arc::new(Semaphore::new(concurrency)), hosts: Mutex::default() }
    }

    pub(super) async fn wait_for_turn(
        &self,
        url: &Url,
        is_own: bool,
        crawl_delay: Duration,
    ) -> Result<Turn, Failure> {
        let host = self.host(url, is_own);
        let name = url.host_str().unwrap_or_default();
        if !crawl_delay.is_zero() {
            let too_far_off = || {
                Failure::new(
                    Cause::Disallowed,
                    format!(
                        "{name} asks for {crawl_delay:?} between requests, and has too many links to wait for"
                    ),
                )
            };
            tokio::time::sleep_until(host.book_turn(crawl_delay).ok_or_else(too_far_off)?).await;
        }
        // The host's slot first, so that a slow host's queue holds up no other.
        let host_slot = Arc::clone(&host.slots).acquire_owned().await.ok();
        let resume_at = *host.next_turn.lock().unwrap_or_else(PoisonError::into_inner);
        if crawl_delay.is_zero() && resume_at > Instant::now() {
            tokio::time::sleep_until(resume_at).await;
        }
        if host.timeouts_in_a_row.load(Relaxed) >= TIMEOUTS_TO_GIVE_UP {
            return Err(Failure::new(Cause::Timeout, format!("{name} has stopped answering")));
        }
        Ok(Turn { _slots: [host_slot, Arc::clone(&self.slots).acquire_owned().await.ok()] })
    }

    pub(super) fn observe(&self, attempt: &Exchange, is_own: bool, pause: Option<Duration>) {
        let host = self.host(attempt.final_url(), is_own);
        match (attempt.status(), attempt.failure.as_ref().map(|failure| failure.cause)) {
            (None, Some(Cause::Timeout | Cause::ConnectTimeout)) => {
                _ = host.timeouts_in_a_row.fetch_add(1, Relaxed)
            }
            (Some(429), _) => {
                let mut next_turn = host.next_turn.lock().unwrap_or_else(PoisonError::into_inner);
                *next_turn = (*next_turn).max(Instant::now() + pause.unwrap_or_default());
            }
            _ => host.timeouts_in_a_row.store(0, Relaxed),
        }
    }

    fn host(&self, url: &Url, is_own: bool) -> Arc<Host> {
        let mut hosts = self.hosts.lock().unwrap_or_else(PoisonError::into_inner);
        Arc::clone(hosts.entry(url.origin()).or_insert_with(|| {
            let slots = Semaphore::new(if is_own { self.concurrency } else { PER_OTHER_HOST });
            Arc::new(Host {
                slots: Arc::new(slots),
                next_turn: Mutex::new(Instant::now()),
                timeouts_in_a_row: 0.into(),
            })
        }))
    }
}

impl Host {
    fn book_turn(&self, crawl_delay: Duration) -> Option<Instant> {
        let (mut next_turn, now) =
            (self.next_turn.lock().unwrap_or_else(PoisonError::into_inner), Instant::now());
        let turn = Some((*next_turn).max(now)).filter(|&turn| turn <= now + MAX_WAIT)?;
        *next_turn = turn + crawl_delay.min(Duration::from_secs(86_400));
        Some(turn)
    }
}
