//! Maps byte offsets to lines.

use std::ops::Range;

pub(crate) struct LineIndex {
    /// Where each line starts, and then one past the end of the text.
    starts: Vec<usize>,
}

impl LineIndex {
    pub(crate) fn of(text: &str) -> Self {
        let breaks = text.match_indices('\n').map(|(at, _)| at + 1);
        Self { starts: std::iter::once(0).chain(breaks).chain([text.len() + 1]).collect() }
    }

    /// The number, from 1, of the line that holds `offset`.
    pub(crate) fn number(&self, offset: usize) -> usize {
        self.starts.partition_point(|&start| start <= offset)
    }

    /// The line that holds `offset`, without its line end.
    pub(crate) fn around(&self, offset: usize) -> Range<usize> {
        let number = self.number(offset);
        self.starts[number - 1]..self.starts[number] - 1
    }

    /// The part of `span` that lies on its first line, counted from that line's start.
    pub(crate) fn columns(&self, span: &Range<usize>) -> Range<usize> {
        let line = self.around(span.start);
        span.start - line.start..span.end.min(line.end) - line.start
    }
}
