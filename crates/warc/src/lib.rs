//! Reads WARC files, plain or gzip, and goes on after damage. Internal to gatepost: no part of this
//! crate is a stable interface.

#![doc(hidden)]

mod fields;
mod gzip;
mod http;
mod reader;
mod window;

pub use fields::Fields;
pub use http::HttpResponse;
pub use reader::{Damage, ReadError, Reader, Record};

#[cfg(test)]
mod tests;
