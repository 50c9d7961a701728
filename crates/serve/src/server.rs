//! Starts the server, accepts its connections, and shuts it down gracefully.

use std::convert::Infallible;
use std::io::{self, Write};
use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use gatepost_crawlers::Registry;
use gatepost_metrics::Monitored;
use gatepost_net::{Settings, SetupError};
use gatepost_publish::SitePolicy;
use gatepost_site::Folder;
use hyper::header::CONNECTION;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::graceful::GracefulShutdown;
use tokio::net::TcpListener;
use tokio::sync::Semaphore;
use url::Url;

use crate::access_log::AccessLog;
use crate::backend::Backend;
use crate::cache::ReplyCache;
use crate::handler::Handler;
use crate::metrics::Metrics;
use crate::origin::OriginServer;
use crate::reply::append_header;
use crate::signatures::SignatureVerifier;
use crate::state::ServerState;

const MAX_CONNECTIONS: usize = 10_000;
const MAX_HEADER_BYTES: usize = 64 << 10;
/// How long a client may take to send a request's headers. It also closes idle connections.
const HEADER_TIMEOUT: Duration = Duration::from_secs(10);
/// Without this limit, a client that stops reading could hold a connection for ever.
const MAX_CONNECTION_AGE: Duration = Duration::from_secs(3600);
/// How long requests under way may take to finish at shutdown.
const SHUTDOWN_TIMEOUT: Duration = Duration::from_secs(20);
const LOG_FLUSH_INTERVAL: Duration = Duration::from_millis(200);

#[derive(Debug, thiserror::Error)]
pub enum ServeError {
    #[error("{} is no folder; name the one that your site was built into", .0.display())]
    NotAFolder(PathBuf),
    #[error("cannot listen on {address} ({source}); name a free port")]
    Listen { address: SocketAddr, source: io::Error },
    #[error(transparent)]
    Setup(#[from] SetupError),
}

pub enum SiteLocation {
    /// The folder of a built site.
    Folder(PathBuf),
    /// Another server, in front of which this one is a sidecar.
    Origin(Url),
}

pub struct ServerSettings {
    pub site: SiteLocation,
    pub listen: SocketAddr,
    /// The site's public URL. Without it, each request's `Host` header is trusted.
    pub base: Option<Url>,
    pub policy: SitePolicy,
    pub registry: Registry,
    /// The folder for the last good copies of the origin's robots.txt and llms.txt.
    pub state_dir: PathBuf,
    pub access_log: Option<Box<dyn Write + Send>>,
    /// The server's own files, such as its settings and its log. They are not served even if they lie in the folder.
    pub private_files: Vec<PathBuf>,
    /// For requests to the origin, and for signers' key sets.
    pub network: Settings,
}

pub struct Server {
    handler: Arc<Handler>,
    listener: TcpListener,
    address: SocketAddr,
}

impl Server {
    pub async fn bind(settings: ServerSettings) -> Result<Self, ServeError> {
        let ServerSettings {
            site,
            listen,
            base,
            policy,
            registry,
            state_dir,
            access_log,
            private_files,
            network,
        } = settings;
        let backend = match site {
            SiteLocation::Folder(path) if path.is_dir() => {
                Backend::Folder(Folder::new(&path, "/").hiding(&private_files))
            }
            SiteLocation::Folder(path) => return Err(ServeError::NotAFolder(path)),
            SiteLocation::Origin(url) => Backend::Origin(OriginServer::new(url, &network)?.into()),
        };
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let state = ServerState {
            backend,
            policy,
            registry,
            state_dir,
            cache: ReplyCache::new(),
            conversion_permits: Semaphore::new(cores),
            metrics: Metrics::default(),
        };
        let verifier = SignatureVerifier::new(network)?;
        let handler = Arc::new(Handler::new(state, base, verifier, access_log.map(AccessLog::new)));
        let cannot_listen = |source| ServeError::Listen { address: listen, source };
        let listener = TcpListener::bind(listen).await.map_err(cannot_listen)?;
        Ok(Self { handler, address: listener.local_addr().map_err(cannot_listen)?, listener })
    }

    pub fn metrics(&self) -> Arc<dyn Monitored> {
        self.handler.clone()
    }

    /// Serves until `stop` completes. Then it accepts no new connection, and finishes the requests
    /// that are under way.
    pub async fn run(self, stop: impl Future<Output = ()>) {
        let Self { handler, listener, address } = self;
        tracing::info!("serving at http://{address}");
        let flush_log = || handler.log.iter().for_each(AccessLog::flush);
        let flushing = async {
            loop {
                tokio::time::sleep(LOG_FLUSH_INTERVAL).await;
                flush_log();
            }
        };
        let serving = async {
            let connections = GracefulShutdown::new();
            tokio::select! {
                () = accept_connections(listener, &handler, &connections) => {}
                () = stop => {}
            }
            let _ = tokio::time::timeout(SHUTDOWN_TIMEOUT, connections.shutdown()).await;
        };
        tokio::select! {
            () = serving => flush_log(),
            () = flushing => {}
        }
    }
}

fn accept_connections<'a>(
    listener: TcpListener,
    handler: &'a Arc<Handler>,
    connections: &'a GracefulShutdown,
) -> BoxFuture<'a, ()> {
    Box::pin(async move {
        let permits = Arc::new(Semaphore::new(MAX_CONNECTIONS));
        let mut http = http1::Builder::new();
        http.timer(TokioTimer::new())
            .header_read_timeout(HEADER_TIMEOUT)
            .max_buf_size(MAX_HEADER_BYTES);
        while let Ok(permit) = Arc::clone(&permits).acquire_owned().await {
            let Ok((stream, peer)) = listener.accept().await else {
                // The process is most likely out of file descriptors until a connection closes.
                tokio::time::sleep(Duration::from_millis(50)).await;
                continue;
            };
            let _ = stream.set_nodelay(true);
            let (handler, opened) = (Arc::clone(handler), Instant::now());
            let service = service_fn(move |request| {
                let handler = Arc::clone(&handler);
                async move {
                    let mut response = handler.handle(request, peer.ip()).await;
                    // A proxy reuses its connections. Asking it to close at half the age limit keeps
                    // that limit from cutting off a response.
                    if opened.elapsed() > MAX_CONNECTION_AGE / 2 {
                        append_header(response.headers_mut(), CONNECTION, "close");
                    }
                    Ok::<_, Infallible>(response)
                }
            });
            let connection =
                connections.watch(http.serve_connection(TokioIo::new(stream), service));
            tokio::spawn(
                tokio::time::timeout(MAX_CONNECTION_AGE, connection).map(|_| drop(permit)),
            );
        }
    })
}
