//! Token counts by `cl100k_base`, the encoding that SOM's own counts use. Its table is loaded at the
//! first count.

use tiktoken_rs::cl100k_base_singleton;

/// The tokeniser's pattern may give up on a long run of one character, so it is fed pieces.
const MAX_PIECE_BYTES: usize = 8192;

pub fn count_tokens(mut text: &str) -> usize {
    let mut tokens = 0;
    while !text.is_empty() {
        let piece;
        (piece, text) = text.split_at(piece_end(text));
        tokens += cl100k_base_singleton().count_ordinary(piece);
    }
    tokens
}

/// It takes some tens of milliseconds, which can be spent while a site answers.
pub fn load_tokeniser() {
    cl100k_base_singleton();
}

/// No token goes on past a letter into what is not one, so a cut there changes no count.
fn piece_end(text: &str) -> usize {
    let most = text.floor_char_boundary(MAX_PIECE_BYTES);
    let is_word_end = |pair: &[u8]| {
        pair[0].is_ascii_alphabetic() && pair[1].is_ascii() && !pair[1].is_ascii_alphabetic()
    };
    let word_end = || text.as_bytes()[..most].windows(2).rposition(is_word_end).map(|at| at + 1);
    if most == text.len() { most } else { word_end().unwrap_or(most) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pieces_count_as_the_whole_does() {
        let text = "It's 12345 o'clock <|endoftext|>,\n\n  日本語 café `a_b`  \n".repeat(2000);
        assert_eq!(count_tokens(&text), cl100k_base_singleton().count_ordinary(&text));
        assert_eq!([count_tokens(""), count_tokens("hello world")], [0, 2]);
        assert!(count_tokens(&" ".repeat(1 << 20)) > 1000);
    }
}
