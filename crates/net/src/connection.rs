//! One HTTP/1.1 or HTTP/2 connection.

use std::error::Error as _;
use std::net::SocketAddr;
use std::sync::Arc;

use bytes::Bytes;
use gatepost_evidence::{Cause, Failure};
use http_body_util::combinators::UnsyncBoxBody;
use hyper::body::Incoming;
use hyper::client::conn::{http1, http2};
use hyper::header::{HOST, HeaderMap, PROXY_AUTHORIZATION};
use hyper_util::rt::{TokioExecutor, TokioIo};
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use tokio::task::AbortHandle;
use url::{Position, Url};

use crate::proxy::Proxy;
use crate::stream::Stream;

/// hyper's default of 100 rejects real sites.
pub(crate) const MAX_HEADERS: usize = 1000;
pub(crate) const MAX_HEADER_BYTES: usize = 256 << 10;

pub type RelayedBody = UnsyncBoxBody<Bytes, Box<dyn std::error::Error + Send + Sync>>;

#[derive(Clone)]
pub(crate) enum Transport {
    Direct(Option<SocketAddr>),
    Tunnel,
    /// Plain HTTP, in which each request is sent to a proxy with its whole URL.
    Forwarded(Box<Proxy>),
}

pub(crate) struct Connection {
    sender: Sender,
    transport: Transport,
    driver: Arc<Driver>,
    /// Whether the server refused the last request with `HTTP_1_1_REQUIRED`.
    pub requires_http1: bool,
}

enum Sender {
    Http1(http1::SendRequest<RelayedBody>),
    Http2(http2::SendRequest<RelayedBody>),
}

/// Closes the socket when the last handle goes, even if the server is still sending.
struct Driver(AbortHandle);

impl Drop for Driver {
    fn drop(&mut self) {
        self.0.abort();
    }
}

impl Connection {
    pub(crate) async fn open(
        stream: Stream,
        transport: Transport,
        is_http2: bool,
    ) -> Result<Self, Failure> {
        let stream = TokioIo::new(stream);
        let failed = |error| failure("the server", &error);
        let (sender, driver) = if is_http2 {
            let mut builder = http2::Builder::new(TokioExecutor::new());
            builder
                .max_header_list_size(MAX_HEADER_BYTES as u32)
                .initial_stream_window_size(512 << 10);
            let (sender, driver) = builder.handshake(stream).await.map_err(failed)?;
            (Sender::Http2(sender), tokio::spawn(driver).abort_handle())
        } else {
            // Accept what curl and browsers accept.
            let mut builder = http1::Builder::new();
            builder
                .allow_spaces_after_header_name_in_responses(true)
                .allow_obsolete_multiline_headers_in_responses(true)
                .ignore_invalid_headers_in_responses(true)
                .title_case_headers(true)
                .max_headers(MAX_HEADERS)
                .max_buf_size(MAX_HEADER_BYTES);
            let (sender, driver) = builder.handshake(stream).await.map_err(failed)?;
            (Sender::Http1(sender), tokio::spawn(driver).abort_handle())
        };
        Ok(Self { sender, transport, driver: Arc::new(Driver(driver)), requires_http1: false })
    }

    /// Returns another handle, if the connection can carry several requests at once.
    pub(crate) fn share(&self) -> Option<Self> {
        let Sender::Http2(sender) = &self.sender else { return None };
        let (sender, transport) = (Sender::Http2(sender.clone()), self.transport.clone());
        Some(Self { sender, transport, driver: Arc::clone(&self.driver), requires_http1: false })
    }

    pub(crate) fn is_shared(&self) -> bool {
        matches!(self.sender, Sender::Http2(_))
    }

    pub(crate) fn is_same_as(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.driver, &other.driver)
    }

    pub(crate) fn is_closed(&self) -> bool {
        match &self.sender {
            Sender::Http1(sender) => sender.is_closed(),
            Sender::Http2(sender) => sender.is_closed(),
        }
    }

    pub(crate) fn address(&self) -> Option<SocketAddr> {
        if let Transport::Direct(address) = self.transport { address } else { None }
    }

    pub(crate) async fn send(
        &mut self,
        method: hyper::Method,
        url: &Url,
        headers: &HeaderMap,
        body: RelayedBody,
    ) -> Result<hyper::Response<Incoming>, Failure> {
        let authority = &url[Position::BeforeHost..Position::AfterPort];
        let path =
            utf8_percent_encode(&url[Position::BeforePath..Position::AfterQuery], NOT_IN_URI);
        let is_absolute = self.is_shared() || matches!(self.transport, Transport::Forwarded(_));
        let origin = if is_absolute { &format!("{}://{authority}", url.scheme()) } else { "" };
        let mut request = hyper::Request::builder().method(method).uri(format!("{origin}{path}"));
        if !self.is_shared() {
            request = request.header(HOST, authority);
        }
        if let Transport::Forwarded(proxy) = &self.transport
            && let Some(value) = proxy.authorization()
        {
            request = request.header(PROXY_AUTHORIZATION, value);
        }
        let mut request = request.body(body).map_err(|error| {
            Failure::new(Cause::Protocol, format!("the URL cannot be requested: {error}"))
        })?;
        request.headers_mut().extend(headers.clone());
        let response = match &mut self.sender {
            Sender::Http1(sender) => match sender.ready().await {
                Ok(()) => sender.send_request(request).await,
                Err(error) => Err(error),
            },
            Sender::Http2(sender) => sender.send_request(request).await,
        };
        let response = response.map_err(|error| {
            let reason =
                error.source().and_then(|it| it.downcast_ref()).and_then(h2::Error::reason);
            self.requires_http1 = reason == Some(h2::Reason::HTTP_1_1_REQUIRED);
            failure(authority, &error)
        })?;
        match &self.transport {
            Transport::Forwarded(proxy) if let Some(failure) = proxy.own_error(&response) => {
                Err(failure)
            }
            _ => Ok(response),
        }
    }
}

/// The characters that a URL may contain but a request line may not.
const NOT_IN_URI: &AsciiSet = &CONTROLS.add(b' ').add(b'"').add(b'<').add(b'>').add(b'`').add(b'^');

fn failure(peer: &str, error: &hyper::Error) -> Failure {
    let why = error.source().map_or(error.to_string(), ToString::to_string);
    if error.is_parse() {
        Failure::new(Cause::Protocol, format!("{peer} did not answer in HTTP: {why}"))
    } else {
        Failure::new(Cause::Reset, format!("{peer} ended the connection without an answer: {why}"))
    }
}
