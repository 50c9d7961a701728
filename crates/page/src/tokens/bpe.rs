//! Byte-pair encoding by `cl100k_base`, as far as counting needs it. The vocabulary is a table that
//! the build script writes, and the tests hold the counts to tiktoken's.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::LazyLock;

use regex::Regex;

use super::slots;

/// The bytes of all tokens by rank, where each starts, and the rank in each slot.
static BYTES: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/token_bytes"));
static STARTS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/token_starts"));
static TABLE: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/token_table"));

/// The encoding's pattern for a word. [`words`] stands in for its one look-ahead.
pub(super) static WORD: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(concat!(
        r"^(?:'(?i:[sdmt]|ll|ve|re)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}",
        r"| ?[^\s\p{L}\p{N}]+[\r\n]*|\s+$|\s*[\r\n]|\s+)",
    ))
    .expect("the pattern is valid")
});

pub(super) fn count(text: &str) -> usize {
    let mut merger = Merger::default();
    let tokens_in = |word: &[u8]| if rank(word).is_some() { 1 } else { merger.count(word) };
    words(text).map(str::as_bytes).map(tokens_in).sum()
}

fn words(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let mut word = WORD.find(text)?.as_str();
        // The last of several spaces belongs to the word that follows them.
        let is_before_word = word.len() < text.len() && !word.ends_with(['\r', '\n']);
        if is_before_word && word.ends_with(char::is_whitespace) && word.chars().nth(1).is_some() {
            word = &word[..word.floor_char_boundary(word.len() - 1)];
        }
        text = &text[word.len()..];
        Some(word)
    })
}

fn rank(bytes: &[u8]) -> Option<u32> {
    let number = |table: &[u8], nth: usize| u32::from_le_bytes(table.as_chunks().0[nth]);
    let token =
        |rank: usize| &BYTES[number(STARTS, rank) as usize..number(STARTS, rank + 1) as usize];
    let ranks = slots::of(bytes).map(|slot| number(TABLE, slot));
    ranks.take_while(|&rank| rank != slots::EMPTY).find(|&rank| token(rank as usize) == bytes)
}

/// Merges the parts of a word, the pair of lowest rank first. Its buffers serve many words.
#[derive(Default)]
struct Merger {
    /// For the part that starts at each byte, where it ends; or 0 if none starts there any more.
    ends: Vec<usize>,
    /// For the same part, where the one before it starts.
    previous: Vec<usize>,
    /// The rank, start and end of each pair that was a token when its parts were made.
    pairs: BinaryHeap<Reverse<(u32, usize, usize)>>,
}

impl Merger {
    fn count(&mut self, word: &[u8]) -> usize {
        self.ends.clear();
        self.ends.extend(1..=word.len());
        self.previous.clear();
        self.previous.extend((0..word.len()).map(|start| start.saturating_sub(1)));
        (0..word.len()).for_each(|start| self.add_pair(word, start));
        let mut parts = word.len();
        while let Some(Reverse((_, start, end))) = self.pairs.pop() {
            let middle = self.ends[start];
            if middle == 0 || self.ends.get(middle) != Some(&end) {
                continue;
            }
            (self.ends[start], self.ends[middle], parts) = (end, 0, parts - 1);
            if let Some(previous) = self.previous.get_mut(end) {
                *previous = start;
            }
            self.add_pair(word, start);
            if start > 0 {
                self.add_pair(word, self.previous[start]);
            }
        }
        parts
    }

    fn add_pair(&mut self, word: &[u8], start: usize) {
        if let Some(&end) = self.ends.get(self.ends[start]) {
            self.pairs.extend(rank(&word[start..end]).map(|rank| Reverse((rank, start, end))));
        }
    }
}
