//! `census show` and `census sample`: reading what is stored.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::Value;

use crate::history::{History, Stored};
use crate::sample::Lottery;
use crate::store::{Fault, Scope};
use crate::{
    Answer, Census, Excerpt, Extent, File, Filter, PassKind, Revision, StoreError, StoredExchange,
    Time, list,
};

/// Everything about one domain.
#[derive(Debug, Serialize)]
pub struct Dossier {
    pub domain: String,
    pub rank: Option<u32>,
    pub listed: bool,
    pub controls: Vec<String>,
    /// The current answers.
    #[serde(flatten)]
    pub files: BTreeMap<File, Answer>,
    pub stances: Value,
    /// The oldest first.
    pub history: Vec<Probed>,
}

#[derive(Debug, Serialize)]
pub struct Probed {
    pub pass: PassKind,
    pub probed_at: Time,
    pub worker: String,
    pub analyser: u32,
    pub attempts: u32,
    pub origin: Option<String>,
    /// The files whose current state this is.
    pub current: Vec<File>,
    #[serde(flatten)]
    pub files: BTreeMap<File, Excerpt>,
    #[serde(serialize_with = "in_public_units")]
    pub exchanges: Vec<StoredExchange<'static>>,
    pub revisions: Vec<Revision>,
}

/// The stored form has milliseconds, and leaves out what is empty.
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
pub struct Specimen {
    pub domain: String,
    pub rank: Option<u32>,
    pub file: File,
    #[serde(flatten)]
    pub excerpt: Excerpt,
}

/// Some of the domains that a filter admits.
pub struct Specimens<'c> {
    pub admitted: usize,
    pub drawn: usize,
    pub each: Box<dyn Iterator<Item = Result<Specimen, StoreError>> + 'c>,
}

impl Census {
    /// `domain` may be spelt in any way that a list may spell it.
    pub fn dossier(&self, domain: &str, extent: Extent) -> Result<Dossier, StoreError> {
        let history = self.history_of(domain)?;
        let current = |file| Some((file, history.current(file)?.answer.clone()));
        let stances = history.stances().map(|id| self.stances_json(id)).transpose()?;
        let probed = |observation| self.probed(&history, observation, extent);
        Ok(Dossier {
            domain: history.name.clone(),
            rank: history.rank,
            listed: history.is_listed,
            controls: self.control_groups_of(history.id)?,
            files: File::ALL.into_iter().filter_map(current).collect(),
            stances: stances
                .as_deref()
                .unwrap_or("{}")
                .parse()
                .map_err(|error| self.damaged(error))?,
            history: history.observations.iter().map(probed).collect::<Result<_, _>>()?,
        })
    }

    /// The stored bytes behind a file's current state.
    pub fn current_body(&self, domain: &str, file: File) -> Result<Vec<u8>, StoreError> {
        self.require(file)?;
        self.history_of(domain)?
            .current(file)
            .map_or(Ok(Vec::new()), |found| self.body_of(found.answer))
    }

    pub fn specimens(
        &self,
        filter: &Filter,
        count: usize,
        seed: u64,
        extent: Extent,
    ) -> Result<Specimens<'_>, StoreError> {
        self.require(filter.file)?;
        let (mut lottery, mut admitted, file) =
            (Lottery::within_census(count, seed), 0, filter.file);
        self.each_history::<StoreError>(Scope::All, |history| {
            if filter.admits(history) {
                admitted += 1;
                lottery.enter(&history.name, history.id);
            }
            Ok(())
        })?;
        let specimen = move |id| {
            let history = self.history(Scope::Id(id))?.unwrap_or_default();
            let excerpt =
                history.current(file).map(|found| Excerpt::of(self, found, extent)).transpose()?;
            Ok(excerpt.map(|excerpt| Specimen {
                domain: history.name,
                rank: history.rank,
                file,
                excerpt,
            }))
        };
        let each = Box::new(lottery.winners().map(specimen).filter_map(Result::transpose));
        Ok(Specimens { admitted, drawn: count.min(admitted), each })
    }

    fn history_of(&self, domain: &str) -> Result<History, StoreError> {
        let name = list::domain(domain).unwrap_or(domain.to_owned());
        let id =
            self.domain_id(&name)?.ok_or_else(|| self.fault(Fault::NoSuchDomain(name.clone())))?;
        self.history(Scope::Id(id))?.ok_or_else(|| self.fault(Fault::Unprobed(name)))
    }

    fn probed(
        &self,
        history: &History,
        stored: &Stored,
        extent: Extent,
    ) -> Result<Probed, StoreError> {
        let is_current = |&file: &File| {
            history.current(file).is_some_and(|found| found.observation.id == stored.id)
        };
        let found = File::ALL.into_iter().filter_map(|file| stored.found(file));
        Ok(Probed {
            pass: stored.pass.kind,
            probed_at: stored.probed_at,
            worker: stored.worker.clone(),
            analyser: stored.analyser,
            attempts: stored.attempts,
            origin: stored.origin.clone(),
            current: File::ALL.into_iter().filter(is_current).collect(),
            files: found
                .map(|found| Ok((found.answer.file, Excerpt::of(self, found, extent)?)))
                .collect::<Result<_, _>>()?,
            exchanges: self.exchanges(stored.id)?,
            revisions: self.revisions(stored.id)?,
        })
    }
}
