//! Finds the real address of an image, which a script may only swap in when it is scrolled to.

use scraper::ElementRef;

use crate::tree::{Construct, Element, Visibility, is_any, words};

/// These are tried in order, since a lazy-loaded image's `src` is a placeholder.
const SOURCES: [&str; 5] = ["data-src", "data-lazy-src", "data-original", "data-lazy", "src"];
const SOURCE_SETS: [&str; 3] = ["data-srcset", "data-lazy-srcset", "srcset"];
const MAX_ICON_PIXELS: u32 = 100;
const ICON_WORDS: &[&str] =
    &["avatar", "badge", "emoji", "flags", "icon", "icons", "smilie", "smilies", "twemoji"];

pub(super) fn normalise(image: &mut Element<'_>) {
    let Some(source) = image.source.filter(|_| image.name == "img") else { return };
    // An emoji is text that is drawn as an image.
    let alt = image.attribute("alt").unwrap_or_default();
    if (1..=32).contains(&alt.len()) && !alt.contains(|c: char| c.is_ascii() || c.is_alphanumeric())
    {
        image.name = "span";
        return image.set_text(alt);
    }
    let is = |name| move |it: &ElementRef<'_>| it.value().name() == name;
    let of_picture =
        source.prev_siblings().take(8).filter_map(ElementRef::wrap).filter(is("source"));
    let fallback = source.next_siblings().take(2).filter_map(ElementRef::wrap).find(is("noscript"));
    let of_fallback = fallback.and_then(|it| it.child_elements().find(is("img")));
    let mut candidates = of_fallback.into_iter().chain([source]).chain(of_picture);
    image.construct = candidates.find_map(address).map(Construct::Image);
    // Until it has loaded, a lazy image is transparent.
    if image.visibility == Visibility::Transparent {
        image.visibility = Visibility::Visible;
    }
}

fn address(image: ElementRef<'_>) -> Option<&str> {
    let attribute =
        |name| image.value().attrs().find(|(found, _)| *found == name).map(|it| it.1.trim());
    let first_of_set =
        |name| Some(attribute(name)?.split_ascii_whitespace().next()?.trim_end_matches(','));
    let from_sets = SOURCE_SETS.into_iter().filter_map(first_of_set);
    let mut addresses = SOURCES.into_iter().filter_map(attribute).chain(from_sets);
    addresses.find(|it| !it.is_empty() && !it.starts_with("data:"))
}

/// Whether it is small, or named as an icon is.
pub(crate) fn is_icon(image: &Element<'_>) -> bool {
    let pixels = |side| image.attribute(side).and_then(|it| it.parse::<u32>().ok());
    let is_small = |side| pixels(side).is_some_and(|pixels| pixels <= MAX_ICON_PIXELS);
    let names = ["class", "src"].into_iter().filter_map(|name| image.attribute(name));
    // A description may speak of icons or flags.
    let names = names.chain(image.attribute("alt").filter(|alt| words(alt).nth(3).is_none()));
    let mut in_names = names.filter(|it| !it.starts_with("data:")).flat_map(words);
    is_small("width") && is_small("height") || in_names.any(|it| is_any(it, ICON_WORDS))
}
