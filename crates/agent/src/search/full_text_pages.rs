//! Finds the pages in an llms-full.txt. The file has no grammar, so each generator marks them in its own way.

use std::collections::HashMap;
use std::ops::Range;

use gatepost_page::headings;
use url::Url;

use crate::discovery::ListedLink;

/// The names under which generators state a page's URL, in a line like `Source: URL`.
const URL_KEYS: [&str; 9] =
    ["canonical", "html", "page", "path", "permalink", "source", "source url", "source_url", "url"];
/// How many lines of metadata may stand between the start of a page and its URL.
const MAX_METADATA_LINES: usize = 12;

#[derive(Debug, PartialEq)]
pub(super) struct EmbeddedPage {
    /// It is `None` for text that cannot be traced to a page.
    pub url: Option<Url>,
    pub range: Range<usize>,
}

/// Divides `text`, which came from `file`. If it states no URLs, its titles are looked up in `listed`.
pub(super) fn embedded_pages(text: &str, file: &Url, listed: &[ListedLink]) -> Vec<EmbeddedPage> {
    let mut starts = by_stated_urls(text, file);
    if starts.is_empty() {
        starts = by_titles(text, listed);
    }
    starts.insert(0, (0, None));
    let ends = Vec::from_iter(starts.iter().skip(1).map(|(start, _)| *start).chain([text.len()]));
    let pages = starts
        .into_iter()
        .zip(ends)
        .map(|((start, url), end)| EmbeddedPage { url, range: start..end });
    pages.filter(|page| !text[page.range.clone()].trim().is_empty()).collect()
}

/// A page's text without the rules around it, and without the line that states its URL.
pub(super) fn without_markers(page: &str, file: &Url) -> String {
    let mut lines = page.split_inclusive('\n');
    let top = Vec::from_iter(lines.by_ref().take(MAX_METADATA_LINES));
    let marker = top.iter().position(|line| stated_url(line.trim(), file).is_some());
    let is_kept = |(nth, line): &(usize, &&str)| {
        Some(*nth) != marker
            && !(is_separator(line.trim()) && marker.is_some_and(|it| *nth <= it + 1))
    };
    top.iter().enumerate().filter(is_kept).map(|(_, line)| *line).chain(lines).collect()
}

/// Code fences are not tracked, since one that is left open would hide the start of every later page.
fn by_stated_urls(text: &str, file: &Url) -> Vec<(usize, Option<Url>)> {
    let (mut starts, mut offset) = (Vec::<(usize, Url)>::new(), 0);
    // Where a page would start whose URL came now, and how many lines ago that was.
    let mut opening = Some((0, 0));
    for whole_line in text.split_inclusive('\n') {
        let line = whole_line.trim();
        if line.starts_with("# ") || line.starts_with("## ") || is_separator(line) {
            opening = Some(
                opening
                    .filter(|_| line.starts_with('#'))
                    .map_or((offset, 0), |(start, _)| (start, 0)),
            );
        }
        let url = url_in_title(line, file).or_else(|| stated_url(line, file));
        opening = match (opening, url) {
            (Some((start, _)), Some(url)) => {
                starts.push((start, url));
                None
            }
            (None, Some(url)) if line.starts_with("<!--") => {
                starts.push((offset, url));
                None
            }
            _ if line.is_empty() => opening,
            (Some((start, lines)), None)
                if lines == 0 && line.starts_with('#')
                    || is_separator(line)
                    || is_metadata(line) =>
            {
                Some((start, lines + 1)).filter(|_| lines < MAX_METADATA_LINES)
            }
            _ => None,
        };
        offset += whole_line.len();
    }
    // A URL on another host than the rest is an example or a citation.
    let mut hosts = HashMap::<_, usize>::new();
    starts
        .iter()
        .for_each(|(_, url)| *hosts.entry(url.host_str().map(str::to_owned)).or_default() += 1);
    let is_main = |url: &Url| hosts[&url.host_str().map(str::to_owned)] > starts.len().max(2) / 2;
    let own = starts.iter().filter(|(_, url)| url.host() == file.host() || is_main(url));
    own.map(|(start, url)| (*start, Some(url.clone()))).collect()
}

/// Each top heading starts a page. It has a URL if exactly one link has its title.
fn by_titles(text: &str, listed: &[ListedLink]) -> Vec<(usize, Option<Url>)> {
    let mut urls = HashMap::<String, Option<&Url>>::new();
    for link in listed {
        urls.entry(link.title.trim().to_lowercase())
            .and_modify(|url| *url = None)
            .or_insert(Some(&link.url));
    }
    let tops = Vec::from_iter(headings(text).into_iter().filter(|heading| heading.level == 1));
    let mut repeats = HashMap::<String, usize>::new();
    tops.iter().for_each(|top| *repeats.entry(top.title.trim().to_lowercase()).or_default() += 1);
    // A lone heading is the title of the whole file.
    let url_of = |title: String| {
        urls.get(&title).copied().flatten().filter(|_| repeats[&title] == 1 && tops.len() > 1)
    };
    tops.iter()
        .map(|top| (top.section.start, url_of(top.title.trim().to_lowercase()).cloned()))
        .collect()
}

fn is_separator(line: &str) -> bool {
    line == "<page>"
        || line.len() >= 3 && ['-', '='].iter().any(|&mark| line.chars().all(|c| c == mark))
}

/// Whether a line is a `key: value` of front matter, or a summary in a quote.
fn is_metadata(line: &str) -> bool {
    line.starts_with('>')
        || line
            .split_once(':')
            .is_some_and(|(key, _)| key.len() < 24 && key.matches(' ').count() <= 1)
}

/// Reads `Source: URL`, `url: '/a.md'`, `**URL:** <URL>` and `<!-- Source: URL -->`.
fn stated_url(line: &str, file: &Url) -> Option<Url> {
    let line = line.trim_start_matches("<!--").trim_end_matches("-->");
    let (key, value) = line.split_once(':')?;
    let key = key.trim_matches([' ', '*', '>', '-']);
    URL_KEYS.iter().any(|it| it.eq_ignore_ascii_case(key)).then(|| address(value, file))?
}

/// Reads `# Title (/docs/a)` and `# [Title](URL)`.
fn url_in_title(line: &str, file: &Url) -> Option<Url> {
    address(line.strip_prefix("# ")?.strip_suffix(')')?.rsplit_once('(')?.1, file)
}

fn address(text: &str, file: &Url) -> Option<Url> {
    let text = text.trim_matches([' ', '*', '"', '\'', '<', '>', '`']);
    let text = text
        .strip_suffix(')')
        .and_then(|it| it.rsplit_once("]("))
        .map_or(text, |(_, target)| target);
    let is_address = (text.starts_with('/') || text.starts_with("http")) && !text.contains(' ');
    gatepost_evidence::web_address(file.join(text).ok().filter(|_| is_address)?.as_str()).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each page as its path and its last word.
    fn pages(text: &str) -> String {
        let file: Url = "https://a.test/llms-full.txt".parse().unwrap();
        let listed =
            ListedLink::all_in("- [One](/1)\n- [Two](/2)\n- [Same](/3)\n- [Same](/4)", &file);
        let brief = |page: EmbeddedPage| {
            let path = page.url.map_or("?".to_owned(), |url| url.path().to_owned());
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
    fn a_citation_starts_no_page() {
        let text = "# A\nSource: /1\n\nWe quote.\nSource: /9\n\n# B\nSource: https://b.test/x\nend";
        assert_eq!(pages(text), "/1 end");
    }

    #[test]
    fn without_marks_only_a_title_that_is_listed_once_gives_a_url() {
        let text = "About\n\n# One\na\n```\n# Two\n```\nb\n# Same\nc\n# Unlisted\nd\n# Two\ne";
        assert_eq!(pages(text), "? About, /1 b, ? c, ? d, /2 e");
    }
}
