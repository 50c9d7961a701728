//! Pages that were fetched lately, so that reading one in parts costs one request.

use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio::sync::Mutex;
use url::Url;

use crate::cache::{Slots, Weigh};
use crate::client::web_address;
use crate::page::Original;
use crate::{Client, Error, FetchOptions, Page, Selection};

const FOR_LATER_PARTS: Duration = Duration::from_secs(600);
/// Whoever starts from the top again may be looking for a change.
const FOR_THE_START: Duration = Duration::from_secs(30);

#[derive(Default)]
pub(super) struct Pages(Slots<(Url, FetchOptions), Mutex<Option<Kept>>>);

struct Kept {
    page: Arc<Page>,
    at: Instant,
}

impl Weigh for Kept {
    fn bytes(&self) -> usize {
        self.page.content.len()
            + if let Original::Html(html) = &self.page.original { html.len() } else { 0 }
    }
}

impl Pages {
    pub(super) async fn get(
        &self,
        client: &Client,
        url: &str,
        options: FetchOptions,
        part: &Selection,
    ) -> Result<Arc<Page>, Error> {
        let url = web_address(url)?;
        let slot = self.0.get((url.clone(), options.clone()));
        let mut kept = slot.lock().await;
        let lifetime = if part.start_index > 0 || part.section.is_some() {
            FOR_LATER_PARTS
        } else {
            FOR_THE_START
        };
        match &*kept {
            Some(Kept { page, at })
                if at.elapsed() < page.freshness.unwrap_or(lifetime).min(lifetime) =>
            {
                Ok(Arc::clone(page))
            }
            _ => {
                let page = Arc::new(client.fetch_with(url.as_str(), &options).await?);
                *kept = Some(Kept { page: Arc::clone(&page), at: Instant::now() });
                Ok(page)
            }
        }
    }
}
