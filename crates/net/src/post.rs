//! Posts JSON to a URL that the user gave, such as a webhook.

use std::time::{Duration, SystemTime};

use gatepost_evidence::{Cause, Failure};
use gatepost_robots::CacheHeaders;
use http_body_util::{BodyExt, Full};
use hyper::Method;
use hyper::header::{CONTENT_TYPE, HeaderMap, HeaderValue, USER_AGENT};
use tokio::time::{Instant, timeout_at};
use url::Url;

use crate::body::Body;
use crate::hop::decode_headers;
use crate::{Client, OpenGate, RelayedBody};

const MAX_REPLY_BYTES: usize = 4096;

pub struct PostResponse {
    pub status: u16,
    pub retry_after: Option<Duration>,
    /// The start of an error's body.
    pub reply: String,
}

impl Client {
    /// Makes one attempt, and follows no redirect. No failure names the URL's path, which is often a secret.
    pub async fn post_json(&self, url: &Url, json: String) -> Result<PostResponse, Failure> {
        let deadline = Instant::now() + self.settings().timeout;
        let mut headers =
            HeaderMap::from_iter([(CONTENT_TYPE, HeaderValue::from_static("application/json"))]);
        headers.extend(self.settings().user_agent.parse().ok().map(|agent| (USER_AGENT, agent)));
        let body = RelayedBody::new(Full::from(json).map_err(Into::into));
        let mut connection = self.connect(url, None, deadline).await?;
        let sent = timeout_at(deadline, connection.send(Method::POST, url, &headers, body)).await;
        if connection.requires_http1 {
            self.require_http1(url);
        }
        let response =
            sent.map_err(|_| Failure::new(Cause::Timeout, "no answer came in time"))??;
        let (status, headers) = (response.status().as_u16(), decode_headers(response.headers()));
        let max_bytes = if status < 300 { 0 } else { MAX_REPLY_BYTES };
        let body = Body::read(response.into_body(), &headers, max_bytes, deadline, &OpenGate).await;
        let retry_after = CacheHeaders::new(headers.iter(), SystemTime::now()).retry_after();
        Ok(PostResponse {
            status,
            retry_after,
            reply: gatepost_text::decode(&body.bytes, None).text,
        })
    }
}
