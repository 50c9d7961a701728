//! What is recorded of each request: a line of the log, and counters whose labels are all ours.

use std::collections::BTreeMap;
use std::io::{BufWriter, Write};
use std::sync::{Mutex, MutexGuard, PoisonError};

use gatepost_metrics::Scrape;
use hyper::body::Body;
use hyper::header::{CONTENT_LENGTH, REFERER, USER_AGENT};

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

#[derive(Default)]
pub(super) struct Metrics(Mutex<Counts>);

#[derive(Default)]
struct Counts {
    requests: BTreeMap<[&'static str; 2], usize>,
    signatures: BTreeMap<[&'static str; 1], usize>,
    outages: usize,
}

impl Metrics {
    pub(super) fn add(&self, kind: &'static str, signature: &Signature, response: &Response) {
        let class = ["1xx", "2xx", "3xx", "4xx"]
            .get(usize::from(response.status().as_u16() / 100 - 1))
            .unwrap_or(&"5xx");
        let mut counts = self.counts();
        *counts.requests.entry([kind, class]).or_default() += 1;
        if *signature != Signature::Unsigned {
            *counts.signatures.entry([signature.into()]).or_default() += 1;
        }
    }

    pub(super) fn add_outage(&self) {
        self.counts().outages += 1;
    }

    pub(super) fn scrape(&self) -> String {
        let (scrape, counts) = (Scrape::named("gatepost_serve"), self.counts());
        scrape.counter(
            "requests_total",
            "Requests, by what they were for",
            ["kind", "status"],
            counts.requests.clone(),
        );
        scrape.counter(
            "signatures_total",
            "Signed requests, by outcome",
            ["outcome"],
            counts.signatures.clone(),
        );
        scrape.counter(
            "outages_total",
            "Times that the origin failed to give robots.txt or llms.txt",
            [],
            [([], counts.outages)],
        );
        scrape.into_text()
    }

    fn counts(&self) -> MutexGuard<'_, Counts> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
