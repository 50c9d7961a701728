//! Exchanges in their stored form, which `docs/census-schema.md` describes.

use std::borrow::Cow;
use std::net::SocketAddr;
use std::time::UNIX_EPOCH;

use gatepost_evidence::{BodyEnd, Exchange, Hop, Response};
use gatepost_text::shorten;
use serde::Serialize;
use sha2::{Digest, Sha256};
use url::Url;

use super::File;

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
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Role {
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
    pub(super) fn of(file: File) -> Self {
        match file {
            File::Robots => Self::Robots,
            File::Llms => Self::Llms,
            File::LlmsFull => Self::LlmsFull,
        }
    }

    pub(super) fn control_of(file: File) -> Self {
        if file == File::LlmsFull { Self::LlmsFullControl } else { Self::LlmsControl }
    }
}

pub(crate) struct Body<'v> {
    pub sha256: [u8; 32],
    pub bytes: &'v [u8],
}

#[derive(Serialize)]
struct StoredExchange<'v> {
    role: Role,
    url: &'v Url,
    started_at: u128,
    elapsed: u128,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    hops: Vec<StoredHop<'v>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    response: Option<StoredResponse<'v>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<StoredError<'v>>,
}

#[derive(Serialize)]
struct StoredHop<'v> {
    url: &'v Url,
    status: u16,
    target: Option<&'v Url>,
}

#[derive(Serialize)]
struct StoredResponse<'v> {
    url: &'v Url,
    address: Option<SocketAddr>,
    status: u16,
    headers: Vec<(&'v str, Cow<'v, str>)>,
    body: Option<String>,
    end: &'static str,
}

#[derive(Serialize)]
struct StoredError<'v> {
    cause: &'static str,
    detail: &'v str,
}

/// Collects one observation's exchanges, with their bodies apart.
#[derive(Default)]
pub(super) struct Packer<'v> {
    exchanges: Vec<StoredExchange<'v>>,
    bodies: Vec<Body<'v>>,
}

impl<'v> Packer<'v> {
    /// Gives the place of its body, unless that is empty.
    pub(super) fn add(&mut self, role: Role, exchange: &'v Exchange) -> Option<usize> {
        let bytes = exchange.response.as_ref().map(|response| response.body.as_slice());
        let body = bytes.filter(|bytes| !bytes.is_empty()).map(|bytes| self.place_of(bytes));
        let hop = |hop: &'v Hop| StoredHop {
            url: &hop.url,
            status: hop.status,
            target: hop.target.as_ref(),
        };
        let hash = body.map(|place| hex::encode(self.bodies[place].sha256));
        self.exchanges.push(StoredExchange {
            role,
            url: &exchange.request.url,
            started_at: exchange
                .started_at
                .duration_since(UNIX_EPOCH)
                .unwrap_or_default()
                .as_millis(),
            elapsed: exchange.elapsed.as_millis(),
            hops: exchange.hops.iter().map(hop).collect(),
            response: exchange.response.as_ref().map(|response| stored(response, hash)),
            error: exchange.failure.as_ref().map(|failure| StoredError {
                cause: failure.cause.name(),
                detail: &failure.detail,
            }),
        });
        body
    }

    pub(super) fn finish(self) -> (Vec<u8>, Vec<Body<'v>>) {
        (super::to_json(&self.exchanges).into_bytes(), self.bodies)
    }

    fn place_of(&mut self, bytes: &'v [u8]) -> usize {
        self.bodies.iter().position(|body| body.bytes == bytes).unwrap_or_else(|| {
            self.bodies.push(Body { sha256: Sha256::digest(bytes).into(), bytes });
            self.bodies.len() - 1
        })
    }
}

fn stored(response: &Response, body: Option<String>) -> StoredResponse<'_> {
    let headers = response.headers.iter().filter(|(name, _)| !DROPPED_HEADERS.contains(name));
    StoredResponse {
        url: &response.url,
        address: response.address,
        status: response.status,
        headers: headers.map(|(name, value)| (name, shorten(value, MAX_HEADER_CHARS))).collect(),
        body,
        end: match response.end {
            BodyEnd::Complete => "complete",
            BodyEnd::Unconfirmed => "unconfirmed",
            BodyEnd::Capped => "capped",
            BodyEnd::Broken => "broken",
            BodyEnd::Trimmed => "trimmed",
        },
    }
}
