//! Responses that are held whole.

use std::sync::OnceLock;

use gatepost_net::RelayedBody;
use gatepost_robots::Robots;
use http_body_util::{BodyExt, Full};
use hyper::StatusCode;
use hyper::body::Bytes;
use hyper::header::{self, HeaderMap, HeaderName, HeaderValue};
use sha2::{Digest, Sha256};

use crate::headers::PLAIN;

pub(super) type Response = hyper::Response<RelayedBody>;

pub(super) struct Reply {
    pub status: StatusCode,
    pub headers: HeaderMap,
    pub body: Bytes,
    /// For robots.txt, what it says.
    pub rules: OnceLock<Robots>,
}

impl Reply {
    pub(super) fn new(status: StatusCode, headers: HeaderMap, body: Bytes) -> Self {
        Self { status, headers, body, rules: OnceLock::new() }
    }

    pub(super) fn ok(content_type: &str, cache_control: &str, body: impl Into<Bytes>) -> Self {
        let body = body.into();
        let tag = format!(r#""{}""#, hex::encode(&Sha256::digest(&body)[..12]));
        let reply = Self::new(StatusCode::OK, HeaderMap::new(), body);
        reply
            .with(header::CONTENT_TYPE, content_type)
            .with(header::CACHE_CONTROL, cache_control)
            .with(header::ETAG, &tag)
    }

    /// `why` is ours, and never a visitor's text.
    pub(super) fn error(status: StatusCode, why: &'static str) -> Self {
        Self::new(status, HeaderMap::new(), format!("{why}\n").into())
            .with(header::CONTENT_TYPE, PLAIN)
            .with(header::CACHE_CONTROL, "no-store")
    }

    pub(super) fn not_found() -> Self {
        Self::error(StatusCode::NOT_FOUND, "There is no such page.")
    }

    pub(super) fn with(mut self, name: HeaderName, value: &str) -> Self {
        append(&mut self.headers, name, value);
        self
    }

    pub(super) fn is_private(&self) -> bool {
        self.says(header::CACHE_CONTROL, &["private", "no-store"])
    }

    /// Whether the next visitor may well get another.
    pub(super) fn must_be_asked_anew(&self) -> bool {
        self.headers.contains_key(header::SET_COOKIE)
            || self.says(header::CACHE_CONTROL, &["no-cache"])
            || self.says(header::VARY, &["*"])
    }

    fn says(&self, name: HeaderName, words: &[&str]) -> bool {
        let parts = self
            .headers
            .get_all(name)
            .into_iter()
            .filter_map(|value| value.to_str().ok())
            .flat_map(|value| value.split([',', '=']));
        parts.map(str::trim).any(|part| words.iter().any(|word| part.eq_ignore_ascii_case(word)))
    }

    pub(super) fn answer(&self, request: &HeaderMap) -> Response {
        let known = request
            .get(header::IF_NONE_MATCH)
            .and_then(|tags| tags.to_str().ok())
            .zip(self.headers.get(header::ETAG));
        let is_known = known.is_some_and(|(tags, ours)| {
            tags.split(',')
                .any(|tag| tag.trim() == "*" || tag.trim().trim_start_matches("W/") == ours)
        });
        let mut response = Response::new(
            Full::new(if is_known { Bytes::new() } else { self.body.clone() })
                .map_err(Into::into)
                .boxed_unsync(),
        );
        *response.status_mut() = if is_known { StatusCode::NOT_MODIFIED } else { self.status };
        *response.headers_mut() = self.headers.clone();
        response
    }
}

/// A value that no header may have is left out.
pub(super) fn append(headers: &mut HeaderMap, name: HeaderName, value: &str) {
    if let Ok(value) = HeaderValue::from_str(value) {
        headers.append(name, value);
    }
}

/// Keeps what else it says, such as `no-store`.
pub(super) fn make_private(headers: &mut HeaderMap) {
    let is_about_sharing = |directive: &str| {
        ["public", "private", "s-maxage"]
            .iter()
            .any(|word| directive.to_ascii_lowercase().starts_with(word))
    };
    let lines = headers.get_all(header::CACHE_CONTROL).iter().filter_map(|line| line.to_str().ok());
    let kept =
        lines.flat_map(|line| line.split(',')).map(str::trim).filter(|it| !is_about_sharing(it));
    let value = Vec::from_iter(["private"].into_iter().chain(kept)).join(", ");
    headers.remove(header::CACHE_CONTROL);
    append(headers, header::CACHE_CONTROL, &value);
}

pub(super) fn is_html(headers: &HeaderMap) -> bool {
    headers
        .get(header::CONTENT_TYPE)
        .and_then(|it| it.as_bytes().get(..9))
        .is_some_and(|it| it.eq_ignore_ascii_case(b"text/html"))
}

#[test]
fn a_private_answer_keeps_the_origins_no_store() {
    let mut headers = HeaderMap::new();
    append(&mut headers, header::CACHE_CONTROL, "Public, s-maxage=5, no-store");
    make_private(&mut headers);
    assert_eq!(headers[header::CACHE_CONTROL], "private, no-store");
}
