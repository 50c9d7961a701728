//! Which URLs are one page. Servers give one page for `/a`, `/a/`, `/a.html` and `/a/index.html`.

use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};
use url::Url;

pub(crate) const HTML_EXTENSIONS: [&str; 2] = [".html", ".htm"];
/// Extensions of pages that a server makes or assembles for each request.
pub(crate) const DYNAMIC_EXTENSIONS: [&str; 6] =
    [".php", ".asp", ".aspx", ".jsp", ".shtml", ".xhtml"];

/// The decoded path that all URLs of a page share: `/a` for `/a/`, `/a.html` and `/%61/index.html`.
/// For the home page it is empty.
pub fn page_path(url: &Url) -> String {
    without_page_suffix(&normalized_path(url.path())).to_owned()
}

/// A key for maps of pages: the host and port, then the [`page_path`]. The query is ignored.
pub fn page_key(url: &Url) -> String {
    format!("{}{}", url.authority(), page_path(url))
}

/// Like [`page_key`], and a page's Markdown twin has that page's key too.
pub fn page_or_twin_key(url: &Url) -> String {
    page_key(gatepost_llms::pages_of_twin(url).first().unwrap_or(url))
}

/// Whether two URLs name one page, query included. Scheme, port and `www.` are ignored, because a
/// site behind a proxy often gets those wrong when it names its own pages.
pub fn is_same_page(one: &Url, other: &Url) -> bool {
    let [one_host, other_host] =
        [one, other].map(|url| url.host_str().unwrap_or_default().trim_start_matches("www."));
    one_host == other_host && one.query() == other.query() && page_path(one) == page_path(other)
}

/// Whether `url` is the home page of its host, or that page's Markdown twin.
pub fn is_home_page(url: &Url) -> bool {
    let path = normalized_path(url.path());
    without_page_suffix(path.strip_suffix(".md").unwrap_or(&path)).is_empty()
}

/// `url` with its path as a file server reads it: `//%61/x%2F..%2Fb` becomes `/a/b`.
/// Returns `None` for a path with no escape, backslash or empty segment, which is already so.
pub fn normalized_url(url: &Url) -> Option<Url> {
    let path = url.path();
    (path.contains(['%', '\\']) || path.contains("//")).then(|| {
        let mut normalized = url.clone();
        normalized.set_path(&encode_path(&normalized_path(path)));
        normalized
    })
}

/// Decodes a URL's path, and then resolves its empty and dot segments. A final slash is kept.
pub(crate) fn normalized_path(url_path: &str) -> String {
    let decoded = percent_decode_str(url_path).decode_utf8_lossy();
    let (mut normalized, mut is_directory) = (String::with_capacity(decoded.len()), true);
    for segment in decoded.split(['/', '\\']) {
        is_directory = matches!(segment, "" | "." | "..");
        if segment == ".." {
            normalized.truncate(normalized.rfind('/').unwrap_or(0));
        } else if !is_directory {
            normalized.extend(["/", segment]);
        }
    }
    normalized.extend(is_directory.then_some('/'));
    normalized
}

/// Removes a final slash, a page's extension and `/index` from a decoded path.
pub(crate) fn without_page_suffix(path: &str) -> &str {
    let path = path.trim_end_matches('/');
    let mut extensions = HTML_EXTENSIONS.iter().chain(&DYNAMIC_EXTENSIONS);
    let stem = extensions.find_map(|extension| path.strip_suffix(extension)).unwrap_or(path);
    stem.strip_suffix("/index").unwrap_or(stem)
}

/// Percent-encodes a decoded path, as a browser would send it.
pub(crate) fn encode_path(path: &str) -> String {
    const URL_SYNTAX: &AsciiSet = &CONTROLS.add(b'%').add(b'?').add(b'#').add(b'\\').add(b' ');
    const SPECIAL: &AsciiSet =
        &URL_SYNTAX.add(b'"').add(b'<').add(b'>').add(b'`').add(b'{').add(b'}');
    utf8_percent_encode(path, SPECIAL).to_string()
}
