//! Splits a page's Markdown into pieces that can each be read alone.

mod blocks;
mod lines;
mod packer;
mod path;

use url::Url;

use self::blocks::{BlockKind, Blocks};
use self::packer::{Limit, Packer};
use self::path::HeadingPath;
use crate::Anchors;

/// A passage is small enough for a dozen to fit in an answer, and mostly holds a whole paragraph.
const PASSAGE_BYTES: usize = 700;

/// A page's Markdown, with what is known of its anchors.
#[derive(Clone, Copy)]
pub struct SourceText<'a> {
    pub markdown: &'a str,
    pub anchors: &'a Anchors,
    /// Whether a heading's anchor is made from its words, as most site generators make it. That is
    /// the best guess for Markdown whose HTML was not seen.
    pub guesses_anchors: bool,
}

/// A piece of one section. A code block or a table that is cut has its fences or its header in each piece.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Chunk {
    /// The titles of the headings that it stands under, from the top.
    pub headings: Vec<String>,
    /// The id of the nearest of those that has one.
    pub anchor: Option<String>,
    pub content: String,
    /// The share of its text that is in links. It is near 1 in a table of contents.
    pub link_density: f32,
}

/// Splits at each heading, and between blocks so that no chunk has more than `max_tokens`.
pub fn chunks(text: SourceText<'_>, max_tokens: usize) -> Vec<Chunk> {
    split(text, Limit::Tokens(max_tokens), None)
}

/// Splits for search. The term of a definition, such as a function's signature, counts as a heading.
/// Links to the site of `url` lose their targets, which would fill a third of an answer.
pub fn passages(text: SourceText<'_>, url: &Url) -> Vec<Chunk> {
    let mut passages = split(text, Limit::Bytes(PASSAGE_BYTES), Some(url));
    for passage in &mut passages {
        passage.content.truncate(passage.content.trim_end().len());
    }
    passages
}

/// With `searched_url` it makes passages.
fn split(text: SourceText<'_>, limit: Limit, searched_url: Option<&Url>) -> Vec<Chunk> {
    let blocks = Blocks::of(text.markdown, searched_url);
    let (mut path, mut packer) = (HeadingPath::new(text), Packer::new(limit));
    for block in blocks.iter() {
        let is_heading = matches!(block.kind, BlockKind::Heading { .. });
        let is_term = searched_url.is_some() && path.is_term(&block);
        let has_left = path.leave_sections_before(&block);
        if is_heading && !path.is_above(&block) {
            packer.end_chunk();
        } else if has_left || is_heading || is_term {
            packer.end_section();
        }
        if is_heading || is_term {
            path.enter(&block, packer.has_only_titles());
        }
        packer.add(&block, is_heading || is_term, &path);
    }
    packer.finish()
}
