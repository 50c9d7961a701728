//! What all requests share, and the steps from a URL to a connection.

use std::net::{IpAddr, SocketAddr};
use std::path::PathBuf;
use std::sync::Arc;

use gatepost_evidence::{Cause, Failure};
use tokio::net::TcpStream;
use tokio::time::{Instant, timeout_at};
use url::{Host, Url};

use crate::connection::{Connection, Route, Stream};
use crate::dns::{self, Resolver};
use crate::tls::Tls;
use crate::{Guard, Proxy, Session, Settings, dial};

#[derive(Debug, thiserror::Error)]
pub enum SetupError {
    #[error("--cacert {0}")]
    Cacert(#[from] gatepost_text::InputError),
    #[error("--cacert {} holds no certificate; give a PEM file with a BEGIN CERTIFICATE block", .0.display())]
    NoCertificate(PathBuf),
}

/// Cheap to clone. It holds no connections: those belong to a [`Session`].
#[derive(Clone)]
pub struct Client(Arc<Shared>);

struct Shared {
    settings: Settings,
    guard: Guard,
    resolver: Resolver,
    tls: Tls,
}

impl Client {
    pub fn new(settings: Settings) -> Result<Self, SetupError> {
        Ok(Self(Arc::new(Shared {
            guard: Guard::allowing(settings.allow_nets.clone()),
            resolver: Resolver::new(settings.resolvers.clone()),
            tls: Tls::trusting(settings.cacerts.iter().map(PathBuf::as_path))?,
            settings,
        })))
    }

    pub fn session(&self) -> Session {
        Session::new(self.clone())
    }

    pub fn settings(&self) -> &Settings {
        &self.0.settings
    }

    /// The name by which a robots.txt would address us.
    pub fn product_token(&self) -> &str {
        self.settings().user_agent.split(['/', ' ']).next().unwrap_or_default()
    }

    pub(crate) async fn connect(
        &self,
        url: &Url,
        deadline: Instant,
    ) -> Result<Connection, Failure> {
        let (Some(host), Some(port), "http" | "https") =
            (url.host(), url.port_or_known_default(), url.scheme())
        else {
            return Err(Failure::new(
                Cause::RedirectScheme,
                format!("{url} is not an http or https URL"),
            ));
        };
        let (host, settings) = (host.to_owned(), self.settings());
        let (dialled, port) = settings
            .connect_to
            .iter()
            .find_map(|rule| rule.apply(&host, port))
            .unwrap_or((host.clone(), port));
        let mut addresses = self.resolve(&dialled, deadline).await?;
        if settings.exempt != Some(url.origin()) {
            addresses = self.permitted(&host, addresses)?;
        }
        let is_tls = url.scheme() == "https";
        let (stream, route): (Stream, Route) = match &settings.proxy {
            None => {
                let stream =
                    connect_tcp(&format!("{host}:{port}"), &addresses, port, deadline).await?;
                let route = Route::Direct(stream.peer_addr().ok());
                (Box::new(stream), route)
            }
            Some(proxy) => {
                let address =
                    addresses.iter().find(|address| address.is_ipv4()).unwrap_or(&addresses[0]);
                let through =
                    self.through(proxy, SocketAddr::new(*address, port), is_tls, deadline);
                timeout_at(deadline, through)
                    .await
                    .map_err(|_| proxy.failure("it did not answer in time"))??
            }
        };
        if !is_tls {
            return Connection::open(stream, route, false).await;
        }
        let too_slow = |_| {
            Failure::new(
                Cause::ConnectTimeout,
                format!("{host} did not finish the TLS handshake in time"),
            )
        };
        let stream =
            timeout_at(deadline, self.0.tls.handshake(&host, stream)).await.map_err(too_slow)??;
        let is_http2 = stream.get_ref().1.alpn_protocol() == Some(b"h2");
        Connection::open(Box::new(stream), route, is_http2).await
    }

    async fn resolve(&self, host: &Host, deadline: Instant) -> Result<Vec<IpAddr>, Failure> {
        timeout_at(deadline, self.0.resolver.addresses(host))
            .await
            .map_err(|_| dns::timed_out(&host.to_string()))?
    }

    fn permitted(&self, host: &Host, addresses: Vec<IpAddr>) -> Result<Vec<IpAddr>, Failure> {
        let (permitted, refused): (Vec<IpAddr>, Vec<IpAddr>) =
            addresses.into_iter().partition(|&address| self.0.guard.permits(address));
        match refused.first() {
            Some(address) if permitted.is_empty() => Err(Failure::new(
                Cause::Guard,
                format!(
                    "{host} is at {address}, which is not a public address; --allow-net {address} permits it"
                ),
            )),
            _ => Ok(permitted),
        }
    }

    /// The proxy is the user's own choice, so the guard does not apply to it.
    async fn through(
        &self,
        proxy: &Proxy,
        target: SocketAddr,
        is_tls: bool,
        deadline: Instant,
    ) -> Result<(Stream, Route), Failure> {
        let addresses =
            self.resolve(&proxy.host, deadline).await.map_err(|failure| proxy.failure(failure))?;
        let stream = connect_tcp("it", &addresses, proxy.port, deadline)
            .await
            .map_err(|failure| proxy.failure(failure))?;
        if is_tls || proxy.is_socks {
            Ok((proxy.tunnel(stream, target).await?, Route::Tunnel))
        } else {
            // Most HTTP proxies tunnel to port 443 only.
            Ok((Box::new(stream), Route::Forwarded { authorization: proxy.authorization() }))
        }
    }
}

async fn connect_tcp(
    peer: &str,
    addresses: &[IpAddr],
    port: u16,
    deadline: Instant,
) -> Result<TcpStream, Failure> {
    let attempt = timeout_at(deadline, dial::first_to_answer(addresses, port))
        .await
        .map_err(|_| dial::timed_out(peer))?;
    attempt.map_err(|error| dial::failure(peer, addresses, &error))
}
