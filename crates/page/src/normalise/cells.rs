//! Table cells that show an icon in place of text, such as a tick or a cross.

use crate::tree::{Construct, Element};

/// A longer text for screen readers is not the name of an icon.
const MAX_NAME_BYTES: usize = 100;

/// Gives such a cell the text that a screen reader would read.
pub(super) fn normalise(cell: &mut Element<'_>) {
    if !matches!(cell.name, "td" | "th") || cell.size.text > 0 {
        return;
    }
    let Some(source) = cell.source else { return };
    let elements = || source.descendent_elements().take(MAX_NAME_BYTES);
    let is_name = |text: &String| (1..=MAX_NAME_BYTES).contains(&text.len());
    let is_picture = |it: &Element<'_>| {
        matches!(it.construct, Some(Construct::Image(_))) && !super::images::is_icon(it)
    };
    if cell.descendants().any(is_picture) {
        return;
    }
    let labels = elements().flat_map(|it| ["aria-label", "alt", "title"].map(|name| it.attr(name)));
    let is_for_readers = |it: &scraper::ElementRef<'_>| {
        it.value().name() == "title" || super::styles::is_for_screen_readers(*it)
    };
    let spoken = elements().filter(is_for_readers).map(|it| String::from_iter(it.text()));
    let mut names = spoken.chain(labels.flatten().map(str::to_owned));
    if let Some(name) = names.find(|name| is_name(&name.trim().to_owned())) {
        cell.set_text(name);
    }
}
