//! Removes the images whose address is of no use to a reader of text.

use super::PageKind;
use crate::normalise::is_icon;
use crate::tree::{Element, Prune};

/// With more images than this, a page may be a gallery or a shop.
const MAX_ILLUSTRATIONS: usize = 3;

/// Removes icons. If there are many images, it only keeps those with a caption or among paragraphs.
pub(super) fn drop_decoration(content: &mut Element<'_>, kind: PageKind) {
    let is_decoration = |it: &Element<'_>| {
        it.attribute("alt").is_none_or(|alt| alt.trim().is_empty()) || is_icon(it)
    };
    let is_sentence = |it: &Element<'_>| it.has_own_text() && it.stats.blocks == 1;
    content.prune(&mut |element| match element.name {
        _ if element.stats.images == 0 => Prune::Keep,
        // A sentence may name a button by its icon.
        "p" | "li" if kind == PageKind::Docs && is_sentence(element) => Prune::Keep,
        "img" if is_decoration(element) => Prune::Drop,
        _ => Prune::LookInside,
    });
    if content.stats.images > MAX_ILLUSTRATIONS && kind != PageKind::Docs {
        drop_gallery(content);
    }
}

fn drop_gallery(parent: &mut Element<'_>) {
    let is_in_text =
        parent.elements().filter(|it| it.name == "p" && it.stats.prose > 0).count() > 1;
    parent.retain_elements(|child| {
        if child.stats.images == 0 {
            return true;
        }
        let is_illustration = match child.name {
            "figure" | "td" | "th" => child.stats.text > 0 || is_in_text || child.name != "figure",
            _ => is_in_text && child.stats.blocks <= 2,
        };
        if !is_illustration {
            drop_gallery(child);
        }
        is_illustration || child.name != "img"
    });
}
