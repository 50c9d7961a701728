//! The site behind a sidecar.

use std::net::IpAddr;

use futures_util::future::{BoxFuture, FutureExt};
use gatepost_net::{Relay, RelayedBody};
use gatepost_page::MAX_HTML_BYTES;
use http_body_util::{BodyExt, Limited};
use hyper::body::Bytes;
use hyper::header::{self, HeaderMap, HeaderName};
use hyper::{Method, StatusCode};
use url::Url;

use super::reply::{Reply, Response, append};

const HOP_BY_HOP: [&str; 9] = [
    "connection",
    "host",
    "keep-alive",
    "proxy-authorization",
    "proxy-connection",
    "te",
    "trailer",
    "transfer-encoding",
    "upgrade",
];

pub(super) struct Origin {
    pub url: Url,
    pub relay: Relay,
    pub settings: gatepost_net::Settings,
}

impl Origin {
    /// As nobody in particular, since what comes of it may be shared.
    pub(super) async fn load(&self, url: &Url) -> Reply {
        let mut headers = HeaderMap::new();
        append(&mut headers, header::USER_AGENT, &self.settings.user_agent);
        append(&mut headers, header::ACCEPT, "text/html, text/plain, */*;q=0.8");
        append(&mut headers, header::ACCEPT_ENCODING, "identity");
        let whole = async {
            let (head, body) = self
                .relay
                .send(Method::GET, &self.counterpart(url), &headers, None)
                .await
                .ok()?
                .into_parts();
            if head.headers.get(header::CONTENT_ENCODING).is_some_and(|coding| coding != "identity")
            {
                return None;
            }
            Some(Reply::new(head.status, end_to_end(head.headers), whole_of(body).await?))
        };
        tokio::time::timeout(self.settings.timeout, whole)
            .await
            .ok()
            .flatten()
            .unwrap_or_else(unanswered)
    }

    pub(super) async fn forward(
        &self,
        method: &Method,
        url: &Url,
        headers: &HeaderMap,
        body: Option<RelayedBody>,
        peer: IpAddr,
    ) -> Response {
        let mut passed = end_to_end(headers.clone());
        for (name, value) in
            [("x-forwarded-host", url.authority()), ("x-forwarded-proto", url.scheme())]
        {
            passed.remove(name);
            append(&mut passed, HeaderName::from_static(name), value);
        }
        append(&mut passed, HeaderName::from_static("x-forwarded-for"), &peer.to_string());
        let Ok(mut response) =
            self.relay.send(method.clone(), &self.counterpart(url), &passed, body).await
        else {
            return unanswered().answer(headers);
        };
        *response.headers_mut() = end_to_end(std::mem::take(response.headers_mut()));
        *response.version_mut() = hyper::Version::HTTP_11;
        self.keep_redirect_here(response.headers_mut(), url);
        response
    }

    /// The origin knows only its own name.
    pub(super) fn keep_redirect_here(&self, headers: &mut HeaderMap, ours: &Url) {
        let target =
            headers.get(header::LOCATION).and_then(|it| Url::parse(it.to_str().ok()?).ok());
        if let Some(target) = target.filter(|target| target.origin() == self.url.origin()) {
            headers.remove(header::LOCATION);
            append(
                headers,
                header::LOCATION,
                &format!(
                    "{}{}",
                    ours.origin().ascii_serialization(),
                    &target[url::Position::BeforePath..]
                ),
            );
        }
    }

    /// Only the path and the query are a visitor's to choose.
    fn counterpart(&self, url: &Url) -> Url {
        let mut theirs = self.url.clone();
        theirs.set_path(url.path());
        theirs.set_query(url.query());
        theirs
    }
}

/// Boxed, since the compiler cannot tell that it may be sent between threads inside an async block.
fn whole_of(body: RelayedBody) -> BoxFuture<'static, Option<Bytes>> {
    Limited::new(body, MAX_HTML_BYTES).collect().map(|whole| Some(whole.ok()?.to_bytes())).boxed()
}

fn unanswered() -> Reply {
    Reply::error(StatusCode::BAD_GATEWAY, "The origin gave no whole, uncompressed answer.")
}

fn end_to_end(mut headers: HeaderMap) -> HeaderMap {
    let named = headers
        .get_all(header::CONNECTION)
        .iter()
        .filter_map(|value| value.to_str().ok())
        .flat_map(|value| value.split(','));
    for name in Vec::from_iter(named.chain(HOP_BY_HOP).map(|name| name.trim().to_lowercase())) {
        headers.remove(name);
    }
    headers
}
