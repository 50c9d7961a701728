//! Footnotes. A marker that links to a note on the page becomes a reference, and the note gets the
//! same label.

use std::collections::HashMap;

use ego_tree::NodeId;

use crate::tree::{Construct, Element, Node, Prune};

const MAX_LABEL_BYTES: usize = 24;
/// A longer block is a part of the page that happens to be linked.
const MAX_NOTE_BYTES: usize = 10_000;

/// What the markers say of the id that they link to.
struct Citation {
    label: String,
    /// The position of its first marker in document order.
    position: usize,
}

pub(super) fn normalise(body: &mut Element<'_>) {
    if body.descendants_within(|it| it.stats.links > 0).all(|it| marker(it).is_none()) {
        return;
    }
    let (mut citations, mut markers) = (HashMap::new(), HashMap::new());
    for (position, element) in body.descendants().enumerate() {
        if let Some((id, label)) = marker(element) {
            citations.entry(id).or_insert(Citation { label, position });
            markers.extend(element.key().map(|key| (key, id)));
        }
    }
    let Notes { label_by_id, label_by_key } = Notes::find(body, &citations);
    body.rewrite(&mut |element| {
        let Some(key) = element.key() else { return };
        if let Some(label) = markers.get(&key).and_then(|id| label_by_id.get(id)) {
            element.set_text(format!("[{label}]"));
            (element.name, element.construct) =
                ("span", Some(Construct::FootnoteReference(label.clone())));
            element.measure();
        } else if let Some(label) = label_by_key.get(&key) {
            remove_labels(element, label.split('-').next().unwrap_or_default());
            element.construct = Some(Construct::Footnote(label.clone()));
            element.measure();
        }
    });
}

#[derive(Default)]
struct Notes<'h> {
    label_by_id: HashMap<&'h str, String>,
    label_by_key: HashMap<NodeId, String>,
}

impl<'h> Notes<'h> {
    /// A note is the block that has a cited id, or opens with it, and comes after the marker.
    fn find(body: &Element<'h>, citations: &HashMap<&str, Citation>) -> Self {
        let (mut notes, mut uses) = (Self::default(), HashMap::<&str, usize>::new());
        for (position, block) in body.descendants().enumerate() {
            let is_note =
                matches!(block.name, "li" | "p" | "div" | "aside" | "dd" | "section" | "span")
                    && (1..=MAX_NOTE_BYTES).contains(&block.stats.text)
                    && block.stats.headings + block.stats.mains == 0
                    && (block.name != "span" || block.stats.text > MAX_LABEL_BYTES);
            let Some(key) = block.key().filter(|_| is_note) else { continue };
            let opening =
                block.children.iter().take_while(|it| it.as_element().is_some() || !it.has_text());
            let anchor = opening.filter_map(Node::as_element).next().filter(|it| !it.is_block());
            let mut ids = block.id.into_iter().chain(anchor.and_then(|it| it.id));
            let cited = ids.find_map(|id| Some((id, citations.get(id)?)));
            let Some((id, citation)) = cited else { continue };
            if citation.position >= position || notes.label_by_id.contains_key(id) {
                continue;
            }
            // Each post on a blog's front page has its own footnote 1.
            let label = match *uses.entry(&citation.label).and_modify(|it| *it += 1).or_insert(1) {
                1 => citation.label.clone(),
                nth => format!("{}-{nth}", citation.label),
            };
            notes.label_by_id.insert(id, label.clone());
            notes.label_by_key.insert(key, label);
        }
        notes
    }
}

/// The id that a footnote's marker links to, and its label.
fn marker<'h>(element: &Element<'h>) -> Option<(&'h str, String)> {
    let is_short = (1..=MAX_LABEL_BYTES).contains(&element.stats.text);
    if !matches!(element.name, "sup" | "a") || element.stats.links != 1 || !is_short {
        return None;
    }
    let link = element.descendants().find(|it| it.name == "a")?;
    let id = link.fragment().filter(|id| !id.is_empty())?;
    let is_marker =
        element.descendants().any(|it| it.name == "sup" && it.stats.text == element.stats.text)
            || link.has_role(&["doc-noteref"])
            || link.has_class_word(&["footnote", "footnoteref"]);
    let label = is_marker.then(|| bare(&element.text()).replace(' ', "_"))?;
    let is_label = |c: char| c.is_alphanumeric() || "_*†‡§".contains(c);
    (!label.is_empty() && label.chars().all(is_label)).then_some((id, label))
}

/// A label without its brackets or its full stop.
fn bare(label: &str) -> &str {
    label.trim_matches(|c: char| "[]().:".contains(c) || c.is_whitespace())
}

/// Removes the note's own number, and its links back to the markers.
fn remove_labels(note: &mut Element<'_>, label: &str) {
    let is_short =
        |it: &&Element<'_>| it.stats.text <= MAX_LABEL_BYTES && it.stats.text < note.stats.text;
    let number = note.leading_descendants().filter(is_short).find(|it| bare(&it.text()) == label);
    let number = number.and_then(Element::key);
    note.prune(&mut |it| {
        let is_back_link = it.has_role(&["doc-backlink"])
            || it.has_class_word(&["backlink", "backref", "backrefs"]);
        let is_number = number.is_some() && it.key() == number;
        if is_back_link || is_number { Prune::Drop } else { Prune::LookInside }
    });
    // The full stop after the number goes too.
    if let Some(Node::Text(text)) =
        note.children.iter_mut().find(|it| it.has_text()).filter(|_| number.is_some())
        && let Some(rest) = text.strip_prefix(". ")
    {
        *text = rest.to_owned().into();
    }
}
