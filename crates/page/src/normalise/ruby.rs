//! Ruby: the reading that is printed above a word follows it in parentheses.

use crate::tree::{Element, Node};

pub(super) fn normalise(element: &mut Element<'_>) {
    if element.name == "rt" && element.stats.text > 0 {
        element.children.insert(0, Node::text("("));
        element.children.push(Node::text(")"));
        element.measure();
    }
}
