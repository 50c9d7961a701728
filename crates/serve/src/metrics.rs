//! The server's Prometheus counters. No label comes from a request, so their number is bounded.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use gatepost_metrics::Scrape;
use hyper::StatusCode;

use crate::signatures::SignatureStatus;

/// What a request was for. This is the label `kind` of `requests_total`.
#[derive(Clone, Copy, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub(crate) enum RequestKind {
    Robots,
    Llms,
    Som,
    Twin,
    Page,
    Refused,
}

#[derive(Default)]
pub(crate) struct Metrics(Mutex<Counts>);

#[derive(Default)]
struct Counts {
    /// By kind and class of status.
    requests: BTreeMap<[&'static str; 2], usize>,
    signatures: BTreeMap<[&'static str; 1], usize>,
    outages: usize,
}

impl Metrics {
    pub(crate) fn count_request(
        &self,
        kind: RequestKind,
        signature: &SignatureStatus,
        status: StatusCode,
    ) {
        let class = match status.as_u16() {
            ..200 => "1xx",
            200..300 => "2xx",
            300..400 => "3xx",
            400..500 => "4xx",
            _ => "5xx",
        };
        let mut counts = self.counts();
        *counts.requests.entry([kind.into(), class]).or_default() += 1;
        if *signature != SignatureStatus::Unsigned {
            *counts.signatures.entry([signature.into()]).or_default() += 1;
        }
    }

    pub(crate) fn count_outage(&self) {
        self.counts().outages += 1;
    }

    pub(crate) fn scrape(&self) -> String {
        let (scrape, counts) = (Scrape::named("gatepost_serve"), self.counts());
        let help = "Requests, by what they were for";
        scrape.counter("requests_total", help, ["kind", "status"], counts.requests.clone());
        let help = "Signed requests, by outcome";
        scrape.counter("signatures_total", help, ["outcome"], counts.signatures.clone());
        let help = "Times that the origin failed to give robots.txt or llms.txt";
        scrape.counter("outages_total", help, [], [([], counts.outages)]);
        scrape.into_text()
    }

    fn counts(&self) -> MutexGuard<'_, Counts> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
