//! Reads the commonest line of an llms.txt, `- [title](url): notes`, if it has no other markup.
//! That takes a fraction of the time that a Markdown parser needs for it.

use std::ops::Range;

const START: &str = "- [";

/// The bytes that may be markup, or that a Markdown parser treats specially.
const IS_MARKUP: [bool; 256] = {
    let (mut table, marks, mut nth) = ([false; 256], b"[]<>*_`&\\\0\t\x0B\x0C\r\n", 0);
    while nth < marks.len() {
        table[marks[nth] as usize] = true;
        nth += 1;
    }
    table
};

pub(crate) struct PlainItem<'t> {
    /// The line, without its line end.
    pub span: Range<usize>,
    pub link: Range<usize>,
    pub title: &'t str,
    pub url: &'t str,
    pub after_link: &'t str,
}

impl<'t> PlainItem<'t> {
    /// Reads the line that starts at `start`, which must have a line end.
    pub(crate) fn at(text: &'t str, start: usize) -> Option<Self> {
        let (title, rest) = until_markup(text.get(start..)?.strip_prefix(START)?);
        let rest = rest.strip_prefix("](")?;
        let is_in_url =
            |byte: &u8| *byte > b' ' && !matches!(byte, b'(' | b')' | b'<' | b'&' | b'\\' | 0x7F);
        let (url, rest) = rest.split_at(rest.bytes().take_while(is_in_url).count());
        let (after_link, rest) = until_markup(rest.strip_prefix(')')?);
        let end = text.len() - rest.len();
        let (span, link) = (start..end, start + START.len() - 1..end - after_link.len());
        let is_whole_line = rest.starts_with('\n') && !after_link.ends_with(' ');
        is_whole_line.then_some(Self { span, link, title, url, after_link })
    }

    pub(crate) fn next(&self, text: &'t str) -> Option<Self> {
        Self::at(text, self.span.end + 1)
    }
}

/// Finds the first plain item that has two more after it.
pub(crate) fn first_of_three(text: &str, from: usize) -> Option<PlainItem<'_>> {
    let starts = text[from..].match_indices('\n').map(|(at, _)| from + at + 1);
    let mut items = starts.filter_map(|start| PlainItem::at(text, start));
    items.find(|item| item.next(text).and_then(|second| second.next(text)).is_some())
}

fn until_markup(text: &str) -> (&str, &str) {
    text.split_at(text.bytes().take_while(|&byte| !IS_MARKUP[usize::from(byte)]).count())
}
