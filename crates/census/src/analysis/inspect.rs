//! `census show` and `census sample`: the stored evidence of single domains.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::Value;

use super::excerpt::{BodyLimit, Excerpt};
use crate::error::{StoreError, StoreProblem, StoreResult};
use crate::list;
use crate::model::{
    File, FileResult, Filter, History, PassKind, Sampler, StoredExchange, StoredObservation, Time,
};
use crate::store::{self, Census, Revision, Scope};

/// Everything that is stored about one domain.
#[derive(Debug, Serialize)]
pub struct DomainDetails {
    pub domain: String,
    pub rank: Option<u32>,
    pub listed: bool,
    pub controls: Vec<String>,
    /// The current result for each file.
    #[serde(flatten)]
    pub files: BTreeMap<File, FileResult>,
    pub stances: Value,
    /// Every observation of the domain, the oldest first.
    pub history: Vec<ObservationDetails>,
}

#[derive(Debug, Serialize)]
pub struct ObservationDetails {
    pub pass: PassKind,
    pub probed_at: Time,
    pub worker: String,
    pub analyser: u32,
    pub attempts: u32,
    pub origin: Option<String>,
    /// Whether it is part of a burst, in which our own network probably answered for the sites.
    pub suspect: bool,
    /// The files whose current state comes from this observation.
    pub current: Vec<File>,
    #[serde(flatten)]
    pub files: BTreeMap<File, Excerpt>,
    #[serde(serialize_with = "in_public_units")]
    pub exchanges: Vec<StoredExchange<'static>>,
    pub revisions: Vec<Revision>,
}

/// Serialises exchanges for users: with dates and seconds, and with every key present.
fn in_public_units<S: serde::Serializer>(
    exchanges: &[StoredExchange<'_>],
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(exchanges.iter().map(|exchange| {
        serde_json::json!({
            "role": exchange.role,
            "url": exchange.url,
            "started_at": Time(exchange.started_at),
            "seconds": exchange.elapsed as f64 / 1000.0,
            "hops": exchange.hops,
            "response": exchange.response,
            "failure": exchange.error,
        })
    }))
}

#[derive(Debug, Serialize)]
pub struct SampledFile {
    pub domain: String,
    pub rank: Option<u32>,
    pub file: File,
    #[serde(flatten)]
    pub excerpt: Excerpt,
}

/// A random sample of the domains that match a filter.
pub struct SampledFiles<'c> {
    pub matching: usize,
    pub drawn: usize,
    pub each: Box<dyn Iterator<Item = StoreResult<SampledFile>> + 'c>,
}

/// Accepts any spelling of `domain` that a list may have, such as a URL.
pub fn domain_details(
    census: &Census,
    domain: &str,
    body_limit: BodyLimit,
) -> StoreResult<DomainDetails> {
    let history = history_of(census, domain)?;
    let current = |file| Some((file, history.current(file)?.result.clone()));

    let probed = |observation| observation_details(census, &history, observation, body_limit);
    Ok(DomainDetails {
        domain: history.name.clone(),
        rank: history.rank,
        listed: history.is_listed,
        controls: store::control_groups_of(census, history.id)?,
        files: File::ALL.into_iter().filter_map(current).collect(),
        stances: census.parse_json(&store::stances_json(census, history.stances())?)?,
        history: history.observations.iter().map(probed).collect::<Result<_, _>>()?,
    })
}

/// Returns the stored body on which a file's current state was judged.
pub fn current_body(census: &Census, domain: &str, file: File) -> StoreResult<Vec<u8>> {
    census.require(file)?;
    store::current_body_of(census, &history_of(census, domain)?, file)
}

pub fn sample_files<'c>(
    census: &'c Census,
    filter: &Filter,
    count: usize,
    seed: u64,
    body_limit: BodyLimit,
) -> StoreResult<SampledFiles<'c>> {
    census.require(filter.file)?;
    let (mut sampler, mut matching, file) = (Sampler::within_census(count, seed), 0, filter.file);
    store::each_history::<StoreError>(census, Scope::All, |history| {
        if filter.matches(history) {
            matching += 1;
            sampler.offer(&history.name, history.id);
        }
        Ok(())
    })?;
    let sampled = move |id| {
        let history = store::find_history(census, Scope::Id(id))?.unwrap_or_default();
        let Some(found) = history.current(file) else { return Ok(None) };
        let excerpt = Excerpt::of(census, found, body_limit)?;
        Ok(Some(SampledFile { domain: history.name, rank: history.rank, file, excerpt }))
    };
    let each = Box::new(sampler.into_ids().map(sampled).filter_map(Result::transpose));
    Ok(SampledFiles { matching, drawn: count.min(matching), each })
}

fn history_of(census: &Census, domain: &str) -> StoreResult<History> {
    let name = list::domain(domain).unwrap_or(domain.to_owned());
    let id = store::domain_id(census, &name)?
        .ok_or_else(|| census.error(StoreProblem::NoSuchDomain(name.clone())))?;
    store::find_history(census, Scope::Id(id))?
        .ok_or_else(|| census.error(StoreProblem::Unprobed(name)))
}

fn observation_details(
    census: &Census,
    history: &History,
    stored: &StoredObservation,
    body_limit: BodyLimit,
) -> StoreResult<ObservationDetails> {
    let is_current =
        |&file: &File| history.current(file).is_some_and(|found| found.observation.id == stored.id);
    let found = File::ALL.into_iter().filter_map(|file| stored.file(file));
    Ok(ObservationDetails {
        pass: stored.pass.kind,
        probed_at: stored.probed_at,
        worker: stored.worker.clone(),
        analyser: stored.analyser,
        attempts: stored.attempts,
        origin: stored.origin.clone(),
        suspect: stored.is_suspect,
        current: File::ALL.into_iter().filter(is_current).collect(),
        files: found
            .map(|found| Ok((found.result.file, Excerpt::of(census, found, body_limit)?)))
            .collect::<Result<_, _>>()?,
        exchanges: store::exchanges_of(census, stored.id)?,
        revisions: store::revisions(census, stored.id)?,
    })
}
