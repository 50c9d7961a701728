//! A cache of values that were read from URLs, in memory and on disk, for a day at most.
//!
//! Agents with different names share the cache folder. So a value is returned only if robots.txt
//! allows this agent to fetch the URL and each of its redirects.

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tokio::sync::Mutex;
use tokio::time::{Instant, timeout_at};
use url::Url;

use crate::cache::{HeapSize, MemoryCache};
use crate::client::PoliteClient;
use crate::denied::Denied;
use crate::settings::WaitPolicy;

const TTL: Duration = Duration::from_secs(86_400);
/// A failed fetch is remembered for less time, since the site may recover.
const FAILURE_TTL: Duration = Duration::from_secs(600);
const TIMED_OUT: &str = "it did not come in time";

pub trait Cacheable: DeserializeOwned + HeapSize + Send + Serialize + Sync + 'static {
    /// The URLs that the request for this value was redirected to.
    fn redirects(&self) -> &[Url] {
        &[]
    }
}

/// The value at a URL, `None` if the site has none, or the reason why that is unknown.
pub type Lookup<T> = Result<Option<T>, String>;

pub struct TtlCache<T> {
    client: Arc<PoliteClient>,
    entries: MemoryCache<Url, Mutex<Option<Arc<Entry<T>>>>>,
}

/// This is the form that is stored on disk.
#[derive(Deserialize, Serialize)]
struct Entry<T> {
    at: SystemTime,
    outcome: Lookup<Arc<T>>,
}

impl<T: HeapSize> HeapSize for Entry<T> {
    fn heap_size(&self) -> usize {
        self.outcome.as_ref().map_or(0, Option::heap_size)
    }
}

impl<T: Cacheable> TtlCache<T> {
    pub fn new(client: Arc<PoliteClient>) -> Self {
        Self { client, entries: MemoryCache::default() }
    }

    /// The cached value, if it is younger than `max_age` and the agent may have it.
    pub async fn get(&self, url: &Url, max_age: Duration) -> Option<Arc<T>> {
        let slot = self.entries.get_or_default(url.clone());
        let value = self.fresh(&mut *slot.lock().await, url, max_age).await?.ok()??;
        self.permit(url, value.redirects(), WaitPolicy::Full).await.ok().map(|()| value)
    }

    /// Caches `value`, or with `None` the fact that there is none.
    pub async fn insert(&self, url: &Url, value: Option<T>) {
        let slot = self.entries.get_or_default(url.clone());
        let _ = self.store(&mut *slot.lock().await, url, Ok(value)).await;
    }

    /// The cached outcome, or else that of `fetch`, which only one of many concurrent callers runs.
    /// A denial is about this client and not about the site, so it is not cached.
    pub async fn get_or_fetch(
        &self,
        url: &Url,
        wait: WaitPolicy,
        max_age: Duration,
        fetch: impl Future<Output = Result<Lookup<T>, Box<Denied>>>,
    ) -> Result<Lookup<Arc<T>>, Box<Denied>> {
        let slot = self.entries.get_or_default(url.clone());
        let mut slot = slot.lock().await;
        if let Some(outcome) = self.fresh(&mut slot, url, max_age).await {
            let redirects = outcome.iter().flatten().next().map_or(&[][..], |it| it.redirects());
            return match within(wait, self.permit(url, redirects, wait)).await {
                Some(permission) => permission.map(|()| outcome),
                None => Ok(Err(TIMED_OUT.to_owned())),
            };
        }
        if matches!(wait, WaitPolicy::Until(deadline) if deadline <= Instant::now()) {
            return Ok(Err(TIMED_OUT.to_owned()));
        }
        let outcome = within(wait, fetch).await.unwrap_or(Ok(Err(TIMED_OUT.to_owned())))?;
        Ok(self.store(&mut slot, url, outcome).await)
    }

    async fn permit(
        &self,
        url: &Url,
        redirects: &[Url],
        wait: WaitPolicy,
    ) -> Result<(), Box<Denied>> {
        for url in std::iter::once(url).chain(redirects) {
            self.client.permit(url, wait.into()).await?;
        }
        Ok(())
    }

    async fn fresh(
        &self,
        slot: &mut Option<Arc<Entry<T>>>,
        url: &Url,
        max_age: Duration,
    ) -> Option<Lookup<Arc<T>>> {
        let is_fresh = |entry: &&Arc<Entry<T>>| {
            let ttl = if entry.outcome.is_ok() { TTL } else { FAILURE_TTL };
            entry.at.elapsed().is_ok_and(|age| age < ttl.min(max_age))
        };
        if slot.as_ref().filter(is_fresh).is_none() {
            *slot = self.client.disk_for_responses()?.read(url.to_string()).await;
        }
        slot.as_ref().filter(is_fresh).map(|entry| entry.outcome.clone())
    }

    async fn store(
        &self,
        slot: &mut Option<Arc<Entry<T>>>,
        url: &Url,
        outcome: Lookup<T>,
    ) -> Lookup<Arc<T>> {
        let outcome = outcome.map(|value| value.map(Arc::new));
        let entry = slot.insert(Arc::new(Entry { at: SystemTime::now(), outcome }));
        if let Some(disk) = self.client.disk_for_responses() {
            disk.write(url.to_string(), Arc::clone(entry)).await;
        }
        entry.outcome.clone()
    }
}

/// The result of `work`, or `None` if the wait policy's deadline comes first.
async fn within<T>(wait: WaitPolicy, work: impl Future<Output = T>) -> Option<T> {
    match wait {
        WaitPolicy::Until(deadline) => timeout_at(deadline, work).await.ok(),
        WaitPolicy::Full | WaitPolicy::NoRetry => Some(work.await),
    }
}
