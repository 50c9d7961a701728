//! Politeness: how many requests are under way, in all and per host, and how close together.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use gatepost_evidence::{Cause, Exchange, Failure};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::Instant;
use url::{Origin, Url};

/// At most this many at once go to a host that is not the target.
const PER_OTHER_HOST: usize = 4;
/// How long one host's Crawl-delay may hold up a check, in all.
const MAX_CRAWL_DELAYS: Duration = Duration::from_secs(30);
/// After a 429 requests are spaced out, twice as far each time that it happens again.
const FIRST_SPACING: Duration = Duration::from_millis(125);
const WIDEST_SPACING: Duration = Duration::from_secs(1);
/// After this many timeouts and 429s in a row, a host's other URLs are not asked for.
const MISSES_TO_GIVE_UP: usize = 16;

pub(super) struct Throttle {
    concurrency: usize,
    slots: Arc<Semaphore>,
    hosts: Mutex<HashMap<Origin, Arc<Host>>>,
}

struct Host {
    slots: Arc<Semaphore>,
    pace: Mutex<Pace>,
}

struct Pace {
    next_turn: Instant,
    spacing: Duration,
    widened_at: Option<Instant>,
    crawl_delays: Duration,
    misses_in_a_row: usize,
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
        is_target: bool,
        crawl_delay: Duration,
    ) -> Result<Turn, Failure> {
        let host = self.host(url, is_target);
        // The host's slot first, so that a slow host's queue holds up no other.
        let host_slot = Arc::clone(&host.slots).acquire_owned().await.ok();
        let turn = lock(&host.pace).book_turn(crawl_delay, url.host_str().unwrap_or_default())?;
        if turn > Instant::now() {
            tokio::time::sleep_until(turn).await;
        }
        Ok(Turn { _slots: [host_slot, Arc::clone(&self.slots).acquire_owned().await.ok()] })
    }

    pub(super) fn observe(&self, attempt: &Exchange, is_target: bool, pause: Option<Duration>) {
        let host = self.host(attempt.final_url(), is_target);
        let mut pace = lock(&host.pace);
        match (attempt.status(), attempt.cause()) {
            (None, Some(Cause::Timeout | Cause::ConnectTimeout)) => pace.misses_in_a_row += 1,
            (None, _) => {}
            (Some(429), _) => pace.slow_down(attempt.elapsed, pause.unwrap_or_default()),
            (Some(_), _) => pace.misses_in_a_row = 0,
        }
    }

    fn host(&self, url: &Url, is_target: bool) -> Arc<Host> {
        Arc::clone(lock(&self.hosts).entry(url.origin()).or_insert_with(|| {
            let slots = Semaphore::new(if is_target { self.concurrency } else { PER_OTHER_HOST });
            let pace = Pace {
                next_turn: Instant::now(),
                spacing: Duration::ZERO,
                widened_at: None,
                crawl_delays: Duration::ZERO,
                misses_in_a_row: 0,
            };
            Arc::new(Host { slots: Arc::new(slots), pace: Mutex::new(pace) })
        }))
    }
}

impl Pace {
    fn book_turn(&mut self, crawl_delay: Duration, host: &str) -> Result<Instant, Failure> {
        if self.misses_in_a_row >= MISSES_TO_GIVE_UP {
            return Err(Failure::new(
                Cause::GaveUp,
                format!("{host} keeps timing out or answering 429; try a lower --concurrency"),
            ));
        }
        if self.crawl_delays > MAX_CRAWL_DELAYS {
            return Err(Failure::new(
                Cause::GaveUp,
                format!(
                    "{host} asks for {crawl_delay:?} between requests, which would take too long"
                ),
            ));
        }
        let turn = self.next_turn.max(Instant::now());
        self.crawl_delays = self.crawl_delays.saturating_add(crawl_delay);
        self.next_turn = turn + crawl_delay.min(MAX_CRAWL_DELAYS).max(self.spacing);
        Ok(turn)
    }

    fn slow_down(&mut self, took: Duration, pause: Duration) {
        let now = Instant::now();
        self.misses_in_a_row += 1;
        self.next_turn = self.next_turn.max(now + pause);
        // One burst is one complaint, however many of its requests were refused.
        if self
            .widened_at
            .is_none_or(|widened_at| now - widened_at > took + pause.max(WIDEST_SPACING))
        {
            (self.spacing, self.widened_at) =
                ((self.spacing * 2).clamp(FIRST_SPACING, WIDEST_SPACING), Some(now));
        }
    }
}

/// Nothing here can be left half done by a panic.
pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
