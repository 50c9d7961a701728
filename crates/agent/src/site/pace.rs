//! When an origin may next be asked. With a cache folder, processes keep to it together.

use std::sync::{Arc, Mutex};
use std::time::{Duration, SystemTime};

use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use url::Url;

use super::{Patience, Web, key};
use crate::Error;
use crate::cache::lock;

const PER_ORIGIN: usize = 4;
const MAX_PAUSE: Duration = Duration::from_secs(86_400);

pub(super) struct Pace {
    slots: Arc<Semaphore>,
    /// Whoever holds it is next.
    line: tokio::sync::Mutex<()>,
    not_before: Mutex<SystemTime>,
}

impl Default for Pace {
    fn default() -> Self {
        Self {
            slots: Arc::new(Semaphore::new(PER_ORIGIN)),
            line: tokio::sync::Mutex::default(),
            not_before: SystemTime::UNIX_EPOCH.into(),
        }
    }
}

/// A request under way. The delay runs again from its end, so that no slow handshake shortens it.
pub(crate) struct Turn<'w> {
    web: &'w Web,
    url: Url,
    delay: Duration,
    _slot: Option<OwnedSemaphorePermit>,
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        self.web.pause(&self.url, self.delay);
    }
}

impl Web {
    pub(crate) async fn wait_for_turn(
        &self,
        url: &Url,
        delay: Duration,
        patience: Patience,
    ) -> Result<Turn<'_>, Error> {
        let site = self.site(url);
        let _next_in_line = site.pace.line.lock().await;
        let slot = Arc::clone(&site.pace.slots).acquire_owned().await.ok();
        let deadline = patience.deadline(self);
        loop {
            let (mut wait, now) = (Duration::ZERO, SystemTime::now());
            self.reschedule(url, !delay.is_zero(), |not_before| {
                wait = not_before.duration_since(now).unwrap_or_default();
                if wait.is_zero() { now + delay.min(MAX_PAUSE) } else { not_before }
            });
            if wait.is_zero() {
                return Ok(Turn { web: self, url: url.clone(), delay, _slot: slot });
            }
            if wait > deadline.saturating_duration_since(tokio::time::Instant::now()) {
                return Err(Error::TooSoon { url: url.to_string(), wait });
            }
            tokio::time::sleep(wait).await;
        }
    }

    /// Leaves the origin alone for that long.
    pub(super) fn pause(&self, url: &Url, pause: Duration) {
        if !pause.is_zero() {
            self.reschedule(url, true, |not_before| {
                not_before.max(SystemTime::now() + pause.min(MAX_PAUSE))
            });
        }
    }

    /// `change` is called once, with the later of our own time and that on disk.
    fn reschedule(
        &self,
        url: &Url,
        is_worth_keeping: bool,
        change: impl FnOnce(SystemTime) -> SystemTime,
    ) {
        let (site, mut change) = (self.site(url), Some(change));
        let mut not_before = lock(&site.pace.not_before);
        let mut apply = |stored: Option<SystemTime>| {
            // Anything further off comes from a clock that was wrong.
            let stored = stored.filter(|&stored| stored <= SystemTime::now() + MAX_PAUSE);
            *not_before =
                change.take()?(stored.map_or(*not_before, |stored| stored.max(*not_before)));
            is_worth_keeping.then_some(*not_before)
        };
        if let Some(disk) = &self.disk {
            disk.update(&key("pace", url), is_worth_keeping, &mut apply);
        }
        apply(None);
    }
}
