//! The visible part of a page, as a tree that can be pruned and knows how much text it holds.

use std::ops::AddAssign;

use ego_tree::NodeRef;
use scraper::{ElementRef, Html};

use crate::hidden::Styles;

/// Deeper elements give only their text, as in browsers, so that recursion is bounded.
const MAX_DEPTH: usize = 200;
/// In bytes, a run of text that is more than a label.
const PROSE_FROM: usize = 60;
const CARD_FROM: usize = 30;

#[derive(Clone, Copy, Eq, PartialEq)]
pub(crate) enum Unseen {
    Dropped,
    /// For a page that shows nothing else without its scripts.
    NoscriptKept,
}

#[derive(Clone)]
pub(crate) enum Node<'h> {
    Text(&'h str),
    Element(Element<'h>),
}

#[derive(Clone)]
pub(crate) struct Element<'h> {
    pub name: &'h str,
    source: &'h scraper::node::Element,
    pub children: Vec<Node<'h>>,
    pub size: Size,
}

/// Of an element with all that it holds. Text is in bytes without white space.
#[derive(Clone, Copy, Default)]
pub(crate) struct Size {
    pub text: usize,
    pub linked: usize,
    /// In code blocks, and in runs that are long and not mainly links.
    pub prose: usize,
    pub links: usize,
    pub code_blocks: usize,
    pub titles: usize,
    pub mains: usize,
    pub blocks: usize,
}

pub(crate) fn body(html: &Html, unseen: Unseen) -> Element<'_> {
    let root = html.root_element();
    let body = root.child_elements().find(|child| child.value().name() == "body").unwrap_or(root);
    Builder { styles: Styles::of(html), unseen }.element(*body, body.value(), 0)
}

type Source<'h> = NodeRef<'h, scraper::Node>;

struct Builder {
    styles: Styles,
    unseen: Unseen,
}

impl Builder {
    fn element<'h>(
        &self,
        node: Source<'h>,
        source: &'h scraper::node::Element,
        depth: usize,
    ) -> Element<'h> {
        let child = |child: Source<'h>| match child.value() {
            scraper::Node::Text(text) => Some(Node::Text(text)),
            scraper::Node::Element(element) if self.shows(child, element) => {
                Some(Node::Element(self.element(child, element, depth + 1)))
            }
            _ => None,
        };
        let children = match source.name() {
            "svg" | "iframe" | "video" | "audio" | "canvas" | "object" => Vec::new(),
            _ if depth == MAX_DEPTH => self.texts(node),
            _ => node.children().filter_map(child).collect(),
        };
        let mut element = Element { name: source.name(), source, children, size: Size::default() };
        element.measure();
        element
    }

    fn texts<'h>(&self, node: Source<'h>) -> Vec<Node<'h>> {
        let (mut texts, mut to_visit) = (Vec::new(), vec![node]);
        while let Some(node) = to_visit.pop() {
            match node.value() {
                scraper::Node::Text(text) => texts.extend([Node::Text(text), Node::Text(" ")]),
                scraper::Node::Element(element) if self.shows(node, element) => {
                    to_visit.extend(node.children().rev())
                }
                _ => {}
            }
        }
        texts
    }

    fn shows(&self, node: Source<'_>, element: &scraper::node::Element) -> bool {
        match element.name() {
            "script" | "style" | "template" | "meta" | "link" | "title" | "head" | "datalist"
            | "noembed" | "noframes" | "rp" => false,
            "noscript" => self.unseen == Unseen::NoscriptKept,
            // A page that is hidden whole waits for a script, and hides nothing from its readers.
            "main" => true,
            _ => !ElementRef::wrap(node).is_some_and(|element| self.styles.hides(element)),
        }
    }
}

impl<'h> Element<'h> {
    pub(crate) fn attribute(&self, name: &str) -> Option<&'h str> {
        self.source.attrs().find(|(found, _)| *found == name).map(|(_, value)| value)
    }

    pub(crate) fn attributes(&self) -> impl Iterator<Item = (&'h str, &'h str)> + use<'h> {
        self.source.attrs()
    }

    pub(crate) fn classes(&self) -> impl Iterator<Item = &'h str> + use<'h> {
        self.attribute("class").unwrap_or_default().split_ascii_whitespace()
    }

    pub(crate) fn has_class(&self, wanted: &[&str]) -> bool {
        self.classes().any(|class| wanted.contains(&class))
    }

    pub(crate) fn has_role(&self, wanted: &[&str]) -> bool {
        let mut roles = self.attribute("role").unwrap_or_default().split_ascii_whitespace();
        roles.any(|role| wanted.iter().any(|wanted| role.eq_ignore_ascii_case(wanted)))
    }

    pub(crate) fn elements(&self) -> impl DoubleEndedIterator<Item = &Self> + Clone {
        self.children.iter().filter_map(|child| match child {
            Node::Element(element) => Some(element),
            Node::Text(_) => None,
        })
    }

    /// Itself first, in document order.
    pub(crate) fn descendants(&self) -> impl Iterator<Item = &Self> {
        let mut to_visit = vec![self];
        std::iter::from_fn(move || {
            to_visit.pop().inspect(|next| to_visit.extend(next.elements().rev()))
        })
    }

    /// On one line.
    pub(crate) fn text(&self) -> String {
        let mut text = String::new();
        self.push_text(&mut text);
        collapsed(&text)
    }

    fn push_text(&self, to: &mut String) {
        let gap = (self.is_block() || self.name == "br").then_some(' ');
        to.extend(gap);
        for child in &self.children {
            match child {
                Node::Text(text) => to.push_str(text),
                Node::Element(element) => element.push_text(to),
            }
        }
        to.extend(gap);
    }

    pub(crate) fn has_own_text(&self) -> bool {
        self.children
            .iter()
            .any(|child| matches!(child, Node::Text(text) if !text.trim().is_empty()))
    }

    pub(crate) fn heading_level(&self) -> Option<usize> {
        match self.name.as_bytes() {
            &[b'h', digit @ b'1'..=b'6'] => Some(usize::from(digit - b'0')),
            _ => None,
        }
    }

    pub(crate) fn is_main(&self) -> bool {
        self.name == "main" || self.has_role(&["main"])
    }

    pub(crate) fn is_block(&self) -> bool {
        self.heading_level().is_some()
            || matches!(
                self.name,
                "address"
                    | "article"
                    | "aside"
                    | "blockquote"
                    | "body"
                    | "caption"
                    | "center"
                    | "dd"
                    | "details"
                    | "dialog"
                    | "div"
                    | "dl"
                    | "dt"
                    | "fieldset"
                    | "figcaption"
                    | "figure"
                    | "footer"
                    | "form"
                    | "header"
                    | "hgroup"
                    | "hr"
                    | "legend"
                    | "li"
                    | "main"
                    | "menu"
                    | "nav"
                    | "ol"
                    | "p"
                    | "pre"
                    | "section"
                    | "summary"
                    | "table"
                    | "tbody"
                    | "td"
                    | "tfoot"
                    | "th"
                    | "thead"
                    | "tr"
                    | "ul"
            )
    }

    /// Removes, at any depth, the elements that `judge` drops. It is not asked about those inside a kept one.
    pub(crate) fn prune(&mut self, judge: &impl Fn(&Self) -> Fate) {
        self.children.retain_mut(|child| match child {
            Node::Text(_) => true,
            Node::Element(element) => match judge(element) {
                Fate::Drop => false,
                Fate::Keep => true,
                Fate::LookInside => {
                    element.prune(judge);
                    true
                }
            },
        });
        self.measure();
    }

    /// From the sizes of its children.
    fn measure(&mut self) {
        let (mut size, mut run) = (Size::default(), Size::default());
        for child in &self.children {
            match child {
                Node::Text(text) => {
                    run.text += text.bytes().filter(|byte| !byte.is_ascii_whitespace()).count()
                }
                Node::Element(element) if element.size.blocks > 0 => size += element.size,
                Node::Element(element) => run += element.size,
            }
        }
        let is_prose = run.text >= PROSE_FROM && run.linked * 2 < run.text;
        size += Size { prose: if is_prose { run.text } else { 0 }, ..run };
        match self.name {
            "pre" => size = Size { prose: size.text, linked: 0, links: 0, code_blocks: 1, ..size },
            "a" if self.attribute("href").is_some() => {
                // A card, with a title and a description, is more than a link.
                let is_card = size.blocks > 2 && size.text >= CARD_FROM;
                size = Size { linked: size.text / if is_card { 2 } else { 1 }, links: 1, ..size };
            }
            "h1" => size.titles = usize::from(size.text > 0),
            _ => {}
        }
        size.mains += usize::from(self.is_main());
        size.blocks += usize::from(self.is_block());
        self.size = size;
    }
}

pub(crate) enum Fate {
    Drop,
    Keep,
    LookInside,
}

impl AddAssign for Size {
    fn add_assign(&mut self, other: Self) {
        self.text += other.text;
        self.linked += other.linked;
        self.prose += other.prose;
        self.links += other.links;
        self.code_blocks += other.code_blocks;
        self.titles += other.titles;
        self.mains += other.mains;
        self.blocks += other.blocks;
    }
}

pub(crate) fn collapsed(text: &str) -> String {
    Vec::from_iter(text.split_whitespace()).join(" ")
}
