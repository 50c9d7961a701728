//! The third stage, which selects a page's own content and removes its boilerplate.
//!
//! Structure decides: landmarks, the title, where the prose is, and what repeats. A word in a class
//! is enough to drop a small part, but a section of the content is only dropped if its structure
//! also looks like boilerplate. Code blocks and cited footnotes are kept, and dropped content is
//! reported.

mod boilerplate;
mod comments;
mod controls;
mod copies;
mod images;
mod link_lists;
mod names;
mod omitted;
mod page_kind;
mod posts;
mod region;
mod sweep;
mod teasers;
mod title;
mod version_banner;

use self::omitted::Inventory;
pub use self::omitted::Omitted;
use self::page_kind::PageKind;
pub(crate) use self::version_banner::is_version_banner;
use crate::Head;
use crate::tree::Element;

/// Reduces `body` to its main content.
pub(crate) fn main_content(body: &mut Element<'_>, head: &Head) -> Option<Omitted> {
    title::mark(body, head);
    let banner = version_banner::take(body);
    let kind = PageKind::of(body, head);
    if kind != PageKind::Docs {
        copies::drop_all(body);
    }
    let inventory = Inventory::of(body, head);
    match kind {
        PageKind::Discussion => posts::trim(body),
        _ => comments::drop_all(body),
    }
    boilerplate::drop_landmarks(body, kind);
    boilerplate::drop_named(body, kind);
    if kind != PageKind::Discussion {
        teasers::drop_feeds(body, kind);
    }
    region::narrow(body, kind);
    if kind != PageKind::Docs {
        link_lists::drop_all(body);
    }
    images::drop_decoration(body, kind);
    if let Some(banner) = banner {
        body.children.insert(0, banner.into());
        body.measure();
    }
    inventory.missing_from(body)
}

/// The largest element that `content` marks as an article, or else all of it.
pub(crate) fn article(mut content: Element<'_>) -> Element<'_> {
    let is_marked =
        |it: &&Element<'_>| it.name == "article" || it.attribute("itemprop") == Some("articleBody");
    let largest = content.descendants().filter(is_marked).max_by_key(|it| it.stats.text);
    largest.and_then(Element::key).and_then(|key| content.take(key)).unwrap_or(content)
}
