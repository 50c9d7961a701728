//! Keeping text from being read as Markdown, with as few backslashes as will do.

use std::borrow::Cow;

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};

/// It takes no room on a screen, so it could carry what no reader sees.
pub(super) fn is_invisible(c: char) -> bool {
    c.is_control() && !c.is_whitespace()
        || matches!(c, '\u{AD}' | '\u{200B}' | '\u{202D}' | '\u{202E}' | '\u{2060}'..='\u{2064}' | '\u{FEFF}' | '\u{E0000}'..='\u{E01EF}')
}

pub(crate) fn without_invisible(text: &str) -> Cow<'_, str> {
    if text.contains(is_invisible) { text.replace(is_invisible, "").into() } else { text.into() }
}

pub(super) fn push_word(out: &mut String, word: &str, is_at_line_start: bool, is_in_link: bool) {
    let block_mark = is_at_line_start.then(|| block_mark(word)).flatten();
    for (at, c) in word.char_indices().filter(|&(_, c)| !is_invisible(c)) {
        let next = || word[at + c.len_utf8()..].chars().next();
        let is_alphanumeric = |c: Option<char>| c.is_some_and(char::is_alphanumeric);
        let is_markup = match c {
            '*' | '`' => true,
            '_' => !is_alphanumeric(out.chars().next_back()) || !is_alphanumeric(next()),
            '\\' => next().is_none_or(|next| next.is_ascii_punctuation()),
            '<' => {
                next().is_none_or(|next| next.is_ascii_alphabetic() || "/!?".contains(next))
                    && word != "<"
            }
            '[' | ']' if is_in_link => true,
            '^' => out.ends_with('['),
            '(' | ':' => out.ends_with(']') && (c == '(' || is_at_line_start),
            '&' => {
                word[at + 1..]
                    .bytes()
                    .take(32)
                    .find(|byte| !byte.is_ascii_alphanumeric() && *byte != b'#')
                    == Some(b';')
            }
            _ => false,
        };
        if is_markup || block_mark == Some(at) {
            out.push('\\');
        }
        out.push(c);
    }
}

/// Where the mark is that would make a heading, a list, a quote or a rule of the line.
fn block_mark(word: &str) -> Option<usize> {
    let is_only = |mark: char| word.chars().all(|c| c == mark);
    match word.trim_start_matches(|c: char| c.is_ascii_digit()) {
        "." | ")" if word.len() > 1 => Some(word.len() - 1),
        _ => (['#', '-', '+', '='].into_iter().any(is_only)
            || word.starts_with('>')
            || word.starts_with("~~~"))
        .then_some(0),
    }
}

/// Between as many backticks as it takes.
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
    url.as_str().replace('(', "%28").replace(')', "%29").replace(' ', "%20")
}

/// A relative reference as the destination of a link. No escape or entity can give it a scheme.
pub(super) fn relative_destination(reference: &str) -> String {
    const UNSAFE: &AsciiSet =
        &CONTROLS.add(b' ').add(b'(').add(b')').add(b'<').add(b'>').add(b'\\');
    let first_segment = reference.split(['/', '?', '#']).next().unwrap_or_default();
    let prefix = if first_segment.contains('&') { "./" } else { "" };
    format!("{prefix}{}", utf8_percent_encode(reference, UNSAFE))
}
