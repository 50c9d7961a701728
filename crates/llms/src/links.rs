//! The links of one block: those that Markdown reads, and those that only their author sees.

use std::ops::Range;

use linkify::{LinkFinder, LinkKind};

use crate::blocks::{Block, Kind};

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum Syntax {
    Markdown,
    Malformed,
    Bare,
}

#[derive(Debug)]
pub(crate) struct Found {
    pub span: Range<usize>,
    pub title: String,
    pub url: String,
    pub syntax: Syntax,
    /// Whether words stand before it: in its block or, unless Markdown read it, on its line.
    pub follows_text: bool,
}

pub(crate) fn of(block: &Block, text: &str) -> Vec<Found> {
    let first_word = block.plain.find(char::is_alphanumeric).unwrap_or(usize::MAX);
    let mut found: Vec<Found> = (block.links.iter())
        .map(|link| Found {
            span: link.span.clone(),
            title: link.title.trim().to_owned(),
            url: link.url.trim().to_owned(),
            syntax: Syntax::Markdown,
            follows_text: first_word < link.plain_before,
        })
        .collect();
    if block.kind == Kind::FencedCode {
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
            Some(link) => Some(link),
            None if block.kind == Kind::Verbatim => None,
            None => bare(line, block.kind == Kind::Item && block.links.is_empty()),
        };
        let placed = on_line.map(|link| Found {
            span: link.span.start + span.start..link.span.end + span.start,
            ..link
        });
        found.extend(placed.filter(|link| !is_opaque(block, link.span.end - 1)));
    }
    found.sort_by_key(|link| link.span.start);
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
    let rest = if unnumbered.len() < line.len() {
        unnumbered.strip_prefix(['.', ')'])
    } else {
        line.strip_prefix(['-', '*', '+', '•'])
    };
    rest.unwrap_or(line).trim_start()
}

/// `[name](url)` at the start of a line, read with no regard for Markdown's rules.
fn malformed(line: &str) -> Option<Found> {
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
    url.contains(['/', '.']).then(|| Found {
        span: line.len() - item.len()..end,
        title: title.trim().to_owned(),
        url: url.trim().to_owned(),
        syntax: Syntax::Malformed,
        follows_text: false,
    })
}

/// A URL that a line offers as a link. One that a sentence merely mentions is often an example
/// or an API's address, so outside lists it must stand alone or after a label.
fn bare(line: &str, in_item: bool) -> Option<Found> {
    if !line.contains("://") {
        return None;
    }
    let link = LinkFinder::new()
        .kinds(&[LinkKind::Url])
        .links(line)
        .find(|link| link.as_str().starts_with("http"))?;
    let (before, after) = (without_marker(&line[..link.start()]), &line[link.end()..]);
    let label = before.trim_matches(|c: char| c.is_whitespace() || "*_#>:-–—(→".contains(c));
    let stands_out = (label.is_empty() || before.trim_end_matches([' ', '*']).ends_with(':'))
        && after.trim().is_empty();
    let word = line[link.start()..].split(char::is_whitespace).next()?;
    let is_template =
        word.contains(['{', '<', '[', '…']) || word.contains("...") || word.contains("/*");
    ((in_item || stands_out) && !is_template).then(|| Found {
        span: link.start()..link.end(),
        title: if label.is_empty() { link.as_str() } else { label }.to_owned(),
        url: link.as_str().to_owned(),
        syntax: Syntax::Bare,
        follows_text: !label.is_empty(),
    })
}
