//! Admonitions: notes, tips and warnings in a box. Each becomes a block quote of one of the five
//! kinds that GitHub's Markdown has, and its title becomes a label, so that it opens no section.

use crate::tree::{Construct, Element, Visibility, is_any};

/// Each kind, with the words that generators use for it. Of two words, the earlier kind counts.
const KINDS: [(&str, &[&str]); 5] = [
    ("CAUTION", &["caution", "danger", "error", "failure", "bug"]),
    ("WARNING", &["warning", "warn", "attention"]),
    ("IMPORTANT", &["important"]),
    ("TIP", &["tip", "hint", "success"]),
    ("NOTE", &["note", "info", "information", "seealso", "question", "example", "abstract"]),
];
/// A class with one of these words marks an admonition, of whatever kind.
const BOX_WORDS: &[&str] = &["admonition", "admonitionblock", "callout", "notecard"];
/// These words mark one only beside the word for a kind.
const KIND_CARRIERS: &[&str] = &["alert", "aside", "blockquote", "hint", "notice", "notification"];
/// These mark one as a whole class. The other kinds' words have too many other uses.
const PLAIN_CLASSES: &[&str] = &["caution", "danger", "important", "note", "tip", "warning"];
/// The parts of a box have its word in their classes too, as in `callout-body`.
const PART_WORDS: &[&str] = &["body", "content", "header", "heading", "icon", "text", "title"];
const TITLE_WORDS: &[&str] = &["header", "heading", "label", "title"];
const MAX_TITLE_BYTES: usize = 200;

pub(super) fn normalise(element: &mut Element<'_>) {
    let Some(kind) = kind(element) else { return };
    // Of a box and a wrapper around it, only the outer one is quoted.
    let text = element.size.text;
    let mut inner = Some(&mut *element);
    while let Some(parent) = inner {
        inner = parent.elements_mut().find(|child| child.size.text == text);
        if inner.as_ref().is_some_and(|it| matches!(it.construct, Some(Construct::Admonition(_)))) {
            return;
        }
    }
    normalise_title(element, kind);
    (element.name, element.construct) = ("blockquote", Some(Construct::Admonition(kind)));
    element.measure();
}

fn kind(element: &Element<'_>) -> Option<&'static str> {
    let is_box =
        matches!(element.name, "aside" | "blockquote" | "details" | "div" | "dl" | "p" | "section");
    if !is_box || element.size.text == 0 || element.size.titles + element.size.mains > 0 {
        return None;
    }
    let stated = ["data-callout", "data-callout-type", "data-admonition-type"];
    let stated = element.attributes().find(|(name, _)| stated.contains(name)).map(|(_, it)| it);
    let (mut is_named, mut may_carry_kind, mut is_part) = (stated.is_some(), false, false);
    let mut kind = stated.and_then(rank);
    for word in element.class_words() {
        is_named |= is_any(word, BOX_WORDS);
        may_carry_kind |= is_any(word, KIND_CARRIERS);
        is_part |= is_any(word, PART_WORDS) && (is_named || may_carry_kind);
        kind = kind.into_iter().chain(rank(word)).min();
    }
    // `custom-block` is VitePress's, and `blockquote-tag-note` mdBook's.
    let of_mdbook = || element.classes().find_map(|it| rank(it.strip_prefix("blockquote-tag-")?));
    kind = kind.or_else(of_mdbook);
    may_carry_kind |= matches!(element.name, "aside" | "blockquote" | "details")
        || element.has_class(&["custom-block"])
        || element.has_class(PLAIN_CLASSES);
    is_named |= element.has_role(&["note", "doc-notice", "doc-tip"])
        && !element.has_class_word(&["footnote"]);
    let is_admonition = (is_named || may_carry_kind && kind.is_some()) && !is_part;
    (is_admonition && !is_section(element)).then(|| kind.map_or("NOTE", |rank| KINDS[rank].0))
}

/// The place of a word's kind in [`KINDS`].
fn rank(word: &str) -> Option<usize> {
    KINDS.iter().position(|(_, words)| is_any(word, words))
}

/// A part of the page under a heading of its own is no admonition, whatever its class.
fn is_section(element: &Element<'_>) -> bool {
    let heading = element.openers().find(|it| it.is_heading());
    heading.is_some_and(|heading| {
        (heading.name == "h2" || element.name == "section")
            && rank(heading.text().trim_end_matches(':')).is_none()
    })
}

/// Gives whether `parent` opens with a title. One that only repeats the kind is removed.
fn normalise_title(parent: &mut Element<'_>, kind: &str) -> bool {
    let text = parent.size.text;
    let has_text = |child: &crate::tree::Node<'_>| match child.as_element() {
        Some(it) => {
            it.size.text > 0
                && matches!(it.visibility, Visibility::Visible | Visibility::ScreenOnly)
        }
        None => child.has_text(),
    };
    let first = parent.children.iter_mut().find(|child| has_text(child));
    let Some(first) = first.and_then(|it| it.as_element_mut()) else { return false };
    let is_title = first.is_heading()
        || matches!(first.name, "summary" | "dt")
        || first.is_block() && first.has_class_word(TITLE_WORDS);
    let is_found = if is_title
        && first.size.text <= MAX_TITLE_BYTES
        && first.size.code_blocks == 0
        && (first.size.text < text || text < 12 || !first.is_visible())
    {
        if first.text().trim_end_matches(':').eq_ignore_ascii_case(kind) {
            first.set_text("");
        }
        first.rewrite(&mut |it| it.name = if it.is_block() { "span" } else { it.name });
        (first.name, first.construct) = ("p", Some(Construct::Label));
        first.visibility = Visibility::Visible;
        first.measure();
        true
    } else {
        first.construct.is_none() && first.is_visible() && normalise_title(first, kind)
    };
    parent.measure();
    is_found
}
