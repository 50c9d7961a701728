//! Icons that stand for words: a tick in a table's cell, or a mark that a function is deprecated.

use super::hidden::is_icon_font;
use super::images::is_icon;
use crate::tree::{Construct, Element, Visibility};

/// Limits on the length of an icon's name, and on the elements searched for that name.
const MAX_NAME_BYTES: usize = 100;
const MAX_ELEMENTS: usize = 20;

/// Gives a cell or an `abbr` that holds only an icon the text that a screen reader would read.
pub(super) fn normalise(element: &mut Element<'_>) {
    if !matches!(element.name, "td" | "th" | "abbr") || element.stats.text > 0 {
        return;
    }
    let is_picture =
        |it: &Element<'_>| matches!(it.construct, Some(Construct::Image(_))) && !is_icon(it);
    let is_perceived = |it: &Element<'_>| it.visibility != Visibility::Hidden;
    let parts = element.descendants_within(is_perceived).take(MAX_ELEMENTS);
    let parts = Vec::from_iter(parts.filter(|it| is_perceived(it)));
    if parts.iter().copied().any(is_picture) {
        return;
    }
    let fits = |bytes: usize| (1..=MAX_NAME_BYTES).contains(&bytes);
    let in_text = parts.iter().filter(|it| fits(it.stats.text) && !is_icon_font(it));
    let names = in_text.map(|it| it.text()).chain(parts.iter().filter_map(|it| stated_name(it)));
    if let Some(name) = names.into_iter().find(|name| fits(name.len())) {
        element.set_text(if element.name == "abbr" { format!(" ({name})") } else { name });
    }
}

fn stated_name(icon: &Element<'_>) -> Option<String> {
    if icon.is_input(&["checkbox"]) && icon.has_attribute("disabled") {
        return Some(if icon.has_attribute("checked") { "☑" } else { "☐" }.to_owned());
    }
    let mut attributes =
        ["aria-label", "alt", "title"].into_iter().filter_map(|it| icon.attribute(it));
    let of_drawing = || {
        let mut parts = icon.source.filter(|_| icon.name == "svg")?.child_elements();
        parts.find(|it| it.value().name() == "title")?.text().next()
    };
    attributes.find(|it| !it.trim().is_empty()).or_else(of_drawing).map(|it| it.trim().to_owned())
}
