//! Reads the lines of a stream with their line ends, so that each can be passed on as it came.

use std::io::Read;

use memchr::memchr2;

use crate::error::CorpusProblem;

const READ_BYTES: usize = 1 << 20;
const MAX_LINE_BYTES: usize = 64 << 20;
const MAX_BLANK_LINES: usize = 2_000_000;

pub(super) struct LineReader {
    input: Box<dyn Read>,
    buffer: Vec<u8>,
    start: usize,
    has_ended: bool,
}

impl LineReader {
    pub(super) fn new(input: Box<dyn Read>) -> Self {
        Self { input, buffer: Vec::new(), start: 0, has_ended: false }
    }

    /// Returns the next lines that are not blank, as far as they have been read. There are none only at the end.
    pub(super) fn next_lines(&mut self, most: usize) -> Result<Vec<&[u8]>, CorpusProblem> {
        let len = self.next_line()?.map_or(0, <[u8]>::len);
        self.start -= len;
        let (mut rest, mut lines) = (&self.buffer[self.start..], Vec::with_capacity(most));
        while let Some(len) = line_len(rest, self.has_ended).filter(|_| lines.len() < most) {
            let line;
            (line, rest) = rest.split_at(len);
            lines.extend(Some(line).filter(|line| !line.trim_ascii_start().is_empty()));
        }
        self.start = self.buffer.len() - rest.len();
        Ok(lines)
    }

    /// Returns the next line that is not blank.
    fn next_line(&mut self) -> Result<Option<&[u8]>, CorpusProblem> {
        for _ in 0..=MAX_BLANK_LINES {
            let len = loop {
                match line_len(&self.buffer[self.start..], self.has_ended) {
                    Some(len) => break len,
                    None if self.has_ended => return Ok(None),
                    None => self.read_more()?,
                }
            };
            let line = self.start..self.start + len;
            self.start = line.end;
            if !self.buffer[line.clone()].trim_ascii_start().is_empty() {
                return Ok(Some(&self.buffer[line]));
            }
        }
        Err(CorpusProblem::Blank)
    }

    fn read_more(&mut self) -> Result<(), CorpusProblem> {
        self.buffer.drain(..std::mem::take(&mut self.start));
        if self.buffer.len() > MAX_LINE_BYTES {
            return Err(CorpusProblem::LongLine);
        }
        // A long line is searched again after each read, so the reads grow with it.
        let wanted = READ_BYTES.max(self.buffer.len() / 4);
        self.buffer.reserve_exact(wanted);
        let read = self.input.by_ref().take(wanted as u64).read_to_end(&mut self.buffer);
        self.has_ended = read.map_err(CorpusProblem::damaged)? < wanted;
        Ok(())
    }
}

/// The length of the first line with its LF, CRLF or CR, or `None` if that may not have come yet.
fn line_len(bytes: &[u8], has_ended: bool) -> Option<usize> {
    let Some(at) = memchr2(b'\n', b'\r', bytes) else {
        return Some(bytes.len()).filter(|&len| has_ended && len > 0);
    };
    match bytes[at..] {
        [b'\r', b'\n', ..] => Some(at + 2),
        [b'\r'] if !has_ended => None,
        _ => Some(at + 1),
    }
}
