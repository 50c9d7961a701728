//! Questions about our own network. None of them makes an HTTP request.

use std::net::IpAddr;

use gatepost_evidence::{Cause, Failure};
use tokio::time::Instant;
use url::{Host, Url};

use crate::Client;
use crate::dns::Resolver;

impl Client {
    /// What the resolver says, whatever the guard would.
    pub async fn resolve_unchecked(&self, url: &Url) -> Result<Vec<IpAddr>, Failure> {
        self.resolve(&self.dialled(url)?.0).await
    }

    /// Whether the resolver gives addresses or says that there are none, past our cache and queue.
    pub async fn resolver_answers(&self, name: &str) -> bool {
        let outcome =
            Resolver::new(self.settings()).addresses(&Host::Domain(name.to_owned())).await;
        !outcome.is_err_and(|failure| failure.cause.is_transient())
    }

    /// Whether the URL's host accepts or refuses a connection, as only one that we can reach does.
    pub async fn host_answers(&self, url: &Url) -> bool {
        let outcome = self.open_stream(url, None, Instant::now() + self.settings().timeout).await;
        outcome.err().is_none_or(|failure| failure.cause == Cause::ConnectRefused)
    }

    /// True if there is no proxy.
    pub async fn proxy_answers(&self) -> bool {
        match &self.settings().proxy {
            Some(proxy) => {
                self.reach(proxy, Instant::now() + self.settings().timeout).await.is_ok()
            }
            None => true,
        }
    }
}
