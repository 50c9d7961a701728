//! Finds the lines of an llms-full.txt that state a page's URL. Each generator writes them in its own way.

use url::Url;

/// The names under which generators state a page's URL, in a line like `Source: URL`.
const URL_KEYS: [&str; 9] =
    ["canonical", "html", "page", "path", "permalink", "source", "source url", "source_url", "url"];
/// How many lines of metadata may stand between the start of a page and its URL.
const MAX_METADATA_LINES: usize = 12;

/// A stated URL, and the start of the page that it would be the URL of.
pub(super) struct Marker {
    pub start: usize,
    pub url: Url,
    /// How it is written. A generator keeps to one style, so a line in another is part of a page's text.
    pub style: String,
    /// Whether it is in fenced code, as an example would be, or follows a fence that was left open.
    pub is_fenced: bool,
}

pub(super) fn markers(text: &str, file: &Url) -> Vec<Marker> {
    let (mut markers, mut offset, mut is_fenced) = (Vec::new(), 0, false);
    let mut opening = None;
    for whole_line in text.split_inclusive('\n') {
        let line = whole_line.trim();
        is_fenced ^= line.starts_with("```");
        opening = Opening::after_line(opening, line, offset).or((offset == 0).then_some(Opening {
            start: 0,
            lines: 0,
            has_title: false,
        }));
        let stated =
            url_in_title(line, file).map(|url| ("", url)).or_else(|| stated_url(line, file));
        if let Some((key, url)) = stated
            && let Some(Opening { start, has_title, .. }) = opening.take()
        {
            let title = text[start..offset + whole_line.len()]
                .lines()
                .rfind(|it| has_title && it.trim_start().starts_with('#'));
            let style = format!(
                "{} {key}",
                title.and_then(|it| it.split_whitespace().next()).unwrap_or_default()
            );
            markers.push(Marker { start, url, style, is_fenced: std::mem::take(&mut is_fenced) });
        }
        offset += whole_line.len();
    }
    markers
}

/// A page's text without the rules around it, and without the line that states its URL.
pub fn without_markers(page: &str, file: &Url) -> String {
    let mut lines = page.split_inclusive('\n');
    let top = Vec::from_iter(lines.by_ref().take(MAX_METADATA_LINES));
    let marker = top.iter().position(|line| stated_url(line.trim(), file).is_some());
    let is_kept = |(nth, line): &(usize, &&str)| {
        Some(*nth) != marker
            && !(is_separator(line.trim()) && marker.is_some_and(|it| *nth <= it + 1))
    };
    top.iter().enumerate().filter(is_kept).map(|(_, line)| *line).chain(lines).collect()
}

/// Lines that could be the top of a page: a rule or front matter, a title, and metadata.
#[derive(Clone, Copy)]
struct Opening {
    start: usize,
    lines: usize,
    has_title: bool,
}

impl Opening {
    /// The opening that `line`, at `offset`, continues or begins.
    fn after_line(before: Option<Self>, line: &str, offset: usize) -> Option<Self> {
        let is_title = line.starts_with("# ") || line.starts_with("## ");
        let is_rule = is_separator(line) || line.starts_with("<!--");
        let continued =
            |it: Self| Self { lines: it.lines + 1, has_title: it.has_title || is_title, ..it };
        match before.filter(|it| it.lines < MAX_METADATA_LINES) {
            before if line.is_empty() => before,
            Some(before) if (is_title || is_rule) && !before.has_title => Some(continued(before)),
            _ if is_title || is_rule => Some(Self { start: offset, lines: 1, has_title: is_title }),
            before => before.filter(|_| is_metadata(line)).map(continued),
        }
    }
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

/// Reads `Source: URL`, `url: '/a.md'`, `**URL:** <URL>` and `<!-- Source: URL -->`, and gives the key as it is written.
fn stated_url<'l>(line: &'l str, file: &Url) -> Option<(&'l str, Url)> {
    let line = line.trim_start_matches("<!--").trim_end_matches("-->");
    let (key, value) = line.split_once(':')?;
    let name = key.trim_matches([' ', '*', '>', '-']);
    URL_KEYS
        .iter()
        .any(|it| it.eq_ignore_ascii_case(name))
        .then(|| Some((key, address(value, file)?)))?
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
