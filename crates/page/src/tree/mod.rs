//! A page as a tree that can be rewritten and pruned, and knows how much text each element holds.

mod html;
mod names;
mod stats;
mod text;

use std::borrow::Cow;
use std::iter::successors;

use ego_tree::NodeId;
use scraper::ElementRef;

pub(crate) use self::html::{HtmlNode, parent_tag, tag};
pub(crate) use self::names::{is_any, words};
pub(crate) use self::stats::Stats;
pub(crate) use self::text::{collapsed, is_invisible, without_invisible};

pub(crate) enum Node<'h> {
    Text(Cow<'h, str>),
    Element(Box<Element<'h>>),
}

#[derive(Default)]
pub(crate) struct Element<'h> {
    pub name: &'h str,
    /// The original in the parsed HTML. An element that normalisation added has no source.
    pub source: Option<ElementRef<'h>>,
    pub id: Option<&'h str>,
    class: &'h str,
    role: &'h str,
    pub visibility: Visibility,
    pub construct: Option<Construct<'h>>,
    pub mark: Option<Mark>,
    pub children: Vec<Node<'h>>,
    pub stats: Stats,
}

/// Who can see an element before any script runs. Normalisation removes all but the visible.
#[derive(Clone, Copy, Debug, Default, Eq, PartialEq)]
pub(crate) enum Visibility {
    #[default]
    Visible,
    /// It is on the screen, but `aria-hidden` keeps it from screen readers.
    ScreenOnly,
    ScreenReaderOnly,
    /// It is a `noscript` element.
    WithoutScripts,
    /// It has `opacity: 0`, which a script may fade in.
    Transparent,
    Hidden,
}

/// The normal form of something that each site generator marks up in its own way.
#[derive(Clone, Debug, Eq, PartialEq)]
pub(crate) enum Construct<'h> {
    /// A block quote of this kind, such as `WARNING`.
    Admonition(&'static str),
    /// A code block, with the info string of its fence.
    CodeBlock(String),
    /// A footnote with this label.
    Footnote(String),
    /// A citation of the footnote with this label.
    FootnoteReference(String),
    /// Its text is TeX with delimiters, or MathML, and must not be escaped.
    Formula { is_display: bool },
    /// An image with this address.
    Image(&'h str),
    /// The label of a tab, or the title of an admonition. It is no heading of the page.
    Label,
    /// The declaration of a function or a type.
    Signature,
    /// The checkbox of a task list's item.
    Task { is_done: bool },
}

/// What selection has found an element to be.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum Mark {
    /// The heading that names the page, at whatever level.
    Title,
    /// Its class or id suggests boilerplate, so its weight is ignored in the search for the
    /// content.
    Suspect,
}

/// What [`Element::prune`] does with an element.
#[derive(Clone, Copy, Eq, PartialEq)]
pub(crate) enum Prune {
    Drop,
    Keep,
    LookInside,
}

impl<'h> Node<'h> {
    pub(crate) fn text(text: impl Into<Cow<'h, str>>) -> Self {
        Self::Text(text.into())
    }

    pub(crate) fn as_element(&self) -> Option<&Element<'h>> {
        match self {
            Self::Element(element) => Some(element),
            Self::Text(_) => None,
        }
    }

    pub(crate) fn as_element_mut(&mut self) -> Option<&mut Element<'h>> {
        match self {
            Self::Element(element) => Some(element),
            Self::Text(_) => None,
        }
    }

    pub(crate) fn has_text(&self) -> bool {
        match self {
            Self::Element(element) => element.is_visible() && element.stats.text > 0,
            Self::Text(text) => !text.trim().is_empty(),
        }
    }
}

impl<'h> From<Element<'h>> for Node<'h> {
    fn from(element: Element<'h>) -> Self {
        Self::Element(Box::new(element))
    }
}

impl<'h> Element<'h> {
    /// A copy of `source` without its children.
    pub(crate) fn of(source: ElementRef<'h>) -> Self {
        let mut element =
            Self { name: source.value().name(), source: Some(source), ..Self::default() };
        for (name, value) in source.value().attrs() {
            match name {
                "class" => element.class = value,
                "id" => element.id = Some(value),
                "name" if element.name == "a" => element.id = element.id.or(Some(value)),
                "role" => element.role = value,
                _ => {}
            }
        }
        element
    }

    pub(crate) fn new(name: &'h str, children: Vec<Node<'h>>) -> Self {
        let mut element = Self { name, children, ..Self::default() };
        element.measure();
        element
    }

    /// An empty element that only marks the place of an id.
    pub(crate) fn anchor(id: Option<&'h str>) -> Self {
        Self { name: "span", id, ..Self::default() }
    }

    /// Identifies the element while others are moved or removed.
    pub(crate) fn key(&self) -> Option<NodeId> {
        self.source.map(|source| source.id())
    }

    pub(crate) fn attribute(&self, name: &str) -> Option<&'h str> {
        self.attributes().find(|(found, _)| *found == name).map(|(_, value)| value)
    }

    pub(crate) fn has_attribute(&self, name: &str) -> bool {
        self.attribute(name).is_some()
    }

    pub(crate) fn attributes(&self) -> impl Iterator<Item = (&'h str, &'h str)> + use<'h> {
        self.source.into_iter().flat_map(|source| source.value().attrs())
    }

    /// The id that a link within the page leads to.
    pub(crate) fn fragment(&self) -> Option<&'h str> {
        self.attribute("href")?.trim().strip_prefix('#')
    }

    /// Whether it links to another page.
    pub(crate) fn leads_away(&self) -> bool {
        self.has_attribute("href") && self.fragment().is_none()
    }

    pub(crate) fn elements(&self) -> impl DoubleEndedIterator<Item = &Self> + Clone {
        self.children.iter().filter_map(Node::as_element)
    }

    pub(crate) fn elements_mut(&mut self) -> impl DoubleEndedIterator<Item = &mut Self> {
        self.children.iter_mut().filter_map(Node::as_element_mut)
    }

    /// This element, followed by its descendants in document order.
    pub(crate) fn descendants(&self) -> impl Iterator<Item = &Self> {
        self.descendants_within(|_| true)
    }

    /// Like [`Self::descendants`], but it only looks inside the elements that `may_enter` accepts.
    pub(crate) fn descendants_within(
        &self,
        may_enter: impl Fn(&Self) -> bool,
    ) -> impl Iterator<Item = &Self> {
        let (mut first, mut open) = (Some(self), Vec::<std::slice::Iter<'_, Node<'h>>>::new());
        std::iter::from_fn(move || {
            let next = loop {
                if let Some(next) = first.take() {
                    break next;
                }
                first = open.last_mut()?.find_map(Node::as_element);
                if first.is_none() {
                    open.pop();
                }
            };
            if !next.children.is_empty() && may_enter(next) {
                open.push(next.children.iter());
            }
            Some(next)
        })
    }

    /// The elements that `is_wanted` accepts and that are inside no other such element.
    pub(crate) fn outermost(
        &self,
        is_wanted: impl Fn(&Self) -> bool + Copy,
    ) -> impl Iterator<Item = &Self> {
        self.descendants_within(move |it| !is_wanted(it)).filter(move |it| is_wanted(it))
    }

    /// This element, and the chain of descendants that hold its first words, outermost first.
    pub(crate) fn leading_chain(&self) -> impl Iterator<Item = &Self> {
        successors(Some(self), |&it| it.children.iter().find(|it| it.has_text())?.as_element())
    }

    /// The descendants that hold its first words, outermost first.
    pub(crate) fn leading_descendants(&self) -> impl Iterator<Item = &Self> {
        self.leading_chain().skip(1)
    }

    /// Its visible text, on one line.
    pub(crate) fn text(&self) -> String {
        collapsed(&self.raw_text())
    }

    /// Its visible text, with the white space that it has.
    pub(crate) fn raw_text(&self) -> String {
        let mut text = String::new();
        self.push_text(&mut text);
        text
    }

    fn push_text(&self, to: &mut String) {
        for child in &self.children {
            match child {
                Node::Text(text) => to.push_str(text),
                Node::Element(element) if element.is_visible() => {
                    let gap = (element.is_block() || element.name == "br").then_some(' ');
                    to.extend(gap);
                    element.push_text(to);
                    to.extend(gap);
                }
                Node::Element(_) => {}
            }
        }
    }

    /// Replaces its children with `text`, and with an empty element for each id among them, so
    /// that every id can still be found.
    pub(crate) fn set_text(&mut self, text: impl Into<Cow<'h, str>>) {
        let ids = self.descendants().skip(1).filter_map(|it| it.id);
        let anchors = ids.map(|id| Self::anchor(Some(id)).into());
        self.children = anchors.chain([Node::text(text)]).collect();
        self.measure();
    }

    pub(crate) fn has_own_text(&self) -> bool {
        self.children.iter().any(|child| matches!(child, Node::Text(_)) && child.has_text())
    }

    pub(crate) fn heading_level(&self) -> Option<usize> {
        match self.name.as_bytes() {
            &[b'h', digit @ b'1'..=b'6'] => Some(usize::from(digit - b'0')),
            _ => None,
        }
    }

    pub(crate) fn is_heading(&self) -> bool {
        self.heading_level().is_some()
    }

    pub(crate) fn is_visible(&self) -> bool {
        self.visibility == Visibility::Visible
    }

    pub(crate) fn is_main(&self) -> bool {
        self.name == "main" || self.has_role(&["main"])
    }

    pub(crate) fn is_input(&self, kinds: &[&str]) -> bool {
        self.name == "input" && is_any(self.attribute("type").unwrap_or("text"), kinds)
    }

    #[rustfmt::skip]
    pub(crate) fn is_block(&self) -> bool {
        self.is_heading() || matches!(self.name,
            "address" | "article" | "aside" | "blockquote" | "body" | "caption" | "center" | "dd"
            | "details" | "dialog" | "div" | "dl" | "dt" | "fieldset" | "figcaption" | "figure"
            | "footer" | "form" | "header" | "hgroup" | "hr" | "legend" | "li" | "main" | "menu"
            | "nav" | "ol" | "p" | "pre" | "section" | "summary" | "table" | "tbody" | "td"
            | "tfoot" | "th" | "thead" | "tr" | "ul")
    }

    /// Calls `rewrite` on every element, children before their parent, and keeps the stats up to
    /// date. A `pre` is read as a whole, so the elements inside it are passed over.
    pub(crate) fn rewrite(&mut self, rewrite: &mut impl FnMut(&mut Self)) {
        self.rewrite_where(&|_| true, rewrite);
    }

    /// Like [`Self::rewrite`], but it skips the elements that `may_enter` refuses.
    pub(crate) fn rewrite_where(
        &mut self,
        may_enter: &impl Fn(&Self) -> bool,
        rewrite: &mut impl FnMut(&mut Self),
    ) {
        if self.name != "pre" && self.elements().next().is_some() {
            for child in self.elements_mut().filter(|child| may_enter(child)) {
                child.rewrite_where(may_enter, rewrite);
            }
            self.measure();
        }
        rewrite(self);
    }

    /// Takes out the element with this key, and leaves an empty one in its place.
    pub(crate) fn take(&mut self, key: NodeId) -> Option<Self> {
        let mut taken = None;
        self.rewrite(&mut |element| {
            if element.key() == Some(key) {
                taken = Some(std::mem::take(element));
            }
        });
        taken
    }

    /// Removes the child elements that `keep` refuses. The caller must then call `measure`.
    pub(crate) fn retain_elements(&mut self, mut keep: impl FnMut(&mut Self) -> bool) {
        self.children.retain_mut(|child| child.as_element_mut().is_none_or(&mut keep));
    }

    /// Removes, at any depth, the elements that `judge` drops.
    pub(crate) fn prune(&mut self, judge: &mut impl FnMut(&Self) -> Prune) {
        self.retain_elements(|element| {
            let verdict = judge(element);
            if verdict == Prune::LookInside {
                element.prune(judge);
            }
            verdict != Prune::Drop
        });
        self.measure();
    }
}
