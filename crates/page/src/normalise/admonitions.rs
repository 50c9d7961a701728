//! Admonitions: notes, tips and warnings in a box. Each becomes a block quote of one of the five
//! kinds that GitHub's Markdown has, and its title becomes a label, so that it opens no section.

use crate::tree::{Construct, Element, Node, Visibility, is_any, words};

/// Each kind, with the words that generators use for it. If several match, the earliest kind wins.
const KINDS: [(&str, &[&str]); 5] = [
    ("CAUTION", &["caution", "danger", "error", "failure", "bug"]),
    ("WARNING", &["warning", "warn", "attention"]),
    ("IMPORTANT", &["important"]),
    ("TIP", &["tip", "success"]),
    (
        "NOTE",
        &["note", "info", "information", "seealso", "question", "example", "abstract", "primary"],
    ),
];
/// A class with one of these words marks an admonition, of whatever kind.
const BOX_WORDS: &[&str] = &["admonition", "admonitionblock", "callout", "notecard"];
/// These words mark an admonition only together with a word from [`KINDS`].
const WEAK_BOX_WORDS: &[&str] = &["alert", "aside", "blockquote", "hint", "notice", "notification"];
/// These mark an admonition if they are a whole class name. The other kinds' words have too many
/// other uses.
const BOX_CLASSES: &[&str] = &["caution", "danger", "important", "note", "tip", "warning"];
/// The parts of a box have its word in their classes too, as in `callout-body`.
const PART_WORDS: &[&str] = &["body", "content", "header", "heading", "icon", "text", "title"];
const TITLE_WORDS: &[&str] = &["header", "heading", "label", "title"];
const MAX_TITLE_BYTES: usize = 200;

pub(super) fn normalise(element: &mut Element<'_>) {
    let Some(mut kind) = kind(element) else { return };
    flatten_layout(element);
    // An icon's name may stand before the title.
    if normalise_title(element, kind, element.stats.text) == Title::Removed {
        normalise_title(element, kind, element.stats.text);
    }
    if let Some(inner) = unwrap_inner_box(element) {
        kind = if kind == "NOTE" { inner } else { kind };
    }
    (element.name, element.construct) = ("blockquote", Some(Construct::Admonition(kind)));
    element.measure();
}

fn kind(element: &Element<'_>) -> Option<&'static str> {
    let is_box =
        matches!(element.name, "aside" | "blockquote" | "details" | "div" | "dl" | "p" | "section");
    if !is_box || element.stats.text == 0 || element.stats.h1s + element.stats.mains > 0 {
        return None;
    }
    let attributes = ["data-callout", "data-callout-type", "data-admonition-type"];
    let stated = element.attributes().find(|(name, _)| attributes.contains(name)).map(|(_, it)| it);
    let names_a_part = |class: &&str| words(class).any(|it| is_any(it, PART_WORDS));
    let own_words = || {
        element.classes().filter(|it| !names_a_part(it) && !it.contains([':', '['])).flat_map(words)
    };
    let (mut is_certain, mut is_likely) = (stated.is_some(), false);
    for word in own_words() {
        is_certain |= is_any(word, BOX_WORDS);
        is_likely |= is_any(word, WEAK_BOX_WORDS);
    }
    is_certain |= element.has_role(&["note", "doc-notice", "doc-tip"])
        && !element.has_class_word(&["footnote"]);
    // `custom-block` is VitePress's.
    is_likely |= matches!(element.name, "aside" | "blockquote" | "details")
        || element.has_class(&["custom-block"])
        || element.has_class(BOX_CLASSES);
    if !is_certain && !is_likely || is_section(element) {
        return None;
    }
    let rank = stated.into_iter().chain(own_words()).filter_map(rank).min();
    let default = is_certain.then(|| if element.has_class(&["hint"]) { "TIP" } else { "NOTE" });
    rank.map(|rank| KINDS[rank].0).or(default)
}

/// The index of a word's kind in [`KINDS`].
fn rank(word: &str) -> Option<usize> {
    KINDS.iter().position(|(_, words)| is_any(word, words))
}

/// The text of a title, without the punctuation around it.
fn bare_text(title: &Element<'_>) -> String {
    title.text().trim_matches([':', '[', ']', ' ']).to_owned()
}

/// A part of the page under a heading of its own is no admonition, whatever its class.
fn is_section(element: &Element<'_>) -> bool {
    element.leading_descendants().find(|it| it.is_heading()).is_some_and(|heading| {
        (heading.name == "h2" || element.name == "section") && rank(&bare_text(heading)).is_none()
    })
}

/// DocBook and Asciidoctor lay a box out as a table, with the icon or the kind in its first cell.
fn flatten_layout(element: &mut Element<'_>) {
    let text = element.stats.text;
    let table = element.elements_mut().find(|it| it.name == "table" && it.stats.text == text);
    let Some(table) = table else { return };
    let first = table.descendants().find(|it| matches!(it.name, "td" | "th"));
    let is_icon = |it: &Element<'_>| {
        it.stats.text == 0
            || it.has_class(&["icon"])
            || it.stats.text < 20 && rank(&bare_text(it)).is_some()
    };
    if first.is_some_and(is_icon) {
        table.name = "div";
        let is_part = |it: &Element<'_>| matches!(it.name, "tbody" | "tr" | "td" | "th");
        table.rewrite_where(&is_part, &mut |it| {
            it.retain_elements(|it| it.name != "img");
            it.name = "div";
        });
    }
}

#[derive(Clone, Copy, Eq, PartialEq)]
enum Title {
    None,
    Kept,
    /// It only repeated the kind.
    Removed,
}

/// Looks for the title at the start of `parent`. It must be shorter than the whole box's `box_text`.
fn normalise_title(parent: &mut Element<'_>, kind: &str, box_text: usize) -> Title {
    // Starlight hides its titles from screen readers.
    let is_aria_hidden =
        |it: &Element<'_>| it.stats.text > 0 && it.visibility == Visibility::ScreenOnly;
    let is_on_screen =
        |it: &&mut Node<'_>| it.has_text() || it.as_element().is_some_and(is_aria_hidden);
    let first = parent.children.iter_mut().find(is_on_screen).and_then(Node::as_element_mut);
    let Some(first) = first.filter(|it| it.construct.is_none()) else { return Title::None };
    let may_be_title =
        first.is_block() && first.stats.text <= MAX_TITLE_BYTES && first.stats.code_blocks == 0;
    let is_marked = first.is_heading()
        || matches!(first.name, "summary" | "dt")
        || first.has_class_word(TITLE_WORDS);
    let is_not_the_body = first.stats.text < box_text || !first.is_visible() || first.is_heading();
    let title = if may_be_title && bare_text(first).eq_ignore_ascii_case(kind) {
        (first.name, first.visibility) = ("span", Visibility::Visible);
        first.set_text("");
        Title::Removed
    } else if may_be_title && is_marked && is_not_the_body {
        first.rewrite(&mut |it| it.name = if it.is_block() { "span" } else { it.name });
        (first.name, first.construct) = ("p", Some(Construct::Label));
        first.visibility = Visibility::Visible;
        first.measure();
        Title::Kept
    } else if first.is_visible() {
        normalise_title(first, kind, box_text)
    } else {
        Title::None
    };
    parent.measure();
    title
}

/// A wrapper or the body of a box may look like a box itself. Returns the kind of such an inner one.
fn unwrap_inner_box(outer: &mut Element<'_>) -> Option<&'static str> {
    let is_label = |it: &Element<'_>| it.construct == Some(Construct::Label);
    let title =
        outer.leading_descendants().find(|it| it.construct.is_some()).filter(|it| is_label(it));
    let has_title = title.is_some();
    let body_text = outer.stats.text - title.map_or(0, |it| it.stats.text);
    let mut parent = outer;
    loop {
        let is_body =
            |it: &&mut Element<'_>| it.is_visible() && it.stats.text >= body_text && !is_label(it);
        parent = parent.elements_mut().find(is_body)?;
        if let Some(Construct::Admonition(kind)) = parent.construct {
            // With a title each, they are two boxes.
            if has_title && parent.leading_descendants().any(is_label) {
                return None;
            }
            (parent.name, parent.construct) = ("div", None);
            return Some(kind);
        }
    }
}
