//! Tests whether our own network works. No test makes an HTTP request.

use std::net::IpAddr;

use gatepost_evidence::Failure;
use tokio::time::Instant;
use url::{Host, Url};

use crate::dns::{Families, Resolver};
use crate::{Client, Proxies};

impl Client {
    /// Resolves the URL's host without applying the guard. A host that a proxy resolves has no address here.
    pub async fn resolve_unchecked(&self, url: &Url) -> Result<Vec<IpAddr>, Failure> {
        let host = self.connect_target(url)?.0;
        if self.settings().is_resolved_by_proxy(url, &host) {
            Ok(Vec::new())
        } else {
            self.resolve(&host).await
        }
    }

    /// Whether the resolver answers for a random name in `zone`, which no cache can hold. The
    /// look-up does not queue behind others.
    pub async fn resolver_reaches(&self, zone: &str) -> bool {
        let name = Host::Domain(format!("gatepost-self-test-{:08x}.{zone}", fastrand::u32(..)));
        let outcome = Resolver::new(self.settings()).addresses(&name, Families::Both).await;
        !outcome.is_err_and(|failure| failure.cause.is_transient())
    }

    /// Opens a connection to the URL's host, and closes it.
    pub async fn test_connection(&self, url: &Url) -> Result<(), Failure> {
        self.open_stream(url, None, Instant::now() + self.settings().timeout).await.map(drop)
    }

    /// Whether the proxy accepts a connection. It is true if there is no proxy.
    pub async fn proxy_answers(&self) -> bool {
        let Some(proxy) = self.settings().proxy.iter().flat_map(Proxies::all).next() else {
            return true;
        };
        self.connect_proxy(proxy, Instant::now() + self.settings().timeout).await.is_ok()
    }
}
