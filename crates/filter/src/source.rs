//! Opens a corpus, and tells its format from its first bytes.

use std::fs::File;
use std::io::{self, Cursor, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;
use gatepost_files::Input;
use gatepost_text::unmarked_utf16;

use crate::error::{CorpusProblem, FilterError};

/// Parquet is read from its end, so one that comes through a pipe is copied to a temporary file.
const MAX_PIPED_BYTES: u64 = 32 << 30;
const OTHER_FORMATS: [(&[u8], &str); 7] = [
    (b"PK\x03\x04", "a zip file or a spreadsheet"),
    (b"\xD0\xCF\x11\xE0", "a spreadsheet"),
    (b"SQLite format 3", "a database"),
    (b"ARROW1", "an Arrow file"),
    (b"\xFD7zXZ", "compressed with xz"),
    (b"BZh91AY", "compressed with bzip2"),
    (b"WARC/", "a web archive, which `census import` reads"),
];

pub(crate) enum Source {
    Parquet(File),
    /// Decompressed, and in UTF-8 without a byte-order mark.
    Text(Box<dyn Read>),
}

impl Source {
    pub(crate) fn open(input: &Input) -> Result<Self, FilterError> {
        let damaged = |error: io::Error| CorpusProblem::damaged(error).of(input);
        let raw: Box<dyn Read> = match input.open()? {
            Some(file) => Box::new(file),
            None => Box::new(io::stdin()),
        };
        let (start, raw) = peek(raw).map_err(damaged)?;
        let plain: Box<dyn Read> = match start[..] {
            [b'P', b'A', b'R', b'1', ..] => {
                let is_file = matches!(input, Input::File(path) if path.is_file());
                let file = if is_file {
                    input.open_seekable(0)
                } else {
                    input.spool(raw, MAX_PIPED_BYTES)
                };
                return Ok(Self::Parquet(file?));
            }
            [0x1F, 0x8B, ..] => Box::new(MultiGzDecoder::new(raw)),
            [0x28, 0xB5, 0x2F, 0xFD, ..] => Box::new(zstd::Decoder::new(raw).map_err(damaged)?),
            _ => raw,
        };
        let (start, plain) = peek(plain).map_err(damaged)?;
        if let Some((_, what)) = OTHER_FORMATS.iter().find(|(mark, _)| start.starts_with(mark)) {
            return Err(CorpusProblem::WrongFormat(what).of(input));
        }
        let mut decoder = DecodeReaderBytesBuilder::new();
        decoder.encoding(unmarked_utf16(&start)).utf8_passthru(true).strip_bom(true);
        Ok(Self::Text(Box::new(decoder.build(plain))))
    }
}

/// Returns the first bytes, and a reader that still gives them.
fn peek(mut reader: Box<dyn Read>) -> io::Result<(Vec<u8>, Box<dyn Read>)> {
    let mut start = Vec::new();
    reader.by_ref().take(16).read_to_end(&mut start)?;
    Ok((start.clone(), Box::new(Cursor::new(start).chain(reader))))
}
