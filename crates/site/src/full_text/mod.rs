//! Finds the pages in an llms-full.txt, which has no grammar.
//!
//! A page's rules must hold for its text here too. So where it is doubtful whether a page starts,
//! the text that follows is taken to belong to either page.

mod markers;

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::ops::Range;

use gatepost_page::headings;
use url::Url;

pub use self::markers::without_markers;
use self::markers::{Marker, markers};
use crate::page::page_or_twin_key;

/// Text that could belong to more pages than this is taken to be of no known page.
const MAX_POSSIBLE_PAGES: usize = 16;

#[derive(Debug, PartialEq)]
pub struct EmbeddedPage {
    /// It is `None` for text that cannot be traced to a page.
    pub url: Option<Url>,
    /// Other pages that the text may belong to.
    pub other_urls: Vec<Url>,
    pub range: Range<usize>,
}

enum Start {
    Sure(Option<Url>),
    /// More likely one of these pages starts here than not.
    Likely(Vec<Url>),
    Unlikely(Vec<Url>),
}

/// The URLs of llms.txt by their titles, in lower case.
type Titles<'l> = HashMap<String, Vec<&'l Url>>;

/// Divides `text`, which came from `file`. `listed` has the titles and URLs of the site's llms.txt.
pub fn embedded_pages(text: &str, file: &Url, listed: &[(String, Url)]) -> Vec<EmbeddedPage> {
    let mut titles = Titles::new();
    listed
        .iter()
        .for_each(|(title, url)| titles.entry(title.trim().to_lowercase()).or_default().push(url));
    let mut starts = by_markers(
        markers(text, file),
        file,
        &listed.iter().map(|(_, url)| page_or_twin_key(url)).collect(),
    );
    if starts.is_empty() {
        starts = by_top_headings(text, &titles);
    }
    starts.extend(by_titles_of_missing_pages(text, &titles, &starts));
    starts.sort_by_key(|(at, _)| *at);
    starts.dedup_by_key(|(at, _)| *at);
    let mut pages = Vec::new();
    let mut current = EmbeddedPage { url: None, other_urls: Vec::new(), range: 0..0 };
    for (at, start) in starts.into_iter().chain([(text.len(), Start::Sure(None))]) {
        let before = current.url.iter().chain(&current.other_urls).cloned();
        let mut owners = match start {
            Start::Sure(url) => Vec::from_iter(url),
            _ if current.url.is_none() && !text[current.range.start..at].trim().is_empty() => {
                Vec::new()
            }
            Start::Likely(urls) => urls.into_iter().chain(before).collect(),
            Start::Unlikely(urls) => before.chain(urls).collect(),
        };
        let url = (1..=MAX_POSSIBLE_PAGES).contains(&owners.len()).then(|| owners.remove(0));
        owners.retain(|_| url.is_some());
        current.range.end = at;
        pages.push(std::mem::replace(
            &mut current,
            EmbeddedPage { url, other_urls: owners, range: at..at },
        ));
    }
    pages.retain(|page| !text[page.range.clone()].trim().is_empty());
    pages
}

/// The generator's style is the one that names most listed pages, or else the first that repeats.
fn by_markers(
    mut markers: Vec<Marker>,
    file: &Url,
    listed: &HashSet<String>,
) -> Vec<(usize, Start)> {
    // A URL on another host than the rest is an example or a citation.
    let mut hosts = HashMap::<_, usize>::new();
    markers
        .iter()
        .for_each(|it| *hosts.entry(it.url.host_str().map(str::to_owned)).or_default() += 1);
    let majority = markers.len().max(2) / 2;
    markers.retain(|it| {
        it.url.host() == file.host() || hosts[&it.url.host_str().map(str::to_owned)] > majority
    });
    let is_listed = |marker: &Marker| listed.contains(&page_or_twin_key(&marker.url));
    let mut styles = HashMap::<&str, (usize, bool, Reverse<usize>)>::new();
    for marker in &markers {
        let entry = styles.entry(&marker.style).and_modify(|it| it.1 = true);
        entry.or_insert((0, false, Reverse(marker.start))).0 += usize::from(is_listed(marker));
    }
    let style = styles.into_iter().max_by_key(|(_, rank)| *rank).map(|(style, _)| style);
    let start = |marker: &Marker| match (Some(&*marker.style) == style, is_listed(marker)) {
        (true, false) if marker.is_fenced => Some(Start::Likely(vec![marker.url.clone()])),
        (true, _) => Some(Start::Sure(Some(marker.url.clone()))),
        (false, true) => Some(Start::Unlikely(vec![marker.url.clone()])),
        (false, false) => None,
    };
    markers.iter().filter_map(|marker| Some((marker.start, start(marker)?))).collect()
}

/// Each top heading starts a page, which has a URL if exactly one link and no other heading has its title.
fn by_top_headings(text: &str, titles: &Titles<'_>) -> Vec<(usize, Start)> {
    let tops = headings(text).into_iter().filter(|heading| heading.level == 1);
    let tops = Vec::from_iter(tops.map(|it| (it.section.start, it.title.trim().to_lowercase())));
    let mut repeats = HashMap::<&str, usize>::new();
    tops.iter().for_each(|(_, title)| *repeats.entry(title).or_default() += 1);
    // A lone heading is the title of the whole file.
    let url_of = |title: &String| match titles.get(title)?[..] {
        [url] if repeats[&**title] == 1 && tops.len() > 1 => Some(url.clone()),
        _ => None,
    };
    tops.iter().map(|(at, title)| (*at, Start::Sure(url_of(title)))).collect()
}

/// A listed page that has no sure start may begin at any heading with its title, even one that
/// broken markup hides from a parser.
fn by_titles_of_missing_pages(
    text: &str,
    titles: &Titles<'_>,
    starts: &[(usize, Start)],
) -> Vec<(usize, Start)> {
    let found = HashSet::<String>::from_iter(starts.iter().filter_map(|(_, start)| match start {
        Start::Sure(url) => url.as_ref().map(page_or_twin_key),
        _ => None,
    }));
    let missing = titles.iter().map(|(title, urls)| {
        let urls = urls.iter().filter(|url| !found.contains(&page_or_twin_key(url)));
        (title, Vec::from_iter(urls.take(MAX_POSSIBLE_PAGES).map(|url| (*url).clone())))
    });
    let missing = HashMap::<_, _>::from_iter(missing.filter(|(_, urls)| !urls.is_empty()));
    let (mut doubtful, mut offset) = (Vec::new(), 0);
    for line in text.split_inclusive('\n') {
        let heading = line.split_once("# ").filter(|(before, _)| !before.ends_with("##"));
        if let Some((before, title)) = heading
            && let Some(urls) = missing.get(&title.trim().to_lowercase()).cloned()
        {
            doubtful.push((
                offset,
                if before.ends_with('#') { Start::Unlikely(urls) } else { Start::Likely(urls) },
            ));
        }
        offset += line.len();
    }
    doubtful
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each page as its possible paths and its last word.
    fn pages(text: &str) -> String {
        let file: Url = "https://a.test/llms-full.txt".parse().unwrap();
        let listed = [("One", "/1"), ("Two", "/2"), ("Same", "/3"), ("Same", "/4")]
            .map(|(title, path)| (title.to_owned(), file.join(path).unwrap()));
        let brief = |page: EmbeddedPage| {
            let owners = page.url.iter().chain(&page.other_urls).map(Url::path);
            let path =
                if page.url.is_some() { Vec::from_iter(owners).join("|") } else { "?".to_owned() };
            format!("{path} {}", text[page.range].split_whitespace().last().unwrap())
        };
        Vec::from_iter(embedded_pages(text, &file, &listed).into_iter().map(brief)).join(", ")
    }

    #[test]
    fn each_generators_marks_are_read() {
        for mark in [
            "---\n\nSource: <https://a.test/N>\n\n# T",
            "# T\nSource: https://a.test/N",
            "## T\n\n> About it\n\n**URL:** [T](https://a.test/N)",
            "---\ntitle: T\nurl: '/N'\n---\n# T",
            "<page>\n---\ntitle: T\nsource_url:\n  html: https://a.test/N\n---",
            "# T (/N)",
            "# [T](https://a.test/N)",
            "<!-- Source: https://a.test/N -->",
        ] {
            let [one, two] = ["1", "2"].map(|number| mark.replace('N', number));
            let text = format!("{one}\n\n```\nthis fence is left open\n\n{two}\n\nthe end\n");
            assert_eq!(pages(&text).replace("<page>", "open"), "/1 open, /2 end", "{mark}");
        }
    }

    #[test]
    fn a_page_starts_at_its_own_title() {
        assert_eq!(
            pages("# Site\n\n> About\n\n# A\nSource: /1\n\n## Last\n\n# B\nSource: /2\nend"),
            "? About, /1 Last, /2 end"
        );
    }

    #[test]
    fn a_citation_starts_no_page() {
        let text = "# A\nSource: /1\n\nWe quote.\nSource: /9\n\n# B\nSource: https://b.test/x\nend";
        assert_eq!(pages(text), "/1 end");
    }

    #[test]
    fn without_marks_only_a_title_that_is_listed_once_gives_a_url() {
        let text = "About\n\n# One\na\n```\n# Two\n```\nb\n# Same\nc\n# Unlisted\nd\n# Two\ne";
        assert_eq!(pages(text), "? About, /1 b, ? c, ? d, /2 e");
    }

    #[test]
    fn text_after_a_doubtful_start_may_be_either_pages() {
        for (inside, expected) in [
            ("## Endpoint\nURL: /api/users", "/1 end, /3 z"),
            ("```\n# Example\nSource: /example\n```", "/1 ```, /example|/1 end, /3 z"),
            ("# Two", "/1 a, /2|/1 end, /3 z"),
            ("</Tabs>## Two", "/1 a, /1|/2 end, /3 z"),
        ] {
            assert_eq!(
                pages(&format!("# A\nSource: /1\n\na\n{inside}\n\nend\n\n# B\nSource: /3\nz")),
                expected
            );
        }
        assert_eq!(pages("# Unlisted\na\n# One\n<Tabs>\n# Two\nb"), "? a, /1 <Tabs>, /2|/1 b");
    }
}
