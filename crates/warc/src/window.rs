//! A sliding window over the bytes of an archive, in which records are parsed without a copy.

use std::io;

use crate::gzip::{ReadEnd, Source};

/// One read asks for this much, which is more than most gzip members hold.
const READ_BYTES: usize = 256 << 10;

pub(crate) struct Window {
    pub source: Source,
    buffer: Vec<u8>,
    start: usize,
    end: usize,
    /// What follows the bytes in the window. The window does not grow past anything but `More`.
    pub next: ReadEnd,
    /// The doubtful bytes that came with `ReadEnd::Corrupt`, which may still name their record.
    pub corrupt_bytes: Vec<u8>,
}

impl Window {
    pub(crate) fn new(source: Source) -> Self {
        let (buffer, corrupt_bytes) = Default::default();
        Self { source, buffer, start: 0, end: 0, next: ReadEnd::More, corrupt_bytes }
    }

    pub(crate) fn bytes(&self) -> &[u8] {
        &self.buffer[self.start..self.end]
    }

    pub(crate) fn consume(&mut self, len: usize) {
        self.start = self.end.min(self.start + len);
    }

    /// Removes the bytes from `at` on, up to `len` of them, and returns how many that were.
    pub(crate) fn remove(&mut self, at: usize, len: u64) -> u64 {
        let at = self.end.min(self.start + at);
        let len = len.min((self.end - at) as u64) as usize;
        self.buffer.copy_within(at + len..self.end, at);
        self.end -= len;
        len as u64
    }

    /// Reads until the window has `len` bytes, and returns whether it has.
    pub(crate) fn fill_to(&mut self, len: usize) -> io::Result<bool> {
        while self.bytes().len() < len && self.next == ReadEnd::More {
            if self.start >= self.bytes().len() {
                self.buffer.copy_within(self.start..self.end, 0);
                (self.start, self.end) = (0, self.end - self.start);
            }
            self.buffer.resize(self.buffer.len().max(self.end + READ_BYTES), 0);
            let free = &mut self.buffer[self.end..][..READ_BYTES];
            let read;
            (read, self.next) = self.source.read(free)?;
            match self.next {
                ReadEnd::Corrupt => self.corrupt_bytes = free[..read].to_vec(),
                _ => self.end += read,
            }
        }
        Ok(self.bytes().len() >= len)
    }
}
