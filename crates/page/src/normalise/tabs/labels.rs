//! Recognises a tab's label by its role, its list, or the radio button that it checks.

use crate::tree::{Element, tag};

/// A longer text is not taken for a tab's label.
const MAX_LABEL_BYTES: usize = 200;

/// Whether its children are tabs even without the role.
pub(super) fn is_tab_list(element: &Element<'_>) -> bool {
    let is_label = |it: &Element<'_>| {
        matches!(it.name, "li" | "a" | "button")
            && it.stats.text <= MAX_LABEL_BYTES
            && it.stats.links < 2
    };
    let stays_on_page =
        |it: &Element<'_>| it.attribute("href").is_none_or(|it| it.starts_with('#'));
    element.elements().next().is_some_and(is_label)
        && (element.has_role(&["tablist"])
            || element.elements().all(|it| it.has_class(&["tab"]))
            || element.has_class_word(&["tab", "tablist", "tabs"]))
        && element.elements().all(is_label)
        && element.descendants().all(stays_on_page)
        && element.elements().nth(1).is_some()
}

/// The tab that `element` is or wraps.
pub(super) fn tab_in<'e, 'h>(
    element: &'e Element<'h>,
    is_in_tab_list: bool,
) -> Option<&'e Element<'h>> {
    if !element.is_visible() || !(1..=MAX_LABEL_BYTES).contains(&element.stats.text) {
        return None;
    }
    let inner = || element.leading_descendants().find(|it| it.has_role(&["tab"]));
    if is_in_tab_list {
        return inner().or(Some(element));
    }
    (element.has_role(&["tab"]) && element.stats.headings == 0 || is_label_of_radio(element))
        .then_some(element)
}

/// Tabs that work without scripts are the labels of radio buttons.
fn is_label_of_radio(label: &Element<'_>) -> bool {
    /// The radio buttons stand before their labels, or before the labels' wrapper.
    const MAX_LOOKED_BACK: usize = 100;
    let (Some(source), "label") = (label.source, label.name) else { return false };
    let Some(id) = label.attribute("for") else { return false };
    let before =
        source.prev_siblings().chain(source.parent().into_iter().flat_map(|it| it.prev_siblings()));
    let mut inputs = before.take(MAX_LOOKED_BACK).filter_map(|it| it.value().as_element());
    inputs.any(|it| it.id() == Some(id) && it.attr("type") == Some("radio"))
        && !source.ancestors().take(4).any(|it| matches!(tag(it), "form" | "fieldset"))
}
