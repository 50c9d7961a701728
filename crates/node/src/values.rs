//! Converts text, results and errors between JavaScript and Rust.

use gatepost_bindings::Exception;
use napi::bindgen_prelude::{Buffer, Either};
use serde::Serialize;

/// A string, or bytes in any encoding.
pub(crate) type Text = Either<String, Buffer>;

pub(crate) fn bytes(text: &Text) -> &[u8] {
    match text {
        Either::A(text) => text.as_bytes(),
        Either::B(bytes) => bytes,
    }
}

pub(crate) fn to_json(value: &impl Serialize) -> napi::Result<String> {
    serde_json::to_string(value).map_err(|error| throw(Exception::other(error)))
}

/// The error's message is the exception as JSON, from which the package makes a `GatepostError`.
pub(crate) fn throw(error: impl Into<Exception>) -> napi::Error {
    napi::Error::from_reason(serde_json::json!(error.into()).to_string())
}
