//! Chooses the URLs at which to look for a page's llms.txt, and resolves that file's links.

use gatepost_llms::LlmsTxt;
use url::Url;

const NEAREST_DIRECTORIES: usize = 4;

/// Looks in the page's nearest directories, then in its top directory, and last at the root.
pub fn llms_txt_urls(page: &Url) -> Vec<Url> {
    let mut candidates = gatepost_llms::candidates(page);
    let top_two = candidates.len().saturating_sub(2);
    candidates.drain(NEAREST_DIRECTORIES.min(top_two)..top_two);
    candidates
}

/// Adds a final slash if the last segment has no extension, since a user who types `/docs` means `/docs/`.
pub fn guess_directory(typed: &Url) -> Url {
    let (mut url, name) = (typed.clone(), typed.path().rsplit('/').next().unwrap_or_default());
    if !name.is_empty() && !name.contains('.') {
        url.set_path(&format!("{}/", typed.path()));
    }
    url
}

/// Resolves the links of the llms.txt at `url`, in order, until they take more than `max_bytes`.
/// Without that limit, a long base URL repeated in many short links would take gigabytes.
pub fn resolve_links(
    file: &LlmsTxt,
    url: &Url,
    max_bytes: usize,
) -> Vec<Result<Url, url::ParseError>> {
    let targets = file.links().map(|link| file.resolve(link, url));
    let within_limit = targets.scan(max_bytes, |bytes_left, target| {
        let bytes = size_of::<Url>() + target.as_ref().map_or(0, |url| url.as_str().len());
        *bytes_left = bytes_left.checked_sub(bytes)?;
        Some(target)
    });
    within_limit.collect()
}

#[test]
fn a_deep_page_keeps_its_top_directory() {
    let places = llms_txt_urls(&guess_directory(&"https://a.test/1/2/3/4/5/6/7".parse().unwrap()));
    let depths = Vec::from_iter(places.iter().map(|url| url.path().matches('/').count() - 1));
    assert_eq!(depths, [7, 6, 5, 4, 1, 0]);
}
