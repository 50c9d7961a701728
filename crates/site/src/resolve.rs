//! Which file of a static site answers a URL, and which URL a file is published at.
//!
//! A file's *name* is its path below the site's folder, with `/` between the parts.

use percent_encoding::percent_decode_str;
use url::Url;

use crate::page::{HTML_EXTENSIONS, encode_path};

/// How a static host answers a URL that exists.
#[derive(Clone, Debug, Eq, PartialEq)]
pub struct Resolved<File> {
    pub file: File,
    /// The URL names a directory without its final slash. A host redirects to the URL with the
    /// slash, so that the relative links of the index page work.
    pub needs_slash: bool,
}

/// Finds the file that answers `url_path`, a percent-encoded path below the site's root.
/// `find_file` is given names to try, and returns the file if it exists.
///
/// | Path | Names tried |
/// |---|---|
/// | `/a/` | `a/index.html`, `a/index.htm` |
/// | `/a` | `a`, `a.html`, and then as for `/a/` |
///
/// `/a/` does not find `a.html`: many hosts answer 404, and on the others the page's relative
/// links would break. No name that leaves the folder or holds a dotfile is ever tried.
pub fn resolve<File>(
    url_path: &str,
    find_file: impl Fn(&str) -> Option<File>,
) -> Option<Resolved<File>> {
    if let Some(file) = resolve_without_redirect(url_path, &find_file) {
        return Some(Resolved { file, needs_slash: false });
    }
    let file = resolve_without_redirect(&format!("{url_path}/"), &find_file)?;
    Some(Resolved { file, needs_slash: true })
}

pub(crate) fn resolve_without_redirect<File>(
    url_path: &str,
    find_file: impl Fn(&str) -> Option<File>,
) -> Option<File> {
    let path = percent_decode_str(url_path).decode_utf8().ok()?;
    let name = Vec::from_iter(path.split('/').filter(|part| !matches!(*part, "" | "."))).join("/");
    let is_directory = name.is_empty() || path.ends_with('/');
    let suffixes = if is_directory { ["/index.html", "/index.htm"] } else { ["", ".html"] };
    suffixes.into_iter().find_map(|suffix| {
        let name = format!("{name}{suffix}");
        let name = name.trim_start_matches('/');
        (is_published(name) && !name.contains(['\\', '\0'])).then(|| find_file(name))?
    })
}

/// Dotfiles, such as `.git` and `.env`, are private, and so is the site's policy. `.well-known` at
/// the root is not (RFC 8615).
pub(crate) fn is_published(name: &str) -> bool {
    !has_private_segment(name.split('/'))
}

fn has_private_segment<'p>(segments: impl Iterator<Item = &'p str>) -> bool {
    segments.enumerate().any(|(depth, segment)| match depth {
        0 if segment == ".well-known" => false,
        0 if segment.eq_ignore_ascii_case("gatepost.toml") => true,
        _ => segment.starts_with('.'),
    })
}

/// Whether some server could take `url_path` for a file that is private. Windows takes `\` for `/`,
/// and Java servers ignore `;name=value`.
pub fn is_private_path(url_path: &str) -> bool {
    let path = percent_decode_str(url_path).decode_utf8_lossy();
    let parts = path.split(['/', '\\']).filter_map(|part| part.split(';').next());
    has_private_segment(parts.filter(|part| !matches!(*part, "" | ".")))
}

pub fn is_html_file(name: &str) -> bool {
    HTML_EXTENSIONS.iter().any(|extension| name.ends_with(extension))
}

/// `a/` for `a/index.html`, and an empty name for `index.html`. An `index.htm` gives `None`,
/// because not every host serves it at its directory's URL.
pub fn directory_of_index(name: &str) -> Option<&str> {
    name.strip_suffix("index.html").filter(|rest| rest.is_empty() || rest.ends_with('/'))
}

/// The URL of a file in a folder that is published at `base`, whose path ends in a slash.
pub fn url_of_file(base: &Url, name: &str) -> Url {
    let mut url = base.clone();
    url.set_path(&format!("{}{}", base.path(), encode_path(name)));
    url
}

/// The URL of a page. That of an index page is its directory's.
pub fn url_of_page(base: &Url, name: &str) -> Url {
    url_of_file(base, directory_of_index(name).unwrap_or(name))
}

/// `url` with a final slash and no query, so that names can be appended to it.
pub fn as_directory(url: &Url) -> Url {
    let mut directory = url.clone();
    directory.set_path(&format!("{}/", url.path().trim_end_matches('/')));
    directory.set_query(None);
    directory
}
