//! Counts the text, links and blocks in an element. Selection decides by these measures.

use std::ops::AddAssign;

use super::{Construct, Element, Mark, Node};

/// A run of text with this many bytes is more than a label.
const PROSE_FROM: usize = 60;
/// A link around blocks with this many bytes is a card, with a title and a description.
const CARD_FROM: usize = 30;

/// The totals of an element and its visible descendants. Text is in bytes without white space.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Stats {
    pub text: usize,
    /// The bytes of text inside links. A card's text counts half.
    pub link_text: usize,
    /// Text in code blocks, and in runs that are long and not mainly links.
    pub prose: usize,
    /// The number of links.
    pub links: usize,
    pub code_blocks: usize,
    pub footnotes: usize,
    pub headings: usize,
    pub h1s: usize,
    pub images: usize,
    /// How many of its descendants have text and are not visible.
    pub hidden: usize,
    /// The number of main elements: `<main>` or `role="main"`.
    pub mains: usize,
    pub blocks: usize,
    /// Whether it holds the heading that is marked as the title of the page.
    pub has_title: bool,
    /// The weight of the parts that are marked [`Mark::Suspect`].
    pub suspect_weight: f64,
}

impl Stats {
    /// The element's score as content: prose counts most, and links least.
    pub(crate) fn weight(self) -> f64 {
        self.prose as f64
            + 0.4 * self.text.saturating_sub(self.prose + self.link_text) as f64
            + 0.15 * self.link_text as f64
    }

    /// The weight without the parts that may be boilerplate.
    pub(crate) fn weight_without_suspects(self) -> f64 {
        self.weight() - self.suspect_weight
    }

    pub(crate) fn link_density(self) -> f64 {
        self.link_text as f64 / self.text.max(1) as f64
    }

    pub(crate) fn prose_share(self) -> f64 {
        self.prose as f64 / self.text.max(1) as f64
    }
}

impl Element<'_> {
    /// Recomputes the element's stats from those of its children.
    pub(crate) fn measure(&mut self) {
        let (mut stats, mut run) = (Stats::default(), Stats::default());
        for child in &self.children {
            match child {
                Node::Text(text) => run.text += printed_bytes(text),
                Node::Element(element) if !element.is_visible() => {
                    stats.hidden += usize::from(element.stats.text > 0) + element.stats.hidden;
                }
                Node::Element(element) if element.stats.blocks > 0 => stats += element.stats,
                Node::Element(element) => run += element.stats,
            }
        }
        let is_prose = run.text >= PROSE_FROM && run.link_text * 2 < run.text;
        stats += Stats { prose: if is_prose { run.text } else { 0 }, ..run };
        match self.name {
            "pre" => {
                stats = Stats { prose: stats.text, link_text: 0, links: 0, code_blocks: 1, ..stats }
            }
            "img" => stats.images = 1,
            "a" if self.has_attribute("href") => {
                let is_card = stats.blocks > 2 && stats.text >= CARD_FROM;
                stats = Stats {
                    link_text: stats.text / if is_card { 2 } else { 1 },
                    links: 1,
                    ..stats
                };
            }
            _ if self.is_heading() && stats.text > 0 => {
                (stats.headings, stats.h1s) = (1, usize::from(self.name == "h1"));
            }
            _ => {}
        }
        stats.footnotes += usize::from(matches!(self.construct, Some(Construct::Footnote(_))));
        stats.mains += usize::from(self.is_main());
        stats.blocks += usize::from(self.is_block());
        match self.mark {
            Some(Mark::Title) => stats.has_title = true,
            Some(Mark::Suspect) => stats.suspect_weight = stats.weight(),
            None => {}
        }
        self.stats = stats;
    }
}

/// Counts the bytes that are not white space. It sums in `u8` so that the compiler can vectorise
/// this hot loop.
fn printed_bytes(text: &str) -> usize {
    let count = |chunk: &[u8]| chunk.iter().map(|&byte| u8::from(byte > b' ')).sum::<u8>();
    text.as_bytes().chunks(128).map(|chunk| usize::from(count(chunk))).sum()
}

impl AddAssign for Stats {
    fn add_assign(&mut self, other: Self) {
        self.text += other.text;
        self.link_text += other.link_text;
        self.prose += other.prose;
        self.links += other.links;
        self.code_blocks += other.code_blocks;
        self.footnotes += other.footnotes;
        self.headings += other.headings;
        self.h1s += other.h1s;
        self.images += other.images;
        self.hidden += other.hidden;
        self.mains += other.mains;
        self.blocks += other.blocks;
        self.has_title |= other.has_title;
        self.suspect_weight += other.suspect_weight;
    }
}
