//! Makes a request, with its redirects and retries, and records it as an exchange.

use std::time::SystemTime;

use gatepost_evidence::{
    BodyEnd, Cause, Exchange, Failure, FileKind, Hop, Method, Probe, Request, Response,
};
use hyper::body::Incoming;
use hyper::header::{self, HeaderMap, HeaderValue};
use tokio::time::{Instant, timeout_at};
use url::Url;

use crate::body::{self, Body};
use crate::connection::{Connection, RelayedBody};
use crate::hop::{HopRequest, HopResponse, decode_headers};
use crate::pool::Pool;
use crate::program::ExternalClient;
use crate::redirect::{self, RedirectChain};
use crate::{Client, Gate, retry};

/// A session's requests share connections. Dropping it closes them.
pub struct Session {
    client: Client,
    pool: Pool,
}

impl Client {
    pub fn session(&self) -> Session {
        Session { client: self.clone(), pool: Pool::default() }
    }
}

impl Session {
    pub fn client(&self) -> &Client {
        &self.client
    }

    /// Requests a file and, if it looks present, a random name beside it to detect a catch-all.
    pub async fn probe(&self, kind: FileKind, url: Url, gate: &impl Gate) -> Probe {
        let mut probe = Probe::new(kind, self.fetch(Probe::request(url), gate).await);
        if probe.needs_control() {
            probe.control = Some(self.fetch(control_request(&probe.file.request), gate).await);
        }
        probe
    }

    /// Never fails, since any failure is part of the exchange.
    pub async fn fetch(&self, request: Request, gate: &impl Gate) -> Exchange {
        let mut exchange = self.attempt(request, gate).await;
        for retries_made in 0..self.client.settings().retries {
            let Some(pause) = retry::pause_after(&exchange, retries_made) else { break };
            tokio::time::sleep(pause).await;
            let again = self.attempt(exchange.request.clone(), gate).await;
            // A retry that got no response does not replace an attempt that got one.
            if again.response.is_some() || exchange.response.is_none() {
                exchange = again;
            }
        }
        exchange
    }

    /// Makes the request once, with no retry.
    pub async fn attempt(&self, request: Request, gate: &impl Gate) -> Exchange {
        let mut exchange = Exchange::begun(request, SystemTime::now());
        exchange.failure = self.follow_redirects(&mut exchange, gate).await.err();
        gate.observe(&exchange, retry::pause_after(&exchange, 0));
        exchange
    }

    async fn follow_redirects<G: Gate>(
        &self,
        exchange: &mut Exchange,
        gate: &G,
    ) -> Result<(), Failure> {
        let (mut url, mut chain) = (exchange.request.url.clone(), RedirectChain::default());
        loop {
            let permit = gate.admit(&url).await?;
            let started = Instant::now();
            let deadline =
                started + self.client.settings().timeout.saturating_sub(exchange.elapsed);
            let (cookie, addresses) = (chain.cookie_for(&url), G::addresses(&permit));
            let request = &exchange.request;
            let hop =
                HopRequest { request, url: &url, cookie: cookie.as_ref(), addresses, deadline };
            let answer = self.fetch_hop(hop, gate).await;
            exchange.elapsed += started.elapsed();
            drop(permit);
            let HopResponse { response, raw_headers, body_failure } =
                answer.inspect_err(|failure| tracing::debug!(%url, "request failed: {failure}"))?;
            let (bytes, took) = (response.body.len(), started.elapsed());
            tracing::debug!(%url, status = response.status, bytes, ?took, "response");
            let status = exchange.response.insert(response).status;
            if !redirect::is_redirect(status) {
                return body_failure.map_or(Ok(()), Err);
            }
            let target = redirect::target(&url, &raw_headers);
            exchange.hops.push(Hop { url: url.clone(), status, target: target.clone() });
            url = chain.follow(&url, &raw_headers, target)?;
        }
    }

    async fn fetch_hop(
        &self,
        hop: HopRequest<'_>,
        gate: &impl Gate,
    ) -> Result<HopResponse, Failure> {
        if let Some(external) = self.client.external() {
            return Box::pin(self.fetch_hop_with(external, hop, gate)).await;
        }
        let HopRequest { request, url, deadline, .. } = hop;
        let (connection, response) = self.send(hop, &self.headers_for(hop)).await?;

        let (head, incoming) = response.into_parts();
        let status = head.status.as_u16();
        let headers = decode_headers(&head.headers);
        // A redirect's body is read only to keep the connection, which is not worth a wait.
        let soon = redirect::is_redirect(status).then(|| Instant::now() + redirect::BODY_WAIT);
        let body_deadline = soon.map_or(deadline, |soon| soon.min(deadline));
        let body = Body::read(incoming, &headers, request.max_bytes, body_deadline, gate).await;
        let address = connection.address();
        if body.end == BodyEnd::Complete && !connection.is_shared() {
            self.pool.put(url.origin(), connection);
        }
        let Body { bytes, end, failure } =
            body.decompressed(&headers, request.max_bytes, gate).await;
        let response = Response { url: url.clone(), address, status, headers, body: bytes, end };
        Ok(HopResponse { response, raw_headers: head.headers, body_failure: failure })
    }

    async fn fetch_hop_with(
        &self,
        external: &ExternalClient,
        hop: HopRequest<'_>,
        gate: &impl Gate,
    ) -> Result<HopResponse, Failure> {
        let target = self.client.connect_target(hop.url)?;
        match hop.addresses {
            Some(addresses) => external.send(hop, addresses, target, gate).await,
            None => external.send(hop, &self.client.look_up(hop.url).await?, target, gate).await,
        }
    }

    fn headers_for(&self, hop: HopRequest<'_>) -> HeaderMap {
        let (settings, mut headers) = (self.client.settings(), HeaderMap::new());
        let user_agent = hop.request.user_agent.as_ref().unwrap_or(&settings.user_agent);
        headers.extend(user_agent.parse().map(|value| (header::USER_AGENT, value)));
        headers.insert(header::ACCEPT, HeaderValue::from_static(hop.request.accept));
        headers.insert(header::ACCEPT_ENCODING, HeaderValue::from_static(body::ACCEPT_ENCODING));
        headers.extend(hop.cookie.map(|value| (header::COOKIE, value.clone())));
        if let Some(known) = hop.request.validators.as_ref().filter(|it| it.url == *hop.url) {
            let conditions = [
                (header::IF_NONE_MATCH, &known.etag),
                (header::IF_MODIFIED_SINCE, &known.last_modified),
            ];
            let parsed =
                |(name, value): (_, &Option<String>)| Some((name, value.as_ref()?.parse().ok()?));
            headers.extend(conditions.into_iter().filter_map(parsed));
        }
        settings.headers.apply(hop.url, &mut headers);
        for (name, value) in settings.signer.iter().flat_map(|it| it.headers_for(hop.url)) {
            headers
                .extend(value.parse().map(|value| (header::HeaderName::from_static(name), value)));
        }
        headers
    }

    async fn send(
        &self,
        HopRequest { request, url, addresses, deadline, .. }: HopRequest<'_>,
        headers: &HeaderMap,
    ) -> Result<(Connection, hyper::Response<Incoming>), Failure> {
        let method =
            if request.method == Method::Head { hyper::Method::HEAD } else { hyper::Method::GET };
        let (mut idle, mut has_fallen_back) = (self.pool.take(&url.origin()), false);
        loop {
            let is_fresh = idle.is_none();
            let mut connection = match idle.take() {
                Some(connection) => connection,
                None => self.client.connect(url, addresses, deadline).await?,
            };
            if is_fresh && let Some(shared) = connection.share() {
                self.pool.put(url.origin(), shared);
            }
            let sent = connection.send(method.clone(), url, headers, RelayedBody::default());
            let failure = match timeout_at(deadline, sent).await {
                Ok(Ok(response)) => return Ok((connection, response)),
                Ok(Err(failure)) => failure,
                Err(_) => {
                    let (host, limit) =
                        (url.host_str().unwrap_or_default(), self.client.settings().timeout);
                    Failure::new(Cause::Timeout, format!("{host} did not answer within {limit:?}"))
                }
            };
            self.pool.discard(&connection);
            // IIS asks for this where a path needs Windows authentication or a client certificate.
            if connection.requires_http1 && !std::mem::replace(&mut has_fallen_back, true) {
                self.client.require_http1(url);
                continue;
            }
            // A server may close an idle connection just as we reuse it, so that case is tried again.
            if is_fresh || failure.cause == Cause::Timeout {
                return Err(failure);
            }
        }
    }
}

/// Builds a control request: the request for a file, but with a random name in the same directory.
/// A site that answers both alike is a catch-all, and does not really have the file.
pub fn control_request(file: &Request) -> Request {
    Request { url: random_sibling(&file.url), ..file.clone() }
}

/// Returns a URL with a random name, in the same directory and with the same extension.
pub fn random_sibling(url: &Url) -> Url {
    let stem: String = std::iter::repeat_with(fastrand::lowercase).take(16).collect();
    let name = url.path().rsplit('/').next().unwrap_or_default();
    let extension = name.rfind('.').map_or("", |dot| &name[dot..]);
    url.join(&format!("./{stem}{extension}")).unwrap_or_else(|_| url.clone())
}
