//! Telling a shell, whose content only a script would fetch and show, from a page that is just short.

use scraper::{ElementRef, Html};

use crate::Head;
use crate::tree::{Element, is_any};

/// With more text than this beside its headings and links, a page has content of its own.
const MAX_SHELL_BYTES: usize = 300;
/// What may stand beside a notice or an empty root, such as a line of copyright.
const MAX_OTHER_BYTES: usize = 60;
/// The ids of the elements that the common frameworks render into.
const ROOT_IDS: &[&str] =
    &["app", "root", "__next", "__nuxt", "___gatsby", "svelte", "swagger-ui", "redoc"];
/// How "loading" and "please wait" begin in the commonest languages of the web.
const WAITING: &[&str] = &[
    "loading",
    "please wait",
    "cargando",
    "carregando",
    "chargement",
    "caricamento",
    "wird geladen",
    "загрузка",
    "加载中",
    "正在加载",
    "読み込み中",
];
/// What stands beside "JavaScript" in a request to switch that on.
const DEMANDS: &[&str] = &["activ", "aktivier", "disabled", "enable", "need", "require", "turn on"];

pub(crate) fn is_shell(content: &Element<'_>, html: &Html, head: &Head) -> bool {
    if content.size.prose > MAX_SHELL_BYTES || content.size.code_blocks > 0 {
        return false;
    }
    let blocks = content.descendants_within(|it| it.size.blocks > 1 && !it.is_heading());
    let (mut has_notice, mut other) =
        (false, content.size.text - content.size.linked.min(content.size.text));
    for block in blocks.filter(|it| it.size.blocks <= 1 || it.is_heading() || it.has_own_text()) {
        let is_notice =
            block.size.text <= MAX_SHELL_BYTES && is_notice(&block.text(), block.is_heading());
        has_notice |= is_notice;
        if is_notice || block.is_heading() {
            other = other.saturating_sub(block.size.text - block.size.linked.min(block.size.text));
        }
    }
    let elements = || html.root_element().descendent_elements();
    let has_request_for_scripts = || {
        elements().any(|it| {
            it.value().name() == "noscript" && asks_for_scripts(&String::from_iter(it.text()))
        })
    };
    let has_empty_root = || elements().any(is_empty_root);
    has_notice && other <= MAX_OTHER_BYTES
        || content.size.text == 0 && has_request_for_scripts()
        || head.has_scripts
            && (content.size.text == 0 && !has_media(content)
                || other <= MAX_OTHER_BYTES
                    && content.size.linked <= MAX_SHELL_BYTES
                    && has_empty_root())
}

/// Whether it says that the page is loading, or asks for JavaScript.
fn is_notice(text: &str, is_heading: bool) -> bool {
    let text = text.to_lowercase();
    let bare = text.trim_end_matches(['.', '…', ' ']);
    // "Loading data" is a chapter's title, and "Loading data…" a notice.
    let is_waiting = WAITING.contains(&bare) && (!is_heading || bare != text)
        || bare != text
            && !text.ends_with(&format!("{bare}."))
            && WAITING.iter().any(|it| bare.starts_with(it));
    is_waiting || asks_for_scripts(&text)
}

pub(crate) fn asks_for_scripts(text: &str) -> bool {
    let text = text.to_lowercase();
    text.contains("javascript") && DEMANDS.iter().any(|word| text.contains(word))
}

fn is_empty_root(element: ElementRef<'_>) -> bool {
    let is_root = element.value().id().is_some_and(|id| is_any(id, ROOT_IDS))
        || ["app-root", "redoc"].contains(&element.value().name());
    is_root && element.text().all(|text| text.trim().is_empty())
}

fn has_media(content: &Element<'_>) -> bool {
    content.descendants().any(|it| matches!(it.name, "img" | "video" | "audio" | "iframe"))
}
