//! Tracks the headings and terms that a block stands under, and their anchors.

use std::collections::HashMap;

use gatepost_text::shorten;

use super::SourceText;
use super::blocks::{Block, BlockKind};
use crate::Anchor;
use crate::section::term_title;
use crate::tree::collapsed;

/// Every chunk repeats its path, so a title is cut after this many characters.
const MAX_TITLE_CHARS: usize = 120;
const MAX_ID_BYTES: usize = 200;
const MAX_DEPTH: usize = 10;
const MAX_LINK_DENSITY_OF_TERM: f32 = 0.3;
/// A term stands below every heading.
const TERM_LEVEL: usize = 7;

pub(super) struct HeadingPath<'a> {
    /// The page's anchors, by the offset of the line that each starts on.
    anchors: HashMap<usize, Vec<&'a Anchor>>,
    /// How often each anchor has been guessed. It is `None` if anchors are not guessed.
    guessed: Option<HashMap<String, usize>>,
    open: Vec<Entry>,
}

struct Entry {
    level: usize,
    title: String,
    id: Option<String>,
    /// Where a term's definition ends, if the HTML said.
    end: Option<usize>,
}

impl<'a> HeadingPath<'a> {
    pub(super) fn new(text: SourceText<'a>) -> Self {
        let mut anchors = HashMap::<_, Vec<_>>::new();
        for anchor in text.anchors.iter().filter(|it| it.name.len() <= MAX_ID_BYTES) {
            // An anchor's range starts before the blank line that precedes its block.
            let rest = text.markdown.get(anchor.range.start..).unwrap_or_default();
            let gap = rest.len() - rest.trim_start_matches('\n').len();
            anchors.entry(anchor.range.start + gap).or_default().push(anchor);
        }
        Self { anchors, guessed: text.guesses_anchors.then(HashMap::new), open: Vec::new() }
    }

    pub(super) fn titles(&self) -> Vec<String> {
        self.open.iter().map(|entry| entry.title.clone()).collect()
    }

    pub(super) fn anchor(&self) -> Option<String> {
        self.open.iter().rev().find_map(|entry| entry.id.clone())
    }

    pub(super) fn is_term(&self, block: &Block<'_>) -> bool {
        let is_one_line = || !block.text.trim_end().contains('\n');
        // A term that is only a link is an entry of an index.
        *block.kind == BlockKind::Paragraph
            && block.link_density < MAX_LINK_DENSITY_OF_TERM
            && (self.anchors_at(block).any(|it| it.is_term)
                || is_one_line() && term_title(&block.text).is_some())
    }

    /// Whether a heading starts a subsection of the innermost section.
    pub(super) fn is_above(&self, heading: &Block<'_>) -> bool {
        let innermost = self.open.last().map_or(0, |entry| entry.level);
        matches!(heading.kind, BlockKind::Heading { level, .. } if *level > innermost)
    }

    /// Leaves the definitions that have ended, and returns whether there were any. A footnote leaves
    /// all but the top section, since it only happens to stand in the last.
    pub(super) fn leave_sections_before(&mut self, block: &Block<'_>) -> bool {
        let is_ended = |(depth, entry): (usize, &Entry)| {
            entry.end.is_some_and(|end| end <= block.start)
                || depth > 0 && *block.kind == BlockKind::Footnote
        };
        let ended = self.open.iter().enumerate().position(is_ended);
        ended.inspect(|&depth| self.open.truncate(depth)).is_some()
    }

    /// Enters a heading or a term. Terms that follow each other share one definition, which keeps
    /// the first one's title.
    pub(super) fn enter(&mut self, block: &Block<'_>, follows_title: bool) {
        let (level, title) = match block.kind {
            BlockKind::Heading { level, title } => (*level, title.trim().to_owned()),
            _ => (TERM_LEVEL, collapsed(&block.text.replace(['`', '\\'], ""))),
        };
        let (title, stated_id) = without_stated_id(&title);
        let id = stated_id.or_else(|| self.id_of(block, title, level));
        let last_term = self.open.last_mut().filter(|it| it.level == TERM_LEVEL);
        if let Some(first) = last_term.filter(|_| follows_title && level == TERM_LEVEL) {
            first.id = first.id.take().or(id);
            return;
        }
        let ends = self.anchors_at(block).filter(|it| !it.range.is_empty()).map(|it| it.range.end);
        let end =
            ends.min().filter(|&end| level == TERM_LEVEL && end > block.start + block.text.len());
        // A term with a known end may hold others, as a class holds its methods.
        let holds_it = |it: &Entry| it.level < level || level == TERM_LEVEL && it.end.is_some();
        self.open.retain(holds_it);
        self.open.truncate(MAX_DEPTH - 1);
        self.open.push(Entry {
            level,
            title: shorten(title, MAX_TITLE_CHARS).into_owned(),
            id,
            end,
        });
    }

    fn anchors_at(&self, block: &Block<'_>) -> impl DoubleEndedIterator<Item = &'a Anchor> {
        self.anchors.get(&block.start).into_iter().flatten().copied()
    }

    /// Of several ids, the one made from the title is best, and then the innermost that an author chose.
    fn id_of(&mut self, block: &Block<'_>, title: &str, level: usize) -> Option<String> {
        let slug = slug(title);
        if let Some(guessed) = &mut self.guessed {
            let is_named = level < TERM_LEVEL && (1..=MAX_ID_BYTES).contains(&slug.len());
            return is_named.then(|| {
                match *guessed.entry(slug.clone()).and_modify(|it| *it += 1).or_default() {
                    0 => slug,
                    repeats => format!("{slug}-{repeats}"),
                }
            });
        }
        let ids = self.anchors_at(block).filter(|it| !it.is_term).map(|it| &*it.name);
        // The ids at the very top are those of the theme's wrappers.
        let ids = ids.filter(|id| block.start > 0 || *id == slug);
        ids.max_by_key(|id| (*id == slug, !is_generated(id))).map(str::to_owned)
    }
}

/// Splits `Title {#id}`, which many Markdown dialects accept, or MDX's `Title {/* #id */}`.
fn without_stated_id(heading: &str) -> (&str, Option<String>) {
    let stated =
        heading.strip_suffix('}').and_then(|it| it.rsplit_once('{')).and_then(|(title, inside)| {
            let id =
                inside.trim_matches(['/', '*', ':', ' ']).strip_prefix('#')?.split(' ').next()?;
            (1..=MAX_ID_BYTES).contains(&id.len()).then(|| (title.trim_end(), Some(id.to_owned())))
        });
    stated.unwrap_or((heading, None))
}

/// The id that GitHub gives a heading.
fn slug(title: &str) -> String {
    let kept = title.chars().filter(|c| c.is_alphanumeric() || matches!(c, ' ' | '-' | '_'));
    String::from_iter(kept).trim().to_lowercase().replace(' ', "-")
}

/// Whether an id is a serial number, like `id3` or `index-12`, which may change with the next build.
fn is_generated(id: &str) -> bool {
    let stem = id.trim_end_matches(|c: char| c.is_ascii_digit() || matches!(c, '-' | '.'));
    stem.len() < id.len() && ["id", "index"].contains(&stem)
}
