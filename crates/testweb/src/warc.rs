//! Writes WARC records, for tests and benchmarks of `census import`.

use std::io::Write;

use flate2::{Compression, write::GzEncoder};

/// One record of a web archive.
#[derive(Clone)]
pub struct WarcRecord {
    fields: Vec<(&'static str, String)>,
    block: Vec<u8>,
}

impl WarcRecord {
    pub fn new(kind: &str, url: &str, block: impl Into<Vec<u8>>) -> Self {
        let fields =
            [("WARC-Type", kind), ("WARC-Target-URI", url), ("WARC-Date", "2025-01-15T12:00:00Z")];
        Self {
            fields: fields.map(|(name, value)| (name, value.to_owned())).into(),
            block: block.into(),
        }
    }

    /// `head` is the status, and any header lines after it.
    pub fn response(url: &str, head: &str, body: impl AsRef<[u8]>) -> Self {
        let head = format!("HTTP/1.1 {}\r\n\r\n", head.replace('\n', "\r\n"));
        Self::new("response", url, [head.as_bytes(), body.as_ref()].concat())
    }

    pub fn redirect(url: &str, target: &str) -> Self {
        Self::response(url, &format!("301 Moved\nLocation: {target}"), "")
    }

    /// Adds a field, or replaces it.
    pub fn with(mut self, name: &'static str, value: &str) -> Self {
        self.fields.retain(|(known, _)| *known != name);
        self.fields.push((name, value.to_owned()));
        self
    }

    /// Sets the time of capture to noon of `date`.
    pub fn on(self, date: &str) -> Self {
        self.with("WARC-Date", &format!("{date}T12:00:00Z"))
    }

    pub fn plain(&self) -> Vec<u8> {
        let fields = String::from_iter(
            self.fields.iter().map(|(name, value)| format!("{name}: {value}\r\n")),
        );
        let header = format!("WARC/1.0\r\n{fields}Content-Length: {}\r\n\r\n", self.block.len());
        [header.as_bytes(), &self.block, b"\r\n\r\n"].concat()
    }

    /// The record as a gzip member of its own, as most archives have it.
    pub fn gzipped(&self) -> Vec<u8> {
        let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
        encoder.write_all(&self.plain()).and_then(|()| encoder.finish()).unwrap()
    }
}
