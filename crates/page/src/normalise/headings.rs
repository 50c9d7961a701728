//! Headings: those that ARIA declares become ordinary ones, and all lose their permalinks.

use crate::tree::{Element, Node, Visibility};

const NAMES: [&str; 6] = ["h1", "h2", "h3", "h4", "h5", "h6"];

pub(super) fn normalise(element: &mut Element<'_>) {
    if element.has_role(&["heading"]) && !element.is_heading() && element.size.headings == 0 {
        let level = element.attribute("aria-level").and_then(|level| level.trim().parse().ok());
        element.name = NAMES[level.unwrap_or(2_usize).clamp(1, 6) - 1];
        element.measure();
    }
    if element.is_heading() && element.size.text == 0 {
        // Animated titles hide their letters from screen readers, and have a label instead.
        if let Some(label) = element.attribute("aria-label") {
            element.set_text(label);
        }
    }
    if is_permalink(element) {
        element.children.clear();
        element.visibility = Visibility::Visible;
        element.measure();
    }
}

/// A `#`, a `¶` or an icon that links to the heading or the definition beside it.
fn is_permalink(link: &Element<'_>) -> bool {
    let is_mark = |c: char| c == '#' || !c.is_ascii() && !c.is_alphanumeric();
    link.name == "a"
        && (1..=12).contains(&link.size.text)
        && link.fragment().is_some()
        && (link.text().chars().all(is_mark)
            || link
                .children
                .iter()
                .filter(|it| it.has_text())
                .all(|it: &Node<'_>| it.as_element().is_some_and(super::hidden::is_icon_font)))
}
