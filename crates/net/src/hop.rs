//! One request in a chain of redirects and its response, whether we or curl make it.

use gatepost_evidence::{Failure, Headers, Request, Response};
use hyper::header::{HeaderMap, HeaderValue};
use tokio::time::Instant;
use url::Url;

use crate::CheckedAddresses;

#[derive(Clone, Copy)]
pub(crate) struct HopRequest<'a> {
    /// The request that began the chain.
    pub request: &'a Request,
    pub url: &'a Url,
    pub cookie: Option<&'a HeaderValue>,
    /// The host's addresses, if the gate has looked them up.
    pub addresses: Option<&'a CheckedAddresses>,
    pub deadline: Instant,
}

pub(crate) struct HopResponse {
    pub response: Response,
    pub raw_headers: HeaderMap,
    pub body_failure: Option<Failure>,
}

pub(crate) fn decode_headers(headers: &HeaderMap) -> Headers {
    headers.iter().map(|(name, value)| (name, String::from_utf8_lossy(value.as_bytes()))).collect()
}
