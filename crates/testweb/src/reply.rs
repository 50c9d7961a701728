//! What a test site answers.

use std::time::Duration;

use bytes::Bytes;
use http_body_util::Full;
use hyper::Response;

#[derive(Clone, Debug)]
#[must_use]
pub struct Reply {
    pub(crate) status: u16,
    pub(crate) headers: Vec<(String, String)>,
    pub(crate) body: Vec<u8>,
    pub(crate) delay: Duration,
    /// Whether the body is the whole answer, after which the connection ends.
    pub(crate) is_raw: bool,
}

impl Reply {
    pub fn empty(status: u16) -> Self {
        Self { status, headers: Vec::new(), body: Vec::new(), delay: Duration::ZERO, is_raw: false }
    }

    pub(crate) fn raw(bytes: impl Into<Vec<u8>>) -> Self {
        Self { body: bytes.into(), is_raw: true, ..Self::empty(200) }
    }

    pub fn typed(content_type: &str, body: impl Into<Vec<u8>>) -> Self {
        Self { body: body.into(), ..Self::empty(200) }.header("content-type", content_type)
    }

    /// Plain text with the headers that robots.txt and llms.txt should have.
    pub fn text(body: impl Into<Vec<u8>>) -> Self {
        Self::typed("text/plain; charset=utf-8", body)
            .header("cache-control", "max-age=300, stale-while-revalidate=60, stale-if-error=86400")
    }

    pub fn markdown(body: impl Into<Vec<u8>>) -> Self {
        Self::typed("text/markdown; charset=utf-8", body)
    }

    pub fn html(title: &str, body: &str) -> Self {
        Self::typed(
            "text/html",
            format!(
                "<!doctype html><html><head><title>{title}</title></head><body>{body}</body></html>"
            ),
        )
    }

    pub fn redirect(status: u16, location: &str) -> Self {
        Self::empty(status).header("location", location)
    }

    pub fn status(self, status: u16) -> Self {
        Self { status, ..self }
    }

    /// Sets a header, in place of any of that name.
    pub fn header(mut self, name: &str, value: &str) -> Self {
        self.headers.retain(|(set, _)| set != name);
        self.headers.push((name.to_owned(), value.to_owned()));
        self
    }

    pub fn after(self, delay: Duration) -> Self {
        Self { delay, ..self }
    }

    pub(crate) fn into_response(self) -> Response<Full<Bytes>> {
        let head = self
            .headers
            .iter()
            .fold(Response::builder().status(self.status), |head, (name, value)| {
                head.header(name, value.as_bytes())
            });
        head.body(Full::from(self.body)).unwrap()
    }

    pub(crate) fn into_http1(self) -> Vec<u8> {
        if self.is_raw {
            return self.body;
        }
        let headers: String =
            self.headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")).collect();
        let head = format!(
            "HTTP/1.1 {} -\r\n{headers}content-length: {}\r\n\r\n",
            self.status,
            self.body.len()
        );
        [head.into_bytes(), self.body].concat()
    }
}
