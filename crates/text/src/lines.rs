//! Lines from a stream of any length.

use std::io::{self, BufRead};

use encoding_rs::{Decoder, UTF_8};

const MAX_LINE_BYTES: usize = 1 << 20;

/// Yields the non-blank lines, trimmed, of each read. A caller that answers a batch before it asks
/// for the next can be driven a line at a time through a pipe.
pub struct LineBatches<R> {
    reader: R,
    /// `None` once the stream has ended.
    decoder: Option<Decoder>,
    unfinished: String,
}

impl<R: BufRead> LineBatches<R> {
    /// UTF-8, or UTF-16 with a byte-order mark.
    pub fn new(reader: R) -> Self {
        Self { reader, decoder: Some(UTF_8.new_decoder()), unfinished: String::new() }
    }

    fn read(&mut self, mut decoder: Decoder) -> io::Result<Vec<String>> {
        let bytes = self.reader.fill_buf()?;
        let (len, is_end) = (bytes.len(), bytes.is_empty());
        self.unfinished.reserve(decoder.max_utf8_buffer_length(len).unwrap_or_default());
        let _ = decoder.decode_to_string(bytes, &mut self.unfinished, is_end);
        self.reader.consume(len);
        let finished = if is_end {
            self.unfinished.len()
        } else {
            self.unfinished.rfind(['\n', '\r']).unwrap_or(0)
        };
        if self.unfinished.len() - finished > MAX_LINE_BYTES {
            return Err(io::Error::other("a line is longer than the limit of 1 MiB"));
        }
        self.decoder = (!is_end).then_some(decoder);
        let lines = self.unfinished.drain(..finished);
        Ok(lines
            .as_str()
            .split(['\n', '\r'])
            .map(str::trim)
            .filter(|line| !line.is_empty())
            .map(str::to_owned)
            .collect())
    }
}

impl<R: BufRead> Iterator for LineBatches<R> {
    type Item = io::Result<Vec<String>>;

    fn next(&mut self) -> Option<Self::Item> {
        self.decoder.take().map(|decoder| self.read(decoder))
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
                    batches.flat_map(Result::unwrap).collect::<Vec<_>>(),
                    ["/é", "/b", "/c"]
                );
            }
        }
    }

    #[test]
    fn a_line_with_no_end_is_refused() {
        assert!(LineBatches::new(io::BufReader::new(io::repeat(b'a'))).any(|batch| batch.is_err()));
    }
}
