//! Checks every URL in robots.txt and llms.txt, and then the link relations of the site's own
//! pages.

use std::collections::HashSet;

use futures_util::stream::{self, StreamExt};
use gatepost_evidence::{FileKind, Probe, Request};
use gatepost_llms::{pages_of_twin, twins};
use url::Url;

use super::link_checker::LinkChecker;
use super::sample;
use crate::error::CheckError;
use crate::evidence::{Evidence, FetchedFile, LlmsFile, parse_http_url, without_fragment};
use crate::url_check::{UrlCheck, is_markdown_url};

/// The limit on URLs to check. It is thirty times as many as the longest real llms.txt that we have
/// seen.
const MAX_URLS: usize = 50_000;
/// How many checks are started at once. Most wait for a permit. The limit is high so that a slow
/// host does not block the other hosts.
const MAX_PENDING: usize = 512;
/// The limits on the indexes that llms.txt links to, which are in memory at once.
const MAX_INDEXES: usize = 5000;
const MAX_INDEX_BYTES: usize = 32 << 20;
const MAX_INDEXES_BYTES: usize = 128 << 20;
/// On a live site, this many of those indexes' links are checked for each of `--max-pages`.
const LINKS_PER_PAGE: usize = 4;

pub(super) async fn check_all(
    checker: &LinkChecker<'_>,
    evidence: &mut Evidence<'_>,
) -> Result<(), CheckError> {
    // A live site's target page has been fetched already.
    if let Some(page) = evidence.page.as_ref().filter(|_| !evidence.site.is_live) {
        evidence.checked_urls.insert(page.clone(), checker.check(page).await);
    }
    let mut links =
        distinct(evidence.llms.iter().flat_map(|it| it.web_links().map(|(_, url)| url)));
    let sitemaps = evidence.present_robots().into_iter().flat_map(|it| it.policy.sitemaps());
    let sitemaps = distinct(sitemaps.filter_map(|value| parse_http_url(&value)));
    let found = links.len() + sitemaps.len();
    if found > MAX_URLS {
        return Err(CheckError::TooManyLinks { found, limit: MAX_URLS });
    }
    check_new(checker, evidence, [links.clone(), sitemaps].concat()).await;
    if !checker.settings.is_shallow {
        links.extend(check_linked_indexes(checker, evidence).await?);
    }

    let own_pages = evidence.checked_urls.values().filter(|it| evidence.site.owns(&it.final_url));
    let declared = own_pages.flat_map(|it| it.relations.twins.iter().chain(&it.relations.llms_txt));
    let declared = declared.cloned().collect();
    check_new(checker, evidence, declared).await;

    let seen = &*evidence;
    let find = async |url: Url| Some((find_suggested_url(checker, seen, &url).await?, url));
    let found: Vec<_> =
        stream::iter(distinct(links)).map(find).buffer_unordered(MAX_PENDING).collect().await;
    let found = Vec::from_iter(found.into_iter().flatten());
    if !checker.settings.is_shallow {
        check_new(
            checker,
            evidence,
            found.iter().map(|(it, _)| it.clone()).filter(is_markdown_url).collect(),
        )
        .await;
    }
    for (suggested_url, url) in found {
        evidence.checked_urls.entry(url).and_modify(|it| it.suggested_url = Some(suggested_url));
    }
    Ok(())
}

/// Reads the indexes that the checked links lead to, and the indexes that those lead to. Then it
/// checks their links, and returns the ones that it checked.
async fn check_linked_indexes(
    checker: &LinkChecker<'_>,
    evidence: &mut Evidence<'_>,
) -> Result<Vec<Url>, CheckError> {
    let mut seen = HashSet::<Url>::from_iter(
        evidence.llms.iter().map(|it| it.file.exchange().final_url().clone()),
    );
    let (mut links, mut bytes) = (Vec::new(), 0);
    let mut named = Vec::from_iter(evidence.links().map(|link| link.url));
    while !named.is_empty() {
        let checked = named.iter().filter_map(|url| evidence.check_of(url));
        let found = checked.filter(|it| it.is_index && seen.insert(it.final_url.clone()));
        let found = Vec::from_iter(found.map(|it| it.final_url.clone()));
        let room = checker.limit(1).min(MAX_INDEXES) - evidence.linked_indexes.len();
        named.clear();
        for url in sample::take(found, room, "linked indexes", evidence) {
            if bytes > MAX_INDEXES_BYTES {
                evidence.sampled.push("the first 128 MiB of the linked indexes".to_owned());
                named.clear();
                break;
            }
            let probe = Probe::new(
                FileKind::Llms,
                checker.fetch(Request::get(url.clone(), MAX_INDEX_BYTES)).await,
            );
            let mut index = LlmsFile::linked_index(FetchedFile::new(
                probe,
                &evidence.site,
                checker.path_of(&url),
            ))?;
            index.redirect_to_preview(&evidence.site);
            bytes += index.file.decoded.text.len();
            for (_, url) in index.web_links() {
                let may_be_index = evidence.site.owns(&url) && url.path().contains("llms");
                named.extend(may_be_index.then(|| url.clone()));
                links.push(url);
            }
            evidence.linked_indexes.push(index);
        }
        named.truncate(checker.limit(1));
        check_new(checker, evidence, named.clone()).await;
    }
    let (known, new): (Vec<_>, Vec<_>) =
        distinct(links).into_iter().partition(|url| evidence.check_of(url).is_some());
    let limit = checker.limit(LINKS_PER_PAGE).min(MAX_URLS);
    let new = sample::take(new, limit, "further links in the linked indexes", evidence);
    check_new(checker, evidence, new.clone()).await;
    Ok([known, new].concat())
}

/// Strips fragments, and drops the URLs that are then repeats.
pub(super) fn distinct(urls: impl IntoIterator<Item = Url>) -> Vec<Url> {
    let mut seen = HashSet::new();
    let urls = urls.into_iter().map(|url| without_fragment(&url));
    urls.filter(|url| seen.insert(url.clone())).collect()
}

pub(super) async fn check_new(
    checker: &LinkChecker<'_>,
    evidence: &mut Evidence<'_>,
    urls: Vec<Url>,
) {
    let (ignored, mut new): (Vec<_>, Vec<_>) =
        distinct(urls.iter().map(|url| evidence.site.to_preview(url)))
            .into_iter()
            .partition(|url| checker.is_ignored(url));
    evidence.ignored_urls.extend(ignored);
    new.retain(|url| !evidence.checked_urls.contains_key(url));
    new.truncate(MAX_URLS);
    let check = async |url| (checker.check(&url).await, url);
    let mut checks = stream::iter(new).map(check).buffer_unordered(MAX_PENDING);
    while let Some((checked, url)) = checks.next().await {
        evidence.checked_urls.insert(url, checked);
    }
}

/// The URLs at which the page of a twin may be, the likeliest first.
pub(super) fn page_guesses(twin: &Url) -> Vec<Url> {
    let pages = pages_of_twin(twin);
    let with_slash =
        pages.iter().filter(|page| !page.path().ends_with('/')).filter_map(with_other_slash);
    pages.iter().cloned().chain(with_slash).collect()
}

/// Looks for an HTML page's Markdown twin, or for a working form of a dead link. URLs are only
/// guessed on the audited site.
async fn find_suggested_url(
    checker: &LinkChecker<'_>,
    evidence: &Evidence<'_>,
    url: &Url,
) -> Option<Url> {
    let checked = evidence.checked_urls.get(url)?;
    if checked.why_dead().is_some() && evidence.site.owns(url) {
        return checker.first_working(url_variants(url), |guess| guess.hops.is_empty()).await;
    }
    if !checked.is_working() || !checked.is_html() || !evidence.site.owns(&checked.final_url) {
        return None;
    }
    let is_markdown = |twin: &UrlCheck| twin.is_working() && !twin.is_html();
    let mut declared = checked.relations.twins.iter();
    match declared.find(|twin| evidence.check_of(twin).is_some_and(is_markdown)) {
        Some(twin) => Some(evidence.site.to_preview(twin)),
        None => checker.first_working(twin_guesses(&checked.final_url), is_markdown).await,
    }
}

/// The twin URLs that llms.txt defines and, for `/a/`, the `/a.md` that many generators write.
fn twin_guesses(page: &Url) -> Vec<Url> {
    let without_slash = with_other_slash(page).filter(|_| page.path().ends_with('/'));
    [page].into_iter().chain(&without_slash).flat_map(twins).collect()
}

/// The URLs to try for a dead one: its lower-case form, its page's other twins, then the page.
fn url_variants(dead: &Url) -> Vec<Url> {
    let mut pages = pages_of_twin(dead);
    if pages.is_empty() {
        pages.push(dead.clone());
    }
    let both_slashes = |page: &Url| [Some(page.clone()), with_other_slash(page)];
    let pages: Vec<Url> = pages.iter().flat_map(both_slashes).flatten().collect();
    let mut in_lower_case = dead.clone();
    if !dead.path().contains('%') {
        in_lower_case.set_path(&dead.path().to_lowercase());
    }
    let forms = [vec![in_lower_case], pages.iter().flat_map(twins).collect(), pages].concat();
    distinct(forms.into_iter().filter(|form| form != dead && form.path() != "/"))
}

/// Adds or removes the trailing slash. The root and a name with an extension have no other form.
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
