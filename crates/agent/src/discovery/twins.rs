//! Makes a page and its Markdown twin count as one, and be closed as one.

use gatepost_llms::pages_of_twin;
use gatepost_polite::Rules;
use gatepost_robots::Use;
use url::Url;

use crate::error::{Error, ErrorKind};
use crate::fetch::{Fetcher, SiteFileLookup};
use crate::options::{FetchOptions, Prefer};
use crate::refusal::RefusalKind;
use crate::terms::Terms;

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

/// Fails if the page that `twin` is a copy of is closed to `purpose` by its own headers or markup,
/// which takes a request for that page. Returns the page's terms, if there is such a page.
pub(crate) async fn check_page_of_twin(
    fetcher: &Fetcher,
    twin: &Url,
    purpose: Option<Use>,
) -> Result<Option<Terms>, Error> {
    let options = FetchOptions { purpose, prefer: Some(Prefer::Html), ..FetchOptions::default() };
    for page in spellings(twin).into_iter().skip(1).filter(|_| purpose.is_some()) {
        match fetcher.page(page, options.clone(), SiteFileLookup::OnlyTerms).await {
            Ok(page) if !page.is_missing() => return Ok(Some(page.terms)),
            Err(Error::Refused(refusal)) if refusal.kind == RefusalKind::Disallowed => {}
            Err(error) if !matches!(error.kind(), ErrorKind::NotFound | ErrorKind::Blocked) => {
                return Err(error);
            }
            _ => {}
        }
    }
    Ok(None)
}
