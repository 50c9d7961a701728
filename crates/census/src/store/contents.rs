//! Reads what observations refer to: exchanges, bodies and stances.

use std::net::{IpAddr, SocketAddr};

use gatepost_evidence::MAX_FILE_BYTES;
use gatepost_text::decode;
use rusqlite::{Row, ToSql};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use sha2::{Digest, Sha256};

use super::database::{Census, unreadable};
use crate::error::StoreResult;
use crate::model::{File, FileResult, History, Role, StanceSet, StoredExchange};

/// This is far above what the limits on redirects and headers allow.
const MAX_EXCHANGES_BYTES: usize = 64 << 20;

pub(crate) fn exchanges_of(
    census: &Census,
    observation: i64,
) -> StoreResult<Vec<StoredExchange<'static>>> {
    read_exchanges(census, observation)
}

/// Returns the address that gave each file's last response, in the order of `File::ALL`.
pub(crate) fn addresses_of(
    census: &Census,
    observation: i64,
) -> StoreResult<[Option<IpAddr>; File::ALL.len()]> {
    #[derive(Deserialize)]
    struct Exchange {
        role: Role,
        response: Option<Response>,
    }
    #[derive(Deserialize)]
    struct Response {
        address: Option<SocketAddr>,
    }
    let exchanges: Vec<Exchange> = read_exchanges(census, observation)?;
    Ok(File::ALL.map(|file| {
        let exchange = exchanges.iter().find(|exchange| exchange.role == Role::of(file))?;
        Some(exchange.response.as_ref()?.address?.ip())
    }))
}

fn read_exchanges<T: DeserializeOwned>(census: &Census, observation: i64) -> StoreResult<T> {
    let query = "SELECT exchanges FROM observations WHERE id = ?";
    let read = |row: &Row<'_>| decompress(census, row, MAX_EXCHANGES_BYTES);
    let json = census.query_row(query, [observation], read)?;
    serde_json::from_slice(&json).map_err(|error| census.damaged(error))
}

/// Returns the file's stored body, which is empty if the response had none.
pub(crate) fn body_of(census: &Census, result: &FileResult) -> StoreResult<Vec<u8>> {
    result.body.map_or(Ok(Vec::new()), |id| body_with_id(census, id))
}

pub(crate) fn body_with_id(census: &Census, id: i64) -> StoreResult<Vec<u8>> {
    read_body(census, "SELECT zstd, sha256 FROM bodies WHERE id = ?", &id)
}

/// Returns the body on which the file's current state was judged, which may be empty.
pub(crate) fn current_body_of(
    census: &Census,
    history: &History,
    file: File,
) -> StoreResult<Vec<u8>> {
    history.current(file).map_or(Ok(Vec::new()), |current| body_of(census, current.result))
}

pub(crate) fn body_with_hash(census: &Census, sha256: &str) -> StoreResult<Vec<u8>> {
    read_body(census, "SELECT zstd, sha256 FROM bodies WHERE sha256 = unhex(?)", &sha256)
}

fn read_body(census: &Census, query: &str, key: &dyn ToSql) -> StoreResult<Vec<u8>> {
    let body = census.query_row(query, [key], |row| {
        let body = decompress(census, row, MAX_FILE_BYTES)?;
        Ok((Sha256::digest(&body)[..] == *row.get_ref(1)?.as_blob()?).then_some(body))
    })?;
    body.ok_or_else(|| census.damaged("a body does not match its hash"))
}

/// Decompresses the row's first column.
fn decompress(census: &Census, row: &Row<'_>, max_bytes: usize) -> rusqlite::Result<Vec<u8>> {
    census.decompress(row.get_ref(0)?.as_blob()?, max_bytes).map_err(|error| unreadable(0, error))
}

impl Census {
    pub(crate) fn decompress(&self, packed: &[u8], max_bytes: usize) -> std::io::Result<Vec<u8>> {
        let size = zstd::zstd_safe::get_frame_content_size(packed).ok().flatten();
        let capacity = size.map_or(max_bytes, |size| max_bytes.min(size as usize));
        self.decompressor.borrow_mut().decompress(packed, capacity)
    }
}

pub(crate) fn details_of<'a, T: Deserialize<'a>>(
    census: &Census,
    result: &'a FileResult,
) -> StoreResult<Option<T>> {
    result.details.as_deref().map(|json| census.parse_json(json)).transpose()
}

/// Returns the stances as JSON, with the crawlers in the registry's order, or `{}` for `None`.
pub(crate) fn stances_json(census: &Census, id: Option<i64>) -> StoreResult<String> {
    let Some(id) = id else { return Ok("{}".to_owned()) };
    census.query_value("SELECT json FROM stances WHERE id = ?", [id])
}

pub(crate) fn stance_set(census: &Census, id: i64) -> StoreResult<StanceSet> {
    census.parse_json(&stances_json(census, Some(id))?)
}

/// Lists every crawler that appears in any stored stances.
pub(crate) fn crawler_tokens(census: &Census) -> StoreResult<Vec<String>> {
    let query = "SELECT DISTINCT key FROM stances s, json_each(s.json) ORDER BY key COLLATE NOCASE";
    census.query_rows(query, [], |row| row.get(0))
}

pub(crate) fn text_of(census: &Census, result: &FileResult) -> StoreResult<Option<String>> {
    result.body.map(|_| Ok(decode(&body_of(census, result)?, None).text)).transpose()
}
