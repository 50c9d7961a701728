//! From a request to an exchange.

use std::time::SystemTime;

use gatepost_evidence::{
    BodyEnd, Cause, Exchange, Failure, FileKind, Headers, Hop, Method, Probe, Request, Response,
};
use hyper::body::Incoming;
use hyper::header::{
    ACCEPT, ACCEPT_ENCODING, COOKIE, HeaderMap, HeaderName, HeaderValue, USER_AGENT,
};
use tokio::time::{Instant, timeout_at};
use url::Url;

use crate::body::{self, Body};
use crate::connection::{Connection, RelayedBody};
use crate::pool::Pool;
use crate::redirect::{self, Chain};
use crate::{Checked, Client, Gate, retry};

/// Requests that share connections. Dropping the session closes them.
pub struct Session {
    client: Client,
    pool: Pool,
}

/// Where one hop goes, and by when.
#[derive(Clone, Copy)]
pub(crate) struct Leg<'a> {
    pub url: &'a Url,
    pub addresses: Option<&'a Checked>,
    pub deadline: Instant,
}

/// One hop's answer.
pub(crate) struct Answer {
    pub response: Response,
    pub raw_headers: HeaderMap,
    pub body_failure: Option<Failure>,
}

impl Session {
    pub(crate) fn new(client: Client) -> Self {
        Self { client, pool: Pool::default() }
    }

    pub fn client(&self) -> &Client {
        &self.client
    }

    /// Asks for a file and, if the answer calls for it, for a made-up name beside it.
    pub async fn probe(&self, kind: FileKind, url: Url, gate: &impl Gate) -> Probe {
        let mut probe = Probe::new(kind, self.fetch(Probe::request(url), gate).await);
        if probe.needs_control() {
            probe.control = Some(self.fetch(control_request(&probe.file.request), gate).await);
        }
        probe
    }

    /// Never fails: what went wrong is part of the exchange.
    pub async fn fetch(&self, request: Request, gate: &impl Gate) -> Exchange {
        let mut exchange = self.attempt(request, gate).await;
        for retries_made in 0..self.client.settings().retries {
            let Some(pause) = retry::pause_after(&exchange, retries_made) else { break };
            tokio::time::sleep(pause).await;
            let again = self.attempt(exchange.request.clone(), gate).await;
            // Silence says less than the answer before it.
            if again.response.is_some() || exchange.response.is_none() {
                exchange = again;
            }
        }
        exchange
    }

    /// Without a retry.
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
        let (mut url, mut chain) = (exchange.request.url.clone(), Chain::default());
        loop {
            let permit = gate.admit(&url).await?;
            let started = Instant::now();
            let deadline =
                started + self.client.settings().timeout.saturating_sub(exchange.elapsed);
            let leg = Leg { url: &url, addresses: G::addresses(&permit), deadline };
            let answer = self.ask(&exchange.request, leg, chain.cookie_for(&url), gate).await;
            exchange.elapsed += started.elapsed();
            drop(permit);
            let Answer { response, raw_headers, body_failure } =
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

    async fn ask(
        &self,
        request: &Request,
        leg: Leg<'_>,
        cookie: Option<HeaderValue>,
        gate: &impl Gate,
    ) -> Result<Answer, Failure> {
        if let Some(launcher) = self.client.launcher() {
            return Box::pin(launcher.ask(&self.client, request, leg, cookie, gate)).await;
        }
        let Leg { url, deadline, .. } = leg;
        let user_agent = request.user_agent.as_ref().unwrap_or(&self.client.settings().user_agent);
        let mut headers = HeaderMap::new();
        headers.extend(
            HeaderValue::from_bytes(user_agent.as_bytes()).ok().map(|value| (USER_AGENT, value)),
        );
        headers.insert(ACCEPT, HeaderValue::from_static(request.accept));
        headers.insert(ACCEPT_ENCODING, HeaderValue::from_static(body::ACCEPT_ENCODING));
        headers.extend(cookie.map(|value| (COOKIE, value)));
        for (name, value) in self.client.settings().signer.iter().flat_map(|it| it.headers_for(url))
        {
            headers.extend(
                HeaderValue::try_from(value).map(|value| (HeaderName::from_static(name), value)),
            );
        }
        let (connection, response) = self.send(request, leg, &headers).await?;

        let (head, incoming) = response.into_parts();
        let status = head.status.as_u16();
        let headers = as_text(&head.headers);
        // A redirect's body is read only to keep the connection, which is not worth a wait.
        let body_deadline = if redirect::is_redirect(status) {
            deadline.min(Instant::now() + redirect::BODY_WAIT)
        } else {
            deadline
        };
        let body = Body::read(incoming, &headers, request.max_bytes, body_deadline, gate).await;
        let address = connection.address();
        if body.end == BodyEnd::Complete && !connection.is_shared() {
            self.pool.put(url.origin(), connection);
        }
        let Body { bytes, end, failure } =
            body.decompressed(&headers, request.max_bytes, gate).await;
        let response = Response { url: url.clone(), address, status, headers, body: bytes, end };
        Ok(Answer { response, raw_headers: head.headers, body_failure: failure })
    }

    async fn send(
        &self,
        request: &Request,
        Leg { url, addresses, deadline }: Leg<'_>,
        headers: &HeaderMap,
    ) -> Result<(Connection, hyper::Response<Incoming>), Failure> {
        let method =
            if request.method == Method::Head { hyper::Method::HEAD } else { hyper::Method::GET };
        let mut kept = self.pool.take(&url.origin());
        loop {
            let is_fresh = kept.is_none();
            let mut connection = match kept.take() {
                Some(connection) => connection,
                // Boxed, since a handshake needs far more room than a request.
                None => Box::pin(self.client.connect(url, addresses, deadline)).await?,
            };
            if is_fresh && let Some(shared) = connection.share() {
                self.pool.put(url.origin(), shared);
            }
            let failure = match timeout_at(
                deadline,
                connection.send(method.clone(), url, headers, RelayedBody::default()),
            )
            .await
            {
                Ok(Ok(response)) => return Ok((connection, response)),
                Ok(Err(failure)) => failure,
                Err(_) => Failure::new(
                    Cause::Timeout,
                    format!(
                        "{} did not answer within {:?}",
                        url.host_str().unwrap_or_default(),
                        self.client.settings().timeout
                    ),
                ),
            };
            self.pool.discard(&connection);
            // A server may close an idle connection just as we use it. That is no failure of its.
            if is_fresh || failure.cause == Cause::Timeout {
                return Err(failure);
            }
        }
    }
}

pub(crate) fn as_text(headers: &HeaderMap) -> Headers {
    headers.iter().map(|(name, value)| (name, String::from_utf8_lossy(value.as_bytes()))).collect()
}

/// The same request as for a file, for a made-up name beside it.
pub fn control_request(file: &Request) -> Request {
    Request { url: made_up_sibling(&file.url), ..file.clone() }
}

/// A URL in the same directory, with the same extension, that no site has.
pub fn made_up_sibling(url: &Url) -> Url {
    let stem: String = std::iter::repeat_with(fastrand::lowercase).take(16).collect();
    let name = url.path().rsplit('/').next().unwrap_or_default();
    let extension = name.rfind('.').map_or("", |dot| &name[dot..]);
    url.join(&format!("./{stem}{extension}")).unwrap_or_else(|_| url.clone())
}
