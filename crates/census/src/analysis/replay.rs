//! Rebuilds a domain's probes from its stored exchanges, as far as the verdicts need them.

use std::time::SystemTime;

use gatepost_evidence::{Exchange, Failure, FileKind, Hop, Probe, Response};
use url::Url;

use crate::error::StoreResult;
use crate::model::{
    FileResult, Role, StoredExchange, StoredHop, StoredObservation, StoredResponse,
};
use crate::probing::{DomainProbes, JudgedProbe};
use crate::store::{self, Census};

pub(crate) fn replay(
    census: &Census,
    observation: &StoredObservation,
) -> StoreResult<DomainProbes> {
    let mut probes = DomainProbes::default();
    let mut exchanges = store::exchanges_of(census, observation.id)?.into_iter().peekable();
    while let Some(stored) = exchanges.next() {
        if stored.role == Role::Unanswered {
            let exchange = restore(census, stored, Vec::new())?;
            probes.unanswered.push(Probe::new(FileKind::Robots, exchange));
            continue;
        }
        let has_this_role = |result: &&FileResult| Role::of(result.file) == stored.role;
        let Some(result) = observation.results.iter().find(has_this_role) else { continue };
        let exchange = restore(census, stored, store::body_of(census, result)?)?;
        let mut probe = Probe::new(result.file.kind(), exchange);
        if let Some(control) =
            exchanges.next_if(|next| Some(next.role) == Role::control_of(result.file))
        {
            // Only a 2xx control response can show a catch-all, so no other body is loaded.
            let success = control.response.as_ref().filter(|response| response.status < 300);
            let body = success.and_then(|response| response.body.as_deref());
            let body = body.map(|hash| store::body_with_hash(census, hash)).transpose()?;
            probe.control = Some(restore(census, control, body.unwrap_or_default())?);
        }
        *probes.file_mut(result.file) = Some(JudgedProbe::new(probe));
    }
    Ok(probes)
}

/// Rebuilds the request for the file that an imported observation is about.
pub(crate) fn replay_capture(census: &Census, observation: i64) -> StoreResult<Exchange> {
    let stored = store::exchanges_of(census, observation)?.pop();
    let stored = stored.ok_or_else(|| census.damaged("a capture has no exchange"))?;
    let hash = stored.response.as_ref().and_then(|response| response.body.as_deref());
    let body = hash.map(|hash| store::body_with_hash(census, hash)).transpose()?;
    restore(census, stored, body.unwrap_or_default())
}

fn restore(census: &Census, stored: StoredExchange<'_>, body: Vec<u8>) -> StoreResult<Exchange> {
    let parse = |url: &str| Url::parse(url).map_err(|error| census.damaged(error));
    let asked = parse(&stored.url)?;
    let hop = |hop: StoredHop<'_>| {
        let target = hop.target.as_deref().map(parse).transpose()?;
        Ok(Hop { url: parse(&hop.url)?, status: hop.status, target })
    };
    let response = |response: StoredResponse<'_>| {
        Ok(Response {
            url: if response.url == stored.url { asked.clone() } else { parse(&response.url)? },
            address: response.address,
            status: response.status,
            headers: response.headers.into_iter().collect(),
            body,
            end: response.end.into(),
        })
    };
    let failure = stored.error.map(|error| Ok(Failure::new(error.cause.parse()?, error.detail)));
    Ok(Exchange {
        hops: stored.hops.into_iter().map(hop).collect::<Result<_, _>>()?,
        response: stored.response.map(response).transpose()?,
        failure: failure.transpose().map_err(|error: strum::ParseError| census.damaged(error))?,
        ..Exchange::begun(Probe::request(asked), SystemTime::UNIX_EPOCH)
    })
}
