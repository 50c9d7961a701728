//! From elements to Markdown.

pub(crate) mod code;
mod escape;
mod math;
pub(crate) mod table;
mod writer;

use std::collections::VecDeque;

use url::Url;

pub use self::escape::destination;
pub(crate) use self::writer::{Gap, Writer};
use crate::tree::{Element, Node, collapsed};

/// A link to where one of the last few led is written as text.
const RECENT_TARGETS: usize = 4;
/// A longer target is data, not an address.
const MAX_URL_BYTES: usize = 2048;
/// Past this much output, links lose their targets, which could otherwise multiply a page's size.
const TARGETS_UNTIL_BYTES: usize = 24 << 20;

pub(crate) fn write(root: &Element<'_>, base: &Url, page: &Url) -> String {
    let mut renderer = Renderer {
        writer: Writer::default(),
        base,
        page,
        language: None,
        list_depth: 0,
        recent_targets: VecDeque::new(),
    };
    renderer.element(root);
    renderer.writer.finish()
}

struct Renderer<'a, 'h> {
    writer: Writer,
    base: &'a Url,
    page: &'a Url,
    /// As the nearest wrapper names it.
    language: Option<&'h str>,
    list_depth: usize,
    recent_targets: VecDeque<Url>,
}

impl<'h> Renderer<'_, 'h> {
    fn children(&mut self, element: &Element<'h>) {
        for child in &element.children {
            match child {
                Node::Text(text) => self.writer.text(text),
                Node::Element(element) => self.element(element),
            }
        }
    }

    fn element(&mut self, element: &Element<'h>) {
        let has_lines = !self.writer.is_on_one_line();
        match element.name {
            "input"
                if self.list_depth > 0
                    && element.attribute("type") == Some("checkbox")
                    && element.attribute("disabled").is_some() =>
            {
                self.writer.markup(if element.attribute("checked").is_some() {
                    "[x]"
                } else {
                    "[ ]"
                });
                self.writer.gap(Gap::Space);
            }
            "input" | "select" | "textarea" => {}
            "td" | "div" if code::is_line_numbers(element) => {}
            "br" => self.writer.line_break(),
            "a" => self.link(element),
            "img" if !self.writer.is_in_span("[") => self.image(element),
            "math" => self.writer.markup(&math::formula(element)),
            "b" | "strong" => self.emphasis(element, "**"),
            "i" | "em" => self.emphasis(element, "*"),
            "s" | "del" | "strike" => self.emphasis(element, "~~"),
            "sup" | "sub" if element.size.text <= math::MAX_SCRIPT_BYTES => {
                self.writer.text(&math::script(element))
            }
            "pre" | "code" if has_lines && code::is_block(element) => self.code_block(element),
            "code" | "pre" | "kbd" | "samp" | "tt" => self.code_span(element),
            "ul" | "ol" | "menu" if has_lines => self.list(element),
            "table" if has_lines => self.table(element),
            "blockquote" if has_lines => {
                self.writer.begin_quote();
                self.children(element);
                self.writer.end_container();
                self.writer.gap(Gap::Paragraph);
            }
            _ => {
                match element.heading_level().filter(|_| has_lines && element.size.code_blocks == 0)
                {
                    Some(level) => {
                        self.writer.begin_heading(level);
                        self.content(element);
                        self.writer.end_heading();
                    }
                    None => self.wrapper(element),
                }
            }
        }
    }

    fn wrapper(&mut self, element: &Element<'h>) {
        let outer = self.language;
        if element.size.code_blocks == 1 {
            self.language = code::language(element).or(outer);
        }
        let gap = match element.name {
            "td" | "th" | "button" | "label" => Gap::Space,
            _ if element.is_block() => Gap::Paragraph,
            _ => Gap::None,
        };
        self.writer.gap(gap);
        self.content(element);
        self.writer.gap(gap);
        self.language = outer;
    }

    fn content(&mut self, element: &Element<'h>) {
        if code::is_signature(element) { self.code_span(element) } else { self.children(element) }
    }

    fn emphasis(&mut self, element: &Element<'h>, mark: &'static str) {
        if self.writer.is_in_span(mark) {
            return self.children(element);
        }
        self.writer.begin_span(mark, mark.to_owned());
        self.children(element);
        self.writer.end_span();
    }

    fn link(&mut self, link: &Element<'h>) {
        let href = link.attribute("href").unwrap_or_default().trim();
        let target = self.absolute(href).filter(|url| {
            url[..url::Position::AfterQuery] != self.page[..url::Position::AfterQuery]
        });
        match target.filter(|_| !self.writer.is_in_span("[")) {
            // An enlargement is no place to go, and a thumbnail's link comes again with its title.
            Some(url) if link.size.text == 0 => {
                if [".jpg", ".jpeg", ".png", ".gif", ".webp", ".svg"]
                    .iter()
                    .any(|end| url.path().ends_with(end))
                {
                    self.children(link);
                }
            }
            Some(url) if !self.recent_targets.contains(&url) => {
                self.writer.begin_link(&url);
                self.recent_targets.truncate(RECENT_TARGETS - 1);
                self.recent_targets.push_front(url);
                self.children(link);
                self.writer.end_span();
            }
            None if href.starts_with('#') && is_permalink_mark(link) => {}
            _ => self.children(link),
        }
    }

    fn image(&mut self, image: &Element<'h>) {
        let mut sources = ["data-src", "src"].into_iter().filter_map(|name| image.attribute(name));
        if let Some(url) = sources.find_map(|source| self.absolute(source)) {
            self.writer.image(image.attribute("alt").unwrap_or_default(), &url);
        }
    }

    fn absolute(&self, reference: &str) -> Option<Url> {
        absolute(self.base, reference).filter(|_| self.writer.len() < TARGETS_UNTIL_BYTES)
    }

    fn code_span(&mut self, element: &Element<'h>) {
        let code = code::untrimmed(element);
        let gap_if = |is_there| if is_there { Gap::Space } else { Gap::None };
        self.writer.gap(gap_if(code.starts_with(char::is_whitespace)));
        if !code.trim().is_empty() {
            self.writer.markup(&escape::code_span(&collapsed(&code)));
        }
        self.writer.gap(gap_if(code.ends_with(char::is_whitespace)));
    }

    fn code_block(&mut self, element: &Element<'h>) {
        let code = code::text(element);
        let language =
            element.elements().chain([element]).find_map(code::language).or(self.language);
        self.writer.code_block(&code, language.unwrap_or_default());
    }

    fn list(&mut self, list: &Element<'h>) {
        self.writer.gap(if self.list_depth == 0 { Gap::Paragraph } else { Gap::Line });
        self.list_depth += 1;
        let mut number =
            list.attribute("start").and_then(|start| start.parse().ok()).unwrap_or(1_usize);
        let start = self.writer.len();
        for child in &list.children {
            match child {
                Node::Element(item) if item.name == "li" => {
                    if self.writer.len() > start {
                        self.writer.tighten();
                    }
                    self.writer.begin_item((list.name == "ol").then_some(number));
                    self.children(item);
                    self.writer.end_container();
                    number = number.saturating_add(1);
                }
                Node::Element(inner)
                    if matches!(inner.name, "ul" | "ol") && self.writer.len() > start =>
                {
                    self.writer
                        .resume_item((list.name == "ol").then_some(number.saturating_sub(1)));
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

    fn table(&mut self, element: &Element<'h>) {
        let Some(grid) = table::grid(element) else { return self.wrapper(element) };
        element
            .elements()
            .filter(|child| child.name == "caption")
            .for_each(|caption| self.wrapper(caption));
        let text = |cell: Option<&Element<'h>>| {
            let mut renderer = Renderer {
                writer: Writer::for_one_line(),
                recent_targets: VecDeque::new(),
                ..*self
            };
            match cell {
                Some(cell) if cell.size.text == 0 => renderer.writer.text(table::sign_in(cell)),
                cell => cell.into_iter().for_each(|cell| renderer.children(cell)),
            }
            renderer.writer.finish()
        };
        let rows = grid.into_iter().map(|row| row.into_iter().map(text).collect()).collect();
        self.writer.lines(table::lines(rows).iter().map(String::as_str));
    }
}

/// On one line, and safe between the brackets of a link.
pub fn as_inline_text(text: &str) -> String {
    let mut inline = String::new();
    for word in text.split_whitespace() {
        let is_first = inline.is_empty();
        inline.extend((!is_first).then_some(' '));
        escape::push_word(&mut inline, word, is_first, true);
    }
    inline
}

/// `None` for a script, or for data.
pub(crate) fn absolute(base: &Url, reference: &str) -> Option<Url> {
    let url =
        (1..MAX_URL_BYTES).contains(&reference.len()).then(|| base.join(reference).ok())??;
    matches!(url.scheme(), "http" | "https" | "mailto" | "tel" | "ftp").then_some(url)
}

/// `#`, `¶`, `§` or an icon beside a heading.
fn is_permalink_mark(link: &Element<'_>) -> bool {
    link.size.text <= 8
        && link.text().chars().all(|c| c == '#' || !c.is_ascii() && !c.is_alphanumeric())
}
