//! One request, as the server understands it.

use std::net::IpAddr;

use hyper::header::{self, HeaderMap};
use hyper::http::request::Parts;
use url::Url;

use super::signatures::Signature;

pub(super) struct Visit<'r> {
    pub head: &'r Parts,
    pub peer: IpAddr,
    /// As it was sent.
    pub host: &'r str,
    /// On the site's public address, if that is known.
    pub url: Url,
    pub signature: Signature,
}

impl<'r> Visit<'r> {
    /// `None` if it names no host or no path.
    pub(super) fn of(head: &'r Parts, peer: IpAddr, base: Option<&Url>) -> Option<Self> {
        let host = text(&head.headers, header::HOST);
        let target = head.uri.path_and_query()?.as_str();
        let is_host = !host.is_empty()
            && host.bytes().all(|byte| byte.is_ascii_alphanumeric() || b".-_:[]".contains(&byte));
        let url = match base {
            Some(base) => format!("{}{target}", &base[..url::Position::BeforePath]),
            None if text(&head.headers, "x-forwarded-proto") == "https" => {
                format!("https://{host}{target}")
            }
            None => format!("http://{host}{target}"),
        };
        let url = Url::parse(&url)
            .ok()
            .filter(|_| target.starts_with('/') && (is_host || base.is_some()))?;
        Some(Self { head, peer, host, url, signature: Signature::Unsigned })
    }

    pub(super) fn header(&self, name: impl header::AsHeaderName) -> &'r str {
        text(&self.head.headers, name)
    }

    pub(super) fn tokens(&self) -> impl Iterator<Item = &'r str> {
        gatepost_crawlers::product_tokens(self.header(header::USER_AGENT))
    }

    pub(super) fn is_read_only(&self) -> bool {
        [hyper::Method::GET, hyper::Method::HEAD].contains(&self.head.method)
    }

    pub(super) fn is_anonymous(&self) -> bool {
        [header::COOKIE, header::AUTHORIZATION]
            .iter()
            .all(|name| !self.head.headers.contains_key(name))
    }

    pub(super) fn prefers_markdown(&self) -> bool {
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

fn text(headers: &HeaderMap, name: impl header::AsHeaderName) -> &str {
    let bytes = headers.get(name).map_or(&[][..], |value| value.as_bytes());
    bytes.utf8_chunks().next().map_or("", |chunk| chunk.valid())
}

/// As a file server reads it: `//%61/b%2Fc` is `/a/b/c`. Rules must hold for that too.
pub(super) fn normalised(url: &Url) -> Url {
    let mut plain = url.clone();
    if url.path().contains('%') || url.path().contains("//") {
        let path = percent_encoding::percent_decode_str(url.path()).decode_utf8_lossy();
        let names = path
            .split_inclusive(['/', '\\'])
            .enumerate()
            .filter(|(nth, name)| *nth == 0 || *name != "/");
        plain.set_path(&String::from_iter(names.map(|(_, name)| name)).replace('%', "%25"));
    }
    plain
}
