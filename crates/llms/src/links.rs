//! Finds the links of one block, including bare URLs and malformed links that Markdown does not read.

use std::ops::Range;

use linkify::{LinkFinder, LinkKind};

use crate::blocks::{Block, BlockKind};

/// Each link of a row may take the row's label, so a long one would multiply the file's size.
const MAX_ROW_LABEL_BYTES: usize = 200;

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum Syntax {
    Markdown,
    Malformed,
    Bare,
}

#[derive(Debug)]
pub(crate) struct FoundLink {
    pub span: Range<usize>,
    pub title: String,
    pub url: String,
    pub syntax: Syntax,
    /// Whether words come before the link: in its block for a Markdown link, and on its line for any other.
    pub follows_text: bool,
}

/// Takes the titles and URLs out of the block's own links.
pub(crate) fn of(block: &mut Block, text: &str) -> Vec<FoundLink> {
    let first_word = block.plain.find(char::is_alphanumeric).unwrap_or(usize::MAX);
    let mut found = Vec::from_iter(block.links.iter_mut().map(|link| FoundLink {
        span: link.span.clone(),
        title: trimmed(std::mem::take(&mut link.title)),
        url: trimmed(std::mem::take(&mut link.url)),
        syntax: Syntax::Markdown,
        follows_text: first_word < link.plain_before,
    }));
    if block.kind == BlockKind::FencedCode {
        return found;
    }
    let mut start = block.span.start;
    for line in text[block.span.clone()].split('\n') {
        let span = start..start + line.len();
        start = span.end + 1;
        let next_link =
            block.links.get(block.links.partition_point(|link| link.span.end <= span.start));
        if next_link.is_some_and(|link| link.span.start < span.end) {
            continue;
        }
        let on_line = match malformed(line) {
            Some(link) => vec![link],
            None if block.kind == BlockKind::Verbatim => continue,
            None if is_table_row(line) => in_cells(line),
            None => {
                Vec::from_iter(bare(line, block.kind == BlockKind::Item && block.links.is_empty()))
            }
        };
        for mut link in on_line {
            link.span = link.span.start + span.start..link.span.end + span.start;
            found.extend((!is_opaque(block, link.span.end - 1)).then_some(link));
        }
    }
    found.sort_by_key(|link| link.span.start);
    found
}

fn trimmed(text: String) -> String {
    if text.trim().len() == text.len() { text } else { text.trim().to_owned() }
}

fn is_table_row(line: &str) -> bool {
    line.trim_start().starts_with('|')
        || line.contains(" | ") && !line.trim_start().starts_with(['-', '*', '+'])
}

/// Finds the bare URL of each cell. One that has no label of its own takes the row's first words.
fn in_cells(row: &str) -> Vec<FoundLink> {
    let label = row
        .split('|')
        .map(|cell| cell.trim_matches([' ', '*']))
        .find(|it| !it.is_empty() && !it.contains("://"));
    let (mut found, mut start) = (Vec::new(), 0);
    for cell in row.split('|') {
        if let Some(mut link) = bare(cell, false) {
            link.span = link.span.start + start..link.span.end + start;
            if let Some(label) =
                label.filter(|it| link.title == link.url && it.len() <= MAX_ROW_LABEL_BYTES)
            {
                link.title = label.to_owned();
            }
            link.follows_text |= label.is_some();
            found.push(link);
        }
        start += cell.len() + 1;
    }
    found
}

fn is_opaque(block: &Block, offset: usize) -> bool {
    let next = block.opaque.partition_point(|span| span.end <= offset);
    block.opaque.get(next).is_some_and(|span| span.start <= offset)
}

/// A line without its indent and list marker.
pub(crate) fn without_marker(line: &str) -> &str {
    let line = line.trim_start();
    let unnumbered = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let after_number = unnumbered.strip_prefix(['.', ')']).filter(|_| unnumbered != line);
    after_number.or(line.strip_prefix(['-', '*', '+', '•'])).unwrap_or(line).trim_start()
}

/// Finds `[name](url)` at the start of a line, ignoring Markdown's rules.
fn malformed(line: &str) -> Option<FoundLink> {
    let item = without_marker(line).trim_start_matches('*');
    let inner = item.strip_prefix('[')?;
    let (title, target) = inner.split_once("](").or_else(|| inner.split_once("] ("))?;
    let mut depth = 1;
    let close = target.find(|c| {
        depth += i32::from(c == '(') - i32::from(c == ')');
        depth == 0
    });
    let url = match close {
        Some(close) => &target[..close],
        None => target.split(char::is_whitespace).next()?.trim_end_matches(':'),
    };
    let end = line.len() - target.len() + url.len() + usize::from(close.is_some());
    // `[1] (see below)` is prose.
    url.contains(['/', '.']).then(|| FoundLink {
        span: line.len() - item.len()..end,
        title: title.trim().to_owned(),
        url: url.trim().to_owned(),
        syntax: Syntax::Malformed,
        follows_text: false,
    })
}

/// Whether the text after a URL is set apart from it, and is not the rest of a sentence.
fn is_note(after: &str) -> bool {
    let words = after.trim_start_matches('*').trim_start();
    words.starts_with([':', '：', '-', '–', '—', '(', '#', '→', '|'])
        || after.starts_with('\t')
        || after.starts_with("  ")
        || words.starts_with(char::is_uppercase)
}

/// Finds a bare URL that is meant as a link. A URL inside a sentence is often an example or an API's
/// address, so outside lists it counts only if it stands alone, after a label, or first with a note
/// after it.
fn bare(line: &str, in_item: bool) -> Option<FoundLink> {
    if !line.contains("://") {
        return None;
    }
    let mut finder = LinkFinder::new();
    let link =
        finder.kinds(&[LinkKind::Url]).links(line).find(|it| it.as_str().starts_with("http"))?;
    let (before, after) = (without_marker(&line[..link.start()]), &line[link.end()..]);
    let label = before.trim_matches(|c: char| c.is_whitespace() || "*_#>:-–—(→".contains(c));
    let stands_out = (label.is_empty() || before.trim_end_matches([' ', '*']).ends_with(':'))
        && (after.trim().is_empty() || label.is_empty() && is_note(after));
    let word = line[link.start()..].split(char::is_whitespace).next()?;
    let is_template =
        word.contains(['{', '<', '[', '…']) || word.contains("...") || word.contains("/*");
    ((in_item || stands_out) && !is_template).then(|| FoundLink {
        span: link.start()..link.end(),
        title: if label.is_empty() { link.as_str() } else { label }.to_owned(),
        url: link.as_str().to_owned(),
        syntax: Syntax::Bare,
        follows_text: !label.is_empty(),
    })
}
