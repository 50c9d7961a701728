//! A page's twin is its Markdown copy, at a URL made from the page's own.

use url::Url;

/// The URLs at which the Markdown copy ("twin") of `page` may be: with `.md` appended, then with
/// the extension replaced.
///
/// | Page | Twins |
/// |---|---|
/// | `/a/page.html` | `/a/page.html.md`, `/a/page.md` |
/// | `/a/` | `/a/index.html.md`, `/a/index.md` |
/// | `/a/page` | `/a/page.md` |
///
/// A URL that ends in `.md` has none.
pub fn twins(page: &Url) -> Vec<Url> {
    let path = page.path();
    let paths = match without_page_extension(path) {
        _ if path.ends_with(".md") => vec![],
        _ if path.ends_with('/') => vec![format!("{path}index.html.md"), format!("{path}index.md")],
        Some(stem) => vec![format!("{path}.md"), format!("{stem}.md")],
        None => vec![format!("{path}.md")],
    };
    with_paths(page, paths)
}

/// The pages that the Markdown file at `twin` could be a copy of. There are none unless it ends in `.md`.
pub fn pages_of_twin(twin: &Url) -> Vec<Url> {
    let Some(stem) = twin.path().strip_suffix(".md") else { return Vec::new() };
    let directory = stem.strip_suffix("/index.html").or_else(|| stem.strip_suffix("/index"));
    let paths = match directory {
        Some(directory) => vec![format!("{directory}/")],
        None if without_page_extension(stem).is_some() => vec![stem.to_owned()],
        None => vec![stem.to_owned(), format!("{stem}.html")],
    };
    with_paths(twin, paths)
}

/// Strips only the extensions that pages have, since in `/v1.2` the dot is part of the name.
fn without_page_extension(path: &str) -> Option<&str> {
    let (stem, extension) = path.rsplit_once('.')?;
    let known = ["html", "htm", "xhtml", "shtml", "php", "asp", "aspx", "jsp"];
    known.contains(&extension).then_some(stem)
}

fn with_paths(url: &Url, paths: Vec<String>) -> Vec<Url> {
    let with_path = |path: String| {
        let mut url = url.clone();
        url.set_path(&path);
        url.set_fragment(None);
        url
    };
    paths.into_iter().map(with_path).collect()
}
