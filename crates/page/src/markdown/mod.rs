//! The last stage, which writes normalised elements as Markdown.

mod escape;
mod links;
mod scripts;
pub(crate) mod table;
mod writer;

use std::collections::VecDeque;

use url::Url;

pub use self::escape::destination;
pub(crate) use self::escape::opens_tag;
pub(crate) use self::links::absolute;
pub(crate) use self::writer::{Gap, Writer};
use crate::Anchors;
use crate::tree::{Construct, Element, Node, collapsed, without_invisible};

/// A longer `dt` gets no anchor, since nobody would ask for a section by so long a name.
const MAX_TERM_BYTES: usize = 100;

pub(crate) fn write(root: &Element<'_>, base: &Url, page: &Url) -> (String, Anchors) {
    let mut renderer = Renderer::new(Writer::default(), base, page);
    renderer.element(root);
    (renderer.writer.finish(), renderer.anchors)
}

struct Renderer<'a> {
    writer: Writer,
    base: &'a Url,
    page: &'a Url,
    anchors: Anchors,
    list_depth: usize,
    recent_targets: VecDeque<String>,
    /// The bytes written before those of `writer`, which may only hold one table cell.
    written_before: usize,
    is_in_cell: bool,
}

impl<'a> Renderer<'a> {
    fn new(writer: Writer, base: &'a Url, page: &'a Url) -> Self {
        let (anchors, recent_targets) = Default::default();
        Self {
            writer,
            base,
            page,
            anchors,
            list_depth: 0,
            recent_targets,
            written_before: 0,
            is_in_cell: false,
        }
    }

    fn children(&mut self, element: &Element<'_>) {
        // The anchors of the terms that the last definitions belong to, and where those ended.
        let (mut terms, mut end) = (0..0, None);
        for child in &element.children {
            let first = self.anchors.len();
            match child {
                Node::Text(text) => self.writer.text(text),
                Node::Element(term) if term.name == "dt" => {
                    if let Some(end) = end.take() {
                        self.anchors.extend_to(std::mem::take(&mut terms), end);
                    }
                    let start = self.writer.len();
                    self.element(term);
                    let range = start..self.writer.len();
                    names_of(term).for_each(|name| self.anchors.add_term(&name, range.clone()));
                    terms = if terms.is_empty() { first } else { terms.start }..self.anchors.len();
                }
                Node::Element(child) => {
                    self.element(child);
                    end = (child.name == "dd").then_some(self.writer.len()).or(end);
                }
            }
        }
        end.into_iter().for_each(|end| self.anchors.extend_to(terms.clone(), end));
    }

    fn element(&mut self, element: &Element<'_>) {
        self.anchored(element, |renderer| match &element.construct {
            Some(construct) => renderer.construct(element, construct),
            None => renderer.by_name(element),
        });
    }

    /// Calls `write`, and records the range of its output as the anchor for the id of `element`.
    fn anchored(&mut self, element: &Element<'_>, write: impl FnOnce(&mut Self)) {
        let (start, first) = (self.writer.len(), self.anchors.len());
        element.id.into_iter().for_each(|id| self.anchors.add(id, start..start));
        write(self);
        // An id within a paragraph, a term or a heading refers to that whole block.
        let is_leaf = element.is_block() && element.stats.blocks == 1;
        let last =
            if is_leaf { self.anchors.len() } else { first + usize::from(element.id.is_some()) };
        self.anchors.set(first..last, start..self.writer.len());
    }

    fn construct(&mut self, element: &Element<'_>, construct: &Construct<'_>) {
        let has_lines = !self.writer.is_on_one_line();
        match construct {
            Construct::Admonition(kind) if has_lines => self.quote(element, Some(kind)),
            Construct::CodeBlock(info) if has_lines => {
                self.anchors_within(element, self.writer.len()..self.writer.len());
                self.writer.code_block(&element.raw_text(), info);
            }
            Construct::CodeBlock(_) => self.code_span(element),
            Construct::Footnote(label) if has_lines => {
                self.writer.begin_footnote(label);
                self.children(element);
                self.writer.end_container();
                self.writer.gap(Gap::Paragraph);
            }
            Construct::Footnote(label) => {
                self.writer.text(&format!(" [{label}] "));
                self.children(element);
            }
            Construct::FootnoteReference(label) => {
                self.anchors_within(element, self.writer.len()..self.writer.len() + 1);
                self.writer.markup(&format!("[^{label}]"));
            }
            Construct::Formula { is_display } if element.stats.text > 0 => {
                let gap = if *is_display { Gap::Paragraph } else { Gap::None };
                self.writer.gap(gap);
                self.writer.markup(&element.raw_text());
                self.writer.gap(gap);
            }
            Construct::Image(source) => {
                if let Some(target) = self.target(source) {
                    self.writer.image(element.attribute("alt").unwrap_or_default(), &target);
                }
            }
            Construct::Label => self.block(element, |renderer| renderer.emphasis(element, "**")),
            Construct::Signature => self.block(element, |renderer| renderer.code_span(element)),
            Construct::Task { is_done } => {
                self.writer.markup(if *is_done { "[x]" } else { "[ ]" });
                self.writer.keep_gap(Gap::Space);
            }
            Construct::Admonition(_) | Construct::Formula { .. } => self.by_name(element),
        }
    }

    fn by_name(&mut self, element: &Element<'_>) {
        let has_lines = !self.writer.is_on_one_line();
        match element.name {
            "input" | "select" | "textarea" => {}
            "br" => self.writer.line_break(),
            "a" => self.link(element),
            "b" | "strong" => self.emphasis(element, "**"),
            "i" | "em" => self.emphasis(element, "*"),
            "s" | "del" | "strike" => self.emphasis(element, "~~"),
            "sup" | "sub" if scripts::is_script(element) => {
                self.writer.text(&scripts::script(element))
            }
            "code" | "kbd" | "samp" | "tt" if element.stats.code_blocks == 0 => {
                self.code_span(element)
            }
            "ul" | "ol" | "menu" if has_lines => self.list(element),
            "table" if has_lines => self.table(element),
            "blockquote" if has_lines => self.quote(element, None),
            _ => self.block(element, |renderer| renderer.children(element)),
        }
    }

    /// Calls `write`, and puts the gap around its output that the element's tag calls for.
    fn block(&mut self, element: &Element<'_>, write: impl FnOnce(&mut Self)) {
        let may_be_heading = !self.writer.is_on_one_line() && element.stats.code_blocks == 0;
        if let Some(level) = element.heading_level().filter(|_| may_be_heading) {
            self.writer.begin_heading(level);
            write(self);
            return self.writer.end_heading();
        }
        if self.is_in_cell && matches!(element.name, "p" | "li") && element.stats.text > 0 {
            self.writer.separate();
        }
        let gap = match element.name {
            "td" | "th" | "button" | "label" => Gap::Space,
            _ if element.is_block() => Gap::Paragraph,
            _ => Gap::None,
        };
        self.writer.gap(gap);
        write(self);
        self.writer.gap(gap);
    }

    fn quote(&mut self, quote: &Element<'_>, kind: Option<&str>) {
        self.writer.begin_quote();
        if let Some(kind) = kind {
            self.writer.markup(&format!("[!{kind}]"));
            self.writer.keep_gap(Gap::Line);
        }
        self.children(quote);
        self.writer.end_container();
        self.writer.gap(Gap::Paragraph);
    }

    /// Records the ids inside an element whose children are not written one by one.
    fn anchors_within(&mut self, element: &Element<'_>, range: std::ops::Range<usize>) {
        let ids = element.descendants().skip(1).filter_map(|it| it.id);
        ids.for_each(|id| self.anchors.add(id, range.clone()));
    }

    fn emphasis(&mut self, element: &Element<'_>, mark: &'static str) {
        if self.writer.is_in_span(mark) {
            return self.children(element);
        }
        self.writer.begin_span(mark, mark.to_owned());
        self.children(element);
        self.writer.end_span();
    }

    fn code_span(&mut self, element: &Element<'_>) {
        let (code, start) = (element.raw_text(), self.writer.len());
        let code = without_invisible(&code);
        let gap_if = |is_there| if is_there { Gap::Space } else { Gap::None };
        self.writer.gap(gap_if(code.starts_with(char::is_whitespace)));
        if !code.trim().is_empty() {
            self.writer.markup(&escape::code_span(&collapsed(&code)));
        }
        self.writer.gap(gap_if(code.ends_with(char::is_whitespace)));
        self.anchors_within(element, start..self.writer.len());
    }

    fn list(&mut self, list: &Element<'_>) {
        self.writer.gap(if self.list_depth == 0 { Gap::Paragraph } else { Gap::Line });
        self.list_depth += 1;
        let mut number =
            list.attribute("start").and_then(|start| start.parse().ok()).unwrap_or(1_usize);
        let start = self.writer.len();
        let is_ordered = list.name == "ol";
        for child in &list.children {
            let has_items = self.writer.len() > start;
            match child {
                Node::Element(item) if item.name == "li" && item.construct.is_none() => {
                    if has_items {
                        self.writer.tighten();
                    }
                    self.writer.begin_item(is_ordered.then_some(number));
                    self.anchored(item, |renderer| renderer.children(item));
                    self.writer.end_container();
                    number = number.saturating_add(1);
                }
                Node::Element(inner) if matches!(inner.name, "ul" | "ol") && has_items => {
                    self.writer.resume_item(is_ordered.then_some(number.saturating_sub(1)));
                    self.list(inner);
                    self.writer.end_container();
                }
                Node::Element(other) => self.element(other),
                Node::Text(text) => self.writer.text(text),
            }
        }
        self.list_depth -= 1;
        self.writer.gap(Gap::Paragraph);
    }

    fn table(&mut self, table: &Element<'_>) {
        let Some(grid) = table::grid(table) else {
            return self.block(table, |renderer| renderer.children(table));
        };
        table.elements().filter(|it| it.name == "caption").for_each(|it| self.element(it));
        let (start, mut written) = (self.writer.len(), self.written_before + self.writer.len());
        let mut text = |cell: Option<&Element<'_>>| {
            let mut renderer = Renderer::new(Writer::for_one_line(), self.base, self.page);
            (renderer.written_before, renderer.is_in_cell) = (written, true);
            cell.into_iter().for_each(|cell| renderer.children(cell));
            written += renderer.writer.len();
            renderer.writer.finish()
        };
        let rows = grid.iter().map(|row| row.cells.iter().copied().map(&mut text).collect());
        let lines = table::lines(rows.collect());
        let ends = self.writer.lines(lines.iter().map(String::as_str));
        // The second line is the rule under the header.
        let (header, body) = ends.split_at(ends.len().min(2));
        let header = header.last().map(|&end| start..end);
        let ranges = header.into_iter().chain(body.iter().map(|&end| end - 1..end));
        for (row, range) in grid.iter().zip(ranges) {
            let ids = row.source.descendants().filter_map(|it| it.id);
            ids.for_each(|id| self.anchors.add(id, range.clone()));
        }
    }
}

/// Escapes `text` and puts it on one line, so that it is safe between the brackets of a link.
pub fn as_inline_text(text: &str) -> String {
    escaped_line(text, true)
}

/// Like [`as_inline_text`], for a place where no block can start, such as a link or a heading.
pub fn as_label(text: &str) -> String {
    escaped_line(text, false)
}

fn escaped_line(text: &str, starts_block: bool) -> String {
    let mut inline = String::new();
    for word in text.split_whitespace() {
        let is_first = inline.is_empty();
        inline.extend((!is_first).then_some(' '));
        escape::push_word(&mut inline, word, is_first && starts_block, true);
    }
    inline
}

/// The names by which a term can be looked up: its text, and the code that it begins with.
fn names_of<'e>(term: &'e Element<'_>) -> impl Iterator<Item = String> + 'e {
    let parts = [term].into_iter().chain(term.leading_descendants().find(|it| it.name == "code"));
    parts.filter(|it| it.stats.text <= MAX_TERM_BYTES).map(Element::text)
}
