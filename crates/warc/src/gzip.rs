//! Decompresses one gzip member after another, and finds the next one after damage.

use std::io::{self, BufRead, BufReader, ErrorKind, Read, Seek};

use flate2::bufread::GzDecoder;

/// The signature of gzip, and its only method of compression.
const MEMBER_START: [u8; 3] = [0x1F, 0x8B, 0x08];
const BUFFER_BYTES: usize = 256 << 10;

pub(crate) trait Input: Read + Seek {}

impl<T: Read + Seek> Input for T {}

/// How a read from the archive ended.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum ReadEnd {
    /// There is more to read.
    More,
    FileEnd,
    /// The file ends inside a gzip member. What was read is sound.
    Cut,
    /// The gzip member is damaged, so what this read gave may be wrong.
    Corrupt,
}

/// The file, with the number of bytes that have been consumed.
struct CountingReader {
    file: BufReader<Box<dyn Input>>,
    position: u64,
    /// An error of the file itself, which the decoder would pass on like one of the data.
    error: Option<io::Error>,
}

/// The bytes of an archive, decompressed if it is gzip.
pub(crate) struct Source {
    decoder: GzDecoder<CountingReader>,
    /// Stands in for the file while the decoder is reset.
    spare: Option<CountingReader>,
    is_gzip: bool,
    member_start: Option<u64>,
    /// No byte before this is read a third time, which keeps the search for members linear.
    reread_up_to: u64,
}

impl Source {
    pub(crate) fn new(file: Box<dyn Input>) -> io::Result<Self> {
        let mut file = CountingReader::new(BufReader::with_capacity(BUFFER_BYTES, file));
        let is_gzip = file.fill_buf()?.starts_with(&MEMBER_START);
        let empty = || CountingReader::new(BufReader::with_capacity(1, Box::new(io::empty())));
        let mut decoder = GzDecoder::new(empty());
        *decoder.get_mut() = file;
        Ok(Self { decoder, spare: Some(empty()), is_gzip, member_start: None, reread_up_to: 0 })
    }

    pub(crate) fn position(&self) -> u64 {
        self.decoder.get_ref().position
    }

    /// Reads up to the end of the member or of `buffer`, so that a small member's checksum is
    /// verified before any of it is used.
    pub(crate) fn read(&mut self, buffer: &mut [u8]) -> io::Result<(usize, ReadEnd)> {
        if self.member_start.is_none() && self.decoder.get_mut().fill_buf()?.is_empty() {
            return Ok((0, ReadEnd::FileEnd));
        }
        if !self.is_gzip {
            return Ok((self.decoder.get_mut().read(buffer)?, ReadEnd::More));
        }
        let start = self.member_start.take().unwrap_or_else(|| self.begin_member());
        let mut len = 0;
        while len < buffer.len() {
            match self.decoder.read(&mut buffer[len..]) {
                Ok(0) => return Ok((len, ReadEnd::More)),
                Ok(read) => len += read,
                Err(error) => {
                    self.decoder.get_mut().error.take().map_or(Ok(()), Err)?;
                    let has_more = self.find_member_after(start)?;
                    let is_cut = error.kind() == ErrorKind::UnexpectedEof && !has_more;
                    return Ok((len, if is_cut { ReadEnd::Cut } else { ReadEnd::Corrupt }));
                }
            }
        }
        self.member_start = Some(start);
        Ok((len, ReadEnd::More))
    }

    /// Resets the decoder, which is much cheaper than making one, and returns the member's position.
    fn begin_member(&mut self) -> u64 {
        let position = self.position();
        if let Some(spare) = self.spare.take() {
            let file = std::mem::replace(self.decoder.get_mut(), spare);
            self.spare = Some(self.decoder.reset(file));
        }
        position
    }

    /// A damaged member may have been decoded into the next ones, so the search starts inside it.
    fn find_member_after(&mut self, start: u64) -> io::Result<bool> {
        let position = self.position();
        let from = (start + 1).max(self.reread_up_to.min(position));
        self.reread_up_to = self.reread_up_to.max(position);
        let file = self.decoder.get_mut();
        file.seek_by(from as i64 - position as i64)?;
        let mut last_bytes = [0; MEMBER_START.len()];
        while last_bytes != MEMBER_START {
            let Some(&byte) = file.fill_buf()?.first() else { return Ok(false) };
            file.consume(1);
            last_bytes = [last_bytes[1], last_bytes[2], byte];
        }
        file.seek_by(-(MEMBER_START.len() as i64)).map(|()| true)
    }
}

impl CountingReader {
    fn new(file: BufReader<Box<dyn Input>>) -> Self {
        Self { file, position: 0, error: None }
    }

    fn seek_by(&mut self, offset: i64) -> io::Result<()> {
        self.position = self.position.saturating_add_signed(offset);
        self.file.seek_relative(offset)
    }
}

impl Read for CountingReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = self.fill_buf()?.read(buffer)?;
        self.consume(len);
        Ok(len)
    }
}

impl BufRead for CountingReader {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        self.file
            .fill_buf()
            .inspect_err(|error| self.error = Some(io::Error::other(error.to_string())))
    }

    fn consume(&mut self, len: usize) {
        self.position += len as u64;
        self.file.consume(len);
    }
}
