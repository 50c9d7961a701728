//! The tree walk that removes boilerplate. It skips essential elements, and gives the others'
//! context.

use crate::tree::{Construct, Element, Prune};

/// Whether `element` holds what selection never drops: the title, code, a footnote or a main
/// element.
pub(super) fn is_essential(element: &Element<'_>) -> bool {
    let stats = element.stats;
    stats.has_title || stats.code_blocks + stats.footnotes + stats.mains > 0
}

/// Whether `element` is a text flow: it has paragraphs or the title as children, unlike a layout
/// box.
pub(super) fn is_text_flow(element: &Element<'_>) -> bool {
    let is_only_title = |it: &Element<'_>| {
        it.stats.has_title
            && it
                .leading_chain()
                .any(|inner| inner.is_heading() && inner.stats.text == it.stats.text)
    };
    element.elements().any(|it| it.name == "p" && it.stats.prose > 0 || is_only_title(it))
}

/// What surrounds an element.
#[derive(Clone, Copy, Default)]
pub(super) struct Surroundings {
    /// It is within the main element, an article or a text flow.
    pub is_in_content: bool,
    /// It is within a text flow, at any depth.
    pub is_in_text: bool,
    /// It is a sibling of a text's paragraphs, or of the title.
    pub is_among_paragraphs: bool,
    /// Its parent holds the title.
    pub is_beside_title: bool,
    /// Its parent is a quotation or a figure.
    pub is_in_quote: bool,
}

/// Asks `judge` about each element that may be boilerplate.
pub(super) fn sweep(
    parent: &mut Element<'_>,
    outer: Surroundings,
    judge: &mut impl FnMut(&mut Element<'_>, Surroundings) -> Prune,
) {
    let is_flow = is_text_flow(parent);
    // A stray paragraph in the body, such as a notice, does not make the body a text flow.
    let is_text = is_flow && (parent.stats.has_title || parent.name != "body");
    let is_content = is_text || parent.is_main() || parent.name == "article";
    let is_item_of_content = outer.is_in_content && parent.name == "li";
    let around = Surroundings {
        is_in_content: outer.is_in_content || is_content,
        is_in_text: outer.is_in_text && !parent.is_main() || is_text || is_item_of_content,
        is_among_paragraphs: is_flow,
        is_beside_title: parent.stats.has_title,
        is_in_quote: matches!(parent.name, "blockquote" | "figure"),
    };
    parent.retain_elements(|element| {
        let verdict = match element.stats.blocks + element.stats.text {
            0 => Prune::Keep,
            _ if is_indivisible(element) => Prune::Keep,
            _ if is_essential(element) => Prune::LookInside,
            _ => judge(element, around),
        };
        // Nothing is taken out of a sentence.
        if verdict == Prune::LookInside && !is_sentence(element) {
            sweep(element, around, judge);
        }
        verdict != Prune::Drop
    });
    parent.measure();
}

fn is_sentence(element: &Element<'_>) -> bool {
    let is_in_writing =
        matches!(element.name, "li" | "dd" | "td" | "blockquote") && element.stats.blocks == 1;
    (element.name == "p" || is_in_writing) && element.has_own_text()
}

/// Whether `element` is kept whole whenever its parent is kept.
fn is_indivisible(element: &Element<'_>) -> bool {
    // Without one of its cells, a row would slip under the wrong headings.
    let is_cell = matches!(element.name, "td" | "th") && element.stats.blocks == 1;
    let is_construct = !matches!(element.construct, None | Some(Construct::Admonition(_)));
    is_cell || is_construct || element.name == "code" || element.is_heading()
}
