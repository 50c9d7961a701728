//! Splits a JSON array, or objects that span lines, into one text for each object.

use std::ops::ControlFlow;

/// It goes on after a damaged object, which a JSON parser would not.
#[derive(Default)]
pub(crate) struct ObjectSplitter {
    /// The open object, or the open line of other text.
    item: String,
    /// An item is cut just after this length.
    max_bytes: usize,
    line_ends: usize,
    first_line: usize,
    depth: usize,
    in_string: bool,
    is_escaped: bool,
}

impl ObjectSplitter {
    /// Returns a splitter if a log with this start needs one.
    pub(crate) fn for_log(start: &str, max_bytes: usize) -> Option<Self> {
        let start = start.trim_start_matches('\u{FEFF}').trim_start();
        let is_array =
            start.strip_prefix('[').is_some_and(|it| it.trim_start().starts_with(['{', ']']));
        let spans_lines = start.starts_with("{\n") || start.starts_with("{\r");
        (is_array || spans_lines).then(|| Self { max_bytes, ..Self::default() })
    }

    /// Calls `visit` with each object that ends in `text`, and the number of its first line.
    pub(crate) fn split(
        &mut self,
        text: &str,
        mut visit: impl FnMut(usize, &str) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        for c in text.chars() {
            let is_line_end = c == '\n';
            self.line_ends += usize::from(is_line_end);
            if self.item.is_empty() {
                if c.is_whitespace() || matches!(c, '[' | ']' | ',' | '\u{FEFF}') {
                    continue;
                }
                self.first_line = self.line_ends + 1;
            }
            if self.item.len() <= self.max_bytes {
                self.item.push(c);
            }
            if self.ends_item(c) {
                self.finish(&mut visit)?;
            }
        }
        ControlFlow::Continue(())
    }

    /// Passes on what is left, which at the end of the log is an object that was cut short.
    pub(crate) fn finish(
        &mut self,
        visit: impl FnOnce(usize, &str) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let flow = if self.item.is_empty() {
            ControlFlow::Continue(())
        } else {
            visit(self.first_line, self.item.trim_end())
        };
        self.item.clear();
        (self.depth, self.in_string, self.is_escaped) = (0, false, false);
        flow
    }

    fn ends_item(&mut self, c: char) -> bool {
        match c {
            // No string has a line end, so one in a string shows damage.
            '\n' => return self.in_string || self.depth == 0,
            _ if !self.item.starts_with('{') || std::mem::take(&mut self.is_escaped) => {}
            '\\' => self.is_escaped = self.in_string,
            '"' => self.in_string = !self.in_string,
            '{' if !self.in_string => self.depth += 1,
            '}' if !self.in_string => {
                self.depth -= 1;
                return self.depth == 0;
            }
            _ => {}
        }
        false
    }
}
