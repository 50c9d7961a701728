//! What all the fetches of one client share: its polite client and its caches.

use std::sync::Arc;
use std::time::Duration;

use gatepost_evidence::{Exchange, Request};
use gatepost_polite::{PoliteClient, RequestOptions, Rules, WaitPolicy};
use tokio::time::Instant;
use url::Url;

use super::known::KnownAlternates;
use crate::error::Error;
use crate::site_files::SiteFiles;

/// The longest that an optional file, such as llms.txt, may delay a page.
const MAX_OPTIONAL_WAIT: Duration = Duration::from_secs(10);

pub(crate) struct Fetcher {
    pub client: Arc<PoliteClient>,
    pub site_files: SiteFiles,
    pub(super) known_alternates: KnownAlternates,
}

impl Fetcher {
    pub(crate) fn new(client: PoliteClient) -> Self {
        let client = Arc::new(client);
        let known_alternates = KnownAlternates::new(&client);
        Self { site_files: SiteFiles::new(&client), known_alternates, client }
    }

    pub(crate) fn agent(&self) -> &str {
        self.client.agent()
    }

    /// The wait policy for an optional file.
    pub(crate) fn brief_wait(&self) -> WaitPolicy {
        WaitPolicy::Until(Instant::now() + MAX_OPTIONAL_WAIT.min(self.client.network().timeout))
    }

    /// The rules of the origin of `url`. It fails if that origin accepts no connection.
    pub(crate) async fn rules(&self, url: &Url) -> Result<Rules, Error> {
        let rules = self.client.rules(url, WaitPolicy::Full).await;
        rules.map_err(|denied| Error::denied(*denied, self.agent()))
    }

    /// Like `rules`, but it also fails if the rules disallow `url`.
    pub(crate) async fn permit(&self, url: &Url) -> Result<Rules, Error> {
        let rules = self.client.permit(url, RequestOptions::default()).await;
        rules.map_err(|denied| Error::denied(*denied, self.agent()))
    }

    pub(super) async fn request(
        &self,
        request: Request,
        options: RequestOptions,
    ) -> Result<Exchange, Error> {
        let exchange = self.client.try_fetch(request, options).await;
        exchange.map_err(|denied| Error::denied(*denied, self.agent()))
    }
}
