//! Follows an archived redirect or revisit to the records that complete it.

use gatepost_evidence::{Cause, Exchange, Failure, Headers, Hop, Probe, Response};
use gatepost_net::{check_redirect, is_redirect};
use url::Url;

use super::capture::{Capture, file_at};
use super::staging::unpack;
use crate::analysis::replay_capture;
use crate::error::StoreResult;
use crate::model::{ONE_CRAWL_MS, Time};
use crate::store::{self, CaptureSource, Census, StagedRecord, UrlQuery};

/// A revisit without a digest may follow other revisits. This many are passed on the way to the original.
const MAX_REVISITS: usize = 100;

pub(super) struct Joiner<'c> {
    census: &'c Census,
    has_digest_index: bool,
}

impl<'c> Joiner<'c> {
    pub(super) fn new(census: &'c Census) -> StoreResult<Self> {
        store::begin_join(census).map(|()| Self { census, has_digest_index: false })
    }

    /// The exchange fails with `NotArchived` if a record that it needs is missing.
    pub(super) fn join(&mut self, record: &StagedRecord) -> StoreResult<Exchange> {
        let (mut capture, mut used) = (unpack(self.census, record)?, vec![record.id]);
        let mut exchange =
            Exchange::begun(Probe::request(capture.response.url.clone()), capture.at.into());
        loop {
            self.fill_in_revisit(&mut capture, &mut used)?;
            let Capture { at, response, failure, .. } = capture;
            let (url, status, target) =
                (response.url.clone(), response.status, location(&response));
            exchange.response = Some(response).filter(|_| status > 0);
            if !is_redirect(status) {
                return Ok(Exchange { failure, ..exchange });
            }
            exchange.hops.push(Hop { url: url.clone(), status, target: target.clone() });
            let within = [Time(at.0 - ONE_CRAWL_MS), Time(at.0 + ONE_CRAWL_MS)];
            let next =
                target.as_ref().map(|it| self.find(it, at, within, &used)).transpose()?.flatten();
            // A URL may answer twice, as when its first answer sets a cookie.
            let is_loop =
                |target: &Url| next.is_none() && exchange.hops.iter().any(|hop| hop.url == *target);
            capture = match (check_redirect(&url, target, exchange.hops.len(), is_loop), next) {
                (Err(failure), _) => return Ok(Exchange { failure: Some(failure), ..exchange }),
                (Ok(target), None) => {
                    let failure = Some(not_archived(format!("{target}, to which it redirects")));
                    return Ok(Exchange { failure, ..exchange });
                }
                (_, Some(CaptureSource::Observation(id))) => {
                    return Ok(continued(exchange, replay_capture(self.census, id)?));
                }
                (_, Some(CaptureSource::Staged(record))) => {
                    used.push(record.id);
                    unpack(self.census, &record)?
                }
            };
        }
    }

    /// Gives a revisit the body of its original, and the status and headers too if it has none.
    fn fill_in_revisit(&mut self, capture: &mut Capture, used: &mut Vec<i64>) -> StoreResult<()> {
        let Some(revisit) = capture.revisit.take() else { return Ok(()) };
        let original = match &capture.digest {
            _ if is_redirect(capture.response.status) => return Ok(()),
            Some(digest) => self.original_with_digest(digest)?,
            None => self.original_at(&revisit.url, capture.at, used)?,
        };
        let own = &mut capture.response;
        match original {
            Some((original, failure)) if own.status == 0 => {
                (*own, capture.failure) =
                    (Response { url: own.url.clone(), address: own.address, ..original }, failure);
            }
            Some((original, failure)) => {
                (own.body, own.end, capture.failure) = (original.body, original.end, failure)
            }
            // The status of an error says enough.
            None if own.status >= 400 => {}
            None => capture.failure = Some(not_archived("the record that has its body".to_owned())),
        }
        Ok(())
    }

    fn original_with_digest(
        &mut self,
        digest: &str,
    ) -> StoreResult<Option<(Response, Option<Failure>)>> {
        if !std::mem::replace(&mut self.has_digest_index, true) {
            store::index_digests(self.census)?;
        }
        store::find_by_digest(self.census, digest)?
            .map_or(Ok(None), |source| self.response_of(source))
    }

    fn original_at(
        &self,
        url: &Url,
        at: Time,
        used: &mut Vec<i64>,
    ) -> StoreResult<Option<(Response, Option<Failure>)>> {
        for _ in 0..MAX_REVISITS {
            let Some(source) = self.find(url, at, [Time(0), at], used)? else { break };
            if let CaptureSource::Staged(record) = &source {
                used.push(record.id);
            }
            if let Some(original) = self.response_of(source)? {
                return Ok(Some(original));
            }
        }
        Ok(None)
    }

    /// Returns `None` for a revisit, which has no body of its own.
    fn response_of(
        &self,
        source: CaptureSource,
    ) -> StoreResult<Option<(Response, Option<Failure>)>> {
        Ok(match source {
            CaptureSource::Observation(id) => {
                let Exchange { response, failure, .. } = replay_capture(self.census, id)?;
                response.map(|response| (response, failure))
            }
            CaptureSource::Staged(record) => {
                let Capture { response, failure, revisit, .. } = unpack(self.census, &record)?;
                revisit.is_none().then_some((response, failure))
            }
        })
    }

    fn find(
        &self,
        url: &Url,
        near: Time,
        within: [Time; 2],
        except: &[i64],
    ) -> StoreResult<Option<CaptureSource>> {
        store::find_by_url(
            self.census,
            &UrlQuery { url: url.as_str(), file: file_at(url), near, within, except },
        )
    }
}

/// Continues a chain with an exchange that is already joined. The limit on redirects holds for the two together.
fn continued(mut chain: Exchange, rest: Exchange) -> Exchange {
    for hop in rest.hops {
        let checked = check_redirect(&hop.url, hop.target.clone(), chain.hops.len() + 1, |_| false);
        let response = Response::new(hop.url.clone(), hop.status, Headers::default(), Vec::new());
        chain.hops.push(hop);
        if let Err(failure) = checked
            && failure.cause == Cause::RedirectLimit
        {
            return Exchange { response: Some(response), failure: Some(failure), ..chain };
        }
    }
    Exchange { response: rest.response, failure: rest.failure, ..chain }
}

fn location(response: &Response) -> Option<Url> {
    let mut target = response.url.join(response.headers.get("location")?).ok()?;
    target.set_fragment(None);
    Some(target)
}

fn not_archived(what: String) -> Failure {
    Failure::new(Cause::NotArchived, format!("the archives lack {what}"))
}
