//! What is recorded of each request: a line of the log, and counters whose labels are all ours.

use std::io::{BufWriter, Write};
use std::sync::{Mutex, PoisonError};

use hyper::body::Body;
use hyper::header::{CONTENT_LENGTH, REFERER, USER_AGENT};
use prometheus::{IntCounter, IntCounterVec, Opts, Registry, TextEncoder};

use super::reply::Response;
use super::signatures::Signature;
use super::visit::Visit;

pub(super) struct Log(Mutex<BufWriter<Box<dyn Write + Send>>>);

impl Log {
    pub(super) fn to(writer: Box<dyn Write + Send>) -> Self {
        Self(Mutex::new(BufWriter::with_capacity(64 << 10, writer)))
    }

    /// The combined format, then the signature's outcome and its signer. A full disk stops no request.
    pub(super) fn add(&self, visit: &Visit<'_>, response: &Response) {
        let quoted = |text: &str| {
            if text.is_empty() {
                "-".to_owned()
            } else {
                text.as_bytes().escape_ascii().to_string()
            }
        };
        let (head, time) = (visit.head, jiff::Timestamp::now().strftime("%d/%b/%Y:%H:%M:%S +0000"));
        let declared = || response.headers().get(CONTENT_LENGTH)?.to_str().ok()?.parse().ok();
        let bytes = response.body().size_hint().exact().or_else(declared).unwrap_or(0);
        let signer = if let Signature::Verified(signer) = &visit.signature { signer } else { "" };
        let [target, referer, agent, signer] =
            [&head.uri.to_string(), visit.header(REFERER), visit.header(USER_AGENT), signer]
                .map(quoted);
        let line = format!(
            "{} - - [{time}] \"{} {target} {:?}\" {} {bytes} \"{referer}\" \"{agent}\" \"{}\" \"{signer}\"\n",
            visit.peer,
            head.method,
            head.version,
            response.status().as_u16(),
            <&str>::from(&visit.signature),
        );
        let _ = self.0.lock().unwrap_or_else(PoisonError::into_inner).write_all(line.as_bytes());
    }

    pub(super) fn flush(&self) {
        let _ = self.0.lock().unwrap_or_else(PoisonError::into_inner).flush();
    }
}

pub(super) struct Metrics {
    registry: Registry,
    requests: IntCounterVec,
    signatures: IntCounterVec,
    pub outages: IntCounter,
}

impl Metrics {
    pub(super) fn new() -> prometheus::Result<Self> {
        let opts = |name: &str, help: &str| Opts::new(name, help).namespace("gatepost_serve");
        let metrics = Self {
            registry: Registry::new(),
            requests: IntCounterVec::new(
                opts("requests_total", "Requests, by what they were for"),
                &["kind", "status"],
            )?,
            signatures: IntCounterVec::new(
                opts("signatures_total", "Signed requests, by outcome"),
                &["outcome"],
            )?,
            outages: IntCounter::with_opts(opts(
                "outages_total",
                "Times that the origin failed to give robots.txt or llms.txt",
            ))?,
        };
        metrics.registry.register(Box::new(metrics.requests.clone()))?;
        metrics.registry.register(Box::new(metrics.signatures.clone()))?;
        metrics.registry.register(Box::new(metrics.outages.clone()))?;
        Ok(metrics)
    }

    pub(super) fn add(&self, kind: &'static str, signature: &Signature, response: &Response) {
        let class = ["1xx", "2xx", "3xx", "4xx"]
            .get(usize::from(response.status().as_u16() / 100 - 1))
            .unwrap_or(&"5xx");
        self.requests.with_label_values(&[kind, class]).inc();
        if *signature != Signature::Unsigned {
            self.signatures.with_label_values(&[<&str>::from(signature)]).inc();
        }
    }

    pub(super) fn scrape(&self) -> String {
        TextEncoder::new().encode_to_string(&self.registry.gather()).unwrap_or_default()
    }
}
