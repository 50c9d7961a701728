//! What all requests share, and the steps from a URL to a connection.

use std::net::{IpAddr, SocketAddr};
use std::path::PathBuf;
use std::sync::Arc;

use futures_util::future::BoxFuture;
use gatepost_evidence::{Cause, Failure, Request};
use tokio::net::TcpStream;
use tokio::time::{Instant, timeout_at};
use url::{Host, Url};

use crate::connection::{Connection, Route, Stream};
use crate::dns::{self, Resolver};
use crate::issuers::{MAX_CERTIFICATE_BYTES, MAX_MISSING};
use crate::program::Launcher;
use crate::tls::{Refusal, Tls};
use crate::{Gate, Guard, Proxy, Session, Settings, dial};

#[derive(Debug, thiserror::Error)]
pub enum SetupError {
    #[error("root certificates: {0}")]
    Cacert(#[from] gatepost_files::InputError),
    #[error("{} holds no root certificate; give a PEM file with a BEGIN CERTIFICATE block", .0.display())]
    NoCertificate(PathBuf),
    #[error(
        "cannot hand the root certificates to the other client ({0}); set TMPDIR to a folder that may be written"
    )]
    Bundle(std::io::Error),
    #[error("{} {problem}; install curl, or name a compatible program with --client", path.display())]
    Program { path: PathBuf, problem: String },
}

/// Cheap to clone. It holds no connections: those belong to a [`Session`].
#[derive(Clone)]
pub struct Client(Arc<Shared>);

struct Shared {
    settings: Settings,
    guard: Guard,
    resolver: Resolver,
    tls: Tls,
    launcher: Option<Launcher>,
}

/// The addresses that may be dialled for a host, past the guard. Never empty.
#[derive(Clone, Debug)]
pub struct Checked(Vec<IpAddr>);

impl Checked {
    pub fn all(&self) -> &[IpAddr] {
        &self.0
    }

    /// One that stands for them all, in whatever order DNS gives them.
    pub fn lowest(&self) -> IpAddr {
        self.0.iter().copied().fold(self.0[0], IpAddr::min)
    }
}

impl Client {
    pub fn new(settings: Settings) -> Result<Self, SetupError> {
        Ok(Self(Arc::new(Shared {
            guard: Guard::allowing(settings.allow_nets.clone()),
            resolver: Resolver::new(&settings),
            tls: Tls::trusting(
                settings.cacerts.iter().map(PathBuf::as_path),
                settings.completes_chains,
            )?,
            launcher: settings
                .program
                .as_ref()
                .map(|program| Launcher::new(program, &settings))
                .transpose()?,
            settings,
        })))
    }

    pub fn session(&self) -> Session {
        Session::new(self.clone())
    }

    pub fn settings(&self) -> &Settings {
        &self.0.settings
    }

    /// Of the program that makes the requests, if another one does.
    pub async fn program_version(&self) -> Result<Option<String>, SetupError> {
        match self.launcher() {
            Some(launcher) => launcher.version().await.map(Some),
            None => Ok(None),
        }
    }

    pub(crate) fn launcher(&self) -> Option<&Launcher> {
        self.0.launcher.as_ref()
    }

    /// The name by which a robots.txt would address us.
    pub fn product_token(&self) -> &str {
        self.settings().user_agent.split(['/', ' ']).next().unwrap_or_default()
    }

    /// The host and port at which `url` is reached, after `--connect-to`.
    pub fn dialled(&self, url: &Url) -> Result<(Host, u16), Failure> {
        let (host, port) = authority(url)?;
        Ok(self
            .settings()
            .connect_to
            .iter()
            .find_map(|rule| rule.apply(&host, port))
            .unwrap_or((host, port)))
    }

    /// It may wait its turn among other look-ups for longer than the timeout.
    pub async fn look_up(&self, host: &Host) -> Result<Checked, Failure> {
        let permitted = self.permitted(host, self.resolve(host).await?)?;
        Ok(Checked(dial::candidates(&permitted).collect()))
    }

    /// Forward-confirmed reverse DNS. A failure leaves the question open.
    pub async fn has_name_under(
        &self,
        address: IpAddr,
        domains: &[String],
    ) -> Result<bool, Failure> {
        self.0.resolver.has_name_under(address, domains).await
    }

    pub(crate) async fn connect(
        &self,
        url: &Url,
        known: Option<&Checked>,
        deadline: Instant,
    ) -> Result<Connection, Failure> {
        let (host, mut issuers_fetched) = (authority(url)?.0, 0);
        let too_slow = |_| {
            Failure::new(
                Cause::ConnectTimeout,
                format!("{host} did not finish the TLS handshake in time"),
            )
        };
        loop {
            let (stream, route) = self.open_stream(url, known, deadline).await?;
            if url.scheme() != "https" {
                return Connection::open(stream, route, false).await;
            }
            match timeout_at(deadline, self.0.tls.handshake(&host, stream))
                .await
                .map_err(too_slow)?
            {
                Ok(stream) => {
                    let is_http2 = stream.get_ref().1.alpn_protocol() == Some(b"h2");
                    return Connection::open(Box::new(stream), route, is_http2).await;
                }
                Err(Refusal { missing_issuer: Some(url), failure })
                    if issuers_fetched < MAX_MISSING =>
                {
                    timeout_at(deadline, self.fetch_issuer(url))
                        .await
                        .ok()
                        .flatten()
                        .ok_or(failure)?;
                    issuers_fetched += 1;
                }
                Err(refusal) => return Err(refusal.failure),
            }
        }
    }

    /// Through the guard, as any request. Boxed by name, since it comes back to `connect`.
    fn fetch_issuer(&self, url: Url) -> BoxFuture<'_, Option<()>> {
        Box::pin(async move {
            let exchange = self
                .session()
                .fetch(Request::get(url.clone(), MAX_CERTIFICATE_BYTES), &PlainOnly)
                .await;
            self.0.tls.add_issuer(url, &exchange.success()?.body);
            Some(())
        })
    }

    pub(crate) async fn open_stream(
        &self,
        url: &Url,
        known: Option<&Checked>,
        deadline: Instant,
    ) -> Result<(Stream, Route), Failure> {
        let (host, (dialled, port)) = (authority(url)?.0, self.dialled(url)?);
        let addresses = match known {
            Some(Checked(addresses)) => addresses.clone(),
            None if self.settings().exempt == Some(url.origin()) => {
                self.resolve_by(deadline, &dialled).await?
            }
            None => self.permitted(&host, self.resolve_by(deadline, &dialled).await?)?,
        };
        let Some(proxy) = &self.settings().proxy else {
            let stream = connect_tcp(&format!("{host}:{port}"), &addresses, port, deadline).await?;
            let route = Route::Direct(stream.peer_addr().ok());
            return Ok((Box::new(stream), route));
        };
        let address = addresses.iter().find(|address| address.is_ipv4()).unwrap_or(&addresses[0]);
        let through =
            self.through(proxy, SocketAddr::new(*address, port), url.scheme() == "https", deadline);
        timeout_at(deadline, through)
            .await
            .map_err(|_| proxy.failure("it did not answer in time"))?
    }

    pub(crate) async fn resolve(&self, host: &Host) -> Result<Vec<IpAddr>, Failure> {
        self.0.resolver.addresses(host).await
    }

    async fn resolve_by(&self, deadline: Instant, host: &Host) -> Result<Vec<IpAddr>, Failure> {
        timeout_at(deadline, self.resolve(host))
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
                    "{host} is at {address}, which is not a public address; allow that address if you mean to reach it"
                ),
            ).with_flag(format!("--allow-net {address}"))),
            _ => Ok(permitted),
        }
    }

    /// The proxy is the user's own choice, so the guard does not apply to it.
    pub(crate) async fn reach(
        &self,
        proxy: &Proxy,
        deadline: Instant,
    ) -> Result<TcpStream, Failure> {
        let blame = |failure: Failure| {
            if failure.cause == Cause::Local { failure } else { proxy.failure(failure) }
        };
        let addresses = self.resolve_by(deadline, &proxy.host).await.map_err(blame)?;
        connect_tcp("it", &addresses, proxy.port, deadline).await.map_err(blame)
    }

    async fn through(
        &self,
        proxy: &Proxy,
        target: SocketAddr,
        is_tls: bool,
        deadline: Instant,
    ) -> Result<(Stream, Route), Failure> {
        let stream = self.reach(proxy, deadline).await?;
        if is_tls || proxy.is_socks {
            Ok((proxy.tunnel(stream, target).await?, Route::Tunnel))
        } else {
            // Most HTTP proxies tunnel to port 443 only.
            Ok((Box::new(stream), Route::Forwarded { authorization: proxy.authorization() }))
        }
    }
}

/// Keeps the request for an issuer from TLS, where it could need an issuer itself.
struct PlainOnly;

impl Gate for PlainOnly {
    type Permit = ();

    async fn admit(&self, url: &Url) -> Result<(), Failure> {
        (url.scheme() == "http")
            .then_some(())
            .ok_or_else(|| Failure::new(Cause::RedirectScheme, "an issuer is fetched over http"))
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
    let attempt = timeout_at(deadline, dial::first_to_answer(addresses, port))
        .await
        .map_err(|_| dial::timed_out(peer))?;
    attempt.map_err(|error| dial::failure(peer, addresses, &error))
}
