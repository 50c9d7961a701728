//! Builds the tree as a browser would compose it: with shadow roots attached, slots filled and
//! streamed parts in their places. Hidden elements are marked, and not yet removed.

use std::collections::HashMap;

use scraper::{ElementRef, Html};

use super::streamed::Segments;
use super::styles::Styles;
use crate::tree::{Element, HtmlNode, Node, Visibility, tag};

/// Deeper elements give only their text, as in browsers, so that recursion is bounded.
const MAX_DEPTH: usize = 200;

pub(super) fn body(html: &Html) -> Element<'_> {
    let root = html.root_element();
    let body = root.child_elements().find(|child| child.value().name() == "body").unwrap_or(root);
    let mut composer =
        Composer { styles: Styles::of(html), segments: Segments::of(html), slots: Vec::new() };
    let mut body = composer.element(body, 0);
    body.visibility = Visibility::Visible;
    body
}

struct Composer<'h> {
    styles: Styles,
    segments: Segments<'h>,
    /// For each shadow root that is open, its host's children by the name of their slot.
    slots: Vec<HashMap<&'h str, Vec<HtmlNode<'h>>>>,
}

impl<'h> Composer<'h> {
    fn element(&mut self, source: ElementRef<'h>, depth: usize) -> Element<'h> {
        let mut element = Element::of(source);
        element.visibility = self.styles.visibility(source);
        element.children = match element.name {
            "svg" | "iframe" | "video" | "audio" | "canvas" | "object" => Vec::new(),
            _ if depth >= MAX_DEPTH => self.texts(*source),
            "slot" if let Some(mut slots) = self.slots.pop() => {
                let assigned = slots.remove(source.attr("name").unwrap_or_default());
                let children = assigned.map(|nodes| self.nodes(nodes.into_iter(), depth));
                self.slots.push(slots);
                children.unwrap_or_else(|| self.nodes(source.children(), depth))
            }
            _ if let Some(shadow_root) = shadow_root(source) => {
                self.slots.push(by_slot(source));
                let children = self.nodes(shadow_root.children(), depth);
                self.slots.pop();
                children
            }
            _ => self.nodes(source.children(), depth),
        };
        if self.segments.is_unclaimed(&element) {
            element.visibility = Visibility::Visible;
        }
        element.measure();
        element
    }

    /// The children of an element that stands at `depth`.
    fn nodes(
        &mut self,
        mut from: impl Iterator<Item = HtmlNode<'h>>,
        depth: usize,
    ) -> Vec<Node<'h>> {
        let mut nodes = Vec::new();
        while let Some(node) = from.next() {
            match (node.value(), ElementRef::wrap(node)) {
                (scraper::Node::Text(text), _) => nodes.push(Node::text(&**text)),
                (_, Some(element)) if is_rendered(element) && !self.segments.has_place(element) => {
                    nodes.push(self.element(element, depth + 1).into());
                }
                (_, Some(element)) if depth < MAX_DEPTH => {
                    if let Some(segment) = self.segments.claim(element, &mut from) {
                        nodes.extend(self.nodes(segment.children(), depth + 1));
                    }
                }
                _ => {}
            }
        }
        nodes
    }

    fn texts(&self, node: HtmlNode<'h>) -> Vec<Node<'h>> {
        let (mut texts, mut to_visit) = (Vec::new(), vec![node]);
        let is_shown = |it| is_rendered(it) && self.styles.visibility(it) == Visibility::Visible;
        while let Some(node) = to_visit.pop() {
            if let Some(text) = node.value().as_text() {
                texts.extend([Node::text(&**text), Node::text(" ")]);
            } else if ElementRef::wrap(node).is_some_and(is_shown) {
                to_visit.extend(node.children().rev());
            }
        }
        texts
    }
}

fn is_rendered(element: ElementRef<'_>) -> bool {
    match element.value().name() {
        // MathJax 2 typesets a formula in the place of such a script.
        "script" => element.attr("type").is_some_and(|it| it.starts_with("math/tex")),
        "style" | "template" | "meta" | "link" | "title" | "head" | "datalist" | "noembed"
        | "noframes" | "rp" => false,
        _ => true,
    }
}

/// The content of a declarative shadow root, which is shown in place of its host's children.
fn shadow_root(host: ElementRef<'_>) -> Option<HtmlNode<'_>> {
    let is_root =
        |it: &ElementRef<'_>| tag(**it) == "template" && it.attr("shadowrootmode").is_some();
    host.child_elements().find(is_root)?.first_child()
}

fn by_slot(host: ElementRef<'_>) -> HashMap<&str, Vec<HtmlNode<'_>>> {
    let mut slots = HashMap::<_, Vec<_>>::new();
    for child in host.children() {
        let name = child.value().as_element().and_then(|it| it.attr("slot"));
        slots.entry(name.unwrap_or_default()).or_default().push(child);
    }
    slots
}
