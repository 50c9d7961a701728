//! An observation as it is written to the store or sent through Redis: hashed and compressed.

use std::sync::Arc;

use gatepost_evidence::ANALYSER_VERSION;
use serde::{Deserialize, Serialize};

use super::file::File;
use super::history::StoredVerdict;
use super::time::Time;

#[derive(Debug, Deserialize, Serialize)]
pub(crate) struct Observation {
    pub domain: i64,
    pub taken_at: Time,
    pub probed_at: Time,
    pub attempts: u32,
    /// The origin that answered.
    pub origin: Option<String>,
    /// The stances as JSON. Most observations share theirs, so a batch sends them separately.
    #[serde(skip)]
    pub stances: Option<Arc<str>>,
    pub files: Vec<FileRecord>,
    /// The `StoredExchange`s as JSON, compressed with zstd.
    pub exchanges: Vec<u8>,
    pub bodies: Vec<CompressedBody>,
}

#[derive(Debug, Deserialize, Serialize)]
pub(crate) struct FileRecord {
    pub file: File,
    pub verdict: StoredVerdict,
    pub status: Option<u16>,
    pub error: Option<String>,
    pub final_url: Option<String>,
    /// The index of the file's body in `Observation::bodies`.
    pub body: Option<usize>,
    pub details: Option<String>,
}

#[derive(Debug, Deserialize, Serialize)]
pub(crate) struct CompressedBody {
    pub sha256: [u8; 32],
    pub size: usize,
    pub zstd: Vec<u8>,
}

impl Observation {
    /// Returns roughly the observation's size in Redis.
    pub(crate) fn bytes(&self) -> usize {
        512 + self.exchanges.len() + self.bodies.iter().map(|body| body.zstd.len()).sum::<usize>()
    }
}

/// Who made a session's observations, and with which settings.
#[derive(Clone, Debug, Deserialize, Eq, Hash, PartialEq, Serialize)]
pub(crate) struct SessionInfo {
    pub worker: String,
    /// The version of gatepost.
    pub version: String,
    pub analyser: u32,
    /// The settings as JSON.
    pub settings: String,
}

impl SessionInfo {
    pub(crate) fn new(worker: String, settings: String) -> Self {
        let version = env!("CARGO_PKG_VERSION").to_owned();
        Self { worker, version, analyser: ANALYSER_VERSION, settings }
    }
}

pub(crate) fn to_json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("plain data with string keys")
}
