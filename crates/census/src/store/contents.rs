//! Reads what observations refer to: exchanges, bodies and stances.

use std::collections::BTreeMap;

use gatepost_evidence::MAX_FILE_BYTES;
use gatepost_text::decode;
use rusqlite::{Row, ToSql};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::database::{Census, unreadable};
use crate::error::StoreError;
use crate::model::{FileResult, StoredExchange};

/// This is far above what the limits on redirects and headers allow.
const MAX_EXCHANGES_BYTES: usize = 64 << 20;

/// The stance of a robots.txt on each crawler, by the crawler's token.
pub(crate) type StanceSet = BTreeMap<String, StoredStance>;

#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub(crate) struct StoredStance {
    pub access: StoredAccess,
    pub named: bool,
}

#[derive(Clone, Copy, Debug, Deserialize, Eq, PartialEq, Serialize, strum::IntoStaticStr)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum StoredAccess {
    Allowed,
    Partial,
    Blocked,
}

pub(crate) fn exchanges_of(
    census: &Census,
    observation: i64,
) -> Result<Vec<StoredExchange<'static>>, StoreError> {
    let json = census.with_connection(|connection| {
        connection
            .prepare_cached("SELECT exchanges FROM observations WHERE id = ?")?
            .query_row([observation], |row| decompress(census, row, MAX_EXCHANGES_BYTES))
    })?;
    serde_json::from_slice(&json).map_err(|error| census.damaged(error))
}

/// Returns the file's stored body, which is empty if the response had none.
pub(crate) fn body_of(census: &Census, result: &FileResult) -> Result<Vec<u8>, StoreError> {
    let read = |id| read_body(census, "SELECT zstd, sha256 FROM bodies WHERE id = ?", &id);
    result.body.map_or(Ok(Vec::new()), read)
}

pub(crate) fn body_with_hash(census: &Census, sha256: &str) -> Result<Vec<u8>, StoreError> {
    read_body(census, "SELECT zstd, sha256 FROM bodies WHERE sha256 = unhex(?)", &sha256)
}

fn read_body(census: &Census, query: &str, key: &dyn ToSql) -> Result<Vec<u8>, StoreError> {
    let body = census.with_connection(|connection| {
        connection.prepare_cached(query)?.query_row([key], |row| {
            let body = decompress(census, row, MAX_FILE_BYTES)?;
            Ok((Sha256::digest(&body)[..] == *row.get_ref(1)?.as_blob()?).then_some(body))
        })
    })?;
    body.ok_or_else(|| census.damaged("a body does not match its hash"))
}

/// Decompresses the row's first column.
fn decompress(census: &Census, row: &Row<'_>, max_bytes: usize) -> rusqlite::Result<Vec<u8>> {
    let packed = row.get_ref(0)?.as_blob()?;
    let size = zstd::zstd_safe::get_frame_content_size(packed).ok().flatten();
    let capacity = size.map_or(max_bytes, |size| max_bytes.min(size as usize));
    census
        .decompressor
        .borrow_mut()
        .decompress(packed, capacity)
        .map_err(|error| unreadable(0, error))
}

pub(crate) fn details_of<'a, T: Deserialize<'a>>(
    census: &Census,
    result: &'a FileResult,
) -> Result<Option<T>, StoreError> {
    result
        .details
        .as_deref()
        .map(serde_json::from_str)
        .transpose()
        .map_err(|error| census.damaged(error))
}

/// Returns the stances as JSON, with the crawlers in the registry's order.
pub(crate) fn stances_json(census: &Census, id: i64) -> Result<String, StoreError> {
    census.query_value("SELECT json FROM stances WHERE id = ?", [id])
}

pub(crate) fn stance_set(census: &Census, id: i64) -> Result<StanceSet, StoreError> {
    serde_json::from_str(&stances_json(census, id)?).map_err(|error| census.damaged(error))
}

/// Lists every crawler that appears in any stored stances.
pub(crate) fn crawler_tokens(census: &Census) -> Result<Vec<String>, StoreError> {
    let query = "SELECT DISTINCT key FROM stances s, json_each(s.json) ORDER BY key COLLATE NOCASE";
    census.query_rows(query, [], |row| row.get(0))
}

pub(crate) fn text_of(census: &Census, result: &FileResult) -> Result<Option<String>, StoreError> {
    result.body.map(|_| Ok(decode(&body_of(census, result)?, None).text)).transpose()
}
