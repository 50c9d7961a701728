//! Finds which llms.txt applies to a page. A file covers the URLs below its directory.

use url::Url;

/// The URLs at which the llms.txt for `page` may be, from the most specific to the root.
///
/// ```
/// # use gatepost_llms::{Url, candidates};
/// let page = Url::parse("https://a.test/docs/start")?;
/// let paths: Vec<_> = candidates(&page).iter().map(|url| url.path().to_owned()).collect();
/// assert_eq!(paths, ["/docs/llms.txt", "/llms.txt"]);
/// # Ok::<(), url::ParseError>(())
/// ```
pub fn candidates(page: &Url) -> Vec<Url> {
    let in_directory = |(slash, _)| {
        let mut url = page.clone();
        url.set_path(&format!("{}/llms.txt", &page.path()[..slash]));
        url.set_query(None);
        url.set_fragment(None);
        url
    };
    page.path().rmatch_indices('/').map(in_directory).collect()
}

/// Whether the llms.txt at `file` covers `page`. `/docs/llms.txt` covers `/docs`, on which the
/// format is silent, but not `/docs-old`.
pub fn covers(file: &Url, page: &Url) -> bool {
    let directory = file.path().rsplit_once('/').map_or("", |(directory, _)| directory);
    let below = page.path().strip_prefix(directory);
    file.origin() == page.origin()
        && below.is_some_and(|below| below.is_empty() || below.starts_with('/'))
}

/// The most specific of `files` that covers `page`. Files are never merged.
pub fn covering<'a>(files: impl IntoIterator<Item = &'a Url>, page: &Url) -> Option<&'a Url> {
    files.into_iter().filter(|file| covers(file, page)).max_by_key(|file| file.path().rfind('/'))
}
