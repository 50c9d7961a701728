//! Reads the lines of a stream of any length.

use std::io::{self, BufRead};

use gatepost_text::StreamDecoder;

const MAX_LINE_BYTES: usize = 1 << 20;
const MAX_BLANK_LINES: usize = 2_000_000;

/// A line's number, from 1, and its text.
pub type NumberedLine = (usize, String);

/// Yields non-blank lines as soon as they arrive, so interactive use over a pipe does not block.
pub struct LineBatches<R> {
    reader: R,
    decoder: StreamDecoder,
    has_ended: bool,
    unfinished: String,
    follows_cr: bool,
    lines_read: usize,
    blanks_in_a_row: usize,
}

impl<R: BufRead> LineBatches<R> {
    /// The stream may be UTF-8 or UTF-16, with any line ends.
    pub fn new(reader: R) -> Self {
        Self {
            reader,
            decoder: StreamDecoder::default(),
            has_ended: false,
            unfinished: String::new(),
            follows_cr: false,
            lines_read: 0,
            blanks_in_a_row: 0,
        }
    }

    pub fn lines(self) -> impl Iterator<Item = io::Result<NumberedLine>> {
        self.flat_map(|batch| {
            batch.map_or_else(|error| vec![Err(error)], |lines| lines.into_iter().map(Ok).collect())
        })
    }

    fn read(&mut self) -> io::Result<Vec<NumberedLine>> {
        let bytes = self.reader.fill_buf()?;
        let (len, is_end) = (bytes.len(), bytes.is_empty());
        self.decoder.decode(bytes, &mut self.unfinished);
        self.reader.consume(len);
        self.has_ended = is_end;
        let lines = self.take_finished_lines();
        if self.unfinished.len() > MAX_LINE_BYTES {
            Err(io::Error::other("a line is longer than the limit of 1 MiB"))
        } else if self.blanks_in_a_row > MAX_BLANK_LINES {
            Err(io::Error::other("there are more than 2 million blank lines in a row"))
        } else {
            Ok(lines)
        }
    }

    fn take_finished_lines(&mut self) -> Vec<NumberedLine> {
        let complete_len = match self.unfinished.rfind(['\n', '\r']) {
            _ if self.has_ended => self.unfinished.len(),
            last_end => last_end.map_or(0, |at| at + 1),
        };
        let mut lines = Vec::new();
        for line in self.unfinished.drain(..complete_len).as_str().split_inclusive(['\n', '\r']) {
            let completes_crlf = self.follows_cr && line == "\n";
            self.follows_cr = line.ends_with('\r');
            self.lines_read += usize::from(!completes_crlf);
            self.blanks_in_a_row += usize::from(!completes_crlf);
            if !line.trim().is_empty() {
                self.blanks_in_a_row = 0;
                lines.push((self.lines_read, line.trim_end_matches(['\n', '\r']).to_owned()));
            }
        }
        lines
    }
}

impl<R: BufRead> Iterator for LineBatches<R> {
    type Item = io::Result<Vec<NumberedLine>>;

    fn next(&mut self) -> Option<Self::Item> {
        (!self.has_ended).then(|| self.read().inspect_err(|_| self.has_ended = true))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_survive_any_encoding_and_any_size_of_read() {
        let text = "\u{feff}/é\r\n\r\n /b \r/c";
        for bytes in
            [text.into(), text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>()]
        {
            for capacity in 1..8 {
                let batches =
                    LineBatches::new(io::BufReader::with_capacity(capacity, bytes.as_slice()));
                assert_eq!(
                    batches.lines().map(Result::unwrap).collect::<Vec<_>>(),
                    [(1, "/é"), (3, " /b "), (4, "/c")]
                        .map(|(number, line)| (number, line.to_owned()))
                );
            }
        }
    }

    #[test]
    fn an_endless_line_or_endless_blanks_are_refused() {
        for byte in *b"a\n" {
            assert!(
                LineBatches::new(io::BufReader::new(io::repeat(byte))).any(|batch| batch.is_err())
            );
        }
    }
}
