//! Makes the requests of one fetch, and records their validators, so that a crawl can later ask
//! whether any response has changed.

use std::sync::Mutex;

use gatepost_evidence::{Exchange, Request, Validators};
use gatepost_polite::{RequestOptions, WaitPolicy, lock};
use gatepost_robots::Use;
use serde::{Deserialize, Serialize};
use url::Url;

use super::accept;
use super::fetcher::Fetcher;
use super::response::successful_response;
use crate::error::Error;
use crate::terms::terms_headers;

/// A successful request, and what identifies its response. This is the form that a crawl stores.
#[derive(Clone, Deserialize, Serialize)]
pub(crate) struct KnownResponse {
    pub url: Url,
    pub final_url: Url,
    pub has_temporary_redirect: bool,
    accept: String,
    max_bytes: usize,
    etag: Option<String>,
    last_modified: Option<String>,
    terms_headers: Vec<(String, String)>,
}

impl KnownResponse {
    fn of(exchange: &Exchange) -> Option<Self> {
        let (request, response) = (&exchange.request, exchange.success()?);
        let header = |name| response.headers.get(name).map(str::to_owned);
        Some(Self {
            url: request.url.clone(),
            final_url: response.url.clone(),
            has_temporary_redirect: exchange.hops.iter().any(|hop| !hop.is_permanent()),
            accept: request.accept.to_owned(),
            max_bytes: request.max_bytes,
            etag: header("etag"),
            last_modified: header("last-modified"),
            terms_headers: terms_headers(response.headers.iter()),
        })
    }

    pub(crate) fn is_of_alternate(&self) -> bool {
        accept::is_for_alternate(&self.accept)
    }

    fn conditional_request(&self) -> Option<Request> {
        let Self { final_url, etag, last_modified, .. } = self.clone();
        Some(Request {
            accept: accept::ALL.into_iter().find(|it| *it == self.accept)?,
            validators: Some(Box::new(Validators { url: final_url, etag, last_modified })),
            ..Request::get(self.url.clone(), self.max_bytes)
        })
    }
}

pub(crate) struct Requester<'f> {
    pub(super) fetcher: &'f Fetcher,
    purpose: Option<Use>,
    /// Answers to conditional requests that were not 304. The fetch that follows takes them, so
    /// that nothing is downloaded twice.
    prefetched: Mutex<Vec<Exchange>>,
    responses: Mutex<Vec<KnownResponse>>,
    outage_of_alternate: Mutex<Option<Error>>,
}

impl<'f> Requester<'f> {
    pub(crate) fn new(fetcher: &'f Fetcher, purpose: Option<Use>) -> Self {
        let (prefetched, responses, outage_of_alternate) = Default::default();
        Self { fetcher, purpose, prefetched, responses, outage_of_alternate }
    }

    /// Asks by conditional requests whether each of these responses is still current.
    pub(crate) async fn is_unchanged(&self, known: &[KnownResponse]) -> bool {
        for known in known {
            let Some(request) = known.conditional_request() else { return false };
            let Ok(exchange) = self.send(request, WaitPolicy::Full).await else { return false };
            let Some(response) = exchange.response.as_ref().filter(|it| it.status == 304) else {
                lock(&self.prefetched).push(exchange);
                return false;
            };
            // Terms can change while the body does not. Some servers leave these headers out of a 304.
            let terms = terms_headers(response.headers.iter());
            if response.url != known.final_url || !terms.is_empty() && terms != known.terms_headers
            {
                return false;
            }
        }
        !known.is_empty()
    }

    /// Fails if an alternate was passed over for a reason that may pass.
    pub(crate) fn into_responses(self) -> Result<Vec<KnownResponse>, Error> {
        lock(&self.outage_of_alternate)
            .take()
            .map_or_else(|| Ok(std::mem::take(&mut *lock(&self.responses))), Err)
    }

    pub(super) async fn request(
        &self,
        request: Request,
        wait: WaitPolicy,
    ) -> Result<Exchange, Error> {
        let is_same = |it: &mut Exchange| {
            it.request.url == request.url && it.request.accept == request.accept
        };
        let prefetched = lock(&self.prefetched).pop_if(is_same);
        let exchange = match prefetched {
            Some(exchange) => exchange,
            None => self.send(request, wait).await?,
        };
        if accept::is_for_alternate(exchange.request.accept) && exchange.is_retryable() {
            *lock(&self.outage_of_alternate) = successful_response(&exchange).err();
        }
        lock(&self.responses).extend(KnownResponse::of(&exchange));
        Ok(exchange)
    }

    async fn send(&self, request: Request, wait: WaitPolicy) -> Result<Exchange, Error> {
        self.fetcher.request(request, RequestOptions { purpose: self.purpose, wait }).await
    }
}
