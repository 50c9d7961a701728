//! Splits one line of a table into cells.

use super::cell;

/// Splits one line at a time, so that a stray quote costs one row and not the rest of the list.
pub(crate) struct Splitter {
    separator: u8,
    reader: csv_core::Reader,
    field: Vec<u8>,
}

impl Splitter {
    /// The separators to try, the likeliest first.
    pub(crate) const SEPARATORS: [u8; 5] = *b",;\t| ";
    /// Cells past this many are ignored. No real list comes near it.
    const MAX_CELLS: usize = 10_000;

    pub(crate) fn new(separator: u8) -> Self {
        let reader = csv_core::ReaderBuilder::new().delimiter(separator).build();
        Self { separator, reader, field: Vec::new() }
    }

    pub(crate) fn split(&mut self, line: &str) -> Vec<String> {
        self.split_record(without_comment(line))
    }

    /// Whether a line ends inside a quoted cell, given whether it began in one.
    pub(crate) fn ends_in_quotes(&self, line: &str, mut is_in_quotes: bool) -> bool {
        // A quote is syntax only at the start of a cell, or right after a closing quote.
        let mut may_open = !is_in_quotes;
        for byte in line.bytes() {
            let is_mark = byte == b'"' && (is_in_quotes || may_open);
            is_in_quotes ^= is_mark;
            may_open = is_mark || byte == self.separator;
        }
        is_in_quotes
    }

    /// Splits a record, which may span several lines. A `#` in it starts no comment.
    pub(crate) fn split_record(&mut self, record: &str) -> Vec<String> {
        let mut rest = record.as_bytes();
        self.reader.reset();
        self.field.resize(rest.len() + 1, 0);
        let mut cells = Vec::new();
        while !rest.is_empty() && cells.len() < Self::MAX_CELLS {
            let (_, read, written) = self.reader.read_field(rest, &mut self.field);
            cells.push(cell::trimmed(&String::from_utf8_lossy(&self.field[..written])).to_owned());
            rest = &rest[read.max(1)..];
        }
        if self.separator == b' ' {
            cells.retain(|cell| !cell.is_empty());
        }
        cells
    }
}

/// Cuts off a `#` comment. `#7` is a rank, `#,Domain` a header, and `#N/A` a spreadsheet's error.
fn without_comment(line: &str) -> &str {
    const ERRORS: [&str; 6] = ["N/A", "REF!", "VALUE!", "DIV/0!", "NAME?", "NUM!"];
    let starts_comment = |&(at, _): &(usize, &str)| {
        let rest = &line[at + 1..];
        (at == 0 || line[..at].ends_with([' ', '\t']))
            && !rest.starts_with(|c: char| c.is_ascii_digit() || ",;\t".contains(c))
            && !ERRORS.iter().any(|error| rest.starts_with(error))
    };
    line.match_indices('#').find(starts_comment).map_or(line, |(at, _)| &line[..at])
}
