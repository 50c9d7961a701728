use std::collections::HashSet;

use gatepost_index::{Index, IndexedPage, Query};
use gatepost_page::{Anchors, SourceText, count_tokens, passages};

const MAX_TOKENS: usize = 16;

/// The input is a page's Markdown, and its first line is also a question.
pub fn chunks(bytes: &[u8]) {
    let markdown = &*String::from_utf8_lossy(bytes);
    let text = SourceText { markdown, anchors: &Anchors::default(), guesses_anchors: true };
    let chunks = gatepost_page::chunks(text, MAX_TOKENS);
    for chunk in &chunks {
        assert!(count_tokens(&chunk.content) <= MAX_TOKENS, "{:?}", chunk.content);
    }
    let mut kept = chunks.iter().flat_map(|chunk| chunk.content.chars());
    let mut letters = markdown.chars().filter(|c| c.is_alphanumeric());
    assert!(letters.all(|letter| kept.any(|c| c == letter)), "text is lost");

    let connection = rusqlite::Connection::open_in_memory().unwrap();
    let index = Index(&connection);
    index.create_tables().unwrap();
    index.add(0, &IndexedPage::new(None, passages(text, &crate::page_url()), 1.0)).unwrap();
    if let Ok(query) = Query::new(&Vec::from_iter(markdown.lines().take(1))) {
        index.search(&query, &HashSet::new(), 1).unwrap();
    }
}
