//! The HTTP response inside a record.

use std::borrow::Cow;

use crate::Fields;

#[derive(Debug)]
pub struct HttpResponse<'a> {
    pub status: u16,
    pub headers: Fields<'a>,
    /// The body without its chunk framing. It may still be compressed.
    pub body: Cow<'a, [u8]>,
    /// Whether the body is shorter than its headers or its chunks say.
    pub is_short: bool,
}

impl<'a> HttpResponse<'a> {
    /// Some writers undo the chunks or the compression of a body and keep the headers that announce
    /// them, so the body's own start decides.
    pub fn parse(block: &'a [u8]) -> Option<Self> {
        let mut rest = block.trim_ascii_start();
        let (status, headers) = loop {
            let headers;
            (headers, rest) = Fields::split(rest).unwrap_or_else(|| (Fields::new(rest), &[]));
            let status = headers.first_line().strip_prefix("HTTP/")?.split_whitespace().nth(1)?;
            match status.parse().ok()? {
                100..200 if !rest.is_empty() => {}
                status @ 100..1000 => break (status, headers),
                _ => return None,
            }
        };
        let is_chunked = headers
            .get("transfer-encoding")
            .is_some_and(|it| it.to_ascii_lowercase().contains("chunked"));
        if let Some((body, is_whole)) = Some(rest).filter(|_| is_chunked).and_then(without_chunks) {
            return Some(Self { status, headers, body: body.into(), is_short: !is_whole });
        }
        let was_decompressed = headers.get("content-encoding").is_some()
            && str::from_utf8(rest).is_ok()
            && !rest.is_empty();
        let declared = headers.get("content-length").and_then(|it| it.parse().ok());
        let is_short = !is_chunked && !was_decompressed && Some(rest.len()) < declared;
        Some(Self { status, headers, body: rest.into(), is_short })
    }
}

/// Returns the data and whether it has its last chunk, or `None` if the body does not start with a chunk.
fn without_chunks(mut rest: &[u8]) -> Option<(Vec<u8>, bool)> {
    let mut data = Vec::new();
    while let Some((size, after)) = chunk_size(rest) {
        if size == 0 {
            return Some((data, true));
        }
        let (chunk, after) = after.split_at(size.min(after.len()));
        rest = match after {
            [b'\r', b'\n', rest @ ..] | [b'\n', rest @ ..] => rest,
            [] | [b'\r'] => &[],
            _ => break,
        };
        data.extend(chunk);
    }
    (!data.is_empty()).then_some((data, false))
}

fn chunk_size(bytes: &[u8]) -> Option<(usize, &[u8])> {
    let (line, rest) = bytes.split_at(memchr::memchr(b'\n', bytes)? + 1);
    let size = str::from_utf8(line).ok()?.split(';').next()?.trim_ascii();
    Some((usize::from_str_radix(size, 16).ok()?, rest))
}
