//! The names that sites give their boilerplate, in classes and ids. A name is only a hint: whether
//! it counts depends on where the element stands, and on what it holds.

use super::PageKind;
use crate::tree::{Element, is_any, words};

/// Controls and users' statistics, in Doxygen, rustdoc, MediaWiki, XenForo and phpBB.
const GENERATOR_CLASSES: &[&str] = &[
    "SRStatus",
    "bbCodeBlock-expandLink",
    "hideme",
    "message-userExtras",
    "mw-editsection",
    "postprofile",
    "rightside",
    "userTitle",
];
/// A longer id is made from a title's words, which may be about anything.
const MAX_ID_WORDS: usize = 3;
const MAX_WIDGET_BYTES: usize = 300;

#[derive(Clone, Copy, Eq, PartialEq)]
enum Hint {
    /// A part of the site's layout, such as a menu or a footer.
    Layout,
    /// A small control, or a line about the page.
    Widget,
    /// What a shop puts beside a product.
    Shop,
}

#[rustfmt::skip]
fn hint(word: &str) -> Option<Hint> {
    let mut buffer = [0; 16];
    let lower = buffer.get_mut(..word.len())?;
    lower.copy_from_slice(word.as_bytes());
    lower.make_ascii_lowercase();
    Some(match &*lower {
        b"ad" | b"ads" | b"advert" | b"advertisement" | b"backtotop" | b"bio" | b"breadcrumb"
        | b"breadcrumbs" | b"consent" | b"cookie" | b"cookies" | b"copyright" | b"crumbs"
        | b"drawer" | b"dropdown" | b"facet" | b"facets" | b"feedback" | b"filter" | b"filters"
        | b"footer" | b"gdpr" | b"masthead" | b"megamenu" | b"menu" | b"minicart" | b"modal"
        | b"nav" | b"navbar" | b"navfooter" | b"navheader" | b"navigation" | b"newsletter"
        | b"offcanvas" | b"outbrain" | b"pager" | b"pagination" | b"popover" | b"popup" | b"promo"
        | b"recommendations" | b"recommended" | b"related" | b"share" | b"sharing" | b"sidebar"
        | b"signup" | b"skip" | b"social" | b"sphinxsidebar" | b"sponsored" | b"subscribe"
        | b"taboola" | b"tags" | b"toc" | b"toolbar" | b"topbar" | b"trending" | b"announcement"
        | b"promotion" | b"login" | b"recent" | b"similar" => Hint::Layout,
        b"actions" | b"avatar" | b"btn" | b"button" | b"buttons" | b"categories" | b"controls"
        | b"credit" | b"form" | b"likes" | b"usp" => Hint::Widget,
        b"cart" | b"crosssell" | b"gallery" | b"products" | b"review"
        | b"testimonial" | b"upsell" | b"upsells" => Hint::Shop,
        _ => return None,
    })
}

pub(super) fn is_boilerplate(element: &Element<'_>, kind: PageKind) -> bool {
    let has_header = || element.descendants().take(5).any(|it| it.name == "th");
    if matches!(element.name, "dt" | "tr") || element.name == "table" && has_header() {
        return false;
    }
    let counts = |hint| match hint {
        Hint::Layout => true,
        Hint::Widget => kind != PageKind::Docs && may_be_widget(element),
        Hint::Shop => kind == PageKind::Product,
    };
    let is_wrapper = matches!(element.name, "div" | "section" | "ul" | "ol" | "aside" | "form");
    let names_a_part = |id: &&str| {
        is_wrapper
            && words(id).count() <= MAX_ID_WORDS
            && !element.elements().any(|it| matches!(it.name, "table" | "dt"))
    };
    let of_id = element.id.filter(names_a_part).into_iter().flat_map(words);
    element.class_words().chain(of_id).filter_map(hint).any(counts)
        || is_generators_control(element)
        || element.has_role(&["status"]) && counts(Hint::Widget)
        || kind == PageKind::Discussion
            && element.is_block()
            && element.class_words().any(|it| is_any(it, &["signature", "postsignature"]))
}

/// Whether it is small, and no question that unfolds its answer.
fn may_be_widget(element: &Element<'_>) -> bool {
    element.stats.headings + element.stats.prose == 0
        && element.stats.text < MAX_WIDGET_BYTES
        && !element.has_attribute("aria-expanded")
        && !element.has_class_word(&["accordion", "faq"])
}

pub(super) fn is_generators_control(element: &Element<'_>) -> bool {
    element.has_class(GENERATOR_CLASSES) || element.name == "a" && element.has_class(&["src"])
}
