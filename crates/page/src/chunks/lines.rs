//! Finds fenced code and tables by their lines alone. Publishers' Markdown has them inside
//! components and indented admonitions, where a CommonMark parser does not see them.

use std::ops::Range;

/// A line of three or more backticks or tildes.
#[derive(Clone, Copy)]
pub(super) struct Fence<'m> {
    /// What stands before the marks: spaces, and the markers of quotes and lists.
    pub prefix: &'m str,
    pub marks: &'m str,
    info: &'m str,
}

impl<'m> Fence<'m> {
    pub(super) fn of(line: &'m str) -> Option<Self> {
        let rest = line.trim_start_matches(|c: char| c.is_ascii_digit() || " \t>-*+.)".contains(c));
        let mark = rest.chars().next().filter(|it| matches!(it, '`' | '~'))?;
        let info = rest.trim_start_matches(mark);
        let (prefix, marks) = (&line[..line.len() - rest.len()], &rest[..rest.len() - info.len()]);
        let is_code_span = mark == '`' && info.contains('`');
        let is_apart = prefix.is_empty() || prefix.ends_with([' ', '\t', '>']);
        (marks.len() >= 3 && is_apart && !is_code_span).then_some(Self { prefix, marks, info })
    }

    /// A fence that is indented or quoted further is part of the code.
    pub(super) fn is_closed_by(self, line: &str) -> bool {
        Fence::of(line).is_some_and(|other| {
            other.marks.starts_with(self.marks)
                && other.info.trim().is_empty()
                && other.prefix.len() < self.prefix.len() + 4
                && other.prefix.replace([' ', '\t'], "") == self.prefix.replace(|c| c != '>', "")
        })
    }
}

/// The lines of each code block that has both its fences, in order.
pub(super) fn fenced_blocks(markdown: &str) -> Vec<Range<usize>> {
    let (mut blocks, mut open) = (Vec::new(), None::<(usize, Fence<'_>)>);
    for (at, line) in lines(markdown) {
        match open {
            Some((start, fence)) if fence.is_closed_by(line) => {
                blocks.push(start..at + line.len());
                open = None;
            }
            // Code in a quote ends with the quote.
            Some((_, fence))
                if !fence.prefix.contains('>') || line.trim_start().starts_with('>') => {}
            _ => open = Fence::of(line).map(|fence| (at, fence)),
        }
    }
    blocks
}

/// The lines of each table, in order.
pub(super) fn tables(markdown: &str) -> Vec<Range<usize>> {
    let is_delimiter =
        |line: &str| line.contains('-') && line.chars().all(|c| "|-:> \t\r\n".contains(c));
    let (mut tables, mut header) = (Vec::<Range<usize>>::new(), None);
    for (at, line) in lines(markdown) {
        let is_row = line.contains('|');
        match (tables.last_mut().filter(|table| table.end == at), header) {
            (Some(table), _) if is_row => table.end += line.len(),
            (None, Some(start)) if is_row && is_delimiter(line) => {
                tables.push(start..at + line.len())
            }
            _ => {}
        }
        header = is_row.then_some(at);
    }
    tables
}

fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    text.split_inclusive('\n')
        .scan(0, |at, line| Some((std::mem::replace(at, *at + line.len()), line)))
}
