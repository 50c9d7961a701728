//! Packs the captures that must wait until every archive is read, and unpacks them.

use std::net::SocketAddr;

use gatepost_evidence::{Failure, Response};
use serde::{Deserialize, Serialize};
use url::Url;
use zstd::bulk::Compressor;

use super::capture::{Capture, MAX_BLOCK_BYTES, Revisit};
use crate::error::StoreResult;
use crate::model::{StoredEnd, to_json};
use crate::probing::stored_headers;
use crate::store::{Census, JoinState, StagedRecord};

/// The part of a capture that has no column. It is stored as a line of JSON, followed by the body.
#[derive(Deserialize, Serialize)]
struct Head {
    status: u16,
    address: Option<SocketAddr>,
    headers: Vec<(String, String)>,
    end: StoredEnd,
    /// The cause and the detail.
    error: Option<(String, String)>,
    /// For a revisit, the URL and the digest of its original.
    revisit: Option<(Url, Option<String>)>,
}

pub(super) struct Packer(Compressor<'static>);

impl Packer {
    pub(super) fn new() -> Self {
        // These records are read once at most, so speed matters more than size.
        Self(Compressor::new(-1).expect("the level is valid"))
    }

    pub(super) fn pack(
        &mut self,
        capture: Capture,
        archive: i64,
        state: JoinState,
    ) -> StagedRecord {
        let Capture { at, response, failure, mut digest, revisit } = capture;
        let head = Head {
            status: response.status,
            address: response.address,
            headers: stored_headers(&response)
                .map(|(name, value)| (name.into(), value.into()))
                .collect(),
            end: response.end.into(),
            error: failure.map(|failure| (failure.cause.name().to_owned(), failure.detail)),
            revisit: revisit.map(|Revisit { url }| (url, digest.take())),
        };
        let bytes = [to_json(&head).as_bytes(), b"\n", &response.body].concat();
        let zstd = self.0.compress(&bytes).expect("its buffer has room for the worst case");
        StagedRecord {
            id: 0,
            archive,
            state,
            url: response.url.into(),
            captured_at: at,
            digest,
            zstd,
        }
    }
}

pub(super) fn unpack(census: &Census, record: &StagedRecord) -> StoreResult<Capture> {
    let bytes = census
        .decompress(&record.zstd, 2 * MAX_BLOCK_BYTES)
        .map_err(|error| census.damaged(error))?;
    let (head, body) =
        bytes.split_at(bytes.iter().position(|&byte| byte == b'\n').map_or(0, |at| at + 1));
    let head: Head = serde_json::from_slice(head).map_err(|error| census.damaged(error))?;
    let url = record.url.parse().map_err(|error| census.damaged(error))?;
    let failure =
        head.error.map(|(cause, detail)| cause.parse().map(|cause| Failure::new(cause, detail)));
    let (original, digest) = head.revisit.unzip();
    let response =
        Response::new(url, head.status, head.headers.into_iter().collect(), body.to_vec());
    Ok(Capture {
        at: record.captured_at,
        response: Response { address: head.address, end: head.end.into(), ..response },
        failure: failure.transpose().map_err(|error| census.damaged(error))?,
        digest: digest.flatten(),
        revisit: original.map(|url| Revisit { url }),
    })
}
