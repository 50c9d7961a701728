//! The limits that `llms` and `page` share. The Markdown parser keeps some hundred bytes for each
//! mark, which is a line end, a bracket, a list marker or the like.

/// Real files have 1 to 8 marks in a hundred bytes, so the largest known may have 3 million.
const MAX_MARKS: usize = 4_000_000;
/// Every relative link copies the base URL, so a longer one would multiply a document's size.
pub const MAX_BASE_URL_BYTES: usize = 2048;

/// Returns all of `markdown`, or the part before its 4-millionth mark.
pub fn parsable_start(markdown: &str) -> &str {
    let bytes = markdown.as_bytes();
    let is_mark = |&at: &usize| {
        let (before, after) = (bytes[at - 1], bytes.get(at + 1).copied().unwrap_or_default());
        match bytes[at] {
            b'\n' | b'\r' | b'[' | b']' | b'*' | b'<' | b'>' | b'&' | b'\\' | b'|' | b'('
            | b'#' => true,
            b'`' => before != b'`',
            b'_' => !before.is_ascii_alphanumeric() || !after.is_ascii_alphanumeric(),
            b'-' | b'+' => matches!(after, b' ' | b'\t'),
            b'.' | b')' => before.is_ascii_digit() && matches!(after, b' ' | b'\t'),
            _ => false,
        }
    };
    let is_long = bytes.len() > MAX_MARKS;
    let end = is_long.then(|| (1..bytes.len()).filter(is_mark).nth(MAX_MARKS)).flatten();
    &markdown[..end.unwrap_or(bytes.len())]
}

#[test]
fn only_marks_count() {
    assert_eq!(parsable_start(&"[".repeat(MAX_MARKS + 9)).len(), MAX_MARKS + 1);
    let words = "a_b-c. ".repeat(MAX_MARKS / 6);
    assert_eq!(parsable_start(&words).len(), words.len());
}
