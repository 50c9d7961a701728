//! Builds the export's row for one domain.

use std::collections::{BTreeMap, HashMap};
use std::net::IpAddr;
use std::rc::Rc;

use gatepost_evidence::is_guessed;
use serde::{Serialize, Serializer};
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use crate::error::StoreResult;
use crate::model::{
    File, FileResult, History, ObservedFile, StanceSet, StoredAccess, Time, Weights, band_of,
};
use crate::store::{self, Census};

const STANCES_CACHED: usize = 2048;

/// One domain. It serialises as one line of JSON Lines.
#[derive(Serialize)]
pub(super) struct Row<'h> {
    pub domain: &'h str,
    pub rank: Option<u32>,
    pub probed_at: Time,
    pub origin: Option<&'h str>,
    #[serde(flatten)]
    pub files: BTreeMap<File, FileRow<'h>>,
    #[serde(serialize_with = "as_stored")]
    pub stances: Rc<Stances>,
    pub listed: bool,
    pub controls: Vec<String>,
    pub weight: f64,
    pub worker: &'h str,
    pub analyser: u32,
}

#[derive(Serialize)]
pub(super) struct FileRow<'h> {
    #[serde(flatten)]
    pub result: &'h FileResult,
    pub probed_at: Time,
    /// Whether the last response came from another registrable domain.
    pub off_site: bool,
    /// The address that gave the last response.
    pub address: Option<IpAddr>,
    pub kind_guessed: bool,
    /// Whether our own network may have given the answer, which no recheck has replaced yet.
    pub suspect: bool,
    /// The stored details, plus `body` if bodies are exported.
    #[serde(flatten)]
    pub details: Map<String, Value>,
}

/// Many domains have the same stances, so their columns are worked out once.
pub(super) struct Stances {
    json: Box<RawValue>,
    /// The tokens that the file names, with spaces between them.
    pub named: String,
    /// One for each of `Rows::tokens`.
    pub access: Vec<Option<StoredAccess>>,
}

fn as_stored<S: Serializer>(stances: &Rc<Stances>, serializer: S) -> Result<S::Ok, S::Error> {
    stances.json.serialize(serializer)
}

pub(super) struct Rows<'c> {
    census: &'c Census,
    has_bodies: bool,
    has_controls: bool,
    weights: Weights,
    /// The crawlers that get a column of their own.
    tokens: &'c [String],
    stances: HashMap<Option<i64>, Rc<Stances>>,
}

impl<'c> Rows<'c> {
    pub(super) fn new(
        census: &'c Census,
        tokens: &'c [String],
        has_bodies: bool,
    ) -> StoreResult<Self> {
        let has_controls = !census.plan()?.controls.is_empty();
        let weights = store::sample_weights(census)?;
        Ok(Self { census, has_bodies, has_controls, weights, tokens, stances: HashMap::new() })
    }

    /// Fields of the domain as a whole come from the observation with llms.txt's current state.
    pub(super) fn of<'h>(&mut self, history: &'h History) -> StoreResult<Row<'h>> {
        let missing = || self.census.damaged("an answer is missing");
        let observation = history.current(File::Llms).ok_or_else(missing)?.observation;
        let found = File::ALL.into_iter().filter_map(|file| history.current(file));
        let mut addresses = HashMap::new();
        let files = found.map(|found| {
            let (id, file) = (found.observation.id, found.result.file);
            if found.result.status.is_some() && !addresses.contains_key(&id) {
                addresses.insert(id, store::addresses_of(self.census, id)?);
            }
            let address = addresses.get(&id).and_then(|addresses| addresses[file as usize]);
            Ok((file, self.file(&history.name, found, address)?))
        });
        let controls = self.has_controls.then(|| store::control_groups_of(self.census, history.id));
        let weight = self.weights.weight(band_of(history.rank));
        Ok(Row {
            domain: &history.name,
            rank: history.rank,
            probed_at: observation.probed_at,
            origin: observation.origin.as_deref(),
            files: files.collect::<Result<_, _>>()?,
            stances: self.stances(history.stances())?,
            listed: history.is_listed,
            controls: controls.transpose()?.unwrap_or_default(),
            weight: if history.is_listed { weight } else { 0.0 },
            worker: &observation.worker,
            analyser: observation.analyser,
        })
    }

    fn file<'h>(
        &self,
        domain: &str,
        found: ObservedFile<'h>,
        address: Option<IpAddr>,
    ) -> StoreResult<FileRow<'h>> {
        let ObservedFile { observation, result } = found;
        let mut details: Map<String, Value> =
            store::details_of(self.census, result)?.unwrap_or_default();
        if self.has_bodies {
            details.insert("body".to_owned(), store::text_of(self.census, result)?.into());
        }
        Ok(FileRow {
            result,
            probed_at: observation.probed_at,
            off_site: result.off_site_host(domain).is_some(),
            address,
            kind_guessed: result.verdict.kind.as_deref().is_some_and(is_guessed),
            suspect: observation.is_suspect,
            details,
        })
    }

    fn stances(&mut self, id: Option<i64>) -> StoreResult<Rc<Stances>> {
        if let Some(known) = self.stances.get(&id) {
            return Ok(Rc::clone(known));
        }
        if self.stances.len() == STANCES_CACHED {
            self.stances.clear();
        }
        let json = store::stances_json(self.census, id)?;
        let by_token: StanceSet = self.census.parse_json(&json)?;
        let named = by_token.iter().filter(|(_, stance)| stance.named);
        let stances = Stances {
            json: self.census.parse_json(&json)?,
            named: Vec::from_iter(named.map(|(token, _)| token.as_str())).join(" "),
            access: self.tokens.iter().map(|token| Some(by_token.get(token)?.access)).collect(),
        };
        Ok(Rc::clone(self.stances.entry(id).or_insert(Rc::new(stances))))
    }
}
