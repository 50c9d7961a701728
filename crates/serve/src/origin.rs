//! Requests to the origin server behind a sidecar.

use std::time::Duration;

use futures_util::future::{BoxFuture, FutureExt};
use gatepost_net::{Client, Relay, RelayedBody, Settings, SetupError};
use gatepost_page::MAX_HTML_BYTES;
use http_body_util::{BodyExt, Limited};
use hyper::body::Bytes;
use hyper::header::{self, HeaderMap, HeaderName};
use hyper::{Method, StatusCode};
use url::{Position, Url};

use crate::reply::{Reply, Response, append_header, list_items};
use crate::request::ClientRequest;

/// Headers that describe one connection, which a proxy must not pass on.
const HOP_BY_HOP: &str = "connection host keep-alive proxy-authorization proxy-connection te \
    trailer transfer-encoding upgrade";

pub(crate) struct OriginServer {
    url: Url,
    relay: Relay,
    user_agent: String,
    timeout: Duration,
}

impl OriginServer {
    /// The user named `url`, so it is exempt from the SSRF guard.
    pub(crate) fn new(url: Url, network: &Settings) -> Result<Self, SetupError> {
        let client = Client::new(Settings { exempt: Some(url.origin()), ..network.clone() })?;
        let (user_agent, timeout) = (network.user_agent.clone(), network.timeout);
        Ok(Self { url, relay: Relay::new(client), user_agent, timeout })
    }

    /// Requests `url` under our own User-Agent, and reads the whole response.
    pub(crate) async fn load(&self, url: &Url) -> Reply {
        let mut headers = HeaderMap::new();
        append_header(&mut headers, header::USER_AGENT, &self.user_agent);
        append_header(&mut headers, header::ACCEPT, "text/html, text/plain, */*;q=0.8");
        append_header(&mut headers, header::ACCEPT_ENCODING, "identity");
        let loading = async {
            let sent = self.relay.send(Method::GET, &self.url_at_origin(url), &headers, None).await;
            let (mut head, body) = sent.ok()?.into_parts();
            if head.headers.get(header::CONTENT_ENCODING).is_some_and(|it| it != "identity") {
                return None;
            }
            self.adapt_response_headers(&mut head.headers, url);
            Some(Reply::new(head.status, head.headers, read_body(body).await?))
        };
        let loaded = tokio::time::timeout(self.timeout, loading).await;
        loaded.ok().flatten().unwrap_or_else(bad_gateway)
    }

    /// Passes a client's request on as a request for `url`, with both bodies streamed.
    pub(crate) async fn forward(
        &self,
        request: &ClientRequest<'_>,
        url: &Url,
        body: Option<RelayedBody>,
    ) -> Response {
        let mut headers = request.headers().clone();
        remove_hop_by_hop(&mut headers);
        for (name, value) in
            [("x-forwarded-host", url.authority()), ("x-forwarded-proto", url.scheme())]
        {
            headers.remove(name);
            append_header(&mut headers, HeaderName::from_static(name), value);
        }
        let peer = request.peer.to_string();
        append_header(&mut headers, HeaderName::from_static("x-forwarded-for"), &peer);
        let method = request.head.method.clone();
        let Ok(mut response) =
            self.relay.send(method, &self.url_at_origin(url), &headers, body).await
        else {
            return bad_gateway().to_response(request.headers());
        };
        *response.version_mut() = hyper::Version::HTTP_11;
        self.adapt_response_headers(response.headers_mut(), url);
        response
    }

    /// A client chooses only the path and the query, and never the host that is asked.
    pub(crate) fn url_at_origin(&self, url: &Url) -> Url {
        let mut at_origin = self.url.clone();
        at_origin.set_path(url.path());
        at_origin.set_query(url.query());
        at_origin
    }

    /// Removes the hop-by-hop headers, and points a redirect within the origin at the public
    /// address, which the origin does not know.
    fn adapt_response_headers(&self, headers: &mut HeaderMap, public_url: &Url) {
        remove_hop_by_hop(headers);
        let target =
            headers.get(header::LOCATION).and_then(|it| Url::parse(it.to_str().ok()?).ok());
        if let Some(target) = target.filter(|target| target.origin() == self.url.origin()) {
            let location =
                public_url.origin().ascii_serialization() + &target[Position::BeforePath..];
            headers.remove(header::LOCATION);
            append_header(headers, header::LOCATION, &location);
        }
    }
}

/// The future is boxed because, inside an async block, the compiler cannot prove that it is `Send`.
fn read_body(body: RelayedBody) -> BoxFuture<'static, Option<Bytes>> {
    Limited::new(body, MAX_HTML_BYTES).collect().map(|whole| Some(whole.ok()?.to_bytes())).boxed()
}

fn bad_gateway() -> Reply {
    Reply::error(StatusCode::BAD_GATEWAY, "The origin gave no whole, uncompressed answer.")
}

/// `Connection` may name further headers that are hop-by-hop.
fn remove_hop_by_hop(headers: &mut HeaderMap) {
    let named = Vec::from_iter(list_items(headers, header::CONNECTION).map(str::to_lowercase));
    for name in named.iter().map(String::as_str).chain(HOP_BY_HOP.split(' ')) {
        headers.remove(name);
    }
}
