//! Token counts by `cl100k_base`, the encoding that SOM's own counts use.

mod bpe;
mod slots;

/// A text is counted in pieces, so that one very long word costs no more than many short ones.
const MAX_PIECE_BYTES: usize = 8192;

/// Counting this much text takes about a second.
pub const MAX_COUNTED_BYTES: usize = 8 << 20;

pub fn count_tokens(text: &str) -> usize {
    pieces(text).map(bpe::count).sum()
}

/// Counts exactly up to [`MAX_COUNTED_BYTES`], and estimates a longer text from evenly spaced pieces.
pub fn estimate_tokens(text: &str) -> usize {
    let sample = pieces(text).step_by(text.len().div_ceil(MAX_COUNTED_BYTES).max(1));
    let (bytes, tokens) = sample
        .fold((0, 0), |(bytes, tokens), piece| (bytes + piece.len(), tokens + bpe::count(piece)));
    (tokens as u64 * text.len() as u64 / bytes.max(1) as u64) as usize
}

fn pieces(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let piece;
        (piece, text) = text.split_at(piece_end(text));
        Some(piece).filter(|piece| !piece.is_empty())
    })
}

/// Initialises the tokeniser ahead of the first count. This takes a few milliseconds and holds a
/// lock.
pub fn load_tokeniser() {
    std::sync::LazyLock::force(&bpe::WORD);
}

/// No token spans a letter and a following non-letter, so a cut between them changes no count.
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
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use tiktoken_rs::cl100k_base_singleton;

    use super::*;

    #[test]
    fn pieces_count_as_the_whole_does() {
        let text = "It's 12345 o'clock <|endoftext|>,\n\n  日本語 café `a_b`  \n".repeat(2000);
        assert_eq!(count_tokens(&text), cl100k_base_singleton().count_ordinary(&text));
        assert_eq!([count_tokens(""), count_tokens("hello world")], [0, 2]);
        assert!(count_tokens(&" ".repeat(1 << 20)) > 1000);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), cases: 2000, failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn counts_are_tiktokens(text in r"([ \t\r\n\u{A0}]{1,4}|'[sSlL]{1,2}|[a-e]{1,30}|[0-9½]{1,5}|[!-/]{1,9}|\PC{1,3}){0,20}") {
            prop_assert_eq!(count_tokens(&text), cl100k_base_singleton().count_ordinary(&text));
        }
    }
}

#[test]
fn an_estimate_is_exact_for_a_page_and_near_for_a_huge_text() {
    let line = "Brew green tea for two minutes.\n";
    assert_eq!([estimate_tokens(""), estimate_tokens(line)], [0, count_tokens(line)]);
    let lines = MAX_COUNTED_BYTES / line.len() + 1;
    assert!(
        estimate_tokens(&line.repeat(lines)).abs_diff(lines * count_tokens(line)) < lines / 100
    );
}
