//! `gatepost serve`: a folder, or a sidecar in front of an origin.

mod cache;
mod convert;
mod files;
mod folder;
mod origin;
mod record;
mod reply;
mod signatures;
mod site;
mod visit;

use std::convert::Infallible;
use std::io::Write;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures_util::FutureExt;
use gatepost_crawlers::Registry;
use gatepost_metrics::Monitored;
use gatepost_net::{Client, Relay, Settings};
use gatepost_robots::UsageField;
use gatepost_text::{Input, InputError};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::graceful::GracefulShutdown;
use tokio::net::TcpListener;
use tokio::sync::Semaphore;
use url::Url;

use self::cache::Cache;
use self::folder::Folder;
use self::origin::Origin;
use self::record::{Log, Metrics};
use self::signatures::Verifier;
use self::site::{Backend, Site};
use crate::{Policy, PublishError};

const MAX_CONNECTIONS: usize = 10_000;
const MAX_HEADER_BYTES: usize = 64 << 10;
/// For a request's headers, and for an idle connection.
const HEADER_TIMEOUT: Duration = Duration::from_secs(10);
/// So that one who never reads or never finishes cannot hold a connection for ever.
const CONNECTION_LIFE: Duration = Duration::from_secs(3600);
const DRAIN_TIMEOUT: Duration = Duration::from_secs(20);
const FLUSH_EVERY: Duration = Duration::from_millis(200);
const KEY_SET_TIMEOUT: Duration = Duration::from_secs(5);

pub enum Source {
    Folder(PathBuf),
    Origin(Url),
}

pub struct ServerSettings {
    pub source: Source,
    pub listen: SocketAddr,
    /// The site's public address. Without it, each request's Host is believed.
    pub base: Option<Url>,
    pub policy: Policy,
    pub registry: Registry,
    /// For the last good copies.
    pub state_dir: PathBuf,
    pub log: Option<Box<dyn Write + Send>>,
    pub network: Settings,
    pub warn: fn(&PublishError),
}

pub struct Server {
    site: Arc<Site>,
    listener: TcpListener,
    pub address: SocketAddr,
}

impl Server {
    pub async fn bind(settings: ServerSettings) -> Result<Self, PublishError> {
        let ServerSettings {
            source,
            listen,
            base,
            policy,
            registry,
            state_dir,
            log,
            network,
            warn,
        } = settings;
        let backend = match source {
            Source::Folder(path) => Backend::Folder(Folder(
                path.canonicalize().map_err(|_| InputError::NotFound(Input::File(path)))?,
            )),
            Source::Origin(url) => {
                let settings = Settings { exempt: Some(url.origin()), ..network.clone() };
                Backend::Origin(Box::new(Origin {
                    url,
                    relay: Relay::new(Client::new(settings.clone())?),
                    settings,
                }))
            }
        };
        let any_root = Url::parse("http://site.invalid").expect("it is a URL");
        let site = Site {
            backend,
            base,
            refused_tokens: policy
                .refused_tokens(&registry)
                .into_iter()
                .map(str::to_owned)
                .collect(),
            usage: policy
                .usage
                .statement(UsageField::ContentUsage)
                .and_then(|usage| usage.parse().ok()),
            som_path: policy.som.as_ref().map(|som| som.endpoint.on(&any_root).path().to_owned()),
            policy,
            registry,
            state_dir,
            cache: Cache::new(),
            converters: Semaphore::new(std::thread::available_parallelism().map_or(1, usize::from)),
            verifier: Verifier::new(
                Client::new(Settings { timeout: KEY_SET_TIMEOUT, ..network })?.session(),
            ),
            log: log.map(Log::to),
            metrics: Metrics::default(),
            warn,
        };
        let (listener, address) = listen_on(listen).await?;
        Ok(Self { site: Arc::new(site), listener, address })
    }

    pub fn metrics(&self) -> Arc<dyn Monitored> {
        self.site.clone()
    }

    /// At `stop` it takes no new connection, and finishes the requests under way.
    pub async fn run(self, stop: impl Future<Output = ()>) {
        let Self { site, listener, .. } = self;
        let flush = || site.log.iter().for_each(Log::flush);
        let flushing = async {
            loop {
                tokio::time::sleep(FLUSH_EVERY).await;
                flush();
            }
        };
        tokio::select! {
            () = accept(listener, &site, stop) => flush(),
            () = flushing => {}
        }
    }
}

impl Monitored for Site {
    fn scrape(&self) -> String {
        self.metrics.scrape()
    }
}

async fn listen_on(address: SocketAddr) -> Result<(TcpListener, SocketAddr), PublishError> {
    let bound = TcpListener::bind(address)
        .await
        .and_then(|listener| Ok((listener.local_addr()?, listener)));
    bound
        .map(|(address, listener)| (listener, address))
        .map_err(|source| PublishError::Listen { address, source })
}

async fn accept(listener: TcpListener, site: &Arc<Site>, stop: impl Future<Output = ()>) {
    let (graceful, seats) = (GracefulShutdown::new(), Arc::new(Semaphore::new(MAX_CONNECTIONS)));
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new())
        .header_read_timeout(HEADER_TIMEOUT)
        .max_buf_size(MAX_HEADER_BYTES);
    let accepting = async {
        while let Ok(seat) = Arc::clone(&seats).acquire_owned().await {
            let Ok((stream, peer)) = listener.accept().await else {
                // Out of descriptors, most likely, which a closing connection will mend.
                tokio::time::sleep(Duration::from_millis(50)).await;
                continue;
            };
            let (site, _) = (Arc::clone(site), stream.set_nodelay(true));
            let opened = Instant::now();
            let service = service_fn(move |request| {
                let site = Arc::clone(&site);
                async move {
                    let mut response = site.handle(request, peer.ip()).await;
                    // A proxy keeps its connections, and the limit would else cut one in mid-answer.
                    if opened.elapsed() > CONNECTION_LIFE / 2 {
                        reply::append(response.headers_mut(), hyper::header::CONNECTION, "close");
                    }
                    Ok::<_, Infallible>(response)
                }
            });
            let connection = graceful.watch(http.serve_connection(TokioIo::new(stream), service));
            tokio::spawn(tokio::time::timeout(CONNECTION_LIFE, connection).map(|_| drop(seat)));
        }
    };
    tokio::select! {
        () = accepting => {}
        () = stop => {}
    }
    drop(listener);
    let _ = tokio::time::timeout(DRAIN_TIMEOUT, graceful.shutdown()).await;
}
