//! Recognises buttons, labels and forms. Most are only controls, but some are a title or a question.

use scraper::ElementRef;

use crate::tree::Element;

const MAX_CONTROL_BYTES: usize = 300;
/// A shorter text on a button is a command, unless the text that it unfolds follows.
const MIN_TITLE_BYTES: usize = 16;

pub(super) fn is_control(element: &Element<'_>) -> bool {
    let is_for_typing = |it: &Element<'_>| {
        it.name == "textarea" || it.is_input(&["email", "password", "search", "tel", "text"])
    };
    let stats = element.stats;
    match element.name {
        "select" | "textarea" => true,
        "label" => stats.text > 0 && !is_question(element),
        "form" => stats.prose_share() < 0.5 && element.descendants().any(is_for_typing),
        // A tab, or a value to choose, says something about the page's subject.
        "button" if element.has_role(&["tab"]) => false,
        "button" if element.elements().any(|it| it.name == "code") => false,
        "button" => {
            let unfolds = element.has_attribute("aria-expanded") || stats.blocks > 0;
            let is_title = stats.text >= MIN_TITLE_BYTES || is_before_its_text(element);
            !(unfolds && is_title || stats.headings > 0 || is_question(element))
        }
        "div" if is_pager(element) => true,
        _ => element.has_role(&["menu", "menubar", "toolbar", "tooltip"]),
    }
}

/// A line of links to the next and the previous page, as Texinfo has above every node.
fn is_pager(element: &Element<'_>) -> bool {
    let turns_page =
        |it: &Element<'_>| it.attribute("accesskey").and(it.attribute("rel")).is_some();
    let stats = element.stats;
    stats.blocks <= 2
        && stats.links > 1
        && stats.text < MAX_CONTROL_BYTES
        && element.descendants().any(turns_page)
}

fn is_question(control: &Element<'_>) -> bool {
    control.stats.text < MAX_CONTROL_BYTES && control.text().ends_with(['?', '？'])
}

/// Whether the panel that a button unfolds follows it directly, and is a text and not a menu.
fn is_before_its_text(button: &Element<'_>) -> bool {
    let next = button.source.and_then(|it| it.next_siblings().find_map(ElementRef::wrap));
    next.is_some_and(|panel| panel.child_elements().any(|it| it.value().name() == "p"))
}
