//! The walk that removes boilerplate: what it never touches, and where each other element stands.

use crate::tree::{Construct, Element, Node, Prune};

/// Whether it holds something that selection never drops.
pub(super) fn is_essential(element: &Element<'_>) -> bool {
    let size = element.size;
    size.has_title || size.code_blocks + size.footnotes + size.mains > 0
}

/// Whether it has paragraphs or the title as children, and so holds a text and not a layout.
pub(super) fn is_text_flow(element: &Element<'_>) -> bool {
    let is_only_title = |it: &Element<'_>| {
        let is_all_of_it =
            |inner: &Element<'_>| inner.is_heading() && inner.size.text == it.size.text;
        it.size.has_title && std::iter::once(it).chain(it.openers()).any(is_all_of_it)
    };
    element.elements().any(|it| it.name == "p" && it.size.prose > 0 || is_only_title(it))
}

/// Where an element stands.
#[derive(Clone, Copy, Default)]
pub(super) struct Place {
    /// Within the main element, an article or a text.
    pub is_in_content: bool,
    /// Within a text, at any depth.
    pub is_in_text: bool,
    /// Directly among the paragraphs of a text, or beside the title.
    pub is_among_paragraphs: bool,
    /// Its parent holds the title.
    pub is_beside_title: bool,
    /// Its parent is a quotation or a figure.
    pub is_in_quote: bool,
}

/// Asks `judge` about each element that may be boilerplate.
pub(super) fn sweep(
    parent: &mut Element<'_>,
    outer: Place,
    judge: &mut impl FnMut(&mut Element<'_>, Place) -> Prune,
) {
    let is_flow = is_text_flow(parent);
    // A stray paragraph in the body, such as a notice, does not make all of that a text.
    let is_text = is_flow && (parent.size.has_title || parent.name != "body");
    let place = Place {
        is_in_content: outer.is_in_content
            || is_text
            || parent.is_main()
            || parent.name == "article",
        is_in_text: outer.is_in_text && !parent.is_main()
            || is_text
            || outer.is_in_content && parent.name == "li",
        is_among_paragraphs: is_flow,
        is_beside_title: parent.size.has_title,
        is_in_quote: matches!(parent.name, "blockquote" | "figure"),
    };
    parent.children.retain_mut(|child| {
        let Node::Element(element) = child else { return true };
        let verdict = match element {
            _ if element.size.blocks + element.size.text == 0 || is_indivisible(element) => {
                Prune::Keep
            }
            _ if is_essential(element) => Prune::LookInside,
            _ => judge(element, place),
        };
        // Nothing is taken out of a sentence.
        if verdict == Prune::LookInside && !is_sentence(element) {
            sweep(element, place, judge);
        }
        verdict != Prune::Drop
    });
    parent.measure();
}

fn is_sentence(element: &Element<'_>) -> bool {
    let is_in_writing =
        matches!(element.name, "li" | "dd" | "td" | "blockquote") && element.size.blocks == 1;
    (element.name == "p" || is_in_writing) && element.has_own_text()
}

/// Whether it is content if its parent is, and has no boilerplate inside.
fn is_indivisible(element: &Element<'_>) -> bool {
    // Without one of its cells, a row would slip under the wrong headings.
    let is_cell = matches!(element.name, "td" | "th") && element.size.blocks == 1;
    let is_construct = !matches!(element.construct, None | Some(Construct::Admonition(_)));
    is_cell || is_construct || element.name == "code" || element.is_heading()
}
