//! A request from a client, with what the server has worked out about it.

use std::net::IpAddr;

use hyper::Method;
use hyper::header::{self, AsHeaderName, HeaderMap};
use hyper::http::request::Parts;
use url::{Position, Url};

use crate::signatures::SignatureStatus;

pub(crate) struct ClientRequest<'r> {
    pub head: &'r Parts,
    pub peer: IpAddr,
    /// The public URL: on `--base-url` if that is given, and else on the request's `Host`.
    pub url: Url,
    pub signature: SignatureStatus,
}

impl<'r> ClientRequest<'r> {
    /// Returns `None` if the request has no valid host or path. The signature is not yet checked.
    pub(crate) fn new(head: &'r Parts, peer: IpAddr, base: Option<&Url>) -> Option<Self> {
        let target = head.uri.path_and_query()?.as_str();
        let host = header_text(&head.headers, header::HOST);
        let is_valid_host = !host.is_empty()
            && host.bytes().all(|byte| byte.is_ascii_alphanumeric() || b".-_:[]".contains(&byte));
        let url = match base {
            _ if !target.starts_with('/') => return None,
            Some(base) => format!("{}{target}", &base[..Position::BeforePath]),
            None if !is_valid_host => return None,
            None if header_text(&head.headers, "x-forwarded-proto") == "https" => {
                format!("https://{host}{target}")
            }
            None => format!("http://{host}{target}"),
        };
        Some(Self { head, peer, url: url.parse().ok()?, signature: SignatureStatus::Unsigned })
    }

    pub(crate) fn headers(&self) -> &'r HeaderMap {
        &self.head.headers
    }

    /// The header's value, which is empty if there is none.
    pub(crate) fn header(&self, name: impl AsHeaderName) -> &'r str {
        header_text(self.headers(), name)
    }

    pub(crate) fn user_agent_tokens(&self) -> impl Iterator<Item = &'r str> {
        gatepost_crawlers::product_tokens(self.header(header::USER_AGENT))
    }

    pub(crate) fn is_get_or_head(&self) -> bool {
        [Method::GET, Method::HEAD].contains(&self.head.method)
    }

    /// Whether the request has neither a cookie nor credentials.
    pub(crate) fn is_anonymous(&self) -> bool {
        !self.headers().contains_key(header::COOKIE)
            && !self.headers().contains_key(header::AUTHORIZATION)
    }

    pub(crate) fn is_verified(&self) -> bool {
        matches!(self.signature, SignatureStatus::Verified { .. })
    }

    /// Whether `Accept` names Markdown, and ranks it no lower than HTML.
    pub(crate) fn prefers_markdown(&self) -> bool {
        let quality = |wanted: &str| {
            self.header(header::ACCEPT).split(',').find_map(|range| {
                let mut parts = range.split(';').map(str::trim);
                parts.next().filter(|it| it.eq_ignore_ascii_case(wanted))?;
                Some(parts.find_map(|it| it.strip_prefix("q=")?.parse().ok()).unwrap_or(1.0_f32))
            })
        };
        let html = || ["text/html", "text/*", "*/*"].into_iter().find_map(quality).unwrap_or(0.0);
        quality("text/markdown").is_some_and(|markdown| markdown > 0.0 && markdown >= html())
    }
}

/// The value is cut at its first byte that is not UTF-8.
fn header_text(headers: &HeaderMap, name: impl AsHeaderName) -> &str {
    let bytes = headers.get(name).map_or(&[][..], |value| value.as_bytes());
    bytes.utf8_chunks().next().map_or("", |chunk| chunk.valid())
}
