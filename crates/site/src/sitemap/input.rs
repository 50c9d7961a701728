//! Unpacks and decodes a sitemap's bytes, one chunk at a time.

use std::io::{self, BufRead, Cursor, Read};

use encoding_rs::{Decoder, Encoding, UTF_8};
use flate2::read::MultiGzDecoder;

use super::entries::{MAX_SITEMAP_BYTES, SitemapCutoff};

/// The encoding and the format are detected from the first chunk.
const CHUNK_BYTES: usize = 64 << 10;
const GZIP_MAGIC: [u8; 2] = [0x1F, 0x8B];

/// A sitemap as UTF-8 with `\n` for line ends. Reading never fails: at an error or at the size
/// limit the text ends, and `cutoff` says why.
pub(super) struct Utf8Input<'r> {
    unpacked: Box<dyn Read + 'r>,
    bytes_left: usize,
    decoder: Option<Decoder>,
    chunk: String,
    /// How many bytes of `chunk` have been consumed.
    position: usize,
    is_finished: bool,
    pub cutoff: Option<SitemapCutoff>,
}

impl<'r> Utf8Input<'r> {
    pub(super) fn new(mut bytes: impl Read + 'r) -> Self {
        let mut magic = Vec::new();
        let error = bytes.by_ref().take(2).read_to_end(&mut magic).err();
        let is_gzip = magic == GZIP_MAGIC;
        let bytes = Cursor::new(magic).chain(bytes);
        let mut input = Self {
            unpacked: if is_gzip { Box::new(MultiGzDecoder::new(bytes)) } else { Box::new(bytes) },
            bytes_left: MAX_SITEMAP_BYTES,
            decoder: None,
            chunk: String::new(),
            position: 0,
            is_finished: false,
            cutoff: error.map(|error| SitemapCutoff::Damaged(error.to_string())),
        };
        input.decode_next_chunk();
        input
    }

    /// The text that is decoded and not yet consumed.
    pub(super) fn buffered(&self) -> &str {
        self.chunk.get(self.position..).unwrap_or_default()
    }

    fn decode_next_chunk(&mut self) {
        let mut bytes = Vec::with_capacity(CHUNK_BYTES);
        if let Err(error) = self.unpacked.by_ref().take(CHUNK_BYTES as u64).read_to_end(&mut bytes)
        {
            self.cutoff = Some(SitemapCutoff::Damaged(error.to_string()));
        }
        if bytes.len() > self.bytes_left {
            bytes.truncate(self.bytes_left);
            self.cutoff = Some(SitemapCutoff::TooLarge);
        }
        self.bytes_left -= bytes.len();
        self.is_finished = bytes.len() < CHUNK_BYTES || self.cutoff.is_some();

        let decoder = self.decoder.get_or_insert_with(|| detect_encoding(&bytes).new_decoder());
        let capacity = decoder.max_utf8_buffer_length(bytes.len()).unwrap_or_default();
        let mut text = String::with_capacity(capacity);
        let _ = decoder.decode_to_string(&bytes, &mut text, self.is_finished);
        // Files that were joined have a byte-order mark in the middle. CRLF becomes a blank line,
        // which means nothing in any format.
        (self.chunk, self.position) = (text.replace('\r', "\n").replace('\u{FEFF}', ""), 0);
    }
}

/// The protocol asks for UTF-8, but UTF-16 and legacy encodings occur.
fn detect_encoding(start: &[u8]) -> &'static Encoding {
    let declaration = String::from_utf8_lossy(&start[..start.len().min(200)]);
    let declared =
        declaration.split_once("encoding=").and_then(|(_, rest)| rest.split(['"', '\'']).nth(1));
    let name = gatepost_text::decode(start, declared).encoding();
    Encoding::for_label(name.as_bytes()).unwrap_or(UTF_8)
}

impl BufRead for Utf8Input<'_> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        while self.position == self.chunk.len() && !self.is_finished {
            self.decode_next_chunk();
        }
        Ok(&self.chunk.as_bytes()[self.position..])
    }

    fn consume(&mut self, amount: usize) {
        self.position += amount;
    }
}

impl Read for Utf8Input<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.fill_buf()?.read(buffer)?;
        self.consume(length);
        Ok(length)
    }
}
