//! Caches the pages that were fetched lately, so that reading a page in parts costs one request.

use std::sync::Arc;
use std::time::{Duration, Instant};

use gatepost_polite::{HeapSize, MemoryCache};
use tokio::sync::Mutex;
use url::Url;

use crate::client::web_address;
use crate::{Client, Error, FetchOptions, Page, Selection};

const MAX_AGE_FOR_LATER_PARTS: Duration = Duration::from_secs(600);
/// A model that reads a page from the top again may be looking for a change.
const MAX_AGE_FOR_FIRST_PART: Duration = Duration::from_secs(30);

#[derive(Default)]
pub(super) struct PageCache(MemoryCache<(Url, FetchOptions), Mutex<Option<CachedPage>>>);

struct CachedPage {
    page: Arc<Page>,
    fetched_at: Instant,
}

impl HeapSize for CachedPage {
    fn heap_size(&self) -> usize {
        self.page.heap_size()
    }
}

impl PageCache {
    pub(super) async fn get_or_fetch(
        &self,
        client: &Client,
        url: &str,
        options: FetchOptions,
        part: &Selection,
    ) -> Result<Arc<Page>, Error> {
        let url = web_address(url)?;
        let slot = self.0.get_or_default((url.clone(), options.clone()));
        let mut cached = slot.lock().await;
        let is_later_part =
            part.start_index > 0 || part.section.is_some() || !part.query.is_empty();
        let max_age = if is_later_part { MAX_AGE_FOR_LATER_PARTS } else { MAX_AGE_FOR_FIRST_PART };
        if let Some(CachedPage { page, fetched_at }) = &*cached
            && fetched_at.elapsed() < page.max_age().unwrap_or(max_age).min(max_age)
        {
            // robots.txt may have changed since the page was fetched.
            for url in [&page.url, &page.final_url, &page.content_url] {
                client.fetcher.permit(url).await?;
            }
            return Ok(Arc::clone(page));
        }
        let page = Arc::new(client.fetch_with(url.as_str(), &options).await?);
        *cached = Some(CachedPage { page: Arc::clone(&page), fetched_at: Instant::now() });
        Ok(page)
    }
}
