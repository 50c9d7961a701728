//! What has been learnt of URLs, in memory and on disk, for a day at most.

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tokio::sync::Mutex;
use tokio::time::{Instant, timeout_at};
use url::Url;

use super::{Patience, Web};
use crate::Error;
use crate::cache::{Slots, Weigh};

const KEPT_FOR: Duration = Duration::from_secs(86_400);
const TROUBLE_KEPT_FOR: Duration = Duration::from_secs(600);

/// A thing if there is one, or why that is unknown.
pub(super) type Outcome<T> = Result<Option<T>, String>;

pub(crate) struct Shelf<T>(Slots<Url, Mutex<Option<Kept<T>>>>);

/// It is stored in this form.
#[derive(Deserialize, Serialize)]
struct Kept<T> {
    at: SystemTime,
    bytes: usize,
    outcome: Outcome<Arc<T>>,
}

impl<T> Weigh for Kept<T> {
    fn bytes(&self) -> usize {
        2 * self.bytes
    }
}

impl<T> Default for Shelf<T> {
    fn default() -> Self {
        Self(Slots::default())
    }
}

impl<T: DeserializeOwned + Serialize> Shelf<T> {
    pub(crate) async fn recall(&self, web: &Web, url: &Url, max_age: Duration) -> Option<Arc<T>> {
        fresh(&mut *self.0.get(url.clone()).lock().await, web, url, max_age)?.ok()?
    }

    /// For something small.
    pub(crate) async fn keep(&self, web: &Web, url: &Url, thing: Option<T>) {
        *self.0.get(url.clone()).lock().await =
            Some(stored(web, url, Ok(thing.map(|thing| (thing, 0)))));
    }

    /// Of many who ask at once, one runs `fetch`, which gives the thing with its size. Its own error is
    /// ours or a refusal, and is not remembered.
    pub(super) async fn look_up(
        &self,
        web: &Web,
        url: &Url,
        patience: Patience,
        max_age: Duration,
        fetch: impl Future<Output = Result<Outcome<(T, usize)>, Error>>,
    ) -> Result<Option<Arc<T>>, Error> {
        let slot = self.0.get(url.clone());
        let mut kept = slot.lock().await;
        let too_slow = || "it did not come in time".to_owned();
        let outcome = match (fresh(&mut kept, web, url, max_age), patience) {
            (Some(outcome), _) => outcome,
            (None, Patience::Until(deadline)) if deadline <= Instant::now() => Err(too_slow()),
            (None, Patience::Until(deadline)) => {
                let fetched =
                    timeout_at(deadline, fetch).await.unwrap_or_else(|_| Ok(Err(too_slow())))?;
                kept.insert(stored(web, url, fetched)).outcome.clone()
            }
            (None, _) => kept.insert(stored(web, url, fetch.await?)).outcome.clone(),
        };
        outcome.map_err(|problem| Error::unreadable(url, problem))
    }
}

fn stored<T: Serialize>(web: &Web, url: &Url, outcome: Outcome<(T, usize)>) -> Kept<T> {
    let bytes = outcome.iter().flatten().map(|(_, bytes)| bytes).sum();
    let outcome = outcome.map(|found| found.map(|(thing, _)| Arc::new(thing)));
    let kept = Kept { at: SystemTime::now(), bytes, outcome };
    web.disk.iter().for_each(|disk| disk.write(url.as_str(), &kept));
    kept
}

fn fresh<T: DeserializeOwned>(
    kept: &mut Option<Kept<T>>,
    web: &Web,
    url: &Url,
    max_age: Duration,
) -> Option<Outcome<Arc<T>>> {
    let is_fresh = |kept: &&Kept<T>| {
        let lifetime = if kept.outcome.is_ok() { KEPT_FOR } else { TROUBLE_KEPT_FOR };
        kept.at.elapsed().is_ok_and(|age| age < lifetime.min(max_age))
    };
    if kept.as_ref().filter(is_fresh).is_none() {
        *kept = web.disk.as_ref().and_then(|disk| disk.read(url.as_str()));
    }
    kept.as_ref().filter(is_fresh).map(|kept| kept.outcome.clone())
}
