//! A bottom-k MinHash sketch, from which the similarity of two texts is estimated.

use std::cmp::Ordering;
use std::collections::HashSet;

use gatepost_llms::{LinkForm, LlmsTxt};
use xxhash_rust::xxh3::xxh3_64;

/// How many hashes a sketch keeps. The estimated similarity is then within about 0.07.
const SIZE: usize = 48;
const MAX_TEXT_BYTES: usize = 256 << 10;
/// The fewest shingles for a whole file, and for its prose. Shorter texts are similar by chance.
const MIN_SHINGLES: [usize; 2] = [4, 20];

/// The lowest hashes of a text's shingles (runs of three words), in ascending order.
#[derive(Clone, Debug, Default)]
pub(super) struct Sketch(Box<[u32]>);

impl Sketch {
    /// Sketches the whole file, and its prose alone, since sites that share a template have their
    /// own links. The site's names, and words with digits, all count as the same word.
    pub(super) fn both(domain: &str, text: &str, file: &LlmsTxt) -> [Self; 2] {
        let text = text[..text.floor_char_boundary(MAX_TEXT_BYTES)].to_lowercase();
        let exact = Self([xxh3_64(text.trim().as_bytes()) as u32].into());
        let text = own_names(domain, file).iter().fold(text, |text, name| masked(&text, name));
        let items = file.links().filter(|link| link.form != LinkForm::Inline).map(|link| link.line);
        let item_lines = HashSet::<usize>::from_iter(items);
        let mut words: [Vec<u64>; 2] = Default::default();
        for (line, number) in text.lines().zip(1..) {
            let is_prose = !item_lines.contains(&number);
            for word in line.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()) {
                let has_digit = word.contains(|c: char| c.is_ascii_digit());
                let hash = if has_digit { 0 } else { xxh3_64(word.as_bytes()) };
                words[0].push(hash);
                words[1].extend(is_prose.then_some(hash));
            }
        }
        let [whole, prose] = words;
        let prose = Self::of(prose, MIN_SHINGLES[1]).unwrap_or_default();
        [Self::of(whole, MIN_SHINGLES[0]).unwrap_or(exact), prose]
    }

    fn of(mut words: Vec<u64>, least: usize) -> Option<Self> {
        words.dedup();
        let shingle = |run: &[u64]| {
            xxh3_64([run[0], run[1], run[2]].map(u64::to_le_bytes).as_flattened()) as u32
        };
        let mut hashes = Vec::from_iter(words.windows(3).map(shingle));
        hashes.sort_unstable();
        hashes.dedup();
        (hashes.len() >= least).then(|| Self(hashes[..SIZE.min(hashes.len())].into()))
    }

    /// Returns the hashes to index by. Very similar texts nearly always share one of them.
    pub(super) fn keys(&self) -> impl Iterator<Item = u32> {
        self.0.iter().copied().take(8)
    }

    /// Estimates the Jaccard index from the lowest hashes of the two sketches together.
    pub(super) fn similarity(&self, other: &Self) -> f64 {
        let (mut ours, mut theirs) = (self.0.iter().peekable(), other.0.iter().peekable());
        let (mut seen, mut shared) = (0, 0);
        while seen < SIZE {
            let order = match (ours.peek(), theirs.peek()) {
                (Some(one), Some(other)) => one.cmp(other),
                (Some(_), None) => Ordering::Less,
                (None, Some(_)) => Ordering::Greater,
                (None, None) => break,
            };
            ours.next_if(|_| order.is_le());
            theirs.next_if(|_| order.is_ge());
            (seen, shared) = (seen + 1, shared + usize::from(order.is_eq()));
        }
        shared as f64 / seen.max(1) as f64
    }
}

/// Returns the domain, and the parts of a title such as "Agent Instructions — Acme Tea".
fn own_names(domain: &str, file: &LlmsTxt) -> Vec<String> {
    let domain = domain.trim_start_matches("www.");
    let title = file.title.as_deref().unwrap_or_default().to_lowercase();
    let parts = title.split(['|', '·', '–', '—', ':', '(', ')']).flat_map(|it| it.split(" - "));
    let www = format!("www.{domain}");
    let names = [&*www, domain].into_iter().chain(parts.take(4).map(str::trim));
    names.chain(domain.split('.').next()).filter(|name| name.len() > 2).map(String::from).collect()
}

/// Replaces `name` with a digit wherever it is not part of a longer word.
fn masked(text: &str, name: &str) -> String {
    let (mut masked, mut copied) = (String::with_capacity(text.len()), 0);
    for (at, _) in text.match_indices(name) {
        let end = at + name.len();
        let is_letter = |c: char| c.is_ascii_alphanumeric();
        if !text[..at].ends_with(is_letter) && !text[end..].starts_with(is_letter) {
            masked.extend([&text[copied..at], " 0 "]);
            copied = end;
        }
    }
    masked + &text[copied..]
}
