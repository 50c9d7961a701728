//! Lays out Markdown. Nothing is written until a word comes, so an empty element leaves no trace.

use super::escape;
use crate::tree::{is_invisible, without_invisible};

/// Deeper lists and quotes are not indented further.
const MAX_INDENT: usize = 48;

#[derive(Clone, Copy, Default, Eq, Ord, PartialEq, PartialOrd)]
pub(crate) enum Gap {
    #[default]
    None,
    Space,
    Line,
    Paragraph,
}

/// A list item or a quote.
struct Container {
    /// The prefix of its first line, until that is written.
    marker: Option<String>,
    indent: String,
}

/// Emphasis or a link.
struct Span {
    opener: &'static str,
    closer: String,
    is_open: bool,
}

#[derive(Default)]
pub(crate) struct Writer {
    out: String,
    gap: Gap,
    /// Whether the gap stays as it is until the next word.
    is_gap_fixed: bool,
    containers: Vec<Container>,
    spans: Vec<Span>,
    /// The last span that was closed and where, so that the same emphasis right after it is merged.
    last_closed: Option<(&'static str, usize)>,
    /// A heading's `#` marks, until its first word is written.
    heading_prefix: Option<String>,
    /// It is set within a heading or a table cell, which cannot hold a line break.
    is_on_one_line: bool,
}

impl Writer {
    pub(crate) fn for_one_line() -> Self {
        Self { is_on_one_line: true, ..Self::default() }
    }

    pub(crate) fn is_on_one_line(&self) -> bool {
        self.is_on_one_line
    }

    pub(crate) fn finish(mut self) -> String {
        self.out.extend((!self.is_on_one_line && !self.out.is_empty()).then_some('\n'));
        self.out
    }

    pub(crate) fn gap(&mut self, gap: Gap) {
        let is_item_start = self.containers.last().is_some_and(|last| last.marker.is_some());
        if !is_item_start && !self.is_gap_fixed {
            self.gap = self.gap.max(if self.is_on_one_line { gap.min(Gap::Space) } else { gap });
        }
    }

    /// Two line breaks in a row start a new paragraph.
    pub(crate) fn line_break(&mut self) {
        self.gap(if self.gap == Gap::Line { Gap::Paragraph } else { Gap::Line });
    }

    /// Keeps a blank line from coming between two items of a list.
    pub(crate) fn tighten(&mut self) {
        self.gap = self.gap.min(Gap::Line);
    }

    /// Puts a semicolon between two paragraphs or items that must share the one line of a cell.
    pub(crate) fn separate(&mut self) {
        let is_punctuated = self.out.ends_with(['.', ',', ';', ':', '!', '?', '。']);
        if !self.out.is_empty() && self.spans.is_empty() && !is_punctuated {
            self.out.push(';');
        }
    }

    pub(crate) fn len(&self) -> usize {
        self.out.len()
    }

    pub(crate) fn text(&mut self, text: &str) {
        for (nth, word) in text.split(char::is_whitespace).enumerate() {
            if nth > 0 {
                self.gap(Gap::Space);
            }
            if !word.trim_matches(is_invisible).is_empty() {
                let is_at_line_start = self.begin_word();
                let is_in_link = self.spans.iter().any(|span| span.opener == "[");
                escape::push_word(&mut self.out, word, is_at_line_start, is_in_link);
            }
        }
    }

    /// Writes Markdown without escaping it. It must fit on one line.
    pub(crate) fn markup(&mut self, markup: &str) {
        // Two code spans that touch would be read as one.
        if markup.starts_with('`') && self.out.ends_with('`') {
            self.gap(Gap::Space);
        }
        self.begin_word();
        self.out.push_str(&without_invisible(markup));
    }

    /// An image without alt text is decoration, and is left out.
    pub(crate) fn image(&mut self, alt: &str, destination: &str) {
        let mut words = Self::for_one_line();
        words.text(&alt.replace(['[', ']'], ""));
        if !words.out.is_empty() {
            self.markup(&format!("![{}]({destination})", words.out));
        }
    }

    pub(crate) fn code_block(&mut self, code: &str, language: &str) {
        if !code.trim().is_empty() {
            let code = without_invisible(code).replace("\r\n", "\n").replace('\r', "\n");
            let fence = escape::fence_for(&code);
            let opening = format!("{fence}{language}");
            self.lines([opening.as_str()].into_iter().chain(code.lines()).chain([fence.as_str()]));
        }
    }

    /// Writes the lines of a code block or a table, and returns where each of them ends.
    pub(crate) fn lines<'l>(&mut self, lines: impl IntoIterator<Item = &'l str>) -> Vec<usize> {
        let mut ends = Vec::new();
        self.gap(Gap::Paragraph);
        self.close_spans();
        for line in lines {
            self.begin_line();
            self.out.push_str(line);
            self.gap = Gap::Line;
            ends.push(self.out.len());
        }
        self.gap(Gap::Paragraph);
        ends
    }

    pub(crate) fn begin_heading(&mut self, level: usize) {
        self.gap(Gap::Paragraph);
        (self.heading_prefix, self.is_on_one_line) = (Some("#".repeat(level) + " "), true);
    }

    pub(crate) fn end_heading(&mut self) {
        (self.heading_prefix, self.is_on_one_line) = (None, false);
        self.gap(Gap::Paragraph);
    }

    pub(crate) fn begin_item(&mut self, number: Option<usize>) {
        let marker = number.map_or("- ".to_owned(), |number| format!("{number}. "));
        let indent = " ".repeat(marker.len());
        self.gap(Gap::Line);
        self.begin_container(marker, indent);
    }

    /// Reopens the last item, for a nested list that the HTML puts after the item and not in it.
    pub(crate) fn resume_item(&mut self, number: Option<usize>) {
        self.begin_item(number);
        self.containers.last_mut().into_iter().for_each(|item| item.marker = None);
    }

    pub(crate) fn begin_footnote(&mut self, label: &str) {
        self.gap(Gap::Paragraph);
        self.begin_container(format!("[^{label}]: "), " ".repeat(4));
    }

    /// Sets the gap before the next word, and ignores calls to `gap` until that word is written.
    pub(crate) fn keep_gap(&mut self, gap: Gap) {
        (self.gap, self.is_gap_fixed) = (gap, true);
    }

    pub(crate) fn begin_quote(&mut self) {
        self.gap(Gap::Paragraph);
        self.begin_container("> ".to_owned(), "> ".to_owned());
    }

    fn begin_container(&mut self, marker: String, indent: String) {
        let has_room = self.containers.iter().map(|it| it.indent.len()).sum::<usize>() < MAX_INDENT;
        let [marker, indent] =
            [marker, indent].map(|text| if has_room { text } else { String::new() });
        self.containers.push(Container { marker: Some(marker), indent });
    }

    pub(crate) fn end_container(&mut self) {
        self.containers.pop();
        self.is_gap_fixed = false;
    }

    pub(crate) fn is_in_span(&self, opener: &str) -> bool {
        self.spans.iter().any(|span| span.opener == opener)
    }

    pub(crate) fn begin_span(&mut self, opener: &'static str, closer: String) {
        self.spans.push(Span { opener, closer, is_open: false });
    }

    pub(crate) fn begin_link(&mut self, destination: &str) {
        self.begin_span("[", format!("]({destination})"));
    }

    pub(crate) fn end_span(&mut self) {
        if let Some(span) = self.spans.pop().filter(|span| span.is_open) {
            self.out.push_str(&span.closer);
            self.last_closed = Some((span.opener, self.out.len()));
        }
    }

    /// Writes the pending gap and marks, and returns whether the word starts its line.
    fn begin_word(&mut self) -> bool {
        let mut is_first = self.gap >= Gap::Line || self.out.is_empty();
        if is_first {
            self.close_spans();
            self.begin_line();
        } else if self.gap == Gap::Space {
            self.out.push(' ');
        }
        (self.gap, self.is_gap_fixed) = (Gap::None, false);
        self.out.extend(self.heading_prefix.take());
        for span in self.spans.iter_mut().filter(|span| !span.is_open && !span.opener.is_empty()) {
            // After an exclamation mark, a link would be an image.
            if span.opener == "[" && self.out.ends_with('!') {
                self.out.insert(self.out.len() - 1, '\\');
            }
            if self.last_closed.take() == Some((span.opener, self.out.len())) && span.opener != "["
            {
                self.out.truncate(self.out.len() - span.opener.len());
            } else {
                self.out.push_str(span.opener);
            }
            (span.is_open, is_first) = (true, false);
        }
        is_first && !self.is_on_one_line
    }

    /// Emphasis reopens in the next block. A link around several blocks is only written on the first.
    fn close_spans(&mut self) {
        for span in self.spans.iter_mut().rev().filter(|span| span.is_open) {
            self.out.push_str(&span.closer);
            span.is_open = false;
            if span.opener == "[" {
                span.opener = "";
            }
        }
    }

    fn begin_line(&mut self) {
        self.is_gap_fixed = false;
        if !self.out.is_empty() {
            self.out.push('\n');
            if self.gap == Gap::Paragraph {
                let begun = self.containers.iter().filter(|container| container.marker.is_none());
                self.out.push_str(String::from_iter(begun.map(|it| it.indent.as_str())).trim_end());
                self.out.push('\n');
            }
        }
        for container in &mut self.containers {
            self.out.push_str(container.marker.take().as_deref().unwrap_or(&container.indent));
        }
    }
}
