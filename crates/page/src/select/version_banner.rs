//! The banner which says that a page is not of the current version. It stands outside the content,
//! but a reader who misses it is misled by all the rest.

use crate::tree::{Element, Mark, is_any, words};

const MAX_BANNER_BYTES: usize = 600;
const BOX_WORDS: &[&str] = &["alert", "banner", "notice", "warning"];

pub(crate) fn is_version_banner(element: &Element<'_>) -> bool {
    let stats = element.stats;
    if !(1..=MAX_BANNER_BYTES).contains(&stats.text) || stats.h1s > 0 || stats.link_density() > 0.7
    {
        return false;
    }
    let is_banner_name = |name: &str| {
        let has = |wanted: &[&str]| words(name).any(|word| is_any(word, wanted));
        (name.contains("ersion") || name.contains("utdated"))
            && has(&["version", "outdated"])
            && has(BOX_WORDS)
    };
    element.classes().chain(element.id).any(is_banner_name)
        && !element.text().to_lowercase().contains("browser")
}

/// Takes the banner out of `body`, if it stands before the page's title.
pub(super) fn take<'h>(body: &mut Element<'h>) -> Option<Element<'h>> {
    let is_title = |it: &&Element<'_>| it.mark == Some(Mark::Title);
    let key = body
        .descendants()
        .take_while(|it| !is_title(it))
        .find(|it| is_version_banner(it))?
        .key()?;
    body.take(key)
}
