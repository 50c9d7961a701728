//! The rate limiter of one origin: how many requests are in flight, and how close together they start.
//! Processes that share a cache folder also share each origin's pause.

use std::sync::{Arc, Mutex};
use std::time::{Duration, SystemTime};

use gatepost_evidence::{Cause, Exchange, Failure};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::Instant;
use url::Url;

use crate::cache::{DiskCache, origin_key};
use crate::denied::{Denied, DenyReason};
use crate::settings::{Limits, WaitPolicy};
use crate::tasks::lock;

/// The most requests in flight to an origin that is not the user's own.
const CONCURRENCY_PER_ORIGIN: usize = 4;
/// The longest pause that Crawl-delay or `Retry-After` can set.
const MAX_PAUSE: Duration = Duration::from_secs(86_400);
/// After a 429 requests are spaced this far apart, and twice as far after each further 429.
const MIN_BACKOFF: Duration = Duration::from_millis(125);
const MAX_BACKOFF: Duration = Duration::from_secs(1);
/// The backoff ends this long after the 429 that last raised it.
const BACKOFF_LIFETIME: Duration = Duration::from_secs(60);

pub(crate) struct Limiter {
    limits: Limits,
    is_own_site: bool,
    /// Requests wait for this lock in order of arrival. Its holder is the next to go.
    queue: tokio::sync::Mutex<()>,
    origin_slots: Arc<Semaphore>,
    /// Shared by all the limiters of a client.
    client_slots: Arc<Semaphore>,
    state: Arc<Mutex<RateState>>,
}

/// Held while a request is in flight.
pub(crate) struct Permit {
    state: Arc<Mutex<RateState>>,
    crawl_delay: Duration,
    _slots: [Option<OwnedSemaphorePermit>; 2],
}

impl Drop for Permit {
    /// Crawl-delay runs again from the request's end, so that a slow handshake cannot shorten it.
    fn drop(&mut self) {
        lock(&self.state).pause(self.crawl_delay);
    }
}

impl Limiter {
    pub(crate) fn new(limits: Limits, is_own_site: bool, client_slots: Arc<Semaphore>) -> Self {
        let concurrency = if is_own_site { limits.concurrency } else { CONCURRENCY_PER_ORIGIN };
        Self {
            limits,
            is_own_site,
            queue: tokio::sync::Mutex::default(),
            origin_slots: Arc::new(Semaphore::new(concurrency)),
            client_slots,
            state: Arc::default(),
        }
    }

    /// Waits until `url` may be requested.
    pub(crate) async fn acquire(
        &self,
        url: &Url,
        crawl_delay: Duration,
        policy: WaitPolicy,
        disk: Option<&Arc<DiskCache>>,
    ) -> Result<Permit, Box<Denied>> {
        let _first_in_queue = self.queue.lock().await;
        // The origin's slot comes before the client's, so that a slow origin holds up no other.
        let origin_slot = Arc::clone(&self.origin_slots).acquire_owned().await.ok();
        self.check_not_given_up(url)?;
        let deadline = match policy {
            WaitPolicy::Full | WaitPolicy::NoRetry => Instant::now() + self.limits.max_wait,
            WaitPolicy::Until(deadline) => deadline,
        };
        while let Err(wait) = self
            .update_state(url, disk, !crawl_delay.is_zero(), move |it| it.try_reserve(crawl_delay))
            .await
        {
            if wait > deadline.saturating_duration_since(Instant::now()) {
                return Err(Denied::new(url, DenyReason::TooSoon { wait }));
            }
            tracing::debug!(%url, ?wait, "waiting for the origin's pause to end");
            tokio::time::sleep(wait).await;
        }
        let client_slot = Arc::clone(&self.client_slots).acquire_owned().await.ok();
        // The wait for that slot may have used up the delay that was reserved for the next request.
        lock(&self.state).pause(crawl_delay);
        Ok(Permit {
            state: Arc::clone(&self.state),
            crawl_delay,
            _slots: [origin_slot, client_slot],
        })
    }

    /// Slows down if the response asks for that. `retry_pause` is how long a retry of it would wait.
    pub(crate) fn observe(&self, attempt: &Exchange, retry_pause: Option<Duration>) {
        let retry_after = attempt.retry_after().filter(|_| !self.is_own_site);
        let mut state = lock(&self.state);
        match (attempt.status(), attempt.cause()) {
            (None, Some(Cause::Timeout | Cause::ConnectTimeout)) => state.failures_in_a_row += 1,
            (None, _) => {}
            (Some(429), _) => {
                state.slow_down(retry_after.or(retry_pause).unwrap_or_default(), attempt.elapsed);
            }
            (Some(503), _) if let Some(pause) = retry_after => {
                state.slow_down(pause, attempt.elapsed);
            }
            (Some(_), _) => state.failures_in_a_row = 0,
        }
    }

    /// Stores a pause that [`Self::observe`] or a dropped [`Permit`] has set. Neither can await the disk.
    pub(crate) async fn save(&self, url: &Url, disk: &Arc<DiskCache>) {
        if lock(&self.state).is_unsaved {
            self.update_state(url, Some(disk), true, |_| ()).await;
        }
    }

    fn check_not_given_up(&self, url: &Url) -> Result<(), Box<Denied>> {
        let (state, host) = (lock(&self.state), url.host_str().unwrap_or_default());
        let failure = if state.failures_in_a_row >= self.limits.max_failures_in_a_row {
            let detail = "keeps timing out or answering 429; try fewer requests at once";
            Failure::new(Cause::GaveUp, format!("{host} {detail}")).with_flag("--concurrency")
        } else if state.total_crawl_delay > self.limits.max_total_crawl_delay {
            let detail = "asks for a Crawl-delay that would make its other URLs take too long";
            Failure::new(Cause::GaveUp, format!("{host} {detail}"))
        } else {
            return Ok(());
        };
        Err(Denied::new(url, DenyReason::Failed(failure)))
    }

    /// Applies `change` to the state, after merging in the pause that other processes have stored.
    async fn update_state<T: Send + 'static>(
        &self,
        url: &Url,
        disk: Option<&Arc<DiskCache>>,
        may_create_file: bool,
        change: impl Fn(&mut RateState) -> T + Copy + Send + 'static,
    ) -> T {
        let shared = Arc::clone(&self.state);
        let merge = move |stored: Option<SystemTime>| {
            let mut state = lock(&shared);
            // A later time than this was written under a clock that was wrong.
            let stored = stored.filter(|&stored| stored <= SystemTime::now() + MAX_PAUSE);
            state.not_before = state.not_before.max(stored);
            let result = change(&mut state);
            let is_unsaved = std::mem::take(&mut state.is_unsaved);
            (state.not_before.filter(|_| is_unsaved), result)
        };
        if let Some(disk) = disk
            && let Some(result) = disk.update(origin_key("pace", url), may_create_file, merge).await
        {
            return result;
        }
        change(&mut lock(&self.state))
    }
}

#[derive(Default)]
struct RateState {
    /// When the next request may start. It is wall-clock time, since other processes read it.
    not_before: Option<SystemTime>,
    /// Whether `not_before` has moved since it was last written to disk.
    is_unsaved: bool,
    /// The least time between two requests, after a 429.
    backoff: Duration,
    backoff_raised_at: Option<Instant>,
    total_crawl_delay: Duration,
    failures_in_a_row: usize,
}

impl RateState {
    /// Reserves the next request, or returns how long to wait before trying again.
    fn try_reserve(&mut self, crawl_delay: Duration) -> Result<(), Duration> {
        let wait = self.not_before.and_then(|time| time.duration_since(SystemTime::now()).ok());
        if let Some(wait) = wait.filter(|wait| !wait.is_zero()) {
            return Err(wait);
        }
        if self.backoff_raised_at.is_some_and(|time| time.elapsed() > BACKOFF_LIFETIME) {
            self.backoff = Duration::ZERO;
        }
        self.total_crawl_delay = self.total_crawl_delay.saturating_add(crawl_delay);
        self.pause(crawl_delay.max(self.backoff));
        Ok(())
    }

    fn pause(&mut self, pause: Duration) {
        if !pause.is_zero() {
            self.not_before = self.not_before.max(Some(SystemTime::now() + pause.min(MAX_PAUSE)));
            self.is_unsaved = true;
        }
    }

    fn slow_down(&mut self, pause: Duration, request_time: Duration) {
        self.failures_in_a_row += 1;
        self.pause(pause);
        // Requests that were refused in one burst raise the backoff only once.
        let burst_window = request_time.saturating_add(pause.max(MAX_BACKOFF));
        if self.backoff_raised_at.is_none_or(|time| time.elapsed() > burst_window) {
            self.backoff = (self.backoff * 2).clamp(MIN_BACKOFF, MAX_BACKOFF);
            self.backoff_raised_at = Some(Instant::now());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_wait_for_the_clients_slot_does_not_use_up_the_crawl_delay() {
        let (slots, delay) = (Arc::new(Semaphore::new(0)), Duration::from_secs(3600));
        let limiter = Limiter::new(Limits::ONE_RUN, false, Arc::clone(&slots));
        let url = "https://a.test/".parse().unwrap();
        let acquire = || limiter.acquire(&url, delay, WaitPolicy::Full, None);
        let (first, ()) = tokio::join!(biased; acquire(), async {
            // It is as if the first request had waited for a slot for the whole delay.
            assert!(lock(&limiter.state).not_before.take().is_some());
            slots.add_permits(2);
        });
        assert!(first.is_ok());
        let second = acquire().await.err().unwrap();
        assert!(matches!(second.reason, DenyReason::TooSoon { .. }));
    }
}
