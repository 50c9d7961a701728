//! What sites put around their content, by its tag, its role or its name.

use serde_json::Value;
use url::Position;

use crate::Head;
use crate::tree::Element;

/// Words in a class or an id.
const FURNITURE_WORDS: &[&str] = &[
    "ad",
    "ads",
    "advert",
    "advertisement",
    "backtotop",
    "bio",
    "breadcrumb",
    "breadcrumbs",
    "consent",
    "cookie",
    "cookies",
    "copyright",
    "drawer",
    "dropdown",
    "facet",
    "facets",
    "feedback",
    "filter",
    "filters",
    "footer",
    "gdpr",
    "masthead",
    "megamenu",
    "menu",
    "minicart",
    "modal",
    "nav",
    "navbar",
    "navigation",
    "newsletter",
    "offcanvas",
    "outbrain",
    "pager",
    "pagination",
    "popover",
    "popup",
    "promo",
    "recommendations",
    "recommended",
    "related",
    "share",
    "sharing",
    "sidebar",
    "signup",
    "skip",
    "social",
    "sponsored",
    "subscribe",
    "taboola",
    "tags",
    "toc",
    "toolbar",
    "topbar",
];
const NOTE_WORDS: &[&str] = &[
    "admonition",
    "alert",
    "callout",
    "caution",
    "danger",
    "footnote",
    "footnotes",
    "hint",
    "important",
    "info",
    "note",
    "tip",
    "topic",
    "warning",
];
const COMMENT_WORDS: &[&str] =
    &["comments", "commentlist", "disqus", "respond", "reviews", "testimonials"];
/// Controls and users' statistics, in rustdoc, MediaWiki, XenForo and phpBB.
const FURNITURE_CLASSES: &[&str] = &[
    "bbCodeBlock-expandLink",
    "hideme",
    "message-userExtras",
    "mw-editsection",
    "postprofile",
    "rightside",
    "userTitle",
];
const DISCUSSION_WORDS: &[&str] = &[
    "discussion",
    "discussions",
    "forum",
    "forums",
    "comments",
    "issues",
    "questions",
    "thread",
    "threads",
];
/// A class that starts so tells of the content's state or subject, as in `has-sidebar` or `tag-social`.
const ASIDES: &[&str] = &["category", "has", "is", "no", "tag", "with", "without"];

pub(super) fn is_landmark(element: &Element<'_>) -> bool {
    match element.name {
        "nav" | "footer" | "dialog" | "select" | "textarea" => true,
        "aside" => !named(element, NOTE_WORDS),
        // That of a tab names the block below.
        "label" => element.attribute("for").is_none_or(|id| !id.contains("tab")),
        "form" => {
            element.size.prose * 2 < element.size.text && element.descendants().any(is_for_typing)
        }
        // A question that unfolds its answer is content.
        "button" => {
            element.attribute("aria-expanded").is_none() && element.size.blocks == 0
                || element.size.text < 16
        }
        _ => element.has_role(&[
            "navigation",
            "banner",
            "contentinfo",
            "complementary",
            "search",
            "dialog",
            "alertdialog",
            "menu",
            "menubar",
            "toolbar",
            "tooltip",
        ]),
    }
}

pub(super) fn is_named_as_furniture(element: &Element<'_>) -> bool {
    !matches!(element.name, "dt" | "tr") && named(element, FURNITURE_WORDS)
        || element.has_class(FURNITURE_CLASSES)
        || element.is_block()
            && element.has_class(&["signature", "message-signature"])
            && !element.descendants().any(|it| it.name == "code")
        || element.name == "a" && element.has_class(&["src"])
}

pub(super) fn is_named_as_comments(element: &Element<'_>) -> bool {
    named(element, COMMENT_WORDS)
}

pub(super) fn is_site_name(title: &Element<'_>) -> bool {
    named(title, &["brand", "logo", "menu", "navbar", "site"])
}

/// Whether comments are what the page is for.
pub(super) fn is_discussion(head: &Head) -> bool {
    let says_so = |object: &Value| {
        ["DiscussionForumPosting", "QAPage"].iter().any(|it| object["@type"] == *it)
    };
    let place = &head.base[Position::BeforeHost..Position::AfterPath];
    head.json_ld.iter().any(says_so)
        || place.split(['.', '/']).any(|part| is_any(part, DISCUSSION_WORDS))
}

fn is_for_typing(element: &Element<'_>) -> bool {
    element.name == "textarea"
        || element.name == "input"
            && is_any(
                element.attribute("type").unwrap_or_default(),
                &["email", "password", "search"],
            )
}

fn named(element: &Element<'_>, wanted: &[&str]) -> bool {
    // The id of a section or a term is made from its words, which may be about anything.
    let is_titled = || element.elements().any(|it| it.heading_level().is_some() || it.name == "dt");
    let is_wrapper = matches!(element.name, "div" | "section" | "ul" | "ol" | "aside" | "form");
    let id = element.attribute("id").filter(|_| is_wrapper && !is_titled());
    // Utility classes hold whole style rules, as in `md:top-(--nav-height)`.
    let names = element.classes().chain(id).filter(|name| !name.contains([':', '[', '(']));
    names
        .flat_map(|name| words(name).take_while(|word| !is_any(word, ASIDES)))
        .any(|word| is_any(word, wanted))
}

fn is_any(word: &str, wanted: &[&str]) -> bool {
    wanted.iter().any(|wanted| word.eq_ignore_ascii_case(wanted))
}

/// `site-nav`, `site_nav` and `siteNav` have the same.
pub(super) fn words(name: &str) -> impl Iterator<Item = &str> {
    let parts = name.split(|c: char| !c.is_ascii_alphanumeric());
    parts.flat_map(|mut rest| {
        std::iter::from_fn(move || {
            let hump = rest
                .as_bytes()
                .windows(2)
                .position(|pair| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase());
            let word;
            (word, rest) = rest.split_at(hump.map_or(rest.len(), |at| at + 1));
            (!word.is_empty()).then_some(word)
        })
    })
}
