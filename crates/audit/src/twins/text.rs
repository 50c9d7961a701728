//! A Markdown text as plain blocks of words, so that two texts compare equal whatever their markup.

use gatepost_page::markdown_parser;
use pulldown_cmark::{Event, Tag, TagEnd};
use xxhash_rust::xxh3::xxh3_64;

#[derive(Clone, Copy, Eq, PartialEq)]
pub(super) enum BlockKind {
    /// It has the heading's level.
    Heading(usize),
    Code,
    Text,
}

pub(super) struct Block {
    pub kind: BlockKind,
    pub text: String,
}

#[derive(Default)]
pub(super) struct PlainText {
    pub blocks: Vec<Block>,
    /// The destinations of its links, as written.
    pub links: Vec<String>,
}

impl PlainText {
    /// The descriptions of images are left out, since many converters drop them.
    pub(super) fn of(markdown: &str) -> Self {
        let (mut plain, mut open, mut images) =
            (Self::default(), Block { kind: BlockKind::Text, text: String::new() }, 0);
        for event in markdown_parser(markdown) {
            let next_kind = match event {
                Event::Start(Tag::Heading { level, .. }) => {
                    Some(BlockKind::Heading(level as usize))
                }
                Event::Start(Tag::CodeBlock(_)) => Some(BlockKind::Code),
                Event::Start(Tag::Paragraph | Tag::Item | Tag::TableCell | Tag::HtmlBlock) => {
                    Some(BlockKind::Text)
                }
                Event::End(TagEnd::Heading(_) | TagEnd::CodeBlock) => Some(BlockKind::Text),
                _ => None,
            };
            match event {
                Event::Start(Tag::Link { dest_url, .. }) => {
                    plain.links.push(dest_url.into_string())
                }
                Event::Start(Tag::Image { .. }) => images += 1,
                Event::End(TagEnd::Image) => images -= 1,
                Event::Text(text)
                | Event::Code(text)
                | Event::Html(text)
                | Event::InlineHtml(text)
                    if images == 0 =>
                {
                    open.text += &text;
                }
                Event::SoftBreak | Event::HardBreak => open.text.push('\n'),
                _ => {}
            }
            if let Some(kind) = next_kind {
                let ended = std::mem::replace(&mut open, Block { kind, text: String::new() });
                plain.blocks.extend((!ended.text.trim().is_empty()).then_some(ended));
            }
        }
        plain.blocks.push(open);
        plain
    }
}

/// A hash of each word, in lower case. In scripts that put no space between words, each character is one.
pub(super) fn word_hashes(text: &str) -> Vec<u64> {
    let is_unspaced = |c: char| matches!(c, '\u{0E00}'..='\u{0EFF}' | '\u{2E80}'..='\u{9FFF}' | '\u{F900}'..='\u{FAFF}');
    let lower = text.to_lowercase();
    let words = lower
        .split(|c: char| !c.is_alphanumeric())
        .flat_map(|word| word.split_inclusive(is_unspaced));
    words.map(|word| xxh3_64(word.as_bytes())).collect()
}
