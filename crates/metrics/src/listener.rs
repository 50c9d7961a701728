//! An HTTP listener for `/metrics`, `/healthz` and `/readyz`.

use std::convert::Infallible;
use std::future::ready;
use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use http_body_util::Full;
use hyper::body::{Bytes, Incoming};
use hyper::header::{CONTENT_TYPE, HeaderValue};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Request, Response, StatusCode};
use hyper_util::rt::TokioIo;
use tokio::net::TcpListener;
use tokio::sync::Semaphore;

const MAX_CONNECTIONS: usize = 8;
const CONNECTION_TIMEOUT: Duration = Duration::from_secs(5);

pub trait Monitored: Send + Sync + 'static {
    /// Returns the job's metrics in Prometheus's text format.
    fn scrape(&self) -> String;

    /// Fails, with the reason, if the process should be restarted. `/healthz` reports it.
    fn liveness(&self) -> Result<(), &'static str> {
        Ok(())
    }

    /// Fails, with the reason, if the job cannot work at the moment. `/readyz` reports it.
    fn readiness(&self) -> Result<(), &'static str> {
        Ok(())
    }
}

#[derive(Debug, thiserror::Error)]
#[error("cannot serve metrics on {address} ({source}); name a free port with --metrics")]
pub struct ListenError {
    address: SocketAddr,
    source: io::Error,
}

/// Serves on its own thread until the process ends. Returns the bound address, useful for port 0.
pub fn listen(address: SocketAddr, job: Arc<dyn Monitored>) -> Result<SocketAddr, ListenError> {
    let start = || {
        let listener = std::net::TcpListener::bind(address)?;
        listener.set_nonblocking(true)?;
        let bound = listener.local_addr()?;
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        std::thread::spawn(move || runtime.block_on(accept(listener, job)));
        Ok(bound)
    };
    start().map_err(|source| ListenError { address, source })
}

async fn accept(listener: std::net::TcpListener, job: Arc<dyn Monitored>) {
    let Ok(listener) = TcpListener::from_std(listener) else { return };
    let permits = Arc::new(Semaphore::new(MAX_CONNECTIONS));
    while let Ok(permit) = Arc::clone(&permits).acquire_owned().await {
        let Ok((stream, _)) = listener.accept().await else {
            tokio::time::sleep(Duration::from_millis(100)).await;
            continue;
        };
        let job = Arc::clone(&job);
        tokio::spawn(async move {
            let service =
                service_fn(|request| ready(Ok::<_, Infallible>(respond(&*job, &request))));
            let stream = TokioIo::new(stream);
            let connection =
                http1::Builder::new().keep_alive(false).serve_connection(stream, service);
            let _ = tokio::time::timeout(CONNECTION_TIMEOUT, connection).await;
            drop(permit);
        });
    }
}

fn respond(job: &dyn Monitored, request: &Request<Incoming>) -> Response<Full<Bytes>> {
    let health = |check: Result<(), &str>| match check {
        Err(problem) => (StatusCode::SERVICE_UNAVAILABLE, format!("{problem}\n")),
        Ok(()) => (StatusCode::OK, "ok\n".to_owned()),
    };
    let (status, body) = match request.uri().path() {
        "/metrics" => (StatusCode::OK, job.scrape()),
        "/healthz" => health(job.liveness()),
        "/readyz" => health(job.liveness().and(job.readiness())),
        _ => (StatusCode::NOT_FOUND, "try /metrics, /healthz or /readyz\n".to_owned()),
    };
    let mut response = Response::new(body.into());
    *response.status_mut() = status;
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(prometheus::TEXT_FORMAT));
    response
}
