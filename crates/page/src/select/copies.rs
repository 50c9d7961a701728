//! Removes repeats of one part: a layout for each screen size, or a carousel's spare slides.

use std::collections::{HashMap, HashSet};

use crate::tree::{Construct, Element};

/// A shorter text may be repeated on purpose.
const MIN_COPY_BYTES: usize = 30;

pub(super) fn drop_all(parent: &mut Element<'_>) {
    // The steps of a procedure may repeat.
    let is_procedure = parent.name == "ol";
    // Texts are only compared where their sizes are the same.
    let mut sizes = HashMap::<usize, usize>::new();
    let may_be_copy = |it: &Element<'_>| {
        !is_procedure
            && it.stats.text >= MIN_COPY_BYTES
            && it.stats.code_blocks == 0
            && it.classes().next().is_some()
            && matches!(it.name, "div" | "section" | "li" | "ul" | "a")
    };
    let candidates = || parent.elements().filter(|it| may_be_copy(it));
    if candidates().nth(1).is_some() {
        candidates().for_each(|it| *sizes.entry(it.stats.text).or_default() += 1);
    }
    let mut seen = HashSet::new();
    parent.retain_elements(|child| {
        if child.stats.blocks == 0 {
            return true;
        }
        // Under another heading or tab, the same words say something new.
        if child.is_heading() || child.construct == Some(Construct::Label) {
            seen.clear();
        }
        let has_peer = may_be_copy(child) && sizes.get(&child.stats.text) > Some(&1);
        let is_copy = has_peer && !seen.insert(child.text()) && !child.stats.has_title;
        if !is_copy {
            drop_all(child);
        }
        !is_copy
    });
    parent.measure();
}
