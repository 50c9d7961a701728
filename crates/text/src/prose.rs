//! Numbers, lists and long texts, as messages word them.

use std::borrow::Cow;

/// Cuts `text` after `max_chars` characters, and adds an ellipsis if there was more.
pub fn shorten(text: &str, max_chars: usize) -> Cow<'_, str> {
    match text.char_indices().nth(max_chars) {
        Some((end, _)) => Cow::Owned(format!("{}…", &text[..end])),
        None => Cow::Borrowed(text),
    }
}

/// A number with its noun: `1 link`, `1,200 links`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{} {noun}{}", grouped(number), if number == 1 { "" } else { "s" })
}

/// A number with thousands separators: `512,000`.
pub fn grouped(number: usize) -> String {
    match number / 1000 {
        0 => number.to_string(),
        thousands => format!("{},{:03}", grouped(thousands), number % 1000),
    }
}

/// Joins items as `a` or `a and b`, or with more than `most` items, `a, b and 3 more`.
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
    fn numbers_and_lists_read_as_prose() {
        assert_eq!([count(1, "link"), count(1_002_003, "link")], ["1 link", "1,002,003 links"]);
        assert_eq!([join_some(&["a"], 2), join_some(&["a", "b"], 2)], ["a", "a and b"]);
        assert_eq!(join_some(&["a", "b", "c", "d"], 2), "a, b and 2 more");
        assert_eq!(shorten("ééé", 2), "éé…");
    }
}
