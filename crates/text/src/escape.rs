//! Escapes text from sites and logs, so that a terminal or a spreadsheet shows it and does not obey it.

use std::borrow::Cow;

/// Escapes what a terminal would obey instead of show: controls, line breaks and the marks that
/// reorder text.
pub fn printable(text: &str) -> Cow<'_, str> {
    let is_unsafe = |c: char| {
        c.is_control()
            || matches!(c, '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}' | '\u{FEFF}')
    };
    if !text.contains(is_unsafe) {
        return Cow::Borrowed(text);
    }
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '\t' => shown.push(' '),
            c if is_unsafe(c) => shown.extend(c.escape_default()),
            c => shown.push(c),
        }
    }
    Cow::Owned(shown)
}

/// Like [`printable`], for a whole document. It keeps its tabs, its line ends and its direction.
pub fn printable_lines(text: &str) -> Cow<'_, str> {
    let is_unsafe = |at: usize, c: char| {
        c.is_control() && !matches!(c, '\t' | '\n') && !text[at..].starts_with("\r\n")
    };
    if !text.char_indices().any(|(at, c)| is_unsafe(at, c)) {
        return Cow::Borrowed(text);
    }
    let mut shown = String::with_capacity(text.len());
    for (at, c) in text.char_indices() {
        if is_unsafe(at, c) { shown.extend(c.escape_default()) } else { shown.push(c) }
    }
    Cow::Owned(shown)
}

/// Escapes control characters, and puts an apostrophe before what a spreadsheet would run as a formula.
pub fn escape_csv_cell(text: &str) -> Cow<'_, str> {
    let text = if text.contains('\n') {
        Vec::from_iter(text.split('\n').map(printable)).join("\n").into()
    } else {
        printable(text)
    };
    if text.trim_start().starts_with(['=', '+', '-', '@']) {
        format!("'{text}").into()
    } else {
        text
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn terminal_commands_stay_text() {
        assert_eq!(printable("a\u{1b}[2J\n\u{202E}é\t"), "a\\u{1b}[2J\\n\\u{202e}é ");
    }

    #[test]
    fn formulas_stay_text() {
        assert_eq!(
            ["=1+1", "\t@A", "-x", "a=b"].map(escape_csv_cell),
            ["'=1+1", "' @A", "'-x", "a=b"]
        );
        assert_eq!(escape_csv_cell("a\u{1b}[2J\nb"), "a\\u{1b}[2J\nb");
    }
}
