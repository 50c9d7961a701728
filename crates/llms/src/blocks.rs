//! Flattens Markdown into the few kinds of block that matter in an llms.txt.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, LinkType, Parser, Tag, TagEnd};

use crate::plain_item::{self, PlainItem};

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

#[derive(Debug, PartialEq)]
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

#[derive(Debug, PartialEq)]
pub(crate) struct MarkdownLink {
    pub span: Range<usize>,
    pub title: String,
    pub url: String,
    /// How much of the block's plain text comes before the link.
    pub plain_before: usize,
}

/// Calls `visit` with each block of `text[from..]`.
///
/// In a run of plain items only the first and the last go through the Markdown parser: the first
/// shows that the run is a list and not code, and the last may go on in the following lines.
pub(crate) fn for_each(text: &str, mut from: usize, mut visit: impl FnMut(Block)) {
    // A reference link needs its definition, which may be anywhere in the file.
    let has_definitions = text.contains("]:");
    let mut visited = 0;
    while !has_definitions && let Some(first) = plain_item::first_of_three(text, from) {
        let mut last_block = None;
        parse_markdown(&text[..first.span.end], from, |block| {
            if let Some(earlier) = last_block.replace(block) {
                visit(earlier);
                visited += 1;
            }
        });
        let is_item = |it: &Block| it.kind == BlockKind::Item && it.span.end == first.span.end;
        let (Some(block), Some(mut item)) = (last_block.filter(is_item), first.next(text)) else {
            break;
        };
        visit(block);
        while let Some(next) = item.next(text) {
            visit(std::mem::replace(&mut item, next).into());
        }
        (from, visited) = (item.span.start, 0);
    }
    parse_markdown(text, from, |block| match visited {
        0 => visit(block),
        _ => visited -= 1,
    });
}

impl From<PlainItem<'_>> for Block {
    fn from(PlainItem { span, link, title, url, after_link }: PlainItem<'_>) -> Self {
        let link =
            MarkdownLink { span: link, title: title.into(), url: url.into(), plain_before: 0 };
        let plain = [title, after_link].concat();
        Self { kind: BlockKind::Item, span, plain, links: vec![link], opaque: Vec::new() }
    }
}

fn parse_markdown(text: &str, from: usize, mut visit: impl FnMut(Block)) {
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
            Event::Start(Tag::Paragraph | Tag::Heading { .. }) if in_item => {
                if self.open.as_ref().is_some_and(|item| !item.plain.is_empty()) {
                    self.push_plain(" ");
                }
            }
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
                let (url, plain_before) = ([scheme, &dest_url].concat(), block.plain.len());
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

#[test]
fn plain_items_are_read_as_the_markdown_parser_reads_them() {
    const PLAIN: [&str; 5] = [
        "- [A](https://a.test/x_y*.md#z): notes (more)!\n",
        "- [ é ]() - 1. #\n",
        "- [](a`b\"[)\n",
        "- [!B](/b)(c)  : d\n",
        "- [C](>c)\u{a0}\n",
    ];
    const OTHER: [&str; 22] = [
        "\n",
        "```\n",
        "## S\n",
        "text\n",
        "  more\n",
        "    code\n",
        "---\n",
        "===\n",
        "> q\n",
        "<div>\n",
        "<!--\n",
        "-->\n",
        "  - [N](/n)\n",
        "* [S](/s)\n",
        "1. one\n",
        "- [R][r]\n",
        "- [D](/d): `e\n",
        "- [T](/t \"t\")\n",
        "- [E](/e)  \n",
        "  ```\n",
        "-\n",
        "- [F](/f)",
    ];
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..3000 {
        let line = |_| if rng.u8(..3) > 0 { PLAIN[rng.usize(..5)] } else { OTHER[rng.usize(..22)] };
        let text = String::from_iter((0..16).map(line));
        let (mut quick, mut full) = (Vec::new(), Vec::new());
        for_each(&text, 0, |block| quick.push(block));
        parse_markdown(&text, 0, |block| full.push(block));
        assert_eq!(quick, full, "{text}");
    }
}
