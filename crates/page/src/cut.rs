//! Finds where to cut a Markdown text so that its start fits a number of tokens.

use pulldown_cmark::{Event, Tag};

use crate::count_tokens;
use crate::outline::{line_start, markdown_parser};

/// No token is longer than this, which bounds how much text a number of tokens can cover.
const MAX_TOKEN_BYTES: usize = 128;

/// Returns how many bytes from `start` fit in `max_tokens`: whole blocks if possible, or else
/// lines, words or characters. At least one character is returned, so that paging always advances.
pub fn fitting_start(markdown: &str, start: usize, max_tokens: usize) -> usize {
    let rest = &markdown[start..];
    let near = &rest[..rest.floor_char_boundary(max_tokens.saturating_mul(MAX_TOKEN_BYTES))];
    let after = |mark: char| Vec::from_iter(near.match_indices(mark).map(|(at, _)| at + 1));
    let starts = block_starts(&markdown[..start + near.len()]).into_iter().filter(|&at| at > start);
    let mut blocks = Vec::from_iter(starts.map(|at| at - start));
    blocks.extend((near.len() == rest.len()).then_some(rest.len()));
    let longest =
        |ends: Vec<usize>| last_fitting(&ends, |end| count_tokens(&rest[..end]) <= max_tokens);
    // A part is not only a heading if the block under that heading must be cut anyway.
    let is_worth_a_part = |&end: &usize| {
        let next = blocks.iter().copied().find(|&next| next > end).unwrap_or(near.len());
        !is_only_headings(&rest[..end]) || count_tokens(&rest[end..next]) <= max_tokens
    };
    (longest(blocks.clone()).filter(is_worth_a_part))
        .or_else(|| longest(after('\n')).filter(|&end| !is_only_headings(&rest[..end])))
        .or_else(|| longest(after(' ')))
        .or_else(|| longest(near.char_indices().skip(1).map(|(at, _)| at).collect()))
        .unwrap_or(rest.ceil_char_boundary(1))
}

/// The greatest of the ascending `ends` that fits. The search doubles from the start, since
/// measuring a long prefix is slow.
pub(crate) fn last_fitting(ends: &[usize], fits: impl Fn(usize) -> bool) -> Option<usize> {
    let doubled = std::iter::successors(Some(1_usize), |count| count.checked_mul(2));
    let within = doubled.take_while(|&count| count < ends.len()).find(|&count| !fits(ends[count]));
    let fitting = ends[..within.unwrap_or(ends.len())].partition_point(|&end| fits(end));
    ends[..fitting].last().copied()
}

fn is_only_headings(text: &str) -> bool {
    text.lines().all(|line| line.is_empty() || line.starts_with('#'))
}

/// The offsets of the lines on which top-level blocks and list items start.
fn block_starts(markdown: &str) -> Vec<usize> {
    let (mut starts, mut depth) = (Vec::new(), 0);
    for (event, range) in markdown_parser(markdown).into_offset_iter() {
        match event {
            Event::Start(tag) => {
                if depth == 0 && !matches!(tag, Tag::List(_)) || depth == 1 && tag == Tag::Item {
                    starts.push(line_start(markdown, range.start));
                }
                depth += 1;
            }
            Event::End(_) => depth -= 1,
            _ => {}
        }
    }
    starts
}
