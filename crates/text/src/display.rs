//! Small helpers for messages.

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

/// The same for a whole document, which keeps its tabs, its line ends and its direction.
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

/// For a cell of CSV: with an apostrophe before what a spreadsheet would take for a formula, and
/// with controls escaped.
pub fn inert(text: &str) -> Cow<'_, str> {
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

/// At most `max_chars` of `text`, then an ellipsis if there was more.
pub fn shorten(text: &str, max_chars: usize) -> Cow<'_, str> {
    match text.char_indices().nth(max_chars) {
        Some((end, _)) => Cow::Owned(format!("{}…", &text[..end])),
        None => Cow::Borrowed(text),
    }
}

/// `1 link`, `1,200 links`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{} {noun}{}", grouped(number), if number == 1 { "" } else { "s" })
}

/// `512,000`.
pub fn grouped(number: usize) -> String {
    match number / 1000 {
        0 => number.to_string(),
        thousands => format!("{},{:03}", grouped(thousands), number % 1000),
    }
}

/// `a`, `a and b`, or with more than `most` items, `a, b and 3 more`.
pub fn join_some(items: &[impl AsRef<str>], most: usize) -> String {
    let mut shown: Vec<Cow<'_, str>> =
        items.iter().take(most).map(|item| item.as_ref().into()).collect();
    if items.len() > most {
        shown.push(format!("{} more", grouped(items.len() - most)).into());
    }
    match shown.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => shown.concat(),
    }
}

/// Adds `value` to the group of `key`. Groups stay in the order first seen, which is how messages list them.
pub fn group_under<K: PartialEq, V>(groups: &mut Vec<(K, Vec<V>)>, key: K, value: V) {
    match groups.iter_mut().find(|(known, _)| *known == key) {
        Some((_, values)) => values.push(value),
        None => groups.push((key, vec![value])),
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
        assert_eq!(["=1+1", "\t@A", "-x", "a=b"].map(inert), ["'=1+1", "' @A", "'-x", "a=b"]);
        assert_eq!(inert("a\u{1b}[2J\nb"), "a\\u{1b}[2J\nb");
    }

    #[test]
    fn numbers_and_lists_read_as_prose() {
        assert_eq!([count(1, "link"), count(1_002_003, "link")], ["1 link", "1,002,003 links"]);
        assert_eq!([join_some(&["a"], 2), join_some(&["a", "b"], 2)], ["a", "a and b"]);
        assert_eq!(join_some(&["a", "b", "c", "d"], 2), "a, b and 2 more");
        assert_eq!(shorten("ééé", 2), "éé…");
    }
}
