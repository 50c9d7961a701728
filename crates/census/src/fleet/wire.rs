//! The messages that go through Redis. Each has the format's version and a checksum.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use url::Url;

use crate::model::{Domain, Observation, SessionInfo, StoredNotice};
use crate::probing::ProbeSettings;

/// Raise this with any change to a message, or to a type inside one.
pub(super) const FORMAT: u32 = 1;

/// The fields of a stream's entry, or of a hash.
pub(super) type Fields = HashMap<String, Vec<u8>>;

#[derive(Debug, Eq, PartialEq, thiserror::Error)]
pub(super) enum DecodeError {
    #[error("has format version {0}, and this gatepost reads version {FORMAT}")]
    Format(u32),
    #[error("does not match its checksum")]
    Damaged,
}

/// All that a worker needs to know about a run. It is stored under `gatepost:ID:job`.
#[derive(Debug, Deserialize, Serialize)]
pub(super) struct RunConfig {
    pub version: String,
    pub analyser: u32,
    pub lease: Duration,
    pub settings: ProbeSettings,
    pub domains: usize,
    /// Sites that a worker contacts to test whether its own network works.
    pub canaries: Vec<Url>,
}

#[derive(Debug, Default, Deserialize, Serialize)]
pub(super) struct WorkBatch {
    pub domains: Vec<Domain>,
    /// How many times a lease on these domains has expired.
    pub expiries: u8,
}

impl WorkBatch {
    /// Any worker may die once. After two expired leases, the batch itself may be the cause.
    const SUSPECT_AT: u8 = 2;
    const SET_ASIDE_AT: u8 = 4;

    /// A worker probes a suspect batch alone, so that a crash is not blamed on other batches.
    pub(super) fn is_suspect(&self) -> bool {
        self.expiries >= Self::SUSPECT_AT
    }

    /// Counts an expired lease. Returns the batch split into smaller ones, which isolate a domain
    /// that crashes workers, or as `Err` the domains to set aside.
    pub(super) fn after_expiry(self) -> Result<Vec<Self>, Vec<Domain>> {
        let expiries = self.expiries.saturating_add(1);
        let size = match expiries {
            ..Self::SUSPECT_AT => usize::MAX,
            Self::SUSPECT_AT => 10,
            Self::SET_ASIDE_AT.. => return Err(self.domains),
            _ => 1,
        };
        let piece = |domains: &[Domain]| Self { domains: domains.into(), expiries };
        Ok(self.domains.chunks(size).map(piece).collect())
    }
}

#[derive(Debug, Deserialize, Serialize)]
pub(super) struct ResultBatch {
    pub session_info: SessionInfo,
    pub notices: Vec<StoredNotice>,
    stances: Vec<String>,
    /// Each observation with the index of its entry in `stances`, which many of them share.
    observations: Vec<(Observation, Option<usize>)>,
}

impl ResultBatch {
    pub(super) fn new(session_info: SessionInfo) -> Self {
        Self { session_info, notices: Vec::new(), stances: Vec::new(), observations: Vec::new() }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.notices.is_empty() && self.observations.is_empty()
    }

    pub(super) fn add(&mut self, observation: Observation) {
        let index = observation.stances.as_deref().map(|json| {
            self.stances.iter().position(|known| known == json).unwrap_or_else(|| {
                self.stances.push(json.to_owned());
                self.stances.len() - 1
            })
        });
        self.observations.push((observation, index));
    }

    pub(super) fn observations(&self) -> impl Iterator<Item = &Observation> {
        self.observations.iter().map(|(observation, _)| observation)
    }

    /// Returns the observations with their stances restored.
    pub(super) fn into_observations(self) -> impl Iterator<Item = Observation> {
        let stances = Vec::from_iter(self.stances.into_iter().map(Arc::<str>::from));
        self.observations.into_iter().map(move |(observation, index)| Observation {
            stances: index.and_then(|index| stances.get(index).cloned()),
            ..observation
        })
    }
}

pub(super) fn encode(message: &impl Serialize) -> Fields {
    let data = postcard::to_stdvec(message).expect("plain data of known lengths");
    let fields =
        [("format", FORMAT.to_string().into_bytes()), ("sha256", checksum(&data)), ("data", data)];
    fields.into_iter().map(|(name, value)| (name.to_owned(), value)).collect()
}

pub(super) fn decode<T: DeserializeOwned>(fields: &Fields) -> Result<T, DecodeError> {
    let field = |name: &str| fields.get(name).ok_or(DecodeError::Damaged);
    match String::from_utf8_lossy(field("format")?).parse() {
        Ok(FORMAT) if *field("sha256")? == checksum(field("data")?) => {
            postcard::from_bytes(field("data")?).map_err(|_| DecodeError::Damaged)
        }
        Ok(FORMAT) | Err(_) => Err(DecodeError::Damaged),
        Ok(other) => Err(DecodeError::Format(other)),
    }
}

fn checksum(data: &[u8]) -> Vec<u8> {
    hex::encode(Sha256::digest(data)).into_bytes()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn batch(size: i64) -> WorkBatch {
        WorkBatch {
            domains: (0..size).map(|id| Domain { id, name: format!("d{id}.test") }).collect(),
            expiries: 0,
        }
    }

    #[test]
    fn any_changed_byte_or_other_version_is_refused() {
        let encoded = encode(&batch(2));
        assert_eq!(encoded["data"], b"\x02\x00\x07d0.test\x02\x07d1.test\x00");
        let changed = |name: &str, value: Vec<u8>| {
            decode::<WorkBatch>(
                &encoded.clone().into_iter().chain([(name.to_owned(), value)]).collect(),
            )
            .err()
        };
        for nth in 0..encoded["data"].len() {
            let mut data = encoded["data"].clone();
            data[nth] ^= 1;
            assert_eq!(changed("data", data), Some(DecodeError::Damaged));
        }
        assert_eq!(changed("format", b"2".into()), Some(DecodeError::Format(2)));
        assert_eq!(changed("later", b"2".into()), None);
    }

    #[test]
    fn four_expired_leases_isolate_one_domain() {
        let mut suspect = batch(100);
        for (pieces, is_suspect) in [(1, false), (10, true), (10, true)] {
            let mut batches = suspect.after_expiry().unwrap();
            assert_eq!((batches.len(), batches[0].is_suspect()), (pieces, is_suspect));
            suspect = batches.remove(0);
        }
        assert_eq!(suspect.after_expiry().unwrap_err().len(), 1);
    }
}
