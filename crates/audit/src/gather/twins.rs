//! Fetches twins together with their pages, compares them, and checks the links in the twins.

use std::collections::HashSet;

use futures_util::stream::{self, StreamExt};
use gatepost_evidence::{BodyEnd, BodyFormat, Content, Request, Response};
use gatepost_page::MAX_HTML_BYTES;
use gatepost_polite::run_blocking;
use gatepost_site::page_key;
use url::Url;

use super::link_checker::LinkChecker;
use super::links::{check_new, distinct, page_guesses};
use super::sample;
use crate::evidence::{Evidence, is_http};
use crate::twins::{MAX_TWIN_BYTES, TwinComparison};

/// If none of this many twins has a page, the site is taken to publish Markdown alone.
const TRIAL_TWINS: usize = 10;

struct Pair {
    twin: Url,
    /// The URLs at which its page may be.
    pages: Vec<Url>,
}

pub(super) async fn compare_all(checker: &LinkChecker<'_>, evidence: &mut Evidence<'_>) {
    let (pairs, notes) = (pairs(evidence), evidence.sampled.len());
    let pairs =
        sample::take(pairs, checker.limit(1), "twins, to compare with their pages", evidence);
    let step = pairs.len().div_ceil(TRIAL_TWINS).max(1);
    let (trial, rest): (Vec<_>, Vec<_>) = (0..pairs.len()).partition(|nth| nth % step == 0);
    let mut comparisons = Vec::new();
    for (batch, is_trial) in [(trial, true), (rest, false)] {
        if !is_trial && comparisons.is_empty() && evidence.site.is_live && !batch.is_empty() {
            evidence.sampled.truncate(notes);
            evidence.sampled.push(format!(
                "{} twins, none of which has an HTML page to compare with",
                pairs.len() - batch.len()
            ));
            break;
        }
        let compared = stream::iter(batch)
            .map(async |nth: usize| Some((nth, compare(checker, &pairs[nth]).await?)));
        let compared: Vec<_> =
            compared.buffer_unordered(checker.settings.concurrency.get().into()).collect().await;
        comparisons.extend(compared.into_iter().flatten());
    }
    comparisons.sort_by_key(|(nth, _)| *nth);
    evidence.twin_comparisons = comparisons.into_iter().map(|(_, comparison)| comparison).collect();

    let site = &evidence.site;
    for comparison in &mut evidence.twin_comparisons {
        comparison.links.retain(|(url, _)| is_http(url) && site.owns(&site.to_preview(url)));
    }
    let links =
        evidence.twin_comparisons.iter().flat_map(|it| &it.links).map(|(url, _)| url.clone());
    let new = distinct(links.filter(|url| evidence.check_of(url).is_none()));
    let new = sample::take(new, checker.limit(1), "further links in those twins", evidence);
    check_new(checker, evidence, new).await;
}

/// Each twin that an index links to, and the twin of each page that one links to.
fn pairs(evidence: &Evidence<'_>) -> Vec<Pair> {
    let has_text = |url: &Url| {
        evidence
            .check_of(url)
            .and_then(|it| it.twin.as_ref())
            .is_some_and(|it| !it.is_empty && !it.is_past_limit)
    };
    let pairs = evidence.links().filter_map(|link| match &link.check.suggested_url {
        Some(twin) if link.check.is_html() && link.check.is_working() => {
            Some(Pair { twin: twin.clone(), pages: vec![link.check.final_url.clone()] })
        }
        _ => link
            .check
            .twin
            .as_ref()
            .map(|_| Pair { pages: page_guesses(&link.check.final_url), twin: link.url }),
    });
    let mut seen = HashSet::new();
    pairs.filter(|pair| has_text(&pair.twin) && seen.insert(pair.twin.clone())).collect()
}

async fn compare(checker: &LinkChecker<'_>, pair: &Pair) -> Option<TwinComparison> {
    let page = find_page(checker, &pair.pages).await?;
    let twin =
        checker.fetch(Request::get(pair.twin.clone(), MAX_TWIN_BYTES)).await.success()?.clone();
    let (url, selectors) = (pair.twin.clone(), checker.settings.policy.selectors());
    run_blocking(move || TwinComparison::of(url, &twin, &page, &selectors)).await
}

/// A guess that redirects to another page, or to a "not found" with status 200, is not the twin's page.
async fn find_page(checker: &LinkChecker<'_>, guesses: &[Url]) -> Option<Response> {
    for guess in guesses {
        if checker.is_ignored(guess) {
            continue;
        }
        let exchange = checker.fetch(Request::get(guess.clone(), MAX_HTML_BYTES)).await;
        let Some(page) = exchange.success() else { continue };
        let is_whole_html =
            page.end != BodyEnd::Capped && Content::of(page).format == BodyFormat::Html;
        if is_whole_html
            && page_key(&page.url) == page_key(guess)
            && !checker.is_soft_404(guess, &exchange).await
        {
            return Some(Response { url: checker.url_as_served(&page.url), ..page.clone() });
        }
    }
    None
}
