//! What goes over the queue. Each message has the format's version and a checksum.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use url::Url;

use crate::event::Note;
use crate::manner::Manner;
use crate::observation::Observation;
use crate::store::{Domain, Heading};

/// Raise it with any change to a message, or to a type inside one.
pub(super) const FORMAT: u32 = 1;

/// The fields of a stream's entry, or of a hash.
pub(super) type Fields = HashMap<String, Vec<u8>>;

#[derive(Debug, Eq, PartialEq, thiserror::Error)]
pub(super) enum Unreadable {
    #[error("has format version {0}, and this gatepost reads version {FORMAT}")]
    Format(u32),
    #[error("does not match its checksum")]
    Damaged,
}

/// All that a worker needs to know of a run.
#[derive(Debug, Deserialize, Serialize)]
pub(super) struct Job {
    pub version: String,
    pub analyser: u32,
    pub lease: Duration,
    pub manner: Manner,
    pub domains: usize,
    /// Sites by which a worker can tell whether its own network works.
    pub witnesses: Vec<Url>,
}

#[derive(Debug, Default, Deserialize, Serialize)]
pub(super) struct Batch {
    pub domains: Vec<Domain>,
    /// How many workers have gone silent while they held these domains.
    pub strikes: u8,
}

impl Batch {
    /// One strike may be any worker's end. After two, the batch may be the cause.
    const SUSPECT_AT: u8 = 2;
    const HOPELESS_AT: u8 = 4;

    /// A worker takes such a batch on alone, so that no other shares its blame.
    pub(super) fn is_suspect(&self) -> bool {
        self.strikes >= Self::SUSPECT_AT
    }

    /// What to hand out after one more strike, in pieces that close in on the cause; or else the
    /// domains to set aside.
    pub(super) fn after_strike(self) -> Result<Vec<Self>, Vec<Domain>> {
        let strikes = self.strikes.saturating_add(1);
        let size = match strikes {
            ..Self::SUSPECT_AT => usize::MAX,
            Self::SUSPECT_AT => 10,
            Self::HOPELESS_AT.. => return Err(self.domains),
            _ => 1,
        };
        Ok(self
            .domains
            .chunks(size)
            .map(|domains| Self { domains: domains.into(), strikes })
            .collect())
    }
}

/// A batch of results.
#[derive(Debug, Deserialize, Serialize)]
pub(super) struct Parcel {
    pub heading: Heading,
    pub notes: Vec<Note>,
    stances: Vec<String>,
    /// Each with the place of its stances.
    observations: Vec<(Observation, Option<usize>)>,
}

impl Parcel {
    pub(super) fn new(heading: Heading) -> Self {
        Self { heading, notes: Vec::new(), stances: Vec::new(), observations: Vec::new() }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.notes.is_empty() && self.observations.is_empty()
    }

    pub(super) fn add(&mut self, observation: Observation) {
        let place = observation.stances.as_deref().map(|json| {
            self.stances.iter().position(|known| known == json).unwrap_or_else(|| {
                self.stances.push(json.to_owned());
                self.stances.len() - 1
            })
        });
        self.observations.push((observation, place));
    }

    pub(super) fn observations(&self) -> impl Iterator<Item = &Observation> {
        self.observations.iter().map(|(observation, _)| observation)
    }

    /// With their stances put back.
    pub(super) fn into_observations(self) -> impl Iterator<Item = Observation> {
        let stances = Vec::from_iter(self.stances.into_iter().map(Arc::<str>::from));
        self.observations.into_iter().map(move |(observation, place)| Observation {
            stances: place.and_then(|place| stances.get(place).cloned()),
            ..observation
        })
    }
}

pub(super) fn seal(message: &impl Serialize) -> Fields {
    let data = postcard::to_stdvec(message).expect("plain data of known lengths");
    let fields =
        [("format", FORMAT.to_string().into_bytes()), ("sha256", checksum(&data)), ("data", data)];
    fields.into_iter().map(|(name, value)| (name.to_owned(), value)).collect()
}

pub(super) fn unseal<T: DeserializeOwned>(fields: &Fields) -> Result<T, Unreadable> {
    let field = |name: &str| fields.get(name).ok_or(Unreadable::Damaged);
    match String::from_utf8_lossy(field("format")?).parse() {
        Ok(FORMAT) if *field("sha256")? == checksum(field("data")?) => {
            postcard::from_bytes(field("data")?).map_err(|_| Unreadable::Damaged)
        }
        Ok(FORMAT) | Err(_) => Err(Unreadable::Damaged),
        Ok(other) => Err(Unreadable::Format(other)),
    }
}

fn checksum(data: &[u8]) -> Vec<u8> {
    hex::encode(Sha256::digest(data)).into_bytes()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn batch(size: i64) -> Batch {
        Batch {
            domains: (0..size).map(|id| Domain { id, name: format!("d{id}.test") }).collect(),
            strikes: 0,
        }
    }

    #[test]
    fn any_changed_byte_or_other_version_is_refused() {
        let sealed = seal(&batch(2));
        assert_eq!(sealed["data"], b"\x02\x00\x07d0.test\x02\x07d1.test\x00");
        let changed = |name: &str, value: Vec<u8>| {
            unseal::<Batch>(&sealed.clone().into_iter().chain([(name.to_owned(), value)]).collect())
                .err()
        };
        for nth in 0..sealed["data"].len() {
            let mut data = sealed["data"].clone();
            data[nth] ^= 1;
            assert_eq!(changed("data", data), Some(Unreadable::Damaged));
        }
        assert_eq!(changed("format", b"2".into()), Some(Unreadable::Format(2)));
        assert_eq!(changed("later", b"2".into()), None);
    }

    #[test]
    fn four_strikes_close_in_on_one_domain() {
        let mut suspect = batch(100);
        for (pieces, is_suspect) in [(1, false), (10, true), (10, true)] {
            let mut batches = suspect.after_strike().unwrap();
            assert_eq!((batches.len(), batches[0].is_suspect()), (pieces, is_suspect));
            suspect = batches.remove(0);
        }
        assert_eq!(suspect.after_strike().unwrap_err().len(), 1);
    }
}
