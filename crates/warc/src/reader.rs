//! Splits an archive into records. After damage it goes on at the next line that starts one.

use std::io::{self, Read, Seek};

use memchr::memmem;

use crate::Fields;
use crate::gzip::{ReadEnd, Source};
use crate::window::Window;

const VERSION_START: &[u8] = b"WARC/";
/// The length of the longest version line, `WARC/0.17` and CRLF.
const VERSION_BYTES: usize = 11;
const USUAL_HEADER_BYTES: usize = 1 << 10;
const MAX_HEADER_BYTES: usize = 256 << 10;

#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    #[error("is {0}; give a WARC file, plain or gzip")]
    WrongFormat(&'static str),
    #[error("cannot be read: {0}")]
    Io(#[from] io::Error),
}

#[derive(Clone, Copy, Debug, Eq, PartialEq, thiserror::Error)]
pub enum Damage {
    #[error("the file ends inside the record")]
    Cut,
    #[error("its gzip data is damaged")]
    Gzip,
    #[error("its Content-Length is missing or wrong")]
    Length,
    #[error("it is not a WARC record")]
    NoRecord,
}

#[derive(Debug)]
pub struct Record<'r> {
    pub header: Fields<'r>,
    /// The content, or its start if that is over the reader's limit or damaged.
    pub block: &'r [u8],
    pub is_over_limit: bool,
    pub damage: Option<Damage>,
}

impl Record<'_> {
    /// The value of a field that holds a URI, which some versions of wget put in angle brackets.
    pub fn uri(&self, name: &str) -> Option<&str> {
        Some(self.header.get(name)?.trim_start_matches('<').trim_end_matches('>'))
    }
}

pub struct Reader {
    window: Window,
    max_block_bytes: usize,
    /// The length of the record that was last returned, which is still in the window.
    last_len: usize,
    /// Whether that record was damaged. What follows it up to the next record is the same damage.
    is_after_damage: bool,
}

/// Where the parts of the record at the start of the window end.
struct Extent {
    header_len: usize,
    len: usize,
    is_over_limit: bool,
    damage: Option<Damage>,
}

impl Reader {
    /// Fails unless the file has a record near its start.
    pub fn new(
        file: impl Read + Seek + 'static,
        max_block_bytes: usize,
    ) -> Result<Self, ReadError> {
        let mut window = Window::new(Source::new(Box::new(file))?);
        window.fill_to(MAX_HEADER_BYTES)?;
        let is_damaged = matches!(window.next, ReadEnd::Cut | ReadEnd::Corrupt);
        Err(ReadError::WrongFormat(match window.bytes() {
            bytes if is_damaged || starts_record(bytes) || next_record_in(bytes).is_some() => {
                return Ok(Self { window, max_block_bytes, last_len: 0, is_after_damage: false });
            }
            [] => "empty",
            bytes if bytes.starts_with(b"filedesc://") => {
                "in the older ARC format, which `warcio recompress` converts"
            }
            [0x28, 0xB5, 0x2F, 0xFD, ..] | [0x5D, 0x2A, 0x4D, 0x18, ..] => "compressed with zstd",
            [b'P', b'K', 3, 4, ..] => "a zip or WACZ file, which must be unpacked",
            _ => "no web archive",
        }))
    }

    /// How many bytes of the file have been read.
    pub fn position(&self) -> u64 {
        self.window.source.position()
    }

    pub fn next_record(&mut self) -> io::Result<Option<Record<'_>>> {
        self.window.consume(std::mem::take(&mut self.last_len));
        let was_junk = self.skip_to_record()?;
        let is_known_damage = std::mem::take(&mut self.is_after_damage);
        let at_record = !self.window.bytes().is_empty();
        let damage = match self.window.next {
            _ if at_record => Some(Damage::NoRecord).filter(|_| was_junk),
            ReadEnd::Corrupt => Some(Damage::Gzip),
            ReadEnd::Cut => Some(Damage::Cut),
            _ => Some(Damage::NoRecord).filter(|_| was_junk),
        };
        if damage.is_some() && !is_known_damage {
            self.is_after_damage = true;
            let doubtful =
                Some(&self.window.corrupt_bytes[..]).filter(|it| !at_record && starts_record(it));
            let header = doubtful.and_then(Fields::split).unwrap_or_default().0;
            return Ok(Some(Record { header, block: &[], is_over_limit: false, damage }));
        }
        while self.window.bytes().is_empty() {
            if self.window.next == ReadEnd::FileEnd {
                return Ok(None);
            }
            self.window.next = ReadEnd::More;
            self.skip_to_record()?;
        }
        let Extent { header_len, len, is_over_limit, damage } = self.measure()?;
        (self.last_len, self.is_after_damage) = (len, damage.is_some());
        let (header, block) = self.window.bytes()[..len].split_at(header_len);
        Ok(Some(Record { header: Fields::new(header), block, is_over_limit, damage }))
    }

    /// Moves to the next record, or else empties the window. Returns whether it passed more than line ends.
    fn skip_to_record(&mut self) -> io::Result<bool> {
        let mut was_junk = false;
        loop {
            let has_more = self.window.fill_to(2 * VERSION_BYTES)?;
            let bytes = self.window.bytes();
            let blanks = bytes.iter().take_while(|byte| b"\r\n\0".contains(byte)).count();
            if blanks == 0 && (bytes.is_empty() || starts_record(bytes)) {
                return Ok(was_junk);
            }
            was_junk |= blanks == 0;
            let searched = bytes.len() - if has_more { VERSION_BYTES } else { 0 };
            let len = if blanks > 0 { blanks } else { next_record_in(bytes).unwrap_or(searched) };
            self.window.consume(len);
        }
    }

    fn measure(&mut self) -> io::Result<Extent> {
        let mut searched = USUAL_HEADER_BYTES;
        let header_len = loop {
            let bytes = self.window.bytes();
            let start = &bytes[..bytes.len().min(searched)];
            let has_more = start.len() < bytes.len() || self.window.next == ReadEnd::More;
            match Fields::len_in(start) {
                Some(header_len) => break header_len,
                // The search ends at the next record, or each of a run of cut headers would be read to the limit.
                None if has_more
                    && start.len() < MAX_HEADER_BYTES
                    && next_record_in(start).is_none() =>
                {
                    searched = MAX_HEADER_BYTES.min(2 * start.len());
                    self.window.fill_to(searched)?;
                }
                None => return Ok(self.damaged(start.len(), bytes.len())),
            }
        };
        let header = Fields::new(&self.window.bytes()[..header_len]);
        let Some(declared) = header.get("content-length").and_then(|it| it.parse::<u64>().ok())
        else {
            return Ok(Extent {
                damage: Some(Damage::Length),
                ..self.damaged(header_len, header_len)
            });
        };
        let kept = declared.min(self.max_block_bytes as u64);
        let (len, mut excess) = (header_len + kept as usize, declared - kept);
        let is_over_limit = excess > 0;
        self.window.fill_to(len)?;
        // The excess is not kept, so a length that would swallow other records must be caught now.
        if is_over_limit && next_record_in(&self.window.bytes()[header_len..]).is_some() {
            return Ok(self.damaged(header_len, len));
        }
        while excess > 0 && self.window.fill_to(len + 1)? {
            excess -= self.window.remove(len, excess);
        }
        self.window.fill_to(len + 4)?;
        if !self.window.bytes().get(len..).is_some_and(|rest| rest.starts_with(b"\r\n\r\n")) {
            self.window.fill_to(len + 2 * VERSION_BYTES)?;
        }
        let is_ended = |rest: &[u8]| {
            let next = rest.trim_ascii_start();
            rest.starts_with(b"\r\n\r\n") || next.is_empty() || starts_record(next)
        };
        if excess > 0 || !self.window.bytes().get(len..).is_some_and(is_ended) {
            return Ok(self.damaged(header_len, len));
        }
        Ok(Extent { header_len, len, is_over_limit, damage: None })
    }

    /// Ends a damaged record at the next one, or else at `most` bytes.
    fn damaged(&self, header_len: usize, most: usize) -> Extent {
        let bytes = self.window.bytes();
        let next_record = next_record_in(bytes).filter(|&at| at <= most);
        let len = next_record.unwrap_or(most.min(bytes.len()));
        let damage = match self.window.next {
            ReadEnd::Corrupt if len == bytes.len() => Damage::Gzip,
            ReadEnd::Cut | ReadEnd::FileEnd if len == bytes.len() => Damage::Cut,
            _ => Damage::Length,
        };
        Extent { header_len: header_len.min(len), len, is_over_limit: false, damage: Some(damage) }
    }
}

/// Whether `bytes` start with a version line, such as `WARC/1.0`.
fn starts_record(bytes: &[u8]) -> bool {
    let Some([b'0'..=b'9', b'.', minor @ ..]) = bytes.strip_prefix(VERSION_START) else {
        return false;
    };
    matches!(
        minor,
        [b'0'..=b'9', b'\r' | b'\n', ..] | [b'0'..=b'9', b'0'..=b'9', b'\r' | b'\n', ..]
    )
}

/// Finds a version line after the first byte. It need not start a line, since a record that was cut ends anywhere.
fn next_record_in(bytes: &[u8]) -> Option<usize> {
    memmem::find_iter(bytes, VERSION_START).find(|&at| at > 0 && starts_record(&bytes[at..]))
}
