//! Takes the best passages that fit in a number of tokens.

use std::collections::{HashMap, HashSet};
use std::ops::RangeInclusive;

use gatepost_index::Hit;
use gatepost_page::{Anchors, Chunk, SourceText, chunks, count_tokens};
use gatepost_site::EditionlessPath;

use super::corpus::PageLabel;
use super::{Passage, SEPARATOR};

/// After this many passages that did not fit, the answer is taken to be full.
const MAX_TOO_LARGE: usize = 4;

/// How many hits it takes to fill `max_tokens`, if they are all short.
pub(crate) fn hits_to_fill(max_tokens: usize) -> usize {
    const SHORT_PASSAGE_TOKENS: usize = 50;
    max_tokens.min(u32::MAX as usize) / SHORT_PASSAGE_TOKENS
}

struct Selected {
    page: i64,
    ids: RangeInclusive<i64>,
    passage: Passage,
}

/// Returns the passages, best first, each with its page's id. Neighbours in one section are joined.
pub(crate) fn select<E>(
    hits: Vec<Hit>,
    max_tokens: usize,
    label_of: impl Fn(i64) -> Result<PageLabel, E>,
) -> Result<Vec<(i64, Passage)>, E> {
    let (mut selected, mut room, mut too_large) = (Vec::<Selected>::new(), max_tokens, 0);
    for (Hit { id, page, headings, anchor, content }, label) in without_repeats(hits, label_of)? {
        let passage = Passage::new(&label, Chunk { headings, anchor, content, link_density: 0.0 });
        let new = Selected { page, ids: id..=id, passage };
        let neighbour = selected.iter().position(|it| it.adjoins(&new));
        let freed = neighbour.map_or(0, |nth| cost(&selected[nth].passage));
        let mut new = if let Some(nth) = neighbour { selected[nth].joined(&new) } else { new };
        if selected.is_empty() && cost(&new.passage) > room {
            shorten(&mut new.passage, room);
            return Ok(vec![(page, new.passage)]);
        }
        match ((room + freed).checked_sub(cost(&new.passage)), neighbour) {
            (Some(left), Some(nth)) => (room, selected[nth]) = (left, new),
            (Some(left), None) => {
                room = left;
                selected.push(new);
            }
            (None, _) if too_large == MAX_TOO_LARGE => break,
            (None, _) => too_large += 1,
        }
    }
    Ok(selected.into_iter().map(|it| (it.page, it.passage)).collect())
}

/// Keeps one of the passages that have the same text. The other translations and versions of a page
/// that has a better hit go to the back, since they mostly say the same again.
fn without_repeats<E>(
    hits: Vec<Hit>,
    label_of: impl Fn(i64) -> Result<PageLabel, E>,
) -> Result<Vec<(Hit, PageLabel)>, E> {
    let (mut texts, mut editions) = (HashSet::new(), HashMap::new());
    let (mut front, mut back) = (Vec::new(), Vec::new());
    for hit in
        hits.into_iter().filter(|hit| texts.insert(hit.content.replace(char::is_whitespace, "")))
    {
        let label = label_of(hit.page)?;
        let best = editions
            .entry(EditionlessPath::of(&label.url).path)
            .or_insert_with(|| label.url.path().to_owned());
        if best == label.url.path() { &mut front } else { &mut back }.push((hit, label));
    }
    front.append(&mut back);
    Ok(front)
}

impl Selected {
    fn adjoins(&self, other: &Self) -> bool {
        let follows = |one: &Self, next: &Self| one.ids.end() + 1 == *next.ids.start();
        (follows(self, other) || follows(other, self))
            && (self.page, &self.passage.headings) == (other.page, &other.passage.headings)
    }

    fn joined(&self, other: &Self) -> Self {
        let (first, second) =
            if self.ids.start() < other.ids.start() { (self, other) } else { (other, self) };
        let content = format!("{}\n\n{}", first.passage.content, second.passage.content);
        let passage = Passage { tokens: count_tokens(&content), content, ..first.passage.clone() };
        Self { page: self.page, ids: *first.ids.start()..=*second.ids.end(), passage }
    }
}

/// The tokens that a passage takes in the text of an answer.
fn cost(passage: &Passage) -> usize {
    count_tokens(&format!("{passage}\n{SEPARATOR}"))
}

/// Cuts the content so that the passage costs `max_tokens`. If its label leaves next to no room, the
/// content alone gets them.
fn shorten(passage: &mut Passage, max_tokens: usize) {
    const MIN_CONTENT_TOKENS: usize = 8;
    let left = max_tokens.saturating_sub(cost(passage).saturating_sub(passage.tokens));
    let text = SourceText {
        markdown: &passage.content,
        anchors: &Anchors::default(),
        guesses_anchors: false,
    };
    let start =
        chunks(text, if left < MIN_CONTENT_TOKENS { max_tokens } else { left }).into_iter().next();
    passage.content = start.unwrap_or_default().content.trim_end().to_owned();
    passage.tokens = count_tokens(&passage.content);
}
