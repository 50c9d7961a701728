//! Tells an app shell, whose content only a script would show, from a page that is just short.

use scraper::{ElementRef, Html};

use crate::Head;
use crate::tree::{Element, is_any};

/// With more prose or more linked text than this, a page has content of its own.
const MAX_SHELL_BYTES: usize = 300;
/// How much other text, such as a copyright line, a shell may have beside a notice or an empty root.
const MAX_BYTES_BESIDE_NOTICE: usize = 60;
const MAX_BYTES_BESIDE_ROOT: usize = 120;
/// The ids of the elements that the common frameworks render into.
const ROOT_IDS: &[&str] =
    &["app", "root", "__next", "__nuxt", "___gatsby", "svelte", "swagger-ui", "redoc"];
/// How "loading" and "please wait" begin in the commonest languages of the web.
#[rustfmt::skip]
const LOADING_PHRASES: &[&str] = &[
    "loading", "please wait", "cargando", "carregando", "chargement", "caricamento", "wird geladen",
    "загрузка", "加载中", "正在加载", "読み込み中",
];
/// The words that stand beside "JavaScript" in a request to switch that on.
#[rustfmt::skip]
const ENABLE_WORDS: &[&str] = &[
    "activar", "activate", "activer", "aktivieren", "disabled", "enable", "enabled", "please",
    "required", "requires",
];

pub(crate) fn is_shell(content: &Element<'_>, html: &Html, head: &Head) -> bool {
    let stats = content.stats;
    if stats.prose.max(stats.link_text) > MAX_SHELL_BYTES || stats.code_blocks > 0 {
        return false;
    }
    // `other` counts the text that is not in a heading, a link or a notice.
    let (mut other, mut has_notice) = (stats.text.saturating_sub(stats.link_text), false);
    let is_leaf = |it: &Element<'_>| it.stats.blocks <= 1 || it.is_heading() || it.has_own_text();
    for block in content.outermost(is_leaf) {
        let is_notice = is_notice(block);
        has_notice |= is_notice;
        if is_notice || block.is_heading() {
            other = other.saturating_sub(block.stats.text.saturating_sub(block.stats.link_text));
        }
    }
    let has =
        |test: fn(ElementRef<'_>) -> bool| html.root_element().descendent_elements().any(test);
    let has_media =
        content.descendants().any(|it| matches!(it.name, "img" | "video" | "audio" | "iframe"));
    let is_bare = other == 0 && stats.links == 0 && !has_media;
    has_notice && other <= MAX_BYTES_BESIDE_NOTICE
        || is_bare && (has(is_request_for_scripts) || head.has_scripts && stats.text == 0)
        || head.has_scripts && other <= MAX_BYTES_BESIDE_ROOT && has(is_empty_root)
}

/// Whether it says that the page is loading, or asks for JavaScript.
fn is_notice(block: &Element<'_>) -> bool {
    if block.stats.text > MAX_SHELL_BYTES || block.stats.link_density() > 0.5 {
        return false;
    }
    let text = block.text().to_lowercase();
    let has_ellipsis = text.ends_with("...") || text.ends_with('…');
    // "Loading data" may be a chapter's title, but as a paragraph without a full stop it is a notice.
    let is_label = !block.is_heading() && !text.ends_with('.') && text.split(' ').count() <= 3;
    (has_ellipsis || is_label) && LOADING_PHRASES.iter().any(|it| text.starts_with(it))
        || asks_for_scripts(&text)
}

pub(crate) fn asks_for_scripts(text: &str) -> bool {
    let words = || text.split(|c: char| !c.is_alphanumeric());
    // "Requires JavaScript ES2015" tells of a library, and not of the page.
    let names_a_version =
        || words().any(|it| it.to_lowercase().starts_with("es") && it.ends_with(char::is_numeric));
    words().any(|it| is_any(it, &["javascript"]))
        && words().any(|it| is_any(it, ENABLE_WORDS))
        && !names_a_version()
}

/// The texts among the first nodes of an element, which are few enough to read for every element.
fn first_texts(element: ElementRef<'_>) -> impl Iterator<Item = &str> {
    let texts = element.descendants().take(20).filter_map(|it| it.value().as_text());
    texts.map(|text| &text[..text.floor_char_boundary(MAX_SHELL_BYTES)])
}

fn is_request_for_scripts(element: ElementRef<'_>) -> bool {
    element.value().name() == "noscript"
        && asks_for_scripts(&String::from_iter(first_texts(element)))
}

fn is_empty_root(element: ElementRef<'_>) -> bool {
    let is_root = element.value().id().is_some_and(|id| is_any(id, ROOT_IDS))
        || ["app-root", "redoc"].contains(&element.value().name());
    is_root
        && element.descendants().nth(20).is_none()
        && first_texts(element).all(|text| text.trim().is_empty())
}
