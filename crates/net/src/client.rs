//! The state that all requests share, and the steps from a URL to a connection.

use std::collections::HashSet;
use std::net::IpAddr;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use futures_util::future::BoxFuture;
use gatepost_evidence::{Cause, Failure, Request};
use tokio::net::TcpStream;
use tokio::time::{Instant, timeout_at};
use url::{Host, Origin, Url};

use crate::connection::{Connection, Transport};
use crate::dns::{self, Families, Resolver};
use crate::issuers::{MAX_CERTIFICATE_BYTES, MAX_MISSING};
use crate::program::ExternalClient;
use crate::proxy::Proxy;
use crate::stream::Stream;
use crate::tls::{HandshakeError, Tls};
use crate::{CheckedAddresses, Gate, Settings, SetupError, dial, guard, proxy_advice};

const MAX_HTTP1_ORIGINS: usize = 1024;

/// A client is cheap to clone. It holds no connections, since those belong to a session.
#[derive(Clone)]
pub struct Client(Arc<ClientInner>);

struct ClientInner {
    settings: Settings,
    resolver: Resolver,
    tls: Tls,
    external: Option<ExternalClient>,
    /// The origins that offer HTTP/2, and then answer requests with `HTTP_1_1_REQUIRED`.
    http1_origins: Mutex<HashSet<Origin>>,
}

impl Client {
    pub fn new(settings: Settings) -> Result<Self, SetupError> {
        let tls = Tls::new(&settings.cacerts, settings.completes_chains)?;
        let external =
            settings.program.as_ref().map(|it| ExternalClient::new(it, &settings)).transpose()?;
        let resolver = Resolver::new(&settings);
        Ok(Self(Arc::new(ClientInner {
            settings,
            resolver,
            tls,
            external,
            http1_origins: Mutex::default(),
        })))
    }

    pub fn settings(&self) -> &Settings {
        &self.0.settings
    }

    /// The version of the external program that makes the requests, if there is one.
    pub async fn program_version(&self) -> Result<Option<String>, SetupError> {
        let Some(external) = self.external() else { return Ok(None) };
        external.version().await.map(Some)
    }

    pub(crate) fn external(&self) -> Option<&ExternalClient> {
        self.0.external.as_ref()
    }

    /// The name by which a robots.txt would address us.
    pub fn product_token(&self) -> &str {
        self.settings().user_agent.split(['/', ' ']).next().unwrap_or_default()
    }

    /// The host and port at which `url` is reached, after `--connect-to`.
    pub fn connect_target(&self, url: &Url) -> Result<(Host, u16), Failure> {
        let (host, port) = authority(url)?;
        let mut rules = self.settings().connect_to.iter();
        Ok(rules.find_map(|rule| rule.apply(&host, port)).unwrap_or((host, port)))
    }

    /// Resolves the host at which `url` is reached, and applies the SSRF guard. Time spent queued behind other look-ups is not
    /// limited by the timeout.
    ///
    /// IPv6 addresses are left for when the IPv4 ones do not answer, which halves a census's queries.
    pub async fn look_up(&self, url: &Url) -> Result<CheckedAddresses, Failure> {
        let host = &self.connect_target(url)?.0;
        if self.settings().is_resolved_by_proxy(url, host) {
            return Ok(CheckedAddresses::placeholder(host));
        }
        let families = if self.external().is_some() { Families::Both } else { Families::Ipv4First };
        let permitted = match self.permitted(host, self.0.resolver.addresses(host, families).await?)
        {
            Ok(permitted) => permitted,
            Err(refusal) => self.permitted_ipv6(host).await.ok_or(refusal)?,
        };
        Ok(CheckedAddresses(dial::candidates(&permitted).collect()))
    }

    fn permitted_ipv6<'a>(&'a self, host: &'a Host) -> BoxFuture<'a, Option<Vec<IpAddr>>> {
        Box::pin(async move {
            let mut found = self.0.resolver.addresses(host, Families::Ipv6).await.ok()?;
            found.retain(IpAddr::is_ipv6);
            self.permitted(host, found).ok().filter(|found| !found.is_empty())
        })
    }

    /// Checks `address` by forward-confirmed reverse DNS. An error means that DNS gave no answer.
    pub async fn has_name_under(
        &self,
        address: IpAddr,
        domains: &[String],
    ) -> Result<bool, Failure> {
        self.0.resolver.has_name_under(address, domains).await
    }

    /// Makes later connections to the origin of `url` use HTTP/1.1.
    pub(crate) fn require_http1(&self, url: &Url) {
        let mut origins = self.http1_origins();
        if origins.len() == MAX_HTTP1_ORIGINS {
            origins.clear();
        }
        origins.insert(url.origin());
    }

    fn http1_origins(&self) -> MutexGuard<'_, HashSet<Origin>> {
        self.0.http1_origins.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The future is boxed, since a handshake needs far more memory than a request.
    pub(crate) fn connect<'a>(
        &'a self,
        url: &'a Url,
        resolved: Option<&'a CheckedAddresses>,
        deadline: Instant,
    ) -> BoxFuture<'a, Result<Connection, Failure>> {
        Box::pin(async move {
            let (host, mut issuers_fetched) = (authority(url)?.0, 0);
            let too_slow = |_| {
                let detail = format!("{host} did not finish the TLS handshake in time");
                Failure::new(Cause::ConnectTimeout, detail)
            };
            loop {
                let opened = self.open_stream(url, resolved, deadline).await;
                let (stream, transport) =
                    opened.map_err(|failure| proxy_advice::add(failure, self.settings(), url))?;
                if url.scheme() != "https" {
                    return Connection::open(stream, transport, false).await;
                }
                let offers_http2 = !self.http1_origins().contains(&url.origin());
                let handshake =
                    timeout_at(deadline, self.0.tls.handshake(&host, stream, offers_http2));
                match handshake.await.map_err(too_slow)? {
                    Ok(stream) => {
                        let is_http2 = stream.get_ref().1.alpn_protocol() == Some(b"h2");
                        return Connection::open(Box::new(stream), transport, is_http2).await;
                    }
                    Err(HandshakeError { missing_issuer, failure }) => {
                        let url = missing_issuer.filter(|_| issuers_fetched < MAX_MISSING);
                        let Some(url) = url else { return Err(failure) };
                        let fetched = timeout_at(deadline, self.fetch_issuer(url)).await;
                        fetched.ok().flatten().ok_or(failure)?;
                        issuers_fetched += 1;
                    }
                }
            }
        })
    }

    /// Fetches a missing certificate, through the guard. The future is boxed because it calls `connect` again.
    fn fetch_issuer(&self, url: Url) -> BoxFuture<'_, Option<()>> {
        Box::pin(async move {
            let request = Request::get(url.clone(), MAX_CERTIFICATE_BYTES);
            let exchange = self.session().fetch(request, &HttpOnly).await;
            self.0.tls.add_issuer(url, &exchange.success()?.body);
            Some(())
        })
    }

    pub(crate) fn open_stream<'a>(
        &'a self,
        url: &'a Url,
        resolved: Option<&'a CheckedAddresses>,
        deadline: Instant,
    ) -> BoxFuture<'a, Result<(Stream, Transport), Failure>> {
        Box::pin(async move {
            let (host, (dialled, port)) = (authority(url)?.0, self.connect_target(url)?);
            let proxy = self.settings().proxy_for(url);
            if let Some(proxy) =
                proxy.filter(|_| self.settings().is_resolved_by_proxy(url, &dialled))
            {
                return self.open_through(proxy, url, (&dialled, port), deadline).await;
            }
            let addresses = match resolved {
                Some(CheckedAddresses(addresses)) => addresses.clone(),
                None if self.settings().exempt == Some(url.origin()) => {
                    self.resolve_before(deadline, &dialled).await?
                }
                None => self.permitted(&host, self.resolve_before(deadline, &dialled).await?)?,
            };
            let Some(proxy) = proxy else {
                let peer = format!("{host}:{port}");
                let lacks_ipv6 = resolved.is_some() && addresses.iter().all(IpAddr::is_ipv4);
                let over_ipv6 = async {
                    let lookup = lacks_ipv6.then(|| self.permitted_ipv6(&dialled))?;
                    let found = timeout_at(deadline, lookup).await.ok()??;
                    connect_tcp(&peer, &found, port, deadline).await.ok()
                };
                let direct = connect_tcp(&peer, &addresses, port, deadline);
                let stream = dial::with_fallback(direct, over_ipv6).await?;
                let transport = Transport::Direct(stream.peer_addr().ok());
                return Ok((Box::new(stream) as Stream, transport));
            };
            // The proxy gets the address that the guard checked, and no name to resolve again.
            let checked = match *addresses.iter().find(|it| it.is_ipv4()).unwrap_or(&addresses[0]) {
                IpAddr::V4(address) => Host::Ipv4(address),
                IpAddr::V6(address) => Host::Ipv6(address),
            };
            self.open_through(proxy, url, (&checked, port), deadline).await
        })
    }

    pub(crate) async fn resolve(&self, host: &Host) -> Result<Vec<IpAddr>, Failure> {
        self.0.resolver.addresses(host, Families::Both).await
    }

    async fn resolve_before(&self, deadline: Instant, host: &Host) -> Result<Vec<IpAddr>, Failure> {
        let found = timeout_at(deadline, self.resolve(host)).await;
        found.map_err(|_| dns::timed_out(&host.to_string()))?
    }

    fn permitted(&self, host: &Host, addresses: Vec<IpAddr>) -> Result<Vec<IpAddr>, Failure> {
        guard::permitted(&self.settings().allow_nets, host, addresses)
    }

    /// The proxy is the user's own choice, so the guard does not apply to it.
    pub(crate) async fn connect_proxy(
        &self,
        proxy: &Proxy,
        deadline: Instant,
    ) -> Result<TcpStream, Failure> {
        let as_proxy_failure = |failure: Failure| {
            if failure.cause == Cause::Local { failure } else { proxy.failure(failure) }
        };
        let addresses =
            self.resolve_before(deadline, &proxy.host).await.map_err(as_proxy_failure)?;
        connect_tcp("it", &addresses, proxy.port, deadline).await.map_err(as_proxy_failure)
    }

    async fn open_through(
        &self,
        proxy: &Proxy,
        url: &Url,
        target: (&Host, u16),
        deadline: Instant,
    ) -> Result<(Stream, Transport), Failure> {
        let stream = self.connect_proxy(proxy, deadline).await?;
        if url.scheme() == "https" || proxy.is_socks {
            let tunnel = timeout_at(deadline, proxy.tunnel(stream, target)).await;
            let tunnel = tunnel.map_err(|_| proxy.failure("it did not answer in time"))?;
            let by_address = |failure| match (target.0, url.domain()) {
                (Host::Ipv4(_) | Host::Ipv6(_), Some(_)) => {
                    proxy_advice::after_refused_address(failure)
                }
                _ => failure,
            };
            Ok((tunnel.map_err(by_address)?, Transport::Tunnel))
        } else {
            // Most HTTP proxies tunnel to port 443 only.
            Ok((Box::new(stream), Transport::Forwarded(Box::new(proxy.clone()))))
        }
    }
}

/// Keeps the fetch of an intermediate certificate off HTTPS, where it could need another such
/// fetch.
struct HttpOnly;

impl Gate for HttpOnly {
    type Permit = ();

    async fn admit(&self, url: &Url) -> Result<(), Failure> {
        let failure = || Failure::new(Cause::RedirectScheme, "an issuer is fetched over http");
        if url.scheme() == "http" { Ok(()) } else { Err(failure()) }
    }
}

fn authority(url: &Url) -> Result<(Host, u16), Failure> {
    match (url.host(), url.port_or_known_default(), url.scheme()) {
        (Some(host), Some(port), "http" | "https") => Ok((host.to_owned(), port)),
        _ => Err(Failure::new(Cause::RedirectScheme, format!("{url} is not an http or https URL"))),
    }
}

async fn connect_tcp(
    peer: &str,
    addresses: &[IpAddr],
    port: u16,
    deadline: Instant,
) -> Result<TcpStream, Failure> {
    let attempt = timeout_at(deadline, dial::first_to_answer(addresses, port)).await;
    let attempt = attempt.map_err(|_| dial::timed_out(peer))?;
    attempt.map_err(|error| dial::failure(peer, addresses, &error))
}
