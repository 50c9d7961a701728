//! Flattens Markdown into the few kinds of block that matter in an llms.txt.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, LinkType, Parser, Tag, TagEnd};

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum BlockKind {
    Heading(u8),
    Paragraph,
    Quote,
    /// A list item's own text. Nested items follow as blocks of their own.
    Item,
    FencedCode,
    /// Indented code or HTML, which swallow list items that were not meant for them.
    Verbatim,
}

#[derive(Debug)]
pub(crate) struct Block {
    pub kind: BlockKind,
    /// From the block's start, marker included, to the end of its own content.
    pub span: Range<usize>,
    /// The text without markup.
    pub plain: String,
    pub links: Vec<MarkdownLink>,
    /// Code spans and images, in which nothing is a link.
    pub opaque: Vec<Range<usize>>,
}

#[derive(Debug)]
pub(crate) struct MarkdownLink {
    pub span: Range<usize>,
    pub title: String,
    pub url: String,
    /// How much of the block's plain text comes before the link.
    pub plain_before: usize,
}

/// Calls `visit` with each block of `text[from..]`.
pub(crate) fn for_each(text: &str, from: usize, mut visit: impl FnMut(Block)) {
    let mut reader = BlockReader::default();
    for (event, span) in Parser::new(&text[from..]).into_offset_iter() {
        if let Some(finished) = reader.read(event, span.start + from..span.end + from) {
            visit(finished);
        }
    }
    reader.open.into_iter().for_each(visit);
}

#[derive(Default)]
struct BlockReader {
    open: Option<Block>,
    quote_depth: usize,
    in_link: bool,
}

impl BlockReader {
    /// Takes one event, and returns a block if the event ends one.
    fn read(&mut self, event: Event<'_>, span: Range<usize>) -> Option<Block> {
        let in_item = self.open.as_ref().is_some_and(|block| block.kind == BlockKind::Item);
        match event {
            Event::Start(Tag::BlockQuote(_)) => self.quote_depth += 1,
            Event::End(TagEnd::BlockQuote(_)) => self.quote_depth -= 1,
            // A link item underlined by `---` is a heading to Markdown, but an item to its author.
            Event::Start(Tag::Paragraph | Tag::Heading { .. }) if in_item => self.push_plain(" "),
            Event::End(TagEnd::Paragraph | TagEnd::Heading(_)) if in_item => {}
            Event::Start(ref tag) if let Some(kind) = self.kind_of(tag) => {
                return self.start(kind, span);
            }
            Event::End(TagEnd::Item | TagEnd::Paragraph | TagEnd::Heading(_))
            | Event::End(TagEnd::CodeBlock | TagEnd::HtmlBlock) => return self.open.take(),
            Event::Start(Tag::List(_)) | Event::End(TagEnd::List(_)) | Event::Rule => {}
            inline => self.read_inline(inline, span),
        }
        None
    }

    fn kind_of(&self, tag: &Tag<'_>) -> Option<BlockKind> {
        match tag {
            Tag::Item => Some(BlockKind::Item),
            Tag::Paragraph | Tag::Heading { .. } if self.quote_depth > 0 => Some(BlockKind::Quote),
            Tag::Paragraph => Some(BlockKind::Paragraph),
            Tag::Heading { level, .. } => Some(BlockKind::Heading(*level as u8)),
            Tag::CodeBlock(CodeBlockKind::Fenced(_)) => Some(BlockKind::FencedCode),
            Tag::CodeBlock(_) | Tag::HtmlBlock => Some(BlockKind::Verbatim),
            _ => None,
        }
    }

    fn start(&mut self, kind: BlockKind, span: Range<usize>) -> Option<Block> {
        let (span, plain) = (span.start..span.start, String::new());
        self.open.replace(Block { kind, span, plain, links: Vec::new(), opaque: Vec::new() })
    }

    fn read_inline(&mut self, event: Event<'_>, span: Range<usize>) {
        if self.open.is_none() {
            // Text that follows a nested block in a tight list item.
            self.start(BlockKind::Paragraph, span.clone());
        }
        let Some(block) = &mut self.open else { return };
        block.span.end = block.span.end.max(span.end);
        match event {
            Event::Start(Tag::Link { link_type, dest_url, .. }) => {
                let scheme = if link_type == LinkType::Email { "mailto:" } else { "" };
                let (url, plain_before) = (format!("{scheme}{dest_url}"), block.plain.len());
                block.links.push(MarkdownLink { span, title: String::new(), url, plain_before });
                self.in_link = true;
            }
            Event::End(TagEnd::Link) => self.in_link = false,
            Event::Start(Tag::Image { .. }) => block.opaque.push(span),
            Event::Code(text) => {
                block.opaque.push(span);
                self.push_plain(&text);
            }
            Event::Text(it) | Event::InlineHtml(it) | Event::Html(it) => self.push_plain(&it),
            Event::SoftBreak | Event::HardBreak => self.push_plain(" "),
            _ => {}
        }
    }

    fn push_plain(&mut self, text: &str) {
        let Some(block) = &mut self.open else { return };
        block.plain.push_str(text);
        if let Some(link) = block.links.last_mut().filter(|_| self.in_link) {
            link.title.push_str(text);
        }
    }
}
