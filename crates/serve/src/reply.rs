//! Responses that are held whole in memory, and helpers for headers.

use std::sync::OnceLock;
use std::time::SystemTime;

use gatepost_net::RelayedBody;
use gatepost_publish::headers::PLAIN_TEXT;
use gatepost_robots::{CacheHeaders, Fetch, Options, Robots};
use http_body_util::{BodyExt, Full};
use hyper::StatusCode;
use hyper::body::Bytes;
use hyper::header::{self, HeaderMap, HeaderName, HeaderValue};
use sha2::{Digest, Sha256};

/// A response whose body is streamed to one client.
pub(crate) type Response = hyper::Response<RelayedBody>;

/// A response in memory, which can be cached and sent to many clients.
pub(crate) struct Reply {
    pub status: StatusCode,
    pub headers: HeaderMap,
    pub body: Bytes,
    /// Lets a cached robots.txt be parsed once, and not for each request.
    pub parsed_robots: OnceLock<Robots>,
}

impl Reply {
    pub(crate) fn new(status: StatusCode, headers: HeaderMap, body: Bytes) -> Self {
        Self { status, headers, body, parsed_robots: OnceLock::new() }
    }

    /// A 200, with an ETag made from the body.
    pub(crate) fn ok(content_type: &str, cache_control: &str, body: impl Into<Bytes>) -> Self {
        let body = body.into();
        let etag = format!(r#""{}""#, hex::encode(&Sha256::digest(&body)[..12]));
        Self::new(StatusCode::OK, HeaderMap::new(), body)
            .with_header(header::CONTENT_TYPE, content_type)
            .with_header(header::CACHE_CONTROL, cache_control)
            .with_header(header::ETAG, &etag)
    }

    /// `message` is static so that nothing a client sent can be reflected in it.
    pub(crate) fn error(status: StatusCode, message: &'static str) -> Self {
        Self::new(status, HeaderMap::new(), format!("{message}\n").into())
            .with_header(header::CONTENT_TYPE, PLAIN_TEXT)
            .with_header(header::CACHE_CONTROL, "no-store")
    }

    pub(crate) fn not_found() -> Self {
        Self::error(StatusCode::NOT_FOUND, "There is no such page.")
    }

    pub(crate) fn with_header(mut self, name: HeaderName, value: &str) -> Self {
        append_header(&mut self.headers, name, value);
        self
    }

    /// The rules that a crawler would obey if this were the answer to `/robots.txt`.
    pub(crate) fn as_robots(&self) -> &Robots {
        let fetch = Fetch::Response { status: self.status.as_u16(), body: &self.body };
        self.parsed_robots.get_or_init(|| Robots::from_fetch(fetch, Options::new()))
    }

    pub(crate) fn is_private(&self) -> bool {
        has_cache_directive(&self.headers, &["private", "no-store"])
    }

    /// Whether a shared cache may serve this reply to other clients.
    pub(crate) fn is_shareable(&self) -> bool {
        !(has_cache_directive(&self.headers, &["private", "no-store", "no-cache"])
            || self.headers.contains_key(header::SET_COOKIE)
            || list_items(&self.headers, header::VARY).any(|name| name == "*"))
    }

    /// The response is a 304 if the request's `If-None-Match` has this reply's ETag.
    pub(crate) fn to_response(&self, request_headers: &HeaderMap) -> Response {
        let is_unchanged = self.headers.get(header::ETAG).is_some_and(|etag| {
            list_items(request_headers, header::IF_NONE_MATCH)
                .any(|tag| tag == "*" || tag.trim_start_matches("W/") == etag)
        });
        let body = if is_unchanged { Bytes::new() } else { self.body.clone() };
        let mut response = Response::new(Full::new(body).map_err(Into::into).boxed_unsync());
        *response.status_mut() = if is_unchanged { StatusCode::NOT_MODIFIED } else { self.status };
        *response.headers_mut() = self.headers.clone();
        response
    }
}

/// A value that is not valid in a header is left out.
pub(crate) fn append_header(headers: &mut HeaderMap, name: HeaderName, value: &str) {
    if let Ok(value) = HeaderValue::from_str(value) {
        headers.append(name, value);
    }
}

/// The items of a header whose value is a comma-separated list.
pub(crate) fn list_items(headers: &HeaderMap, name: HeaderName) -> impl Iterator<Item = &str> {
    let lines = headers.get_all(name).into_iter().filter_map(|line| line.to_str().ok());
    lines.flat_map(|line| line.split(',')).map(str::trim)
}

/// Forbids shared caches to store a response. Other directives, such as `no-store`, are kept.
pub(crate) fn make_private(headers: &mut HeaderMap) {
    let kept = list_items(headers, header::CACHE_CONTROL)
        .filter(|directive| !is_one_of(directive, &["public", "private", "s-maxage"]));
    let value = Vec::from_iter(["private"].into_iter().chain(kept)).join(", ");
    headers.remove(header::CACHE_CONTROL);
    append_header(headers, header::CACHE_CONTROL, &value);
}

pub(crate) fn is_html(headers: &HeaderMap) -> bool {
    let start = headers.get(header::CONTENT_TYPE).and_then(|it| it.as_bytes().get(..9));
    start.is_some_and(|it| it.eq_ignore_ascii_case(b"text/html"))
}

/// The headers whose values are text.
pub(crate) fn text_headers(headers: &HeaderMap) -> impl Iterator<Item = (&str, &str)> {
    headers.iter().filter_map(|(name, value)| Some((name.as_str(), value.to_str().ok()?)))
}

fn has_cache_directive(headers: &HeaderMap, names: &[&str]) -> bool {
    let cache_headers = CacheHeaders::new(text_headers(headers), SystemTime::now());
    names.iter().any(|name| cache_headers.directive(name).is_some())
}

fn is_one_of(directive: &str, names: &[&str]) -> bool {
    let name = directive.split_once('=').map_or(directive, |(name, _)| name.trim());
    names.iter().any(|it| it.eq_ignore_ascii_case(name))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_private_response_keeps_the_origins_no_store() {
        let mut headers = HeaderMap::new();
        append_header(&mut headers, header::CACHE_CONTROL, "Public, s-maxage=5, no-store");
        make_private(&mut headers);
        assert_eq!(headers[header::CACHE_CONTROL], "private, no-store");
    }
}
