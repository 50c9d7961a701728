//! Reading a body within a deadline and a cap, and keeping what came if it breaks off.

use std::error::Error as _;
use std::io::{self, Read};

use brotli_decompressor::{BrotliDecoderParameter, Decompressor};
use flate2::read::{DeflateDecoder, MultiGzDecoder, ZlibDecoder};
use gatepost_evidence::{BodyEnd, Cause, Failure, Headers};
use http_body_util::BodyExt;
use hyper::body::Incoming;
use tokio::time::{Instant, timeout_at};

use crate::Gate;

/// Not `deflate`, which servers disagree about. It is still read if it comes.
pub const ACCEPT_ENCODING: &str = "gzip, br";
const MAX_CODINGS: usize = 3;
/// The sizes past which a body needs its gate's leave.
pub const BODY_STEPS: [usize; 2] = [128 << 10, 1 << 20];

#[derive(Clone)]
pub(crate) struct Body {
    pub bytes: Vec<u8>,
    pub end: BodyEnd,
    pub failure: Option<Failure>,
}

impl Body {
    /// The bytes as sent, up to `max_bytes`.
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
                    let (data, len, asked) =
                        (frame.into_data().unwrap_or_default(), body.bytes.len(), Instant::now());
                    let is_crossed =
                        |step: &usize| (len..len + data.len()).contains(&BODY_STEPS[*step]);
                    for step in (0..BODY_STEPS.len()).filter(is_crossed) {
                        gate.make_room(step).await;
                    }
                    deadline += asked.elapsed();
                    body.bytes.extend_from_slice(&data);
                }
                Ok(Some(Err(error))) if !is_framed && is_abrupt_end(&error) => {
                    return Self { end: BodyEnd::Unconfirmed, ..body };
                }
                Ok(Some(Err(_))) => {
                    return body
                        .broken(Cause::Truncated, "the body broke off before its declared end");
                }
                Err(_) => {
                    let detail = "the body did not finish in time; raise the timeout if the server is just slow";
                    let failure = Failure::new(Cause::Timeout, detail).with_flag("--timeout");
                    return Self { end: BodyEnd::Broken, failure: Some(failure), ..body };
                }
            }
            if body.bytes.len() > max_bytes {
                return body.capped_at(max_bytes);
            }
        }
    }

    /// A little can unpack to a lot, so each step's size is tried before the gate is asked for more.
    pub(crate) async fn decompressed(
        self,
        headers: &Headers,
        max_bytes: usize,
        gate: &impl Gate,
    ) -> Self {
        let is_packed = headers.get("content-encoding").is_some();
        for (step, size) in
            BODY_STEPS.into_iter().enumerate().filter(|&(_, size)| is_packed && size < max_bytes)
        {
            if let Some(body) = Some(self.clone().unpacked(headers, size))
                .filter(|body| body.end != BodyEnd::Capped)
            {
                return body;
            }
            gate.make_room(step).await;
        }
        self.unpacked(headers, max_bytes)
    }

    fn unpacked(self, headers: &Headers, max_bytes: usize) -> Self {
        let codings = headers
            .all("content-encoding")
            .flat_map(|value| value.split(','))
            .rev()
            .take(MAX_CODINGS);
        codings.fold(self, |body, coding| body.undo(&coding.trim().to_ascii_lowercase(), max_bytes))
    }

    fn undo(self, coding: &str, max_bytes: usize) -> Self {
        let packed = self.bytes.as_slice();
        let decoder: Box<dyn Read + '_> = match (coding, packed) {
            (_, []) => return self,
            // A body that is labelled gzip and lacks its signature is plain.
            ("gzip" | "x-gzip", [0x1F, 0x8B, ..]) => Box::new(MultiGzDecoder::new(packed)),
            ("br", _) => {
                // Large windows are no part of RFC 7932, and would let a kilobyte claim a gigabyte.
                let mut decoder = Decompressor::new(packed, 4096);
                decoder.set_parameter(BrotliDecoderParameter::BROTLI_DECODER_PARAM_LARGE_WINDOW, 0);
                Box::new(decoder)
            }
            ("deflate", [method, flags, ..])
                if method & 0x0F == 8 && u16::from_be_bytes([*method, *flags]) % 31 == 0 =>
            {
                Box::new(ZlibDecoder::new(packed))
            }
            ("deflate", _) => Box::new(DeflateDecoder::new(packed)),
            ("zstd" | "compress", _) => {
                return self.broken(
                    Cause::Encoding,
                    format!("the body is in {coding}, which we did not ask for"),
                );
            }
            // Servers put `identity`, `none` and even `utf-8` here.
            _ => return self,
        };
        let mut bytes = Vec::new();
        let outcome = decoder.take(max_bytes as u64 + 1).read_to_end(&mut bytes);
        let is_junk_after_gzip = coding.ends_with("gzip")
            && outcome.is_err()
            && flate2::read::GzDecoder::new(packed)
                .take(bytes.len() as u64 + 1)
                .read_to_end(&mut Vec::new())
                .is_ok();
        let body = Self { bytes, ..self };
        match outcome {
            _ if body.bytes.len() > max_bytes => body.capped_at(max_bytes),
            Err(error)
                if matches!(body.end, BodyEnd::Complete | BodyEnd::Unconfirmed)
                    && !is_junk_after_gzip =>
            {
                body.broken(Cause::Encoding, format!("the body is not valid {coding}: {error}"))
            }
            _ => body,
        }
    }

    fn capped_at(mut self, max_bytes: usize) -> Self {
        self.bytes.truncate(max_bytes);
        Self { end: BodyEnd::Capped, failure: None, ..self }
    }

    fn broken(self, cause: Cause, detail: impl Into<String>) -> Self {
        Self { end: BodyEnd::Broken, failure: Some(Failure::new(cause, detail)), ..self }
    }
}

/// How rustls reports a connection closed without `close_notify`.
fn is_abrupt_end(error: &hyper::Error) -> bool {
    error
        .source()
        .and_then(|source| source.downcast_ref::<io::Error>())
        .is_some_and(|error| error.kind() == io::ErrorKind::UnexpectedEof)
}
