//! Questions about our own network. None of them makes an HTTP request.

use std::net::IpAddr;

use gatepost_evidence::Failure;
use tokio::time::Instant;
use url::{Host, Url};

use crate::Client;
use crate::dns::Resolver;

impl Client {
    /// What the resolver says, whatever the guard would.
    pub async fn resolve_unchecked(&self, url: &Url) -> Result<Vec<IpAddr>, Failure> {
        self.resolve(&self.dialled(url)?.0).await
    }

    /// Whether the resolver can say anything of a made-up name below `zone`, which no cache can
    /// answer for it. It does not wait behind other look-ups.
    pub async fn resolver_reaches(&self, zone: &str) -> bool {
        let name = Host::Domain(format!("gatepost-self-test-{:08x}.{zone}", fastrand::u32(..)));
        let outcome = Resolver::new(self.settings()).addresses(&name).await;
        !outcome.is_err_and(|failure| failure.cause.is_transient())
    }

    /// Opens a connection to the URL's host, and closes it.
    pub async fn knock(&self, url: &Url) -> Result<(), Failure> {
        self.open_stream(url, None, Instant::now() + self.settings().timeout).await.map(drop)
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
