//! Names each page's Markdown twin (its `.md` version), and points the links in a twin at other
//! twins.

use std::collections::HashMap;

use gatepost_page::{destination, markdown_parser};
use gatepost_site::page_key;
use pulldown_cmark::{Event, Tag};
use url::Url;

use crate::page_summary::PageSummary;

/// The two names that the twin of the HTML file `name` may have. We write the first, and the owner
/// may have written either. It is `a.md` if the page's canonical URL is `/a`, and else `a.html.md`.
pub(super) fn twin_names(name: &str, page: &PageSummary) -> [String; 2] {
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    let has_bare_url = page.canonical.as_ref().is_some_and(|url| {
        !url.path().ends_with('/') && !url.path().ends_with(&name[stem.len()..])
    });
    if has_bare_url && name != "index.html" {
        [format!("{}.md", stem.trim_end_matches("/index")), format!("{name}.md")]
    } else {
        [format!("{name}.md"), format!("{stem}.md")]
    }
}

/// Replaces each link to a page with a link to its twin. `twins` is indexed by [`page_key`].
pub(super) fn link_to_twins(markdown: &str, twins: &HashMap<String, Url>) -> String {
    let (mut relinked, mut copied) = (String::with_capacity(markdown.len()), 0);
    for (event, range) in markdown_parser(markdown).into_offset_iter() {
        if let Event::Start(Tag::Link { dest_url, .. }) = event
            && let Some(link) = markdown[..range.end].strip_suffix(')')
            && let Some(before_url) = link.strip_suffix(&*dest_url)
            && before_url.len() >= copied
            && let Ok(url) = Url::parse(&dest_url)
            && url.query().is_none()
            && let Some(mut twin) = twins.get(&page_key(&url)).cloned()
        {
            twin.set_fragment(url.fragment());
            relinked.extend([&before_url[copied..], &destination(&twin)]);
            copied = link.len();
        }
    }
    relinked + &markdown[copied..]
}
