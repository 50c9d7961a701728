//! Separates inline elements that touch in the HTML, and that only a style sheet sets apart.

use crate::tree::{Element, Node, tag};

/// Puts a space between two links, and between two differently styled spans whose words would
/// otherwise run together, such as a name and its tagline.
pub(super) fn normalise(parent: &mut Element<'_>) {
    let is_gap = |pair: &[Node<'_>]| match pair {
        [Node::Element(left), Node::Element(right)] => are_apart(left, right),
        _ => false,
    };
    if !parent.children.windows(2).any(is_gap) || parent.has_own_text() || is_in_code(parent) {
        return;
    }
    let gaps = Vec::from_iter(parent.children.windows(2).map(is_gap));
    let children = std::mem::take(&mut parent.children).into_iter();
    for (child, has_gap) in children.zip(gaps.into_iter().chain([false])) {
        parent.children.push(child);
        parent.children.extend(has_gap.then(|| Node::text(" ")));
    }
}

fn are_apart(left: &Element<'_>, right: &Element<'_>) -> bool {
    let is_phrase = |it: &Element<'_>| (2..200).contains(&it.stats.text) && it.stats.blocks == 0;
    is_phrase(left)
        && is_phrase(right)
        && match (left.name, right.name) {
            ("a", "a") => left.attribute("href") != right.attribute("href"),
            ("span" | "a", "span") | ("span", "a") => {
                !left.classes().eq(right.classes())
                    && left.raw_text().ends_with(char::is_alphanumeric)
                    && right.raw_text().starts_with(char::is_uppercase)
            }
            _ => false,
        }
}

/// A highlighter's spans touch where the code has no space.
fn is_in_code(element: &Element<'_>) -> bool {
    let is_code = |name: &str| matches!(name, "code" | "pre" | "dt");
    let mut ancestors = element.source.iter().flat_map(|it| it.ancestors()).take(8);
    is_code(element.name) || ancestors.any(|it| is_code(tag(it)))
}
