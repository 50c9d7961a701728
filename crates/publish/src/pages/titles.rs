//! Gives each page its own name, without the site's name that its `title` element adds.

use std::collections::{HashMap, HashSet};

use gatepost_text::shorten;

use super::{PageSummary, SitePage};

const MAX_TITLE_CHARS: usize = 120;
/// No real `title` element has more parts.
const MAX_PARTS: usize = 8;
/// A text that this many titles end in names a site, or a part of one.
const MIN_SHARED: usize = 3;
const SEPARATORS: [&str; 12] =
    [" | ", " — ", " – ", " · ", " - ", " • ", " :: ", " » ", " « ", " › ", " / ", "｜"];

/// The site's name is found by comparing the titles, since a dash may just as well be part of a
/// page's name.
pub(crate) fn assign_titles(pages: &mut [SitePage]) {
    let summaries = || pages.iter().filter_map(|page| page.summary.as_ref().ok());
    let (mut endings, mut beginnings) =
        (HashMap::<&str, usize>::new(), HashMap::<&str, usize>::new());
    let titles = HashSet::<&str>::from_iter(summaries().map(|it| &*it.title));
    for (beginning, ending) in titles.iter().flat_map(|title| splits(title)) {
        *endings.entry(ending).or_default() += 1;
        *beginnings.entry(beginning).or_default() += 1;
    }
    // A name that comes first must be on most pages, since pages often share a first word.
    beginnings.retain(|_, times| *times > 1 && *times * 2 > titles.len());
    endings.retain(|ending, times| {
        *times >= MIN_SHARED || *times * 2 >= titles.len() || titles.contains(ending)
    });
    let split = |summary: &PageSummary| {
        let is_site = |name: &str| summary.site_name.as_deref() == Some(name);
        let mut by_ending =
            splits(&summary.title).filter(|(_, it)| endings.contains_key(it) || is_site(it));
        let parts = match by_ending.next() {
            Some((page, longest)) => Some((page, by_ending.last().map_or(longest, |(_, it)| it))),
            None => splits(&summary.title)
                .find(|(it, _)| beginnings.contains_key(it) || is_site(it))
                .map(|(site, page)| (page, site)),
        };
        parts.map(|(page, site)| (page.to_owned(), site.to_owned()))
    };
    let parts = Vec::from_iter(summaries().map(split));
    let has_one_title = titles.len() == 1 && parts.len() > 1;
    let listed = pages.iter_mut().filter_map(|page| Some((&page.url, page.summary.as_mut().ok()?)));
    for ((url, summary), parts) in listed.zip(parts) {
        let (own_name, site_name) = parts.unzip();
        let own_name = own_name.as_ref().unwrap_or(&summary.title);
        // A heading may only repeat the site's name, and a title may be the same on every page.
        let is_name = |heading: &&String| {
            own_name.is_empty()
                || has_one_title
                || summary.title.contains(*heading) && site_name.as_ref() != Some(*heading)
        };
        let title = summary.first_heading.as_ref().filter(is_name).unwrap_or(own_name);
        let title = shorten(if title.is_empty() { url.path() } else { title }, MAX_TITLE_CHARS);
        summary.title = title.into_owned();
        summary.site_name = summary.site_name.take().or(site_name);
    }
}

/// Each way to part `title` at a separator, from left to right.
fn splits(title: &str) -> impl Iterator<Item = (&str, &str)> {
    let found = SEPARATORS.iter().flat_map(|mark| title.match_indices(mark).take(MAX_PARTS));
    let mut found = Vec::from_iter(found);
    found.sort_unstable();
    let parts =
        found.into_iter().map(|(at, mark)| (title[..at].trim(), title[at + mark.len()..].trim()));
    parts.filter(|(one, other)| !one.is_empty() && !other.is_empty())
}
