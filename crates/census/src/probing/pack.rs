//! Packs the probes of a domain into an `Observation`, with its bodies hashed and compressed.

use std::sync::Arc;

use gatepost_evidence::{Exchange, Hop, Response};
use gatepost_text::shorten;
use sha2::{Digest, Sha256};
use zstd::bulk::Compressor;

use super::domain_probes::{DomainProbes, JudgedProbe};
use crate::model::{
    CompressedBody, File, FileRecord, FileResult, Observation, Role, StoredError, StoredExchange,
    StoredHop, StoredResponse, Time, to_json,
};

/// A shorter text is compressed without Huffman coding, whose table would cost more than it saves.
const SHORT_BYTES: usize = 1 << 10;

/// These headers are not stored: they are long, differ in every response, and affect no verdict.
const DROPPED_HEADERS: [&str; 7] = [
    "set-cookie",
    "content-security-policy",
    "content-security-policy-report-only",
    "report-to",
    "reporting-endpoints",
    "nel",
    "permissions-policy",
];

const MAX_HEADER_CHARS: usize = 1000;

/// The parts of an observation that depend on the analyser's version.
pub(crate) struct Judgement {
    /// The stances as JSON, or `None` if robots.txt's state is not definite.
    pub stances: Option<Arc<str>>,
    pub results: Vec<FileResult>,
}

pub(super) struct Packer {
    for_short: Compressor<'static>,
    for_long: Compressor<'static>,
}

impl Packer {
    pub(super) fn new() -> Self {
        // On texts of a few kilobytes, higher levels cost more time and save little room.
        let [for_short, for_long] =
            [-1, 1].map(|level| Compressor::new(level).expect("the level is valid"));
        Self { for_short, for_long }
    }

    pub(super) fn pack(
        &mut self,
        domain: i64,
        attempts: u32,
        probes: &DomainProbes,
        judgement: Judgement,
    ) -> Observation {
        let SplitExchanges { exchanges, bodies, body_of } = SplitExchanges::of(probes);
        let origin =
            |judged: &JudgedProbe| judged.probe.file.request.url.origin().ascii_serialization();
        let record = |FileResult { file, verdict, status, error, final_url, details, .. }| {
            let body = body_of[file as usize];
            FileRecord { file, verdict, status, error, final_url, body, details }
        };
        let compressed = |(sha256, bytes): (_, &[u8])| CompressedBody {
            sha256,
            size: bytes.len(),
            zstd: self.compress(bytes),
        };
        let bodies = bodies.into_iter().map(compressed).collect();
        Observation {
            domain,
            taken_at: probes.taken_at,
            probed_at: probes.began_at,
            attempts,
            origin: probes.files().next().map(origin),
            stances: judgement.stances,
            files: judgement.results.into_iter().map(record).collect(),
            exchanges: self.compress(&exchanges),
            bodies,
        }
    }

    fn compress(&mut self, bytes: &[u8]) -> Vec<u8> {
        let compressor =
            if bytes.len() < SHORT_BYTES { &mut self.for_short } else { &mut self.for_long };
        compressor.compress(bytes).expect("its buffer has room for the worst case")
    }
}

/// One observation's exchanges, with their bodies taken out and deduplicated.
#[derive(Default)]
struct SplitExchanges<'v> {
    /// The exchanges as JSON, which refers to each body by its hash.
    exchanges: Vec<u8>,
    /// Each distinct body, with its SHA-256.
    bodies: Vec<([u8; 32], &'v [u8])>,
    /// The index in `bodies` of each file's body, unless that is empty.
    body_of: [Option<usize>; File::ALL.len()],
}

impl<'v> SplitExchanges<'v> {
    fn of(probes: &'v DomainProbes) -> Self {
        let unanswered = probes.unanswered.iter().map(|probe| (Role::Unanswered, &probe.file));
        let of_file = |file| {
            let probe = &probes.file(file)?.probe;
            let control = Role::control_of(file).zip(probe.control.as_ref());
            Some([(Role::of(file), &probe.file)].into_iter().chain(control))
        };
        let others = probes.other_robots_exchanges();
        let all = unanswered
            .chain(probes.dropped_paths.iter().map(|exchange| (Role::DroppedPath, exchange)))
            .chain(File::ALL.into_iter().filter_map(of_file).flatten())
            .chain(others.map(|exchange| (Role::OtherRobots, exchange)));
        let mut split = Self::default();
        let stored = Vec::from_iter(all.map(|(role, exchange)| split.add(role, exchange)));
        Self { exchanges: to_json(&stored).into_bytes(), ..split }
    }

    fn add(&mut self, role: Role, exchange: &'v Exchange) -> StoredExchange<'v> {
        let bytes = exchange.response.as_ref().map(|response| response.body.as_slice());
        let body = bytes.filter(|bytes| !bytes.is_empty()).map(|bytes| self.index_of(bytes));
        if let Some(file) = File::ALL.into_iter().find(|&file| Role::of(file) == role) {
            self.body_of[file as usize] = body;
        }
        let hop = |hop: &'v Hop| StoredHop {
            url: hop.url.as_str().into(),
            status: hop.status,
            target: hop.target.as_ref().map(|target| target.as_str().into()),
        };
        let hash = body.map(|index| hex::encode(self.bodies[index].0));
        StoredExchange {
            role,
            url: exchange.request.url.as_str().into(),
            started_at: Time::from(exchange.started_at).0,
            elapsed: exchange.elapsed.as_millis() as u64,
            hops: exchange.hops.iter().map(hop).collect(),
            response: exchange.response.as_ref().map(|response| stored(response, hash)),
            error: exchange.failure.as_ref().map(|failure| StoredError {
                cause: failure.cause.name().into(),
                detail: failure.to_string().into(),
            }),
        }
    }

    fn index_of(&mut self, bytes: &'v [u8]) -> usize {
        self.bodies.iter().position(|(_, known)| *known == bytes).unwrap_or_else(|| {
            self.bodies.push((Sha256::digest(bytes).into(), bytes));
            self.bodies.len() - 1
        })
    }
}

fn stored(response: &Response, body: Option<String>) -> StoredResponse<'_> {
    StoredResponse {
        url: response.url.as_str().into(),
        address: response.address,
        status: response.status,
        headers: stored_headers(response)
            .map(|(name, value)| (name.into(), shorten(value, MAX_HEADER_CHARS)))
            .collect(),
        body,
        end: response.end.into(),
    }
}

pub(crate) fn stored_headers(response: &Response) -> impl Iterator<Item = (&str, &str)> {
    response.headers.iter().filter(|(name, _)| !DROPPED_HEADERS.contains(name))
}
