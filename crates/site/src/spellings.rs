//! Matches access rules against every spelling of a page: its equivalent URLs, like `/a` and
//! `/a.html`.

use std::collections::BTreeSet;

use gatepost_robots::Pattern;
use url::Url;

use crate::folder::Folder;
use crate::page::{
    DYNAMIC_EXTENSIONS, HTML_EXTENSIONS, encode_path, normalized_path, without_page_suffix,
};

/// Whether one of `patterns` matches `url`, or another URL that gives the same page.
///
/// A Markdown twin is matched through its page. A page is not matched through its twin, so
/// `/*.md$` leaves the HTML alone.
///
/// With a `folder`, the files show which spellings are the same page. Without one, the server's URL
/// mapping is unknown, so every spelling that a common server would accept counts.
pub fn matches_any_spelling<'p>(
    patterns: impl IntoIterator<Item = &'p Pattern>,
    url: &Url,
    folder: Option<&Folder>,
) -> bool {
    let path = normalized_path(url.path());
    let requested = [url.path().to_owned(), encode_path(&path)];
    let files = folder.map(|folder| files_behind(folder, url.path())).unwrap_or_default();
    let mut spellings = spellings_of(&path);
    // A symbolic link or a lenient server may lead to a page of quite another name.
    let other_paths = match folder {
        Some(folder) => Vec::from_iter(files.iter().map(|name| folder.url_path(name))),
        None => vec![leniently_read(url.path())],
    };
    for other in other_paths.iter().map(|it| normalized_path(it)).filter(|it| *it != path) {
        spellings.extend(spellings_of(&other));
    }
    patterns.into_iter().any(|pattern| {
        let matches = |path: &&String| {
            pattern.matches(path)
                || url.query().is_some_and(|query| pattern.matches(&format!("{path}?{query}")))
        };
        if requested.iter().any(|path| matches(&path)) {
            return true;
        }
        // A pattern such as `/*.php$` matches some made-up spelling of every page. So a spelling
        // that is unlikely to exist counts only for a pattern that names it without a wildcard.
        let is_literal = !pattern.as_str().contains('*');
        let matched = Vec::from_iter(spellings.iter().filter(matches));
        let Some(folder) = folder else {
            return matched.iter().any(|path| is_literal || !is_dynamic(path));
        };
        let named = Vec::from_iter(matched.iter().flat_map(|path| files_behind(folder, path)));
        if named.is_empty() {
            is_literal && !matched.is_empty()
        } else {
            // The pattern is only ruled out if the URL resolves to a different file than the
            // pattern does.
            files.is_empty() || named.iter().any(|name| files.contains(name))
        }
    })
}

/// The encoded paths that may give the page at the decoded `path`. If `path` is a twin, the page's
/// other twins are included.
fn spellings_of(path: &str) -> Vec<String> {
    let page_of_twin = path.trim_end_matches('/').strip_suffix(".md");
    let stem = encode_path(without_page_suffix(page_of_twin.unwrap_or(path)));
    let mut spellings = vec![format!("{stem}/")];
    // The home page has an empty stem, and no name but `index`.
    for name in [format!("{stem}/index"), stem].iter().filter(|name| !name.is_empty()) {
        for extension in [""].iter().chain(&HTML_EXTENSIONS).chain(&DYNAMIC_EXTENSIONS) {
            spellings.push(format!("{name}{extension}"));
            spellings.extend(page_of_twin.map(|_| format!("{name}{extension}.md")));
        }
    }
    spellings
}

/// Express and IIS ignore the case of a path, and Java servers ignore `;name=value` in a segment.
fn leniently_read(url_path: &str) -> String {
    let segments = url_path.split('/').map(|it| it.split_once(';').map_or(it, |(name, _)| name));
    encode_path(&normalized_path(&Vec::from_iter(segments).join("/")).to_lowercase())
}

fn is_dynamic(path: &str) -> bool {
    DYNAMIC_EXTENSIONS.iter().any(|extension| path.trim_end_matches(".md").ends_with(extension))
}

/// The names of the files whose content `url_path` gives: its own, and for a twin its page's.
fn files_behind(folder: &Folder, url_path: &str) -> Vec<String> {
    let real_name = |path: &str| Some(folder.resolve(path)?.file.real_name);
    let mut names = Vec::from_iter(real_name(url_path));
    // The file may be a symbolic link to another page's twin.
    let own_path = names.first().map(|name| folder.url_path(name));
    let paths =
        BTreeSet::from_iter(own_path.into_iter().chain([encode_path(&normalized_path(url_path))]));
    for page in paths.iter().filter_map(|path| path.strip_suffix(".md")) {
        let suffixes = ["", "/"].iter().chain(&HTML_EXTENSIONS);
        names.extend(suffixes.filter_map(|suffix| real_name(&format!("{page}{suffix}"))));
    }
    names
}
