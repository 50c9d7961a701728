//! Forwards a visitor's request to the origin behind `serve`, and streams both bodies.

use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};

use futures_util::FutureExt;
use gatepost_evidence::{Cause, Failure};
use http_body_util::BodyExt;
use hyper::body::{Body, Bytes, Frame, Incoming, SizeHint};
use hyper::header::HeaderMap;
use hyper::{Method, Response};
use tokio::sync::oneshot;
use tokio::time::{Instant, sleep};
use url::{Origin, Url};

use crate::Client;
use crate::connection::{Connection, RelayedBody};
use crate::pool::Pool;

pub struct Relay {
    client: Client,
    pool: Arc<Pool>,
}

impl Relay {
    pub fn new(client: Client) -> Self {
        Self { client, pool: Arc::default() }
    }

    /// Follows no redirect. The timeout runs from the end of the upload to the response's headers.
    pub async fn send(
        &self,
        method: Method,
        url: &Url,
        headers: &HeaderMap,
        mut body: Option<RelayedBody>,
    ) -> Result<Response<RelayedBody>, Failure> {
        let deadline = Instant::now() + self.client.settings().timeout;
        // An idle connection may have closed, so only a request that can be sent twice reuses one.
        let is_repeatable = body.is_none() && method.is_idempotent();
        let mut idle = if is_repeatable { self.pool.take(&url.origin()) } else { None };
        loop {
            let is_fresh = idle.is_none();
            let mut connection = match idle.take() {
                Some(connection) => connection,
                None => self.client.connect(url, None, deadline).await?,
            };
            let (upload, uploaded) = with_drop_signal(body.take());
            let overdue = uploaded.then(|()| sleep(self.client.settings().timeout));
            let sent = tokio::select! {
                sent = connection.send(method.clone(), url, headers, upload) => sent,
                () = overdue => return Err(Failure::new(Cause::Timeout, "the origin did not answer in time")),
            };
            match sent {
                Ok(response) => {
                    let lease = Some((Arc::clone(&self.pool), url.origin(), connection));
                    let leased = |incoming| PooledBody { incoming, has_ended: false, lease };
                    return Ok(response.map(leased).map(RelayedBody::new));
                }
                Err(failure) if is_fresh => return Err(failure),
                Err(_) => self.pool.discard(&connection),
            }
        }
    }
}

/// Also returns a future that ends when hyper drops the body.
fn with_drop_signal(body: Option<RelayedBody>) -> (RelayedBody, impl Future<Output = ()>) {
    let (held, released) = oneshot::channel::<()>();
    let body = body.map(|body| {
        body.map_err(move |error| {
            let _ = &held;
            error
        })
    });
    (body.map(RelayedBody::new).unwrap_or_default(), released.map(drop))
}

/// A response body that returns its connection to the pool if it was read to its end.
struct PooledBody {
    incoming: Incoming,
    has_ended: bool,
    lease: Option<(Arc<Pool>, Origin, Connection)>,
}

impl Body for PooledBody {
    type Data = Bytes;
    type Error = Box<dyn std::error::Error + Send + Sync>;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, Self::Error>>> {
        let frame = Pin::new(&mut self.incoming).poll_frame(context);
        self.has_ended = matches!(frame, Poll::Ready(None));
        frame.map_err(Into::into)
    }

    fn size_hint(&self) -> SizeHint {
        self.incoming.size_hint()
    }
}

impl Drop for PooledBody {
    fn drop(&mut self) {
        let has_ended = self.has_ended || self.incoming.is_end_stream();
        if has_ended && let Some((pool, origin, connection)) = self.lease.take() {
            pool.put(origin, connection);
        }
    }
}
