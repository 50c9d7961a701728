//! Every link by which a page leads to another, for a crawler to follow.

use pulldown_cmark::{Event, Tag, TagEnd};
use scraper::{ElementRef, Html};
use url::Url;

use crate::Head;
use crate::head::refresh_reference;
use crate::markdown::absolute;
use crate::outline::markdown_parser;
use crate::tree::collapsed;

/// Links may be nested in broken HTML, so only the start of a link's text is read.
const MAX_NODES_IN_TEXT: usize = 32;

#[derive(Clone, Debug, Eq, PartialEq)]
pub struct PageLink {
    /// An `http` or `https` URL, without its fragment.
    pub url: Url,
    /// It is empty for an icon or a frame.
    pub text: String,
    pub is_nofollow: bool,
}

impl PageLink {
    fn new(base: &Url, reference: &str) -> Option<Self> {
        let reference = Some(reference.trim()).filter(|it| !it.starts_with('#'))?;
        let mut url = absolute(base, reference).filter(|it| it.scheme().starts_with("http"))?;
        url.set_fragment(None);
        Some(Self { url, text: String::new(), is_nofollow: false })
    }
}

/// The links of the whole document, with those of its menus and hidden parts.
pub(crate) fn of<'h>(html: &'h Html, head: &'h Head) -> impl Iterator<Item = PageLink> + 'h {
    let link = |element: ElementRef<'_>| {
        let rel = element.attr("rel").unwrap_or_default();
        let has_rel = |name| rel.split([' ', ',']).any(|it| it.eq_ignore_ascii_case(name));
        let is_translation = || has_rel("alternate") && element.attr("hreflang").is_some();
        let reference = match element.value().name() {
            "a" | "area" => element.attr("href"),
            "frame" | "iframe" => element.attr("src"),
            "link" if has_rel("next") || has_rel("prev") || is_translation() => {
                element.attr("href")
            }
            // A fetch does not follow one that is in `noscript`, or on a page with content.
            "meta"
                if element
                    .attr("http-equiv")
                    .is_some_and(|it| it.eq_ignore_ascii_case("refresh")) =>
            {
                element.attr("content").and_then(refresh_reference)
            }
            _ => None,
        };
        let link = PageLink::new(&head.base, reference?)?;
        let nodes = element.descendants().take(MAX_NODES_IN_TEXT);
        let text = String::from_iter(nodes.filter_map(|it| Some(&**it.value().as_text()?)));
        Some(PageLink { text: collapsed(&text), is_nofollow: has_rel("nofollow"), ..link })
    };
    html.root_element().descendent_elements().filter_map(link)
}

pub fn markdown_links(markdown: &str, base: &Url) -> impl Iterator<Item = PageLink> {
    let mut open = None;
    markdown_parser(markdown).filter_map(move |event| {
        match (event, &mut open) {
            (Event::Start(Tag::Link { dest_url, .. }), _) => open = PageLink::new(base, &dest_url),
            (Event::Text(text) | Event::Code(text), Some(link)) => link.text.push_str(&text),
            (Event::End(TagEnd::Link), _) => return open.take(),
            _ => {}
        }
        None
    })
}
