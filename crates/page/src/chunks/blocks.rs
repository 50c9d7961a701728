//! Divides Markdown into blocks of whole lines, which together are the whole text.

use std::borrow::Cow;
use std::ops::Range;

use gatepost_text::parsable_start;
use pulldown_cmark::{CodeBlockKind, Event, LinkType, Tag, TagEnd};
use url::Url;

use super::lines::{fenced_blocks, tables};
use crate::outline::{line_start, markdown_parser};

/// Only headings and paragraphs outside lists and quotes have their own kinds, since only they can start a section.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum BlockKind {
    Heading { level: usize, title: String },
    Paragraph,
    FencedCode,
    Table,
    Footnote,
    Other,
}

pub(super) struct Block<'a> {
    pub kind: &'a BlockKind,
    /// Its offset in the Markdown.
    pub start: usize,
    /// Its lines and the blank ones after it.
    pub text: Cow<'a, str>,
    pub link_density: f32,
}

pub(super) struct Blocks<'m> {
    markdown: &'m str,
    starts: Vec<(usize, BlockKind)>,
    links: Vec<Link>,
}

struct Link {
    whole: Range<usize>,
    label: Range<usize>,
    loses_target: bool,
}

impl<'m> Blocks<'m> {
    /// Links to the host of `site` are reduced to their text.
    pub(super) fn of(markdown: &'m str, site: Option<&Url>) -> Self {
        let mut blocks = Self { markdown, starts: vec![(0, BlockKind::Other)], links: Vec::new() };
        let is_on_site = |target: &str| {
            site.is_some_and(|site| site.join(target).is_ok_and(|it| it.host() == site.host()))
        };
        let (mut depth, mut open_link, mut is_in_heading) = (0, None::<Link>, false);
        // The parser is not shown fenced code, since a fence that it misses would invert all the later ones.
        let code = fenced_blocks(parsable_start(markdown));
        let without_code = blanked(parsable_start(markdown), &code);
        for (event, range) in markdown_parser(&without_code).into_offset_iter() {
            if let Some(link) = open_link.as_mut().filter(|_| event != Event::End(TagEnd::Link)) {
                link.label.end = link.label.end.max(range.end);
            }
            match event {
                Event::Start(Tag::Link { dest_url, link_type, .. }) => {
                    let is_bare = matches!(link_type, LinkType::Autolink | LinkType::Email);
                    let (label, loses_target) =
                        (range.start + 1..range.start + 1, !is_bare && is_on_site(&dest_url));
                    open_link = Some(Link { whole: range, label, loses_target });
                }
                Event::End(TagEnd::Link) => blocks.links.extend(open_link.take()),
                Event::Start(tag) => {
                    is_in_heading |= depth == 0 && matches!(tag, Tag::Heading { .. });
                    kind_of(&tag, depth == 0)
                        .into_iter()
                        .for_each(|it| blocks.begin(range.start, it));
                    depth += 1;
                }
                Event::End(_) => {
                    depth -= 1;
                    is_in_heading &= depth > 0;
                }
                Event::Text(text) | Event::Code(text) if is_in_heading => {
                    if let Some((_, BlockKind::Heading { title, .. })) = blocks.starts.last_mut() {
                        title.push_str(&text);
                    }
                }
                Event::Rule => blocks.begin(range.start, BlockKind::Other),
                _ => {}
            }
        }
        blocks.overlay(tables(&without_code), &BlockKind::Table);
        blocks.overlay(code, &BlockKind::FencedCode);
        blocks
    }

    /// Makes each of the ascending `ranges` one block, with the blank lines after it.
    fn overlay(&mut self, ranges: Vec<Range<usize>>, kind: &BlockKind) {
        let mut old = std::mem::take(&mut self.starts).into_iter().peekable();
        for range in ranges {
            self.starts
                .extend(std::iter::from_fn(|| old.next_if(|(start, _)| *start < range.start)));
            self.begin(range.start, kind.clone());
            let rest = &self.markdown[range.end..];
            let blank = rest.split_inclusive('\n').take_while(|line| is_blank(line)).map(str::len);
            let next = range.end + blank.sum::<usize>();
            while old.next_if(|(start, _)| *start < next).is_some() {}
            if next < self.markdown.len() && old.peek().is_none_or(|(start, _)| *start > next) {
                self.starts.push((next, BlockKind::Other));
            }
        }
        self.starts.extend(old);
    }

    /// Of the blocks that start on one line, such as a list item and its code, the innermost counts.
    fn begin(&mut self, at: usize, kind: BlockKind) {
        let start = line_start(self.markdown, at);
        match self.starts.last_mut() {
            Some((last, BlockKind::Footnote)) if *last >= start => {}
            Some(last) if last.0 >= start => last.1 = kind,
            _ => self.starts.push((start, kind)),
        }
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = Block<'_>> {
        let ends = self.starts.iter().skip(1).map(|(start, _)| *start).chain([self.markdown.len()]);
        self.starts.iter().zip(ends).map(|((start, kind), end)| self.block(kind, *start..end))
    }

    fn block<'a>(&'a self, kind: &'a BlockKind, range: Range<usize>) -> Block<'a> {
        let first = self.links.partition_point(|link| link.whole.start < range.start);
        let links = self.links[first..].iter().take_while(|link| link.whole.end <= range.end);
        let (mut text, mut copied) = (Cow::Borrowed(""), range.start);
        let (mut in_labels, mut in_targets) = (0, 0);
        for link in links {
            in_labels += link.label.len();
            in_targets += link.whole.len() - link.label.len();
            if link.loses_target && copied <= link.whole.start {
                text += &self.markdown[copied..link.whole.start];
                text += &self.markdown[link.label.clone()];
                copied = link.whole.end;
            }
        }
        text += &self.markdown[copied..range.end];
        let link_density = in_labels as f32 / range.len().saturating_sub(in_targets).max(1) as f32;
        Block { kind, start: range.start, text, link_density }
    }
}

/// A line of a quote that has no text is blank too.
pub(super) fn is_blank(line: &str) -> bool {
    line.chars().all(|c| c == '>' || c.is_ascii_whitespace())
}

/// `text` with spaces in place of the lines of each range, so that every offset stays.
fn blanked(text: &str, ranges: &[Range<usize>]) -> String {
    let (mut blanked, mut copied) = (String::with_capacity(text.len()), 0);
    for range in ranges {
        blanked += &text[copied..range.start];
        blanked
            .extend(text[range.clone()].bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' }));
        copied = range.end;
    }
    blanked + &text[copied..]
}

fn kind_of(tag: &Tag<'_>, is_outermost: bool) -> Option<BlockKind> {
    Some(match tag {
        Tag::Heading { level, .. } if is_outermost => {
            BlockKind::Heading { level: *level as usize, title: String::new() }
        }
        Tag::Paragraph if is_outermost => BlockKind::Paragraph,
        Tag::CodeBlock(CodeBlockKind::Fenced(_)) => BlockKind::FencedCode,
        Tag::FootnoteDefinition(_) => BlockKind::Footnote,
        Tag::BlockQuote(_)
        | Tag::CodeBlock(_)
        | Tag::Heading { .. }
        | Tag::HtmlBlock
        | Tag::Item
        | Tag::Paragraph => BlockKind::Other,
        _ => return None,
    })
}
