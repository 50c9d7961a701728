//! An observation as it goes into the file, and over the queue: hashed and compressed.

use std::sync::Arc;

use gatepost_evidence::State;
use serde::{Deserialize, Serialize};
use zstd::bulk::Compressor;

use super::exchanges::Evidence;
use super::{File, Judgement};
use crate::Time;
use crate::history::{Answer, StoredVerdict};
use crate::probe::{Judged, Visit};

const COMPRESSION_LEVEL: i32 = 3;

#[derive(Debug, Deserialize, Serialize)]
pub(crate) struct Observation {
    pub domain: i64,
    pub taken_at: Time,
    pub probed_at: Time,
    pub attempts: u32,
    /// The origin that answered.
    pub origin: Option<String>,
    /// As JSON. Most observations share theirs, so they travel apart.
    #[serde(skip)]
    pub stances: Option<Arc<str>>,
    pub findings: Vec<Finding>,
    /// JSON, compressed.
    pub exchanges: Vec<u8>,
    pub bodies: Vec<Body>,
}

#[derive(Debug, Deserialize, Serialize)]
pub(crate) struct Finding {
    pub file: File,
    pub state: State,
    pub reason: String,
    pub kind: Option<String>,
    pub status: Option<u16>,
    pub error: Option<String>,
    pub final_url: Option<String>,
    /// Its place among the observation's bodies.
    pub body: Option<usize>,
    pub details: Option<String>,
}

#[derive(Debug, Deserialize, Serialize)]
pub(crate) struct Body {
    pub sha256: [u8; 32],
    pub size: usize,
    pub zstd: Vec<u8>,
}

pub(super) struct Packer(Compressor<'static>);

impl Packer {
    pub(super) fn new() -> Self {
        Self(Compressor::new(COMPRESSION_LEVEL).expect("the level is valid"))
    }

    pub(super) fn pack(
        &mut self,
        domain: i64,
        attempts: u32,
        visit: &Visit,
        judgement: Judgement,
    ) -> Observation {
        let Evidence { exchanges, bodies, body_of } = Evidence::of(visit);
        let origin = |robots: &Judged| robots.probe.file.request.url.origin().ascii_serialization();
        let finding = |Answer { file, verdict, status, error, final_url, details, .. }| {
            let StoredVerdict { state, reason, kind } = verdict;
            Finding {
                file,
                state,
                reason,
                kind,
                status,
                error,
                final_url,
                body: body_of[file as usize],
                details,
            }
        };
        Observation {
            domain,
            taken_at: visit.taken_at,
            probed_at: visit.began_at,
            attempts,
            origin: visit.robots.as_ref().map(origin),
            stances: judgement.stances,
            findings: judgement.answers.into_iter().map(finding).collect(),
            exchanges: self.compress(&exchanges),
            bodies: bodies
                .into_iter()
                .map(|(sha256, bytes)| Body {
                    sha256,
                    size: bytes.len(),
                    zstd: self.compress(bytes),
                })
                .collect(),
        }
    }

    fn compress(&mut self, bytes: &[u8]) -> Vec<u8> {
        self.0.compress(bytes).expect("its buffer has room for the worst case")
    }
}

impl Observation {
    /// Roughly what it takes on the queue.
    pub(crate) fn bytes(&self) -> usize {
        512 + self.exchanges.len() + self.bodies.iter().map(|body| body.zstd.len()).sum::<usize>()
    }
}
