//! The JSON of results, which the command line, the MCP server and the Python package share. The
//! keys are stable, and these types are not.

#![allow(missing_docs, reason = "docs/agents.md describes the keys")]

#[cfg(feature = "search")]
mod search;

use gatepost_robots::USAGE_VOCABULARY;
use gatepost_robots::json::{ByUse, StatementJson, preferences};
use serde::Serialize;
use url::Url;

#[cfg(feature = "search")]
pub use self::search::{ChunkJson, CrawlJson, CrawledPageJson, PassageJson, SearchJson};
use crate::client::Permission;
use crate::excerpt::Excerpt;
use crate::page::{Page, Route, Source};
use crate::refusal::Refusal;
use crate::terms::Terms;

/// A page or a refusal. A refusal has every key of a page, so that a reader need not tell them apart.
#[derive(Default, Serialize)]
pub struct PageJson {
    url: Option<String>,
    final_url: Option<String>,
    allowed: bool,
    source: Option<Source>,
    route: Option<Route>,
    content_url: Option<String>,
    status: Option<u16>,
    content_type: Option<String>,
    etag: Option<String>,
    last_modified: Option<String>,
    title: Option<String>,
    lang: Option<String>,
    canonical: Option<Url>,
    needs_script: bool,
    content: Option<String>,
    tokens: usize,
    total_tokens: usize,
    tokens_saved: Option<usize>,
    next_index: Option<usize>,
    /// Only a fetch with a query has this key.
    #[cfg(feature = "search")]
    #[serde(skip_serializing_if = "Option::is_none")]
    results: Option<Vec<PassageJson>>,
    llms_txt: Option<Url>,
    notes: Vec<String>,
    #[serde(flatten)]
    refusal: Option<RefusalJson>,
    #[serde(flatten)]
    terms: TermsJson,
    usage_statements: Vec<StatementJson>,
    usage_vocabulary: &'static str,
}

impl PageJson {
    pub fn new(page: &Page, excerpt: Excerpt) -> Self {
        // A page that was converted without a URL is at `about:blank`.
        let known = |url: &Url| url.has_host().then(|| url.to_string());
        Self {
            url: known(&page.url),
            final_url: known(&page.final_url),
            allowed: true,
            source: Some(page.source),
            route: Some(page.route),
            content_url: known(&page.content_url),
            status: page.status,
            content_type: page.content_type.clone(),
            etag: page.etag.clone(),
            last_modified: page.last_modified.clone(),
            title: page.title.clone(),
            lang: page.lang.clone(),
            canonical: page.canonical.clone(),
            needs_script: page.needs_script,
            content: Some(excerpt.content),
            tokens: excerpt.tokens,
            total_tokens: page.tokens(),
            tokens_saved: page.tokens_saved(),
            next_index: excerpt.next_index,
            #[cfg(feature = "search")]
            results: excerpt.passages.map(|it| it.into_iter().map(PassageJson::from).collect()),
            llms_txt: page.llms_txt.clone(),
            notes: page.notes.clone(),
            ..Self::with_terms(&page.terms)
        }
    }

    pub fn refused(url: &str, refusal: &Refusal) -> Self {
        Self {
            url: Some(url.to_owned()),
            final_url: Some(refusal.url.to_string()),
            refusal: Some(RefusalJson::new(Some(refusal))),
            ..Self::with_terms(&refusal.terms)
        }
    }

    fn with_terms(terms: &Terms) -> Self {
        Self {
            terms: TermsJson::new(terms),
            usage_statements: terms.usage.statements().iter().map(StatementJson::new).collect(),
            usage_vocabulary: USAGE_VOCABULARY,
            ..Self::default()
        }
    }
}

#[derive(Serialize)]
pub struct PermissionJson<'a> {
    url: &'a str,
    agent: &'a str,
    allowed: bool,
    #[serde(flatten)]
    refusal: RefusalJson,
    notes: &'a [String],
    /// In seconds.
    crawl_delay: Option<f64>,
    #[serde(flatten)]
    terms: TermsJson,
}

impl<'a> PermissionJson<'a> {
    pub fn new(url: &'a str, agent: &'a str, permission: &'a Permission) -> Self {
        Self {
            url,
            agent,
            allowed: permission.refusal.is_none(),
            refusal: RefusalJson::new(permission.refusal.as_ref()),
            notes: &permission.notes,
            crawl_delay: permission.crawl_delay.map(|delay| delay.as_secs_f64()),
            terms: TermsJson::new(&permission.terms),
        }
    }
}

#[derive(Serialize)]
struct RefusalJson {
    reason: Option<&'static str>,
    rule: Option<String>,
    line: Option<usize>,
    message: Option<String>,
}

impl RefusalJson {
    fn new(refusal: Option<&Refusal>) -> Self {
        Self {
            reason: refusal.map(|refusal| refusal.kind.name()),
            rule: refusal.map(|refusal| refusal.rule.clone()),
            line: refusal.and_then(|refusal| refusal.line),
            message: refusal.map(Refusal::to_string),
        }
    }
}

#[derive(Default, Serialize)]
struct TermsJson {
    usage: ByUse<&'static str>,
    tdm_reservation: Option<bool>,
    tdm_policy: Option<Url>,
    noai: bool,
    noimageai: bool,
    noindex: bool,
    no_ai_training: bool,
    no_ai_grounding: bool,
    licenses: Vec<Url>,
}

impl TermsJson {
    fn new(terms: &Terms) -> Self {
        Self {
            usage: preferences(&terms.usage),
            tdm_reservation: terms.tdm_reservation,
            tdm_policy: terms.tdm_policy.clone(),
            noai: terms.noai,
            noimageai: terms.noimageai,
            noindex: terms.noindex,
            no_ai_training: terms.no_ai_training,
            no_ai_grounding: terms.no_ai_grounding,
            licenses: terms.licenses.clone(),
        }
    }
}
