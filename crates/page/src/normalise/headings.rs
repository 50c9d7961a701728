//! Removes the permalinks that generators put beside headings.

use super::hidden::is_icon_font;
use crate::tree::{Element, Node};

/// The longest text of a permalink, which may be the name of an icon.
const MAX_PERMALINK_BYTES: usize = 12;

pub(super) fn normalise(element: &mut Element<'_>) {
    // An animated title hides its letters from screen readers, and has a label instead.
    if element.is_heading()
        && element.stats.text == 0
        && let Some(label) = element.attribute("aria-label")
    {
        element.set_text(label);
    }
    // The link itself stays, for its id and as a sign of a manual.
    if is_permalink(element) {
        element.children.clear();
        element.measure();
    }
}

/// Whether it is a sign or an icon that links to its own heading or term, or to a footnote's marker.
fn is_permalink(link: &Element<'_>) -> bool {
    let is_sign = |c: char| {
        "#¶§🔗⚓∞◆↩↵↑\u{FE0E}\u{FE0F}\u{200B}".contains(c) || ('\u{E000}'..='\u{F8FF}').contains(&c)
    };
    let is_icon = |it: &Node<'_>| !it.has_text() || it.as_element().is_some_and(is_icon_font);
    link.name == "a"
        && (1..=MAX_PERMALINK_BYTES).contains(&link.stats.text)
        && link.fragment().is_some()
        && (link.text().chars().all(is_sign) || link.children.iter().all(is_icon))
}
