//! Hidden elements. Those that a reader gets to see, after a click or once a script has run, are
//! revealed. The others are removed, since they could carry a prompt injection that no reader sees.

use std::collections::HashSet;

use crate::shell::asks_for_scripts;
use crate::tree::{Element, Stats, Visibility};

/// Words in the class of a part that unfolds when its title is clicked.
const ACCORDION_WORDS: &[&str] =
    &["accordion", "answer", "collapse", "collapsible", "faq", "spoiler"];
/// A hidden article is revealed if it has this many times the prose that is visible without
/// scripts.
const MIN_PENDING_RATIO: usize = 2;
/// With less prose than this, a page shows only a notice or its boilerplate.
const MAX_NOTICE_BYTES: usize = 400;

pub(super) fn reveal(body: &mut Element<'_>) {
    if body.stats.hidden == 0 {
        return;
    }
    let outside_text = body.descendants_within(|it| !matches!(it.name, "pre" | "code"));
    let controlled = HashSet::from_iter(outside_text.flat_map(unfolded_ids));
    let shown = body.stats;
    body.rewrite_where(&|it| it.stats.hidden > 0, &mut |parent| {
        if parent.elements().all(Element::is_visible) {
            return;
        }
        let (mut previous, mut has_changed) = (Previous::Other, false);
        for child in parent.elements_mut() {
            let is_seen = !child.is_visible()
                && child.stats.text > 0
                && !is_overlay(child)
                && (is_accordion_panel(child, previous, &controlled) || is_pending(child, shown));
            if is_seen {
                (child.visibility, has_changed) = (Visibility::Visible, true);
            }
            previous = Previous::of(child).unwrap_or(previous);
        }
        if has_changed {
            parent.measure();
        }
    });
}

/// What the last earlier sibling with visible text is.
#[derive(Clone, Copy, Eq, PartialEq)]
enum Previous {
    /// It says by ARIA, or by its class, that it unfolds something.
    Toggle,
    /// It is short enough to be a question or a title.
    Short,
    Other,
}

impl Previous {
    fn of(element: &Element<'_>) -> Option<Self> {
        (element.is_visible() && element.stats.text > 0).then(|| match element.stats {
            Stats { text: 300.., .. } | Stats { blocks: 6.., .. } => Self::Other,
            _ if element.leading_chain().any(is_toggle) => Self::Toggle,
            _ => Self::Short,
        })
    }
}

fn is_toggle(element: &Element<'_>) -> bool {
    let (mut expands, mut opens_menu) = (false, false);
    for attribute in element.attributes() {
        match attribute {
            ("aria-expanded", _) | ("data-toggle" | "data-bs-toggle", "collapse") => expands = true,
            ("aria-haspopup", value) => opens_menu = value != "false",
            _ => {}
        }
    }
    (expands || element.name == "button" && element.has_class_word(ACCORDION_WORDS)) && !opens_menu
}

/// The ids of the elements that `control` unfolds.
fn unfolded_ids<'h>(control: &Element<'h>) -> impl Iterator<Item = &'h str> + use<'h> {
    let attributes = (control.is_visible() && is_toggle(control)).then(|| control.attributes());
    attributes.into_iter().flatten().filter_map(|(name, value)| match name {
        "aria-controls" => Some(value),
        "href" | "data-target" | "data-bs-target" => value.strip_prefix('#'),
        _ => None,
    })
}

fn is_accordion_panel(panel: &Element<'_>, previous: Previous, controlled: &HashSet<&str>) -> bool {
    use Visibility::{Hidden, ScreenOnly, Transparent};
    let is_named = || panel.has_role(&["region"]) || panel.has_class_word(ACCORDION_WORDS);
    matches!(panel.visibility, Hidden | Transparent | ScreenOnly)
        && (panel.id.is_some_and(|id| controlled.contains(id))
            || previous == Previous::Toggle && panel.is_block() && !panel.has_attribute("id")
            || previous != Previous::Other && is_named())
}

/// Whether it is the page's own text, which is hidden only until a script runs, or if one does.
fn is_pending(element: &Element<'_>, shown: Stats) -> bool {
    let stats = element.stats;
    let outweighs = stats.prose > MIN_PENDING_RATIO * shown.prose;
    let has_the_title = stats.h1s + stats.mains > 0 && shown.h1s == 0;
    match element.visibility {
        Visibility::ScreenOnly if element.name == "a" => stats.text >= 60,
        Visibility::Transparent if stats.headings > 0 && stats.blocks > 20 => true,
        Visibility::ScreenOnly => {
            has_the_title && stats.prose >= shown.prose || outweighs && stats.blocks > 2
        }
        Visibility::Hidden | Visibility::Transparent => {
            has_the_title && outweighs && shown.prose < MAX_NOTICE_BYTES
        }
        Visibility::WithoutScripts => {
            let is_notice = || stats.text < MAX_NOTICE_BYTES && asks_for_scripts(&element.text());
            shown.text == 0 && !is_notice()
                || outweighs && stats.blocks > 2 && stats.prose >= MAX_NOTICE_BYTES
        }
        Visibility::Visible | Visibility::ScreenReaderOnly => false,
    }
}

fn is_overlay(element: &Element<'_>) -> bool {
    element.name == "dialog"
        || element.has_role(&["dialog", "alertdialog", "menu", "listbox", "tooltip"])
        || element.has_class_word(&["consent", "cookie", "modal"])
}

pub(super) fn remove_children(parent: &mut Element<'_>) {
    if parent.elements().all(Element::is_visible) {
        return;
    }
    // A text that is given twice, for the screen and for screen readers, is kept once.
    let is_spoken = |it: &Element<'_>| it.visibility == Visibility::ScreenReaderOnly;
    if parent.stats.text == 0 && parent.elements().any(|it| is_spoken(it) && it.stats.text > 0) {
        let is_wording = |it: &&mut Element<'_>| {
            it.visibility == Visibility::ScreenOnly && it.text().contains(char::is_alphanumeric)
        };
        let copies = parent.elements_mut().filter(is_wording).filter(|it| !is_icon_font(it));
        copies.for_each(|it| it.visibility = Visibility::Visible);
    }
    // A hidden sign may be all that separates two numbers, as in `1+1⁄2`, or name a key to press.
    let is_in_sentence =
        parent.stats.text > 0 && (parent.stats.blocks == 0 || parent.has_own_text());
    let is_sign = |it: &&mut Element<'_>| match it.visibility {
        Visibility::ScreenReaderOnly => it.stats.text == 1 && it.raw_text().trim() == "+",
        Visibility::ScreenOnly => it.name == "kbd",
        _ => false,
    };
    if is_in_sentence {
        parent.elements_mut().filter(is_sign).for_each(|it| it.visibility = Visibility::Visible);
    }
    // An element with an id stays as an empty anchor, since links may lead to it.
    parent.retain_elements(|child| child.is_visible() || child.id.is_some());
    for hidden in parent.elements_mut().filter(|it| !it.is_visible()) {
        *hidden = Element::anchor(hidden.id);
    }
    parent.measure();
}

/// Whether its text is only the name of a glyph, such as `content_copy`.
pub(super) fn is_icon_font(element: &Element<'_>) -> bool {
    element.has_class_word(&["icon", "icons", "symbols"])
}
