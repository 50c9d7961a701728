//! Escapes text so that it is not read as Markdown, with as few backslashes as will do.

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};

use crate::tree::without_invisible;

const MAX_LABEL_BYTES: usize = 4096;
/// What would end a link's destination, or escape its end.
const UNSAFE_IN_DESTINATION: &AsciiSet =
    &CONTROLS.add(b' ').add(b'(').add(b')').add(b'<').add(b'>').add(b'\\').add(b'`');

pub(super) fn push_word(out: &mut String, word: &str, is_at_line_start: bool, is_in_link: bool) {
    let word = &*without_invisible(word);
    let block_mark = is_at_line_start.then(|| block_mark(word)).flatten();
    // A `<` that was a word of its own is followed directly by this one.
    if out.ends_with('<') && !out.ends_with("\\<") && word.starts_with(opens_tag) {
        out.insert(out.len() - 1, '\\');
    }
    for (at, c) in word.char_indices() {
        let next = || word[at + c.len_utf8()..].chars().next();
        let is_alphanumeric = |c: Option<char>| c.is_some_and(char::is_alphanumeric);
        let is_markup = match c {
            '*' | '`' => true,
            '_' => !is_alphanumeric(out.chars().next_back()) || !is_alphanumeric(next()),
            '\\' => next().is_none_or(|next| next.is_ascii_punctuation()),
            '<' => next().is_none_or(opens_tag) && word != "<",
            '[' | ']' if is_in_link => true,
            '^' => out.ends_with('['),
            '(' => out.ends_with(']'),
            ':' => out.ends_with(']') && opens_with_bracket(out),
            '&' => opens_entity(&word[at + 1..]),
            _ => false,
        };
        if is_markup || block_mark == Some(at) {
            out.push('\\');
        }
        out.push(c);
    }
}

fn opens_entity(after_ampersand: &str) -> bool {
    let mut name = after_ampersand.bytes().take(32);
    name.find(|byte| !byte.is_ascii_alphanumeric() && *byte != b'#') == Some(b';')
}

pub(crate) fn opens_tag(after_bracket: char) -> bool {
    after_bracket.is_ascii_alphabetic() || "/!?".contains(after_bracket)
}

/// Whether the last line may be the definition of a link, whose label has at most 999 characters.
fn opens_with_bracket(out: &str) -> bool {
    let recent = &out[out.ceil_char_boundary(out.len().saturating_sub(MAX_LABEL_BYTES))..];
    let line = recent.rsplit('\n').next().unwrap_or_default();
    line.trim_start_matches(|c: char| c.is_ascii_digit() || "> -.".contains(c)).starts_with('[')
}

/// The offset of the character that would turn the line into a heading, a list, a quote or a rule.
fn block_mark(word: &str) -> Option<usize> {
    let is_only = |mark: char| word.chars().all(|c| c == mark);
    match word.trim_start_matches(|c: char| c.is_ascii_digit()) {
        "." | ")" if word.len() > 1 => Some(word.len() - 1),
        _ if word.starts_with('>') || word.starts_with("~~~") => Some(0),
        _ => ['#', '-', '+', '='].into_iter().any(is_only).then_some(0),
    }
}

/// Wraps `code` in more backticks than it has in a row.
pub(super) fn code_span(code: &str) -> String {
    let ticks = "`".repeat(longest_run_of_ticks(code) + 1);
    let pad = if code.starts_with('`') || code.ends_with('`') { " " } else { "" };
    format!("{ticks}{pad}{code}{pad}{ticks}")
}

pub(super) fn fence_for(code: &str) -> String {
    "`".repeat((longest_run_of_ticks(code) + 1).max(3))
}

fn longest_run_of_ticks(code: &str) -> usize {
    code.split(|c| c != '`').map(str::len).max().unwrap_or(0)
}

/// A URL as the destination of a link.
pub fn destination(url: &url::Url) -> String {
    utf8_percent_encode(url.as_str(), UNSAFE_IN_DESTINATION).to_string()
}

/// A relative reference as the destination of a link. No escape or entity can give it a scheme.
pub(super) fn relative_destination(reference: &str) -> String {
    let first_segment = reference.split(['/', '?', '#']).next().unwrap_or_default();
    let prefix = if first_segment.contains('&') { "./" } else { "" };
    format!("{prefix}{}", utf8_percent_encode(reference, UNSAFE_IN_DESTINATION))
}
