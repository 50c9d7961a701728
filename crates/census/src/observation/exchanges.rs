//! Exchanges in their stored form, which `docs/census-schema.md` describes.

use std::borrow::Cow;
use std::net::SocketAddr;

use gatepost_evidence::{BodyEnd, Exchange, Hop, Response};
use gatepost_text::shorten;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::File;
use crate::Time;
use crate::probe::Visit;

/// Long, different for every response, and no part of any verdict.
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

/// Why a request was made.
#[derive(Clone, Copy, Debug, Deserialize, Eq, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    /// For robots.txt, at an origin that gave no response.
    Unanswered,
    Robots,
    Llms,
    LlmsControl,
    LlmsFull,
    LlmsFullControl,
    /// For the robots.txt of an origin to which a file redirects.
    OtherRobots,
}

impl Role {
    pub fn of(file: File) -> Self {
        match file {
            File::Robots => Self::Robots,
            File::Llms => Self::Llms,
            File::LlmsFull => Self::LlmsFull,
        }
    }

    pub(super) fn control_of(file: File) -> Option<Self> {
        match file {
            File::Robots => None,
            File::Llms => Some(Self::LlmsControl),
            File::LlmsFull => Some(Self::LlmsFullControl),
        }
    }
}

#[derive(Debug, Deserialize, Serialize)]
pub struct StoredExchange<'a> {
    pub role: Role,
    pub url: Cow<'a, str>,
    pub started_at: i64,
    pub elapsed: u64,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub hops: Vec<StoredHop<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub response: Option<StoredResponse<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<StoredError<'a>>,
}

#[derive(Debug, Deserialize, Serialize)]
pub struct StoredHop<'a> {
    pub url: Cow<'a, str>,
    pub status: u16,
    pub target: Option<Cow<'a, str>>,
}

#[derive(Debug, Deserialize, Serialize)]
pub struct StoredResponse<'a> {
    pub url: Cow<'a, str>,
    pub address: Option<SocketAddr>,
    pub status: u16,
    pub headers: Vec<(Cow<'a, str>, Cow<'a, str>)>,
    /// Its SHA-256.
    pub body: Option<String>,
    pub end: StoredEnd,
}

#[derive(Debug, Deserialize, Serialize)]
pub struct StoredError<'a> {
    pub cause: Cow<'a, str>,
    pub detail: Cow<'a, str>,
}

#[derive(Clone, Copy, Debug, Deserialize, Eq, PartialEq, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum StoredEnd {
    Complete,
    Unconfirmed,
    Capped,
    Broken,
    Trimmed,
}

/// One observation's exchanges, with their bodies apart.
#[derive(Default)]
pub(super) struct Evidence<'v> {
    /// As JSON, which names each body by its hash.
    pub exchanges: Vec<u8>,
    /// Each with its SHA-256.
    pub bodies: Vec<([u8; 32], &'v [u8])>,
    /// The place of each file's body, unless that is empty.
    pub body_of: [Option<usize>; File::ALL.len()],
}

impl<'v> Evidence<'v> {
    pub(super) fn of(visit: &'v Visit) -> Self {
        let unanswered = visit.unanswered.iter().map(|probe| (Role::Unanswered, &probe.file));
        let of_file = |file| {
            let probe = &visit.file(file)?.probe;
            let control = Role::control_of(file).zip(probe.control.as_ref());
            Some([(Role::of(file), &probe.file)].into_iter().chain(control))
        };
        let others = visit.policies.iter().flat_map(|policy| &policy.exchange);
        let all = unanswered
            .chain(File::ALL.into_iter().filter_map(of_file).flatten())
            .chain(others.map(|exchange| (Role::OtherRobots, exchange)));
        let mut evidence = Self::default();
        let stored = Vec::from_iter(all.map(|(role, exchange)| evidence.add(role, exchange)));
        Self { exchanges: super::to_json(&stored).into_bytes(), ..evidence }
    }

    fn add(&mut self, role: Role, exchange: &'v Exchange) -> StoredExchange<'v> {
        let bytes = exchange.response.as_ref().map(|response| response.body.as_slice());
        let body = bytes.filter(|bytes| !bytes.is_empty()).map(|bytes| self.place_of(bytes));
        if let Some(file) = File::ALL.into_iter().find(|&file| Role::of(file) == role) {
            self.body_of[file as usize] = body;
        }
        let hop = |hop: &'v Hop| StoredHop {
            url: hop.url.as_str().into(),
            status: hop.status,
            target: hop.target.as_ref().map(|target| target.as_str().into()),
        };
        let hash = body.map(|place| hex::encode(self.bodies[place].0));
        StoredExchange {
            role,
            url: exchange.request.url.as_str().into(),
            started_at: Time::from(exchange.started_at).0,
            elapsed: exchange.elapsed.as_millis() as u64,
            hops: exchange.hops.iter().map(hop).collect(),
            response: exchange.response.as_ref().map(|response| stored(response, hash)),
            error: exchange.failure.as_ref().map(|failure| StoredError {
                cause: failure.cause.name().into(),
                detail: failure.detail.as_str().into(),
            }),
        }
    }

    fn place_of(&mut self, bytes: &'v [u8]) -> usize {
        self.bodies.iter().position(|(_, known)| *known == bytes).unwrap_or_else(|| {
            self.bodies.push((Sha256::digest(bytes).into(), bytes));
            self.bodies.len() - 1
        })
    }
}

fn stored(response: &Response, body: Option<String>) -> StoredResponse<'_> {
    let headers = response.headers.iter().filter(|(name, _)| !DROPPED_HEADERS.contains(name));
    StoredResponse {
        url: response.url.as_str().into(),
        address: response.address,
        status: response.status,
        headers: headers
            .map(|(name, value)| (name.into(), shorten(value, MAX_HEADER_CHARS)))
            .collect(),
        body,
        end: match response.end {
            BodyEnd::Complete => StoredEnd::Complete,
            BodyEnd::Unconfirmed => StoredEnd::Unconfirmed,
            BodyEnd::Capped => StoredEnd::Capped,
            BodyEnd::Broken => StoredEnd::Broken,
            BodyEnd::Trimmed => StoredEnd::Trimmed,
        },
    }
}
