//! Asks a live site's pages for Markdown, by `Accept`.

use futures_util::future::join_all;
use gatepost_evidence::Request;
use gatepost_net::random_sibling;
use url::Url;

use super::link_checker::LinkChecker;
use super::links::distinct;
use super::sample;
use crate::evidence::Evidence;
use crate::negotiation::{ACCEPT_MARKDOWN, Negotiated};

/// This much of an answer shows whether it is Markdown.
const ANSWER_BYTES: usize = 16 << 10;
/// A server negotiates for all its pages or for none, so a few of them show whether it does.
const TRIAL_PAGES: usize = 5;

pub(super) async fn ask_for_markdown(checker: &LinkChecker<'_>, evidence: &mut Evidence<'_>) {
    let is_own_html = |url: &Url| {
        evidence
            .check_of(url)
            .filter(|it| it.is_working() && it.is_html() && evidence.site.owns(&it.final_url))
    };
    let linked = distinct(
        evidence.links().filter_map(|link| Some(is_own_html(&link.url)?.final_url.clone())),
    );
    let target = evidence.page.as_ref().and_then(is_own_html).map(|it| it.final_url.clone());
    let with_twins = Vec::from_iter(evidence.twin_comparisons.iter().map(|it| it.page.clone()));
    let spread = |urls: &[Url]| {
        Vec::from_iter(urls.iter().step_by(urls.len().div_ceil(TRIAL_PAGES).max(1)).cloned())
    };
    let trial = distinct(target.into_iter().chain(spread(&linked)).chain(spread(&with_twins)));
    ask(checker, evidence, trial).await;

    let mut answers = evidence.negotiation.pages.iter();
    let negotiating = answers.rfind(|(_, answer)| **answer != Negotiated::NotMarkdown);
    let Some(made_up) = negotiating.map(|(page, _)| random_sibling(page)) else { return };
    let rest = Vec::from_iter(
        linked.into_iter().filter(|url| !evidence.negotiation.pages.contains_key(url)),
    );
    let rest = sample::take(rest, checker.limit(1), "further pages, to ask for Markdown", evidence);
    ask(checker, evidence, rest).await;

    let as_html = checker.fetch(Request::get(made_up.clone(), ANSWER_BYTES)).await;
    if let Some(status) =
        as_html.status().filter(|status| (400..500).contains(status) && *status != 429)
        && checker.fetch(for_markdown(&made_up)).await.success().is_some()
    {
        evidence.negotiation.masked_error = Some((made_up, status));
    }
}

async fn ask(checker: &LinkChecker<'_>, evidence: &mut Evidence<'_>, pages: Vec<Url>) {
    let ask = async |url: Url| (Negotiated::of(&checker.fetch(for_markdown(&url)).await), url);
    let answers = join_all(pages.into_iter().map(ask)).await;
    evidence.negotiation.pages.extend(answers.into_iter().map(|(answer, url)| (url, answer)));
}

fn for_markdown(url: &Url) -> Request {
    Request { accept: ACCEPT_MARKDOWN, ..Request::get(url.clone(), ANSWER_BYTES) }
}
