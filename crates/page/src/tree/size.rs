//! Counts the text, links and blocks in an element. Selection decides by these measures.

use std::ops::AddAssign;

use super::{Construct, Element, Mark, Node};

/// A run of text with this many bytes is more than a label.
const PROSE_FROM: usize = 60;
/// A link around blocks with this many bytes is a card, with a title and a description.
const CARD_FROM: usize = 30;

/// The totals of an element and its visible descendants. Text is in bytes without white space.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Size {
    pub text: usize,
    pub linked: usize,
    /// Text in code blocks, and in runs that are long and not mainly links.
    pub prose: usize,
    pub links: usize,
    pub code_blocks: usize,
    pub footnotes: usize,
    pub headings: usize,
    pub h1s: usize,
    pub images: usize,
    /// How many of its descendants have text and are not visible.
    pub hidden: usize,
    pub mains: usize,
    pub blocks: usize,
    /// Whether it holds the heading that is marked as the title of the page.
    pub has_title: bool,
    /// The weight of the parts that are marked as suspects.
    pub suspect: f64,
}

impl Size {
    /// How much it is worth as content: prose counts most, and links least.
    pub(crate) fn weight(self) -> f64 {
        self.prose as f64
            + 0.4 * self.text.saturating_sub(self.prose + self.linked) as f64
            + 0.15 * self.linked as f64
    }

    /// Its weight without the suspects in it.
    pub(crate) fn trusted_weight(self) -> f64 {
        self.weight() - self.suspect
    }

    pub(crate) fn linked_share(self) -> f64 {
        self.linked as f64 / self.text.max(1) as f64
    }

    pub(crate) fn prose_share(self) -> f64 {
        self.prose as f64 / self.text.max(1) as f64
    }
}

impl Element<'_> {
    /// Sets its size from the sizes of its children.
    pub(crate) fn measure(&mut self) {
        let (mut size, mut run) = (Size::default(), Size::default());
        for child in &self.children {
            match child {
                Node::Text(text) => run.text += printed_bytes(text),
                Node::Element(element) if !element.is_visible() => {
                    size.hidden += usize::from(element.size.text > 0) + element.size.hidden;
                }
                Node::Element(element) if element.size.blocks > 0 => size += element.size,
                Node::Element(element) => run += element.size,
            }
        }
        let is_prose = run.text >= PROSE_FROM && run.linked * 2 < run.text;
        size += Size { prose: if is_prose { run.text } else { 0 }, ..run };
        match self.name {
            "pre" => size = Size { prose: size.text, linked: 0, links: 0, code_blocks: 1, ..size },
            "img" => size.images = 1,
            "a" if self.has_attribute("href") => {
                let is_card = size.blocks > 2 && size.text >= CARD_FROM;
                size = Size { linked: size.text / if is_card { 2 } else { 1 }, links: 1, ..size };
            }
            _ if self.is_heading() && size.text > 0 => {
                (size.headings, size.h1s) = (1, usize::from(self.name == "h1"));
            }
            _ => {}
        }
        size.footnotes += usize::from(matches!(self.construct, Some(Construct::Footnote(_))));
        size.mains += usize::from(self.is_main());
        size.blocks += usize::from(self.is_block());
        match self.mark {
            Some(Mark::Title) => size.has_title = true,
            Some(Mark::Suspect) => size.suspect = size.weight(),
            None => {}
        }
        self.size = size;
    }
}

/// Counts the bytes that are not white space. It sums in `u8` so that the compiler can vectorise
/// this hot loop.
fn printed_bytes(text: &str) -> usize {
    let count = |chunk: &[u8]| chunk.iter().map(|&byte| u8::from(byte > b' ')).sum::<u8>();
    text.as_bytes().chunks(128).map(|chunk| usize::from(count(chunk))).sum()
}

impl AddAssign for Size {
    fn add_assign(&mut self, other: Self) {
        self.text += other.text;
        self.linked += other.linked;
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
        self.suspect += other.suspect;
    }
}
