//! The record of one request: its redirects, its last response and any failure.

use std::net::SocketAddr;
use std::time::{Duration, SystemTime};

use gatepost_robots::CacheHeaders;
use url::Url;

use crate::{Cause, Failure, Headers};

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Method {
    Get,
    Head,
}

#[derive(Clone, Debug, Eq, PartialEq)]
pub struct Request {
    pub method: Method,
    pub url: Url,
    pub accept: &'static str,
    /// This replaces the client's own User-Agent.
    pub user_agent: Option<String>,
    /// How much of the body to keep. It bounds the bytes both before and after decompression.
    pub max_bytes: usize,
    /// With these the request is conditional, and may be answered with 304.
    pub validators: Option<Box<Validators>>,
}

/// What identifies the copy of a response that the client already has.
#[derive(Clone, Debug, Eq, PartialEq)]
pub struct Validators {
    /// The URL that gave the copy. Other hops of a redirect get no condition.
    pub url: Url,
    pub etag: Option<String>,
    pub last_modified: Option<String>,
}

impl Request {
    pub fn get(url: Url, max_bytes: usize) -> Self {
        Self {
            method: Method::Get,
            url,
            accept: "*/*",
            user_agent: None,
            max_bytes,
            validators: None,
        }
    }

    pub fn head(url: Url) -> Self {
        Self { method: Method::Head, ..Self::get(url, 0) }
    }
}

/// A redirect.
#[derive(Clone, Debug, Eq, PartialEq)]
pub struct Hop {
    pub url: Url,
    pub status: u16,
    /// The redirect's target, if its `Location` could be read.
    pub target: Option<Url>,
}

impl Hop {
    pub fn is_permanent(&self) -> bool {
        matches!(self.status, 301 | 308)
    }
}

#[derive(Clone, Debug, Eq, PartialEq)]
pub struct Response {
    pub url: Url,
    /// The server's address. It is `None` for a local file, and through a proxy.
    pub address: Option<SocketAddr>,
    pub status: u16,
    pub headers: Headers,
    /// The body after decompression.
    pub body: Vec<u8>,
    pub end: BodyEnd,
}

impl Response {
    pub fn new(url: Url, status: u16, headers: Headers, body: Vec<u8>) -> Self {
        Self { url, address: None, status, headers, body, end: BodyEnd::Complete }
    }

    pub fn is_success(&self) -> bool {
        (200..300).contains(&self.status)
    }

    /// Truncates a body that is already classified, to save space, and marks it `Trimmed`.
    pub fn trim(&mut self, max_bytes: usize) {
        if self.body.len() > max_bytes {
            self.body.truncate(max_bytes);
            self.body.shrink_to_fit();
            self.end = BodyEnd::Trimmed;
        }
    }
}

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum BodyEnd {
    Complete,
    /// The body had no declared length, and TLS ended without saying that it was whole.
    Unconfirmed,
    /// We stopped at the request's limit.
    Capped,
    /// The body broke off, and the exchange's failure says why.
    Broken,
    /// The body was fetched and classified as junk (not the requested file), and then cut to its
    /// start.
    Trimmed,
}

/// A failure is kept together with what was seen before it, so that a redirect that could not be
/// followed never looks like a plain 301.
#[derive(Clone, Debug, Eq, PartialEq)]
pub struct Exchange {
    pub request: Request,
    pub hops: Vec<Hop>,
    /// The last response. It is a redirect if that redirect could not be followed.
    pub response: Option<Response>,
    pub failure: Option<Failure>,
    pub started_at: SystemTime,
    pub elapsed: Duration,
}

impl Exchange {
    /// Makes an exchange for a saved body or a local file, which needed no request.
    pub fn answered(request: Request, response: Response) -> Self {
        Self { response: Some(response), ..Self::begun(request, SystemTime::UNIX_EPOCH) }
    }

    /// Makes an exchange for a request that was never sent.
    pub fn refused(request: Request, failure: Failure) -> Self {
        Self { failure: Some(failure), ..Self::begun(request, SystemTime::UNIX_EPOCH) }
    }

    pub fn begun(request: Request, started_at: SystemTime) -> Self {
        let (hops, elapsed) = (Vec::new(), Duration::ZERO);
        Self { request, hops, response: None, failure: None, started_at, elapsed }
    }

    pub fn status(&self) -> Option<u16> {
        self.response.as_ref().map(|response| response.status)
    }

    pub fn cause(&self) -> Option<Cause> {
        self.failure.as_ref().map(|failure| failure.cause)
    }

    /// Whether the failure or the status is temporary, so that a retry may succeed.
    pub fn is_retryable(&self) -> bool {
        self.cause()
            .map_or(matches!(self.status(), Some(408 | 429 | 500 | 502..=504)), Cause::is_transient)
    }

    /// The failure, if no connection was made, in which case every other URL of the origin would fail too.
    pub fn connection_failure(&self) -> Option<&Failure> {
        self.failure.as_ref().filter(|it| self.response.is_none() && it.cause.is_before_http())
    }

    /// The cache headers of the last response. There are none without a response.
    pub fn cache_headers(&self) -> CacheHeaders<'_> {
        CacheHeaders::new(self.response.iter().flat_map(|it| it.headers.iter()), self.started_at)
    }

    pub fn retry_after(&self) -> Option<Duration> {
        self.cache_headers().retry_after()
    }

    /// The last URL that answered, or else the one requested.
    pub fn final_url(&self) -> &Url {
        self.response.as_ref().map_or(&self.request.url, |response| &response.url)
    }

    /// The response, if it is a 2xx that arrived without a failure.
    pub fn success(&self) -> Option<&Response> {
        self.response.as_ref().filter(|response| response.is_success() && self.failure.is_none())
    }

    /// Whether the failure lies in following a redirect, and not in the response at its end.
    pub fn failed_on_a_hop(&self) -> bool {
        self.failure.is_some()
            && self.hops.last().is_some_and(|hop| Some(hop.status) == self.status())
    }
}
