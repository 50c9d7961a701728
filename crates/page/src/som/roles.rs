//! Maps HTML elements to SOM's roles for regions and elements.

use crate::markdown::table;
use crate::tree::{Element, is_any};

/// Each role, with the parts of a class or an id that suggest it. The first match counts.
const REGION_NAMES: [(&str, &[&str]); 5] = [
    ("navigation", &["nav", "menu"]),
    ("main", &["main", "primary-content", "article-body"]),
    ("aside", &["sidebar", "side-bar", "aside", "rail"]),
    ("footer", &["footer", "copyright"]),
    ("header", &["header", "masthead"]),
];
const FOOTER_WORDS: [&str; 5] = ["copyright", "©", "privacy", "terms of", "all rights reserved"];
/// Any article may mention those words, so only a short text is taken for a footer.
const MAX_FOOTER_BYTES: usize = 400;
/// Each role, with the ARIA roles that it stands for.
type AriaRoles = [(&'static str, &'static [&'static str])];
const REGION_BY_ARIA: &AriaRoles = &[
    ("navigation", &["navigation", "search"]),
    ("main", &["main"]),
    ("aside", &["complementary"]),
    ("header", &["banner"]),
    ("footer", &["contentinfo"]),
    ("dialog", &["dialog", "alertdialog"]),
];
const ITEM_BY_ARIA: &AriaRoles = &[
    ("link", &["link"]),
    ("button", &["button", "option"]),
    ("text_input", &["textbox", "searchbox", "slider", "spinbutton"]),
    ("checkbox", &["checkbox", "switch", "menuitemcheckbox"]),
    ("radio", &["radio", "menuitemradio"]),
    ("group", &["radiogroup"]),
    ("heading", &["heading"]),
    ("image", &["img"]),
];

/// Within a region, only an ARIA role or a tag begins another, since class names are only hints.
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
    by_aria(element, REGION_BY_ARIA).or(by_tag).or_else(|| {
        let is_wrapper = matches!(element.name, "div" | "section" | "article" | "ul" | "ol");
        (is_wrapper && !is_in_region && element.stats.mains == 0).then(|| guess_region(element))?
    })
}

fn guess_region(element: &Element<'_>) -> Option<&'static str> {
    let names = ["class", "id"].iter().filter_map(|name| element.attribute(name));
    let names = String::from_iter(names).to_lowercase();
    let is_link =
        |child: &&Element<'_>| child.stats.links == 1 && child.stats.link_text == child.stats.text;
    let links = element.elements().filter(is_link).count();
    let says_footer = || {
        let text = element.text().to_lowercase();
        FOOTER_WORDS.iter().any(|words| text.contains(words))
    };
    let stats = element.stats;
    match REGION_NAMES.iter().find(|(_, parts)| parts.iter().any(|part| names.contains(part))) {
        // A wrapper such as `has-sidebar` holds the page's title, which boilerplate seldom does.
        Some((role, _)) if stats.h1s == 0 || stats.prose == 0 || *role == "main" => Some(role),
        _ if links >= 3 && links * 2 > element.elements().count() && stats.prose == 0 => {
            Some("navigation")
        }
        _ => (stats.text < MAX_FOOTER_BYTES && stats.h1s == 0 && says_footer()).then_some("footer"),
    }
}

pub(super) fn item(element: &Element<'_>) -> Option<&'static str> {
    let input_type = || element.attribute("type").unwrap_or("text").to_ascii_lowercase();
    let is_named = |name| element.attribute(name).is_some_and(|text| !text.trim().is_empty());
    let stats = &element.stats;
    let role = by_aria(element, ITEM_BY_ARIA).or_else(|| {
        Some(match element.name {
            "a" if element.has_attribute("href") => "link",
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
            "ul" | "ol" if stats.text > 0 && stats.code_blocks + stats.h1s == 0 => "list",
            "table" => table::grid(element).map(|_| "table")?,
            _ => element.heading_level().filter(|_| element.stats.text > 0).map(|_| "heading")?,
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
fn by_aria(element: &Element<'_>, table: &AriaRoles) -> Option<&'static str> {
    let known = |word: &str| table.iter().find(|(_, aria)| is_any(word, aria));
    element.attribute("role")?.split_ascii_whitespace().find_map(known).map(|(role, _)| *role)
}
