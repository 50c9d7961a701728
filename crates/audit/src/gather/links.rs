//! Visits every URL that the two files name, and then those that the pages announce.

use std::collections::HashSet;

use futures_util::stream::{self, StreamExt};
use gatepost_llms::{pages_of_twin, twins};
use url::Url;

use super::link_checker::LinkChecker;
use crate::error::CheckError;
use crate::evidence::{Evidence, without_fragment};
use crate::visit::LinkCheck;

/// Thirty times the longest real llms.txt that we have seen.
const MAX_URLS: usize = 50_000;
/// Visits in hand. Far more than are under way, so that a slow host does not hold up the others.
const LOOK_AHEAD: usize = 512;

pub(super) async fn visit_all(
    checker: &LinkChecker,
    evidence: &mut Evidence<'_>,
) -> Result<(), CheckError> {
    let links =
        distinct(evidence.llms.iter().flat_map(|llms| llms.web_links().map(|(_, url)| url)));
    let sitemaps =
        evidence.present_robots().into_iter().flat_map(|robots| robots.policy.sitemaps());
    let sitemaps = distinct(
        sitemaps
            .filter_map(|value| Url::parse(&value).ok())
            .filter(|url| matches!(url.scheme(), "http" | "https")),
    );
    if links.len() + sitemaps.len() > MAX_URLS {
        return Err(CheckError::TooManyLinks {
            found: links.len() + sitemaps.len(),
            limit: MAX_URLS,
        });
    }
    visit_new(checker, evidence, links.iter().chain(&sitemaps).cloned().collect()).await;

    let own_pages = evidence.visits.values().filter(|visit| evidence.site.owns(&visit.final_url));
    let announced = own_pages
        .flat_map(|visit| visit.relations.twins.iter().chain(&visit.relations.llms_txt))
        .cloned()
        .collect();
    visit_new(checker, evidence, announced).await;

    let seen = &*evidence;
    let alternative = async |url: Url| Some((find_alternative(checker, seen, &url).await?, url));
    let found: Vec<_> =
        stream::iter(links).map(alternative).buffer_unordered(LOOK_AHEAD).collect().await;
    for (alternative, url) in found.into_iter().flatten() {
        evidence.visits.entry(url).and_modify(|visit| visit.alternative = Some(alternative));
    }
    Ok(())
}

fn distinct(urls: impl IntoIterator<Item = Url>) -> Vec<Url> {
    let mut seen = HashSet::new();
    urls.into_iter()
        .map(|url| without_fragment(&url))
        .filter(|url| seen.insert(url.clone()))
        .collect()
}

async fn visit_new(checker: &LinkChecker, evidence: &mut Evidence<'_>, urls: Vec<Url>) {
    let mut new = distinct(urls);
    new.retain(|url| !evidence.visits.contains_key(url));
    new.truncate(MAX_URLS);
    let mut visits = stream::iter(new)
        .map(async |url| (checker.visit(&url).await, url))
        .buffer_unordered(LOOK_AHEAD);
    while let Some((visit, url)) = visits.next().await {
        evidence.visits.insert(url, visit);
    }
}

/// An HTML page's twin, or a working form of a dead link. Only the owner's site is guessed at.
async fn find_alternative(
    checker: &LinkChecker,
    evidence: &Evidence<'_>,
    url: &Url,
) -> Option<Url> {
    let visit = evidence.visits.get(url)?;
    let is_markdown = |visit: &LinkCheck| visit.is_fine() && !visit.is_html();
    if visit.why_dead().is_some() && evidence.site.owns(url) {
        return checker.first_working(other_forms(url), |visit| visit.hops.is_empty()).await;
    }
    if !visit.is_fine() || !visit.is_html() || !evidence.site.owns(&visit.final_url) {
        return None;
    }
    let announced = visit
        .relations
        .twins
        .iter()
        .find(|twin| evidence.visits.get(&without_fragment(twin)).is_some_and(is_markdown));
    match announced {
        Some(twin) => Some(twin.clone()),
        None => checker.first_working(twin_guesses(&visit.final_url), is_markdown).await,
    }
}

/// The forms that the format defines and, for `/a/`, the `/a.md` that many generators write.
fn twin_guesses(page: &Url) -> Vec<Url> {
    let mut guesses = twins(page);
    guesses.extend(
        with_other_slash(page).filter(|_| page.path().ends_with('/')).iter().flat_map(twins),
    );
    guesses
}

/// The same in lower case, the other twins of its page, then the page itself.
fn other_forms(dead: &Url) -> Vec<Url> {
    let mut pages = pages_of_twin(dead);
    if pages.is_empty() {
        pages.push(dead.clone());
    }
    let pages: Vec<Url> = pages
        .iter()
        .flat_map(|page| [Some(page.clone()), with_other_slash(page)])
        .flatten()
        .collect();
    let mut in_lower_case = dead.clone();
    in_lower_case.set_path(&dead.path().to_lowercase());
    let is_escaped = dead.path().contains('%');
    distinct(
        (!is_escaped)
            .then_some(in_lower_case)
            .into_iter()
            .chain(pages.iter().flat_map(twins))
            .chain(pages.iter().cloned())
            .filter(|form| form != dead && form.path() != "/"),
    )
}

fn with_other_slash(page: &Url) -> Option<Url> {
    let mut other = page.clone();
    match page.path().strip_suffix('/') {
        Some("") => return None,
        Some(stem) => other.set_path(stem),
        None if page.path().rsplit('/').next()?.contains('.') => return None,
        None => other.set_path(&format!("{}/", page.path())),
    }
    Some(other)
}
