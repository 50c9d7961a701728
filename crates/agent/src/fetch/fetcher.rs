//! What all the fetches of one client share: its polite client and its caches.

use std::sync::Arc;
use std::time::Duration;

use gatepost_evidence::{Exchange, Request};
use gatepost_polite::{PoliteClient, RequestOptions, Rules, WaitPolicy, run_blocking};
use tokio::sync::Semaphore;
use tokio::time::Instant;
use url::Url;

use super::known::KnownAlternates;
use crate::error::Error;
use crate::site_files::SiteFiles;
use crate::terms::Terms;

/// The longest that an optional file, such as llms.txt, may delay a page.
const MAX_OPTIONAL_WAIT: Duration = Duration::from_secs(10);

pub(crate) struct Fetcher {
    pub client: Arc<PoliteClient>,
    pub site_files: SiteFiles,
    pub(super) known_alternates: KnownAlternates,
    cores: Semaphore,
}

impl Fetcher {
    pub(crate) fn new(client: PoliteClient) -> Self {
        let client = Arc::new(client);
        let known_alternates = KnownAlternates::new(&client);
        let cores =
            Semaphore::new(std::thread::available_parallelism().map_or(1, usize::from).max(2));
        Self { site_files: SiteFiles::new(&client), known_alternates, client, cores }
    }

    pub(crate) fn agent(&self) -> &str {
        self.client.agent()
    }

    /// Runs work that takes much memory, such as converting a page. More such jobs at once than
    /// there are cores would end no sooner.
    pub(crate) async fn compute<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> T {
        let _core = self.cores.acquire().await;
        run_blocking(work).await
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

    /// The terms that robots.txt and tdmrep.json set for `url`, and why tdmrep.json was not read, if it was not.
    pub(crate) async fn site_terms(&self, url: &Url) -> Result<(Terms, Option<Error>), Error> {
        let (robots, mut terms) = (self.rules(url).await?.robots, Terms::default());
        let tdm_rules = self.site_files.tdm_rules(url, self.brief_wait()).await;
        terms.add_robots(&robots.for_agent(self.agent()), url);
        tdm_rules.iter().flatten().for_each(|rules| terms.add_tdm_rules(rules, url));
        Ok((terms, tdm_rules.err()))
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
