//! Which region or element of SOM an HTML element is.

use crate::markdown::table;
use crate::tree::Element;

const REGION_BY_ARIA: [(&str, &str); 8] = [
    ("navigation", "navigation"),
    ("search", "navigation"),
    ("main", "main"),
    ("complementary", "aside"),
    ("banner", "header"),
    ("contentinfo", "footer"),
    ("dialog", "dialog"),
    ("alertdialog", "dialog"),
];
const REGION_BY_NAME: [(&str, &str); 13] = [
    ("nav", "navigation"),
    ("menu", "navigation"),
    ("main", "main"),
    ("primary-content", "main"),
    ("article-body", "main"),
    ("sidebar", "aside"),
    ("side-bar", "aside"),
    ("aside", "aside"),
    ("rail", "aside"),
    ("footer", "footer"),
    ("copyright", "footer"),
    ("header", "header"),
    ("masthead", "header"),
];
const FOOTER_WORDS: [&str; 5] = ["copyright", "©", "privacy", "terms of", "all rights reserved"];
/// Any article may mention those words, so only a short text is taken for a footer.
const MAX_FOOTER_BYTES: usize = 400;
const ITEM_BY_ARIA: [(&str, &str); 15] = [
    ("link", "link"),
    ("button", "button"),
    ("option", "button"),
    ("textbox", "text_input"),
    ("searchbox", "text_input"),
    ("slider", "text_input"),
    ("spinbutton", "text_input"),
    ("checkbox", "checkbox"),
    ("switch", "checkbox"),
    ("menuitemcheckbox", "checkbox"),
    ("radio", "radio"),
    ("menuitemradio", "radio"),
    ("radiogroup", "group"),
    ("heading", "heading"),
    ("img", "image"),
];

/// Within a region, only a role or a tag begins another: names and shapes are guesses.
pub(super) fn region(element: &Element<'_>, is_in_region: bool) -> Option<&'static str> {
    let by_tag = match element.name {
        "nav" => Some("navigation"),
        "main" => Some("main"),
        "aside" => Some("aside"),
        "dialog" => Some("dialog"),
        "header" if !is_in_region => Some("header"),
        "footer" if !is_in_region => Some("footer"),
        "form" => Some("form"),
        _ => None,
    };
    by_aria(element, &REGION_BY_ARIA).or(by_tag).or_else(|| {
        let is_wrapper = matches!(element.name, "div" | "section" | "article" | "ul" | "ol");
        (is_wrapper && !is_in_region && element.size.mains == 0).then(|| guess_region(element))?
    })
}

fn guess_region(element: &Element<'_>) -> Option<&'static str> {
    let names =
        String::from_iter(["class", "id"].iter().filter_map(|name| element.attribute(name)))
            .to_lowercase();
    let is_link =
        |child: &&Element<'_>| child.size.links == 1 && child.size.linked == child.size.text;
    let links = element.elements().filter(is_link).count();
    let says_footer = || {
        let text = element.text().to_lowercase();
        FOOTER_WORDS.iter().any(|words| text.contains(words))
    };
    match REGION_BY_NAME.iter().find(|(name, _)| names.contains(name)) {
        // A wrapper such as `has-sidebar` holds the page's title, which furniture seldom does.
        Some((_, role)) if element.size.h1s == 0 || element.size.prose == 0 || *role == "main" => {
            Some(role)
        }
        _ if links >= 3 && links * 2 > element.elements().count() && element.size.prose == 0 => {
            Some("navigation")
        }
        _ => (element.size.text < MAX_FOOTER_BYTES && element.size.h1s == 0 && says_footer())
            .then_some("footer"),
    }
}

pub(super) fn item(element: &Element<'_>) -> Option<&'static str> {
    let input_type = || element.attribute("type").unwrap_or("text").to_ascii_lowercase();
    let is_named = |name| element.attribute(name).is_some_and(|text| !text.trim().is_empty());
    let role = by_aria(element, &ITEM_BY_ARIA).or_else(|| {
        Some(match element.name {
            "a" if element.attribute("href").is_some() => "link",
            "button" => "button",
            "input" => match input_type().as_str() {
                "hidden" => return None,
                "submit" | "button" | "reset" | "image" => "button",
                "checkbox" => "checkbox",
                "radio" => "radio",
                _ => "text_input",
            },
            "textarea" => "textarea",
            "select" => "select",
            "details" => "details",
            "fieldset" => "group",
            "hr" => "separator",
            "iframe" => "iframe",
            "img" if !element.has_role(&["presentation", "none"]) => "image",
            "pre" => "paragraph",
            // A list of code blocks or sections would lose its shape as items of text.
            "ul" | "ol"
                if element.size.text > 0 && element.size.code_blocks + element.size.h1s == 0 =>
            {
                "list"
            }
            "table" => table::grid(element).map(|_| "table")?,
            _ => element.heading_level().filter(|_| element.size.text > 0).map(|_| "heading")?,
        })
    });
    role.filter(|&role| role != "image" || is_named("alt") || is_named("aria-label"))
}

pub(super) fn actions(role: &str) -> &'static [&'static str] {
    match role {
        "link" | "button" => &["click"],
        "text_input" | "textarea" => &["type", "clear"],
        "select" | "radio" => &["select"],
        "checkbox" | "details" => &["toggle"],
        _ => &[],
    }
}

/// The first word of `role` that the table knows.
fn by_aria(element: &Element<'_>, table: &[(&str, &'static str)]) -> Option<&'static str> {
    let known = |word: &str| table.iter().find(|(aria, _)| word.eq_ignore_ascii_case(aria));
    element.attribute("role")?.split_ascii_whitespace().find_map(known).map(|(_, role)| *role)
}
