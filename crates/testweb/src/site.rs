//! A site that answers by a table of paths and records what it is asked.

use std::collections::HashMap;
use std::convert::Infallible;
use std::net::SocketAddr;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex};

use bytes::Bytes;
use http_body_util::{BodyExt, Collected, Full};
use hyper::server::conn::{http1, http2};
use hyper::{HeaderMap, Request, Response, body::Incoming, service::service_fn};
use hyper_util::rt::{TokioExecutor, TokioIo};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio_rustls::TlsAcceptor;

use crate::background::Background;
use crate::{Authority, Reply};

/// A request that a site received.
#[derive(Clone, Debug)]
pub struct Seen {
    pub method: String,
    /// With the query.
    pub path: String,
    pub body: Bytes,
    headers: HeaderMap,
}

impl Seen {
    /// Empty if it was not sent.
    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default()
    }
}

type Handler = Box<dyn Fn(&Seen) -> Reply + Send + Sync>;

#[must_use]
pub struct SiteBuilder {
    host: String,
    routes: HashMap<String, Handler>,
    otherwise: Handler,
    tls: Option<TlsAcceptor>,
    is_http2: bool,
}

impl SiteBuilder {
    pub fn at(self, path: &str, reply: Reply) -> Self {
        self.handle(path, move |_| reply.clone())
    }

    pub fn handle(
        mut self,
        path: &str,
        handler: impl Fn(&Seen) -> Reply + Send + Sync + 'static,
    ) -> Self {
        self.routes.insert(path.to_owned(), Box::new(handler));
        self
    }

    /// Answers every other path, in place of a 404.
    pub fn otherwise(self, handler: impl Fn(&Seen) -> Reply + Send + Sync + 'static) -> Self {
        Self { otherwise: Box::new(handler), ..self }
    }

    pub fn https(self, authority: &Authority) -> Self {
        Self { tls: Some(authority.acceptor(&self.host, "http/1.1")), ..self }
    }

    pub fn http2(self, authority: &Authority) -> Self {
        Self { tls: Some(authority.acceptor(&self.host, "h2")), is_http2: true, ..self }
    }

    pub fn start(self) -> Site {
        let state = Arc::new(State {
            plan: self,
            seen: Mutex::default(),
            connections: 0.into(),
            in_flight: 0.into(),
            most_in_flight: 0.into(),
        });
        let shared = Arc::clone(&state);
        let (_server, address) = Background::accept(move |stream| {
            let state = Arc::clone(&shared);
            state.connections.fetch_add(1, SeqCst);
            async move {
                match &state.plan.tls {
                    None => state.serve(stream).await,
                    Some(tls) if let Ok(stream) = tls.accept(stream).await => {
                        state.serve(stream).await
                    }
                    Some(_) => {}
                }
            }
        });
        Site { address, state, _server }
    }
}

struct State {
    plan: SiteBuilder,
    seen: Mutex<Vec<Seen>>,
    connections: AtomicUsize,
    in_flight: AtomicUsize,
    most_in_flight: AtomicUsize,
}

impl State {
    async fn serve(self: &Arc<Self>, stream: impl AsyncRead + AsyncWrite + Unpin) {
        let service = service_fn(|request| Arc::clone(self).answer(request));
        let _ = if self.plan.is_http2 {
            http2::Builder::new(TokioExecutor::new())
                .serve_connection(TokioIo::new(stream), service)
                .await
        } else {
            http1::Builder::new().serve_connection(TokioIo::new(stream), service).await
        };
    }

    async fn answer(
        self: Arc<Self>,
        request: Request<Incoming>,
    ) -> Result<Response<Full<Bytes>>, Infallible> {
        let path = request.uri().path_and_query().map(ToString::to_string).unwrap_or_default();
        let (head, body) = request.into_parts();
        let body = body.collect().await.map(Collected::to_bytes).unwrap_or_default();
        let seen = Seen { method: head.method.to_string(), path, body, headers: head.headers };
        let reply = self.plan.routes.get(&seen.path).unwrap_or(&self.plan.otherwise)(&seen);
        self.seen.lock().unwrap().push(seen);
        if !reply.delay.is_zero() {
            self.most_in_flight.fetch_max(self.in_flight.fetch_add(1, SeqCst) + 1, SeqCst);
            tokio::time::sleep(reply.delay).await;
            self.in_flight.fetch_sub(1, SeqCst);
        }
        Ok(reply.into_response())
    }
}

pub struct Site {
    pub address: SocketAddr,
    state: Arc<State>,
    _server: Background,
}

impl Site {
    /// A site that answers 404 to everything, over plain HTTP.
    pub fn named(host: &str) -> SiteBuilder {
        let not_found = |_: &Seen| Reply::html("Not Found", "<h1>Not Found</h1>").status(404);
        SiteBuilder {
            host: host.to_owned(),
            routes: HashMap::new(),
            otherwise: Box::new(not_found),
            tls: None,
            is_http2: false,
        }
    }

    /// On the scheme's default port, which [`Self::connect_to`] maps to the real one.
    pub fn url(&self, path: &str) -> String {
        format!(
            "{}://{}{path}",
            if self.state.plan.tls.is_some() { "https" } else { "http" },
            self.state.plan.host
        )
    }

    /// The value for `--connect-to` that leads this site's name here.
    pub fn connect_to(&self) -> String {
        format!(
            "{}:{}:{}",
            self.state.plan.host,
            if self.state.plan.tls.is_some() { 443 } else { 80 },
            self.address
        )
    }

    pub fn seen(&self) -> Vec<Seen> {
        self.state.seen.lock().unwrap().clone()
    }

    /// Each request as `GET /path`.
    pub fn requests(&self) -> Vec<String> {
        self.seen().iter().map(|seen| format!("{} {}", seen.method, seen.path)).collect()
    }

    pub fn connections(&self) -> usize {
        self.state.connections.load(SeqCst)
    }

    /// The most delayed replies that were pending at once.
    pub fn most_in_flight(&self) -> usize {
        self.state.most_in_flight.load(SeqCst)
    }
}
