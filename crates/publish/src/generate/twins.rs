//! Where each page's Markdown copy goes, and its links to the other copies.

use std::collections::HashMap;

use gatepost_page::{destination, markdown_parser};
use pulldown_cmark::{Event, Tag};
use url::Url;

use crate::summary::{Summary, page_key};

/// The names that it may have, by the URL that the page is published at. The first is ours.
pub(super) fn names(path: &str, page: &Summary) -> [String; 2] {
    let stem = path.rsplit_once('.').map_or(path, |(stem, _)| stem);
    let is_clean = |url: &&Url| {
        page_key(url) == page_key(&page.url)
            && !url.path().ends_with('/')
            && !url.path().ends_with(&path[stem.len()..])
    };
    match page.canonical.as_ref().filter(is_clean) {
        Some(_) if path != "index.html" => {
            [format!("{}.md", stem.trim_end_matches("/index")), format!("{path}.md")]
        }
        _ => [format!("{path}.md"), format!("{stem}.md")],
    }
}

/// `targets` has the twin of each page, by its key.
pub(super) fn relinked(markdown: &str, targets: &HashMap<String, Url>) -> String {
    let (mut relinked, mut copied) = (String::with_capacity(markdown.len()), 0);
    for (event, range) in markdown_parser(markdown).into_offset_iter() {
        let Event::Start(Tag::Link { dest_url, .. }) = event else { continue };
        let Some(before) =
            markdown[..range.end].strip_suffix(')').and_then(|text| text.strip_suffix(&*dest_url))
        else {
            continue;
        };
        let url = Url::parse(&dest_url)
            .ok()
            .filter(|url| url.query().is_none() && before.len() >= copied);
        if let Some((mut twin, url)) =
            url.and_then(|url| Some((targets.get(&page_key(&url))?.clone(), url)))
        {
            twin.set_fragment(url.fragment());
            relinked.extend([&before[copied..], &destination(&twin)]);
            copied = range.end - 1;
        }
    }
    relinked + &markdown[copied..]
}
