//! Remembers where a page's alternate was found, so that the next fetch can skip the page itself.

use std::sync::Arc;
use std::time::Duration;

use gatepost_polite::{Cacheable, HeapSize, PoliteClient, TtlCache};
use serde::{Deserialize, Serialize};
use url::Url;

use super::alternate::Alternate;
use crate::options::FetchOptions;
use crate::terms::PageSignals;

/// How long a page's cached signals are trusted without requesting the page again.
const MAX_AGE: Duration = Duration::from_secs(3600);

/// This is the form that is stored on disk.
#[derive(Deserialize, Serialize)]
pub(super) struct KnownAlternate {
    pub alternate: Alternate,
    pub signals: PageSignals,
}

impl HeapSize for KnownAlternate {
    fn heap_size(&self) -> usize {
        self.signals.heap_size()
    }
}

impl Cacheable for KnownAlternate {}

pub(super) struct KnownAlternates {
    cache: TtlCache<KnownAlternate>,
    agent: String,
}

impl KnownAlternates {
    pub(super) fn new(client: &Arc<PoliteClient>) -> Self {
        Self { cache: TtlCache::new(Arc::clone(client)), agent: client.agent().to_owned() }
    }

    pub(super) async fn get(
        &self,
        page: &Url,
        options: &FetchOptions,
    ) -> Option<Arc<KnownAlternate>> {
        self.cache.get(&self.key(page, options)?, MAX_AGE).await
    }

    /// Stores an alternate, or with `None` forgets one that has stopped working.
    pub(super) async fn set(
        &self,
        page: &Url,
        options: &FetchOptions,
        known: Option<KnownAlternate>,
    ) {
        if let Some(key) = self.key(page, options) {
            self.cache.insert(&key, known).await;
        }
    }

    /// Only fetches with the default options are remembered. Signals may address one agent, so its
    /// name is added as a fragment, which no other key of the cache folder has.
    fn key(&self, page: &Url, options: &FetchOptions) -> Option<Url> {
        page.join(&format!("#{}", self.agent)).ok().filter(|_| *options == FetchOptions::default())
    }
}
