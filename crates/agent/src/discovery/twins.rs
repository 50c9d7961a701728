//! Makes a page and its Markdown twin count as one, and be closed as one.

use gatepost_llms::pages_of_twin;
use gatepost_polite::Rules;
use gatepost_robots::Use;
use gatepost_site::page_key;
use url::Url;

use crate::error::Error;

/// A key that all the URLs of a page share, its twin's included. The query is ignored.
pub(crate) fn identity(url: &Url) -> String {
    page_key(pages_of_twin(url).first().unwrap_or(url))
}

/// `url` and, if it is a twin, each URL that its page may have.
pub(crate) fn spellings(url: &Url) -> Vec<Url> {
    let mut pages = pages_of_twin(url);
    let as_directories =
        pages.first().filter(|it| !it.path().ends_with('/')).map(gatepost_site::as_directory);
    pages.extend(as_directories);
    [url.clone()].into_iter().chain(pages).collect()
}

/// Fails if robots.txt closes `url`, or the page that it is the twin of. A rule that allows `.md`
/// files by name shows that the owner means twins to be read though their pages are not.
pub(crate) fn check_page_and_twin(
    rules: &Rules,
    agent: &str,
    url: &Url,
    purpose: Option<Use>,
) -> Result<(), Error> {
    let rule = rules.robots.decide(agent, url.as_str()).rule();
    let is_allowed_by_name = rule.is_some_and(|rule| rule.pattern().contains(".md"));
    let urls = if is_allowed_by_name { vec![url.clone()] } else { spellings(url) };
    let checked = urls.iter().try_for_each(|url| rules.check(agent, url, purpose).map(drop));
    checked.map_err(|denied| Error::denied(*denied, agent))
}
