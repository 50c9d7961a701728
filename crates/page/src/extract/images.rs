//! Which images are worth their address to a reader of text.

use super::furniture::words;
use crate::tree::{Element, Fate};

/// With more than this, a page is a gallery or a shop, and only its figures explain anything.
const MAX_ILLUSTRATIONS: usize = 3;
const MAX_ORNAMENT_PIXELS: u32 = 100;
const ORNAMENT_WORDS: [&str; 8] =
    ["avatar", "badge", "emoji", "flags", "icon", "icons", "smilie", "smilies"];

pub(super) fn drop_decoration(content: &mut Element<'_>) {
    content.prune(&|element| match element.name {
        "td" | "th" if element.size.text == 0 => Fate::Keep,
        "img" if is_ornament(element) => Fate::Drop,
        _ => Fate::LookInside,
    });
    let is_gallery =
        content.descendants().filter(|it| it.name == "img").count() > MAX_ILLUSTRATIONS;
    if is_gallery && content.size.code_blocks == 0 {
        content.prune(&|element| match element.name {
            "figure" if element.size.text > 0 => Fate::Keep,
            "td" | "th" if element.size.text == 0 => Fate::Keep,
            "img" => Fate::Drop,
            _ => Fate::LookInside,
        });
    }
}

fn is_ornament(image: &Element<'_>) -> bool {
    let is_small = |side| {
        image
            .attribute(side)
            .and_then(|it| it.parse().ok())
            .is_some_and(|pixels: u32| pixels <= MAX_ORNAMENT_PIXELS)
    };
    let mut names = ["alt", "class", "src"]
        .into_iter()
        .filter_map(|name| image.attribute(name))
        .filter(|it| !it.starts_with("data:"))
        .flat_map(words);
    image.attribute("alt").is_none_or(|alt| alt.trim().is_empty())
        || is_small("width") && is_small("height")
        || names.any(|word| ORNAMENT_WORDS.iter().any(|it| word.eq_ignore_ascii_case(it)))
}
