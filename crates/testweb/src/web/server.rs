//! The web's HTTP and HTTPS, on every address.

use std::convert::Infallible;
use std::io;
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use hyper::server::conn::http2;
use hyper::service::service_fn;
use hyper_util::rt::{TokioExecutor, TokioIo};
use rustls::ServerConfig;
use rustls::server::Acceptor;
use tokio::io::{AsyncRead, AsyncWrite, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio_rustls::LazyConfigAcceptor;

use super::World;
use super::cases::{Ask, not_found};
use super::hosts::{self, ALIAS_TARGET, Hosting, PORTAL};
use super::resolver::Allowance;
use super::texts::{llms, robots};
use super::truth::{ZONE, number_in};
use crate::Reply;
use crate::background::Background;
use crate::raw::read_head;
use crate::tls::Intermediate;

pub(super) const ISSUER_HOST: &str = "issuer.test";
const SHARED_HOST_RATE: usize = 40;

struct Server {
    world: Arc<World>,
    /// For every name without `www.`: for HTTP/1.1, and for HTTP/2.
    wildcards: [Arc<ServerConfig>; 2],
    intermediate: Intermediate,
    shared_host: Mutex<Allowance>,
}

/// One address.
struct Host {
    server: Arc<Server>,
    is_portal: bool,
    answering: AtomicUsize,
}

/// Gives the ports for HTTPS and HTTP.
pub(super) fn start(world: &Arc<World>) -> (Background, [u16; 2]) {
    let wildcard = |protocol| world.authority.server_config(&format!("*.{ZONE}"), protocol);
    let server = Arc::new(Server {
        world: Arc::clone(world),
        wildcards: ["http/1.1", "h2"].map(wildcard),
        intermediate: world.authority.intermediate(&format!("http://{ISSUER_HOST}/ca.der")),
        shared_host: Mutex::new(Allowance::per_second(SHARED_HOST_RATE)),
    });
    let (mut ports, mut listeners) = ([0; 2], Vec::new());
    for (address, has_https) in hosts::listening(&world.plan) {
        let host = Arc::new(Host {
            server: Arc::clone(&server),
            is_portal: address == PORTAL,
            answering: 0.into(),
        });
        for (port, is_tls) in
            ports.iter_mut().zip([true, false]).filter(|&(_, is_tls)| has_https || !is_tls)
        {
            let listener = listen(address, *port);
            *port = listener.local_addr().unwrap().port();
            listeners.push((listener, is_tls, Arc::clone(&host)));
        }
    }
    let accept_all = async move {
        for (listener, is_tls, host) in listeners {
            tokio::spawn(host.accept(TcpListener::from_std(listener).unwrap(), is_tls));
        }
    };
    (Background::run(accept_all), ports)
}

fn listen(address: Ipv4Addr, port: u16) -> std::net::TcpListener {
    let listener = std::net::TcpListener::bind(SocketAddr::from((address, port))).unwrap();
    listener.set_nonblocking(true).unwrap();
    listener
}

impl Host {
    async fn accept(self: Arc<Self>, listener: TcpListener, is_tls: bool) {
        while let Ok((stream, _)) = listener.accept().await {
            self.server.world.counters.connections.fetch_add(1, Relaxed);
            let (host, _) = (Arc::clone(&self), stream.set_nodelay(true));
            tokio::spawn(async move {
                if is_tls { host.serve_tls(stream).await } else { host.serve_http1(stream).await }
            });
        }
    }

    async fn serve_tls(self: Arc<Self>, stream: TcpStream) -> io::Result<()> {
        let (server, mut greeting) =
            (&self.server, LazyConfigAcceptor::new(Acceptor::default(), stream).await?);
        let name = greeting.client_hello().server_name().unwrap_or_default().to_owned();
        if name == ALIAS_TARGET {
            let config = server.world.authority.server_config(&name, "http/1.1");
            return self.serve_http1(greeting.into_stream(config).await?).await;
        }
        let (number, is_www) = number_in(&name).ok_or(io::ErrorKind::NotFound)?;
        let persona = server.world.plan.persona(number);
        let config = match persona.hosting {
            Hosting::Hanging => return hang(&mut greeting.io).await,
            Hosting::WrongCertificate => {
                server.world.authority.server_config("other.test", "http/1.1")
            }
            Hosting::MissingIntermediate => server.intermediate.server_config_without_chain(&name),
            _ if is_www => server
                .world
                .authority
                .server_config(&name, if persona.offers_http2 { "h2" } else { "http/1.1" }),
            _ => Arc::clone(&server.wildcards[usize::from(persona.offers_http2)]),
        };
        let stream = greeting.into_stream(config).await?;
        if stream.get_ref().1.alpn_protocol() != Some(b"h2") {
            return self.serve_http1(stream).await;
        }
        let service = service_fn(|request: hyper::Request<_>| {
            let (host, head) = (Arc::clone(&self), request.into_parts().0);
            async move {
                let header = |name| {
                    head.headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default()
                };
                let ask = Ask {
                    host: head.uri.host().unwrap_or_default(),
                    path: head.uri.path(),
                    accept: header("accept"),
                    cookie: header("cookie"),
                };
                Ok::<_, Infallible>(
                    host.answer(&ask).await.unwrap_or(Reply::empty(421)).into_response(),
                )
            }
        });
        http2::Builder::new(TokioExecutor::new())
            .serve_connection(TokioIo::new(stream), service)
            .await
            .map_err(io::Error::other)
    }

    /// By hand, since some cases break the protocol.
    async fn serve_http1(&self, mut stream: impl AsyncRead + AsyncWrite + Unpin) -> io::Result<()> {
        loop {
            let head = read_head(&mut stream).await;
            let header = |name: &str| {
                head.lines()
                    .filter_map(|line| line.split_once(": "))
                    .find(|(found, _)| found.eq_ignore_ascii_case(name))
                    .unwrap_or_default()
                    .1
            };
            let Some(path) = head.split(' ').nth(1) else { return Ok(()) };
            let host = header("host").split(':').next().unwrap_or_default();
            let Some(reply) = self
                .answer(&Ask { host, path, accept: header("accept"), cookie: header("cookie") })
                .await
            else {
                return hang(&mut stream).await;
            };
            let is_last = reply.is_raw;
            stream.write_all(&reply.into_http1()).await?;
            stream.flush().await?;
            if is_last {
                return Ok(());
            }
        }
    }

    /// `None` if the host hangs.
    async fn answer(&self, ask: &Ask<'_>) -> Option<Reply> {
        let portal =
            self.is_portal.then(|| Reply::html("Welcome", "Accept the terms to get online."));
        let (world, reply) = (&self.server.world, portal.or_else(|| self.server.reply_to(ask))?);
        world.counters.requests.fetch_add(1, Relaxed);
        if !world.latency().is_zero() {
            world
                .counters
                .most_at_one_address
                .fetch_max(self.answering.fetch_add(1, Relaxed) + 1, Relaxed);
            tokio::time::sleep(world.latency()).await;
            self.answering.fetch_sub(1, Relaxed);
        }
        Some(reply)
    }
}

impl Server {
    fn reply_to(&self, ask: &Ask<'_>) -> Option<Reply> {
        let Some((number, is_www)) = number_in(ask.host) else {
            return Some(match (ask.host, ask.path) {
                (ALIAS_TARGET, "/robots.txt") => Reply::text(robots(ALIAS_TARGET)),
                (ALIAS_TARGET, "/llms.txt") => Reply::text(llms(ALIAS_TARGET)),
                (ALIAS_TARGET, _) => not_found(ask),
                _ => Reply::typed("application/pkix-cert", self.intermediate.der()),
            });
        };
        let persona = self.world.plan.persona(number);
        Some(match (persona.hosting, ask.path) {
            (Hosting::Hanging, _) => return None,
            (Hosting::Shared, _) if !self.shared_host.lock().unwrap().take() => {
                self.world.counters.rate_limited.fetch_add(1, Relaxed);
                Reply::empty(429).header("retry-after", "1")
            }
            (Hosting::RedirectsToWww, path) if !is_www => {
                Reply::redirect(301, &format!("https://www.{}{path}", ask.host))
            }
            (Hosting::DropsPaths, _) if !is_www => {
                Reply::redirect(301, &format!("https://www.{}/", ask.host))
            }
            (Hosting::Alias, path) => {
                Reply::redirect(301, &format!("https://{ALIAS_TARGET}{path}"))
            }
            (_, "/robots.txt") => (persona.robots.answer)(ask),
            (_, "/llms.txt") => (persona.llms.answer)(ask),
            _ => (persona.llms.elsewhere)(ask),
        })
    }
}

/// Says nothing until the client leaves.
async fn hang(stream: &mut (impl AsyncRead + Unpin)) -> io::Result<()> {
    tokio::io::copy(stream, &mut tokio::io::sink()).await.map(drop)
}
