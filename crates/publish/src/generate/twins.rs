//! Names each page's Markdown twin (its `.md` version), and finishes its text.

use std::collections::HashMap;

use gatepost_page::{as_label, destination, markdown_parser};
use gatepost_site::{page_key, url_of_file};
use pulldown_cmark::{Event, HeadingLevel, Tag};
use rayon::prelude::*;
use url::Url;

use crate::pages::{PageSummary, SitePage};
use crate::policy::TwinNames;

/// The names that the twin of the HTML file `name` may have. We write the first that is free, and
/// the owner may have written any. A name that the page itself announces comes first.
pub(super) fn twin_names(
    name: &str,
    page: &PageSummary,
    base: &Url,
    style: TwinNames,
) -> Vec<String> {
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    let [appended, replaced, bare] =
        [name, stem, stem.strip_suffix("/index").unwrap_or(stem)].map(|it| format!("{it}.md"));
    let has_bare_url = name != "index.html"
        && page.canonical.as_ref().is_some_and(|url| {
            !url.path().ends_with('/') && !url.path().ends_with(&name[stem.len()..])
        });
    let announced = [&appended, &replaced, &bare]
        .into_iter()
        .find(|it| page.announced_twins.contains(&url_of_file(base, it)))
        .cloned();
    let usual = match style {
        // `a.md` stands for `a.html`, and never for `a.htm`.
        TwinNames::Replaced if name.ends_with(".html") => [replaced, appended],
        _ => [appended, replaced],
    };
    announced.into_iter().chain(has_bare_url.then_some(bare)).chain(usual).collect()
}

/// Puts each page's title first, and points its links at the twins of other pages.
pub(super) fn finish_markdown(pages: &mut [SitePage]) {
    let twin_of =
        |page: &SitePage| Some((page_key(&page.url), page.summary.as_ref().ok()?.twin.clone()?));
    let twins: HashMap<_, _> = pages.iter().filter_map(twin_of).collect();
    pages.par_iter_mut().filter_map(|page| page.summary.as_mut().ok()).for_each(|page| {
        page.markdown = link_to_twins(&with_title_first(&page.markdown, &page.title), &twins);
    });
}

/// Makes `markdown` start with the page's title, as its one top-level heading. A heading that has
/// the title is moved there, past any badge or banner.
fn with_title_first(markdown: &str, title: &str) -> String {
    let first =
        markdown_parser(markdown).into_offset_iter().find_map(|(event, range)| match event {
            Event::Start(Tag::Heading { level, .. }) => Some((level, range)),
            _ => None,
        });
    let own = first.filter(|(level, range)| {
        let starts_line = range.start == 0 || markdown[..range.start].ends_with('\n');
        starts_line
            && (*level == HeadingLevel::H1
                || gatepost_page::title(&markdown[range.clone()]).is_some_and(|it| it == title))
    });
    let (heading, before, after) = match own {
        Some((_, range)) => (
            markdown[range.clone()].trim_start_matches('#').trim().to_owned(),
            &markdown[..range.start],
            &markdown[range.end..],
        ),
        None => (as_label(title), "", markdown),
    };
    let rest = [before, after].map(|text| text.trim_matches('\n'));
    let blocks = [format!("# {heading}")]
        .into_iter()
        .chain(rest.into_iter().filter(|it| !it.is_empty()).map(str::to_owned));
    Vec::from_iter(blocks).join("\n\n") + "\n"
}

/// Adds a line below the title that points to the llms.txt which lists the page. `edition` says
/// which language or version that is, if not the main one.
pub(super) fn with_pointer(markdown: &str, llms_txt: &Url, edition: Option<&String>) -> String {
    let (title, rest) = markdown.split_once('\n').unwrap_or((markdown, ""));
    let edition = edition.map(|name| format!(" ({})", as_label(name))).unwrap_or_default();
    format!("{title}\n\n> Index of all pages{edition}: <{llms_txt}>\n{rest}")
}

/// Replaces each link to a page with a link to its twin. `twins` is indexed by [`page_key`].
fn link_to_twins(markdown: &str, twins: &HashMap<String, Url>) -> String {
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
