//! Reads and decompresses a body within a deadline and a size limit. If it breaks off, its start is kept.

use std::error::Error as _;
use std::io::{self, Read};

use brotli_decompressor::{BrotliDecoderParameter, Decompressor};
use flate2::read::{DeflateDecoder, GzDecoder, MultiGzDecoder, ZlibDecoder};
use futures_util::FutureExt;
use gatepost_evidence::{BodyEnd, Cause, Failure, Headers, Response};
use http_body_util::BodyExt;
use hyper::body::Incoming;
use tokio::time::{Instant, timeout_at};

use crate::{Gate, OpenGate};

/// `deflate` is not requested, since servers disagree on its format. It and `zstd` are still decoded if they come.
pub const ACCEPT_ENCODING: &str = "gzip, br";
const MAX_CODINGS: usize = 3;
/// RFC 9659 limits the window of zstd in HTTP to 8 MiB.
const MAX_ZSTD_WINDOW_LOG: u32 = 23;
/// Before a body grows past each of these sizes, it must reserve memory from its gate.
pub const BODY_SIZE_TIERS: [usize; 2] = [128 << 10, 1 << 20];

pub(crate) struct Body {
    pub bytes: Vec<u8>,
    pub end: BodyEnd,
    pub failure: Option<Failure>,
}

impl Body {
    /// Reads the bytes as they were sent, up to `max_bytes`.
    pub(crate) async fn read(
        mut incoming: Incoming,
        headers: &Headers,
        max_bytes: usize,
        mut deadline: Instant,
        gate: &impl Gate,
    ) -> Self {
        let mut body = Self { bytes: Vec::new(), end: BodyEnd::Complete, failure: None };
        let is_framed =
            headers.get("content-length").or(headers.get("transfer-encoding")).is_some();
        loop {
            match timeout_at(deadline, incoming.frame()).await {
                Ok(None) => return body,
                Ok(Some(Ok(frame))) => {
                    let (data, len, wait_started) =
                        (frame.into_data().unwrap_or_default(), body.bytes.len(), Instant::now());
                    let is_crossed =
                        |tier: &usize| (len..len + data.len()).contains(&BODY_SIZE_TIERS[*tier]);
                    for tier in (0..BODY_SIZE_TIERS.len()).filter(is_crossed) {
                        gate.reserve_memory(tier).await;
                    }
                    deadline += wait_started.elapsed();
                    body.bytes.extend_from_slice(&data);
                }
                Ok(Some(Err(error))) if !is_framed && is_abrupt_end(&error) => {
                    return Self { end: BodyEnd::Unconfirmed, ..body };
                }
                Ok(Some(Err(_))) => {
                    body.fail(Cause::Truncated, "the body broke off before its declared end");
                    return body;
                }
                Err(_) => {
                    let detail = "the body did not finish in time; raise the timeout if the server is just slow";
                    let failure = Failure::new(Cause::Timeout, detail).with_flag("--timeout");
                    return Self { end: BodyEnd::Broken, failure: Some(failure), ..body };
                }
            }
            if body.bytes.len() > max_bytes {
                body.cap_at(max_bytes);
                return body;
            }
        }
    }

    /// Undoes the content codings, and reserves memory before the result grows past each size tier.
    pub(crate) async fn decompressed(
        mut self,
        headers: &Headers,
        max_bytes: usize,
        gate: &impl Gate,
    ) -> Self {
        let codings = headers.all("content-encoding").flat_map(|value| value.split(','));
        let codings = codings.rev().take(MAX_CODINGS).map(|it| it.trim().to_ascii_lowercase());
        for coding in Vec::from_iter(codings) {
            // A Brotli decoder can hold 16 MiB, so it is dropped while we wait for memory, and
            // decoding starts over.
            while let Err(tier) = self.decode(&coding, max_bytes, gate) {
                gate.reserve_memory(tier).await;
            }
        }
        self
    }

    /// Undoes one coding. If a tier has no free memory, returns that tier and changes nothing.
    fn decode(&mut self, coding: &str, max_bytes: usize, gate: &impl Gate) -> Result<(), usize> {
        let encoded = self.bytes.as_slice();
        let mut decoder: Box<dyn Read + '_> = match (coding, encoded) {
            (_, []) => return Ok(()),
            // A body that is labelled gzip and lacks its signature is plain.
            ("gzip" | "x-gzip", [0x1F, 0x8B, ..]) => Box::new(MultiGzDecoder::new(encoded)),
            ("br", _) => {
                // Large windows are no part of RFC 7932, and would let a kilobyte claim a gigabyte.
                let mut decoder = Decompressor::new(encoded, 4096);
                decoder.set_parameter(BrotliDecoderParameter::BROTLI_DECODER_PARAM_LARGE_WINDOW, 0);
                Box::new(decoder)
            }
            ("deflate", _) if has_zlib_header(encoded) => Box::new(ZlibDecoder::new(encoded)),
            ("deflate", _) => Box::new(DeflateDecoder::new(encoded)),
            ("zstd", _)
                if let Ok(mut decoder) = zstd::Decoder::with_buffer(encoded)
                    && decoder.window_log_max(MAX_ZSTD_WINDOW_LOG).is_ok() =>
            {
                Box::new(decoder)
            }
            ("zstd" | "compress", _) => {
                let detail = format!("the body is in {coding}, which we did not ask for");
                self.fail(Cause::Encoding, detail);
                return Ok(());
            }
            // Servers put `identity`, `none` and even `utf-8` here.
            _ => return Ok(()),
        };
        let mut bytes = Vec::new();
        let mut read_past = |size: usize| {
            let wanted = (size + 1).saturating_sub(bytes.len());
            decoder.by_ref().take(wanted as u64).read_to_end(&mut bytes).map(|_| bytes.len() > size)
        };
        let mut outcome = Ok(true);
        for (tier, size) in
            BODY_SIZE_TIERS.into_iter().enumerate().filter(|&(_, size)| size < max_bytes)
        {
            outcome = read_past(size);
            if !matches!(outcome, Ok(true)) {
                break;
            }
            gate.reserve_memory(tier).now_or_never().ok_or(tier)?;
        }
        let outcome =
            outcome.and_then(|has_more| if has_more { read_past(max_bytes) } else { Ok(false) });
        drop(decoder);
        let is_junk_after_gzip = || {
            let mut first_member = GzDecoder::new(encoded).take(bytes.len() as u64 + 1);
            coding.ends_with("gzip") && first_member.read_to_end(&mut Vec::new()).is_ok()
        };
        let error = outcome.err().filter(|_| !is_junk_after_gzip());
        self.bytes = bytes;
        if self.bytes.len() > max_bytes {
            self.cap_at(max_bytes);
        } else if let (Some(error), BodyEnd::Complete | BodyEnd::Unconfirmed) = (error, self.end) {
            self.fail(Cause::Encoding, format!("the body is not valid {coding}: {error}"));
        }
        Ok(())
    }

    fn cap_at(&mut self, max_bytes: usize) {
        self.bytes.truncate(max_bytes);
        (self.end, self.failure) = (BodyEnd::Capped, None);
    }

    fn fail(&mut self, cause: Cause, detail: impl Into<String>) {
        (self.end, self.failure) = (BodyEnd::Broken, Some(Failure::new(cause, detail)));
    }
}

/// Undoes the content codings of a response that was recorded as it was sent, and returns any failure.
pub fn decompress(response: &mut Response, max_bytes: usize) -> Option<Failure> {
    let sent = Body { bytes: std::mem::take(&mut response.body), end: response.end, failure: None };
    // The open gate never waits.
    let mut body = sent.decompressed(&response.headers, max_bytes, &OpenGate).now_or_never()?;
    if body.bytes.len() > max_bytes {
        body.cap_at(max_bytes);
    }
    (response.body, response.end) = (body.bytes, body.end);
    body.failure
}

fn has_zlib_header(bytes: &[u8]) -> bool {
    matches!(*bytes, [a, b, ..] if a & 0x0F == 8 && u16::from_be_bytes([a, b]) % 31 == 0)
}

/// Whether the server closed a TLS connection without `close_notify`.
fn is_abrupt_end(error: &hyper::Error) -> bool {
    let source = error.source().and_then(|source| source.downcast_ref::<io::Error>());
    source.is_some_and(|error| error.kind() == io::ErrorKind::UnexpectedEof)
}

#[cfg(test)]
mod tests {
    use std::cell::RefCell;
    use std::io::Write;

    use url::Url;

    use super::*;

    /// Records each request for room. If `makes_wait`, the first one for each step has to wait.
    struct CountingGate {
        makes_wait: bool,
        tiers: RefCell<Vec<usize>>,
    }

    impl Gate for CountingGate {
        type Permit = ();

        async fn admit(&self, _: &Url) -> Result<(), Failure> {
            Ok(())
        }

        async fn reserve_memory(&self, tier: usize) {
            let is_first = !self.tiers.borrow().contains(&tier);
            self.tiers.borrow_mut().push(tier);
            if self.makes_wait && is_first {
                std::future::pending::<()>().await;
            }
        }
    }

    #[tokio::test]
    async fn a_body_is_decoded_once_unless_the_gate_makes_it_wait() {
        let [small, large] = BODY_SIZE_TIERS;
        let headers = Headers::from_iter([("content-encoding", "gzip")]);
        for (size, makes_wait, tiers) in [
            (small, true, &[][..]),
            (small + 1, false, &[0]),
            (large + 1, false, &[0, 1]),
            (large + 1, true, &[0, 0, 0, 1, 1, 0, 1]),
        ] {
            let mut encoder =
                flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
            encoder.write_all(&vec![b'a'; size]).unwrap();
            let encoded =
                Body { bytes: encoder.finish().unwrap(), end: BodyEnd::Complete, failure: None };
            let gate = CountingGate { makes_wait, tiers: RefCell::default() };
            let body = encoded.decompressed(&headers, 2 * large, &gate).await;
            assert_eq!((body.bytes.len(), body.end), (size, BodyEnd::Complete));
            assert_eq!(gate.tiers.into_inner(), tiers);
        }
    }
}
