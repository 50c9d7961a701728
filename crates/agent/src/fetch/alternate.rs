//! An alternate is a form of a page at another URL. This file finds a page's alternates, and checks
//! that an alternate's response really is that page.

use std::time::{Duration, SystemTime};

use gatepost_evidence::{BodyEnd, BodyFormat, Exchange, Request, Response};
use gatepost_page::{Coverage, Head, Som};
use gatepost_robots::{Pattern, Robots, SomFormat, SomScope};
use gatepost_site::{is_home_page, is_same_page};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use url::Url;

use super::accept;
use super::response::{PageResponse, source_of, successful_response, text_as_sent, too_large};
use crate::error::Error;
use crate::page::{Route, Source};

const DEFAULT_FRESHNESS: Duration = Duration::from_secs(86_400);

#[derive(Clone, Deserialize, Serialize)]
pub(super) struct Alternate {
    pub url: Url,
    /// The form that it has, which is Markdown or SOM.
    pub source: Source,
    pub route: Route,
    is_full_page: bool,
    pub freshness: Option<Duration>,
    pub token_budget: Option<usize>,
}

impl Alternate {
    pub(super) fn twin(url: Url, route: Route) -> Self {
        let source = Source::Markdown;
        Self { url, source, route, is_full_page: false, freshness: None, token_budget: None }
    }

    fn linked_som(url: Url) -> Self {
        Self { source: Source::Som, is_full_page: true, ..Self::twin(url, Route::Link) }
    }

    pub(super) fn of_endpoint(som: &gatepost_robots::Som, page: &Url) -> Option<Self> {
        Some(Self {
            url: page.join(&som.request_url(page.as_str())).ok()?,
            source: source_of_format(som.format.as_ref())?,
            route: Route::Endpoint,
            is_full_page: som.scope == SomScope::FullPage,
            freshness: Some(som.freshness),
            token_budget: som.token_budget.and_then(|budget| budget.try_into().ok()),
        })
    }

    /// The alternates that a page names in links, in `Link` headers and in JSON-LD.
    pub(super) fn linked_from(page: &PageResponse, freshness: Option<Duration>) -> Vec<Self> {
        let twins = page.relations.twins.iter().map(|url| Self::twin(url.clone(), Route::Link));
        let soms = page.relations.som.iter().cloned().map(Self::linked_som);
        let freshness = freshness.unwrap_or(DEFAULT_FRESHNESS);
        let in_json_ld = page.head.iter().flat_map(|head| Self::in_json_ld(head, freshness));
        twins.chain(soms).chain(in_json_ld).collect()
    }

    /// One for each `WebPageSemanticRepresentation` whose `lastCrawled` is within `freshness`.
    fn in_json_ld(head: &Head, freshness: Duration) -> Vec<Self> {
        let (mut alternates, mut to_visit) =
            (Vec::new(), Vec::from_iter(head.json_ld.iter().rev()));
        while let Some(value) = to_visit.pop() {
            match value {
                Value::Object(_) if value["@type"] == "WebPageSemanticRepresentation" => {
                    alternates.extend(Self::of_json_ld_node(value, &head.base, freshness));
                }
                Value::Object(object) => to_visit.extend(object.values().rev()),
                Value::Array(values) => to_visit.extend(values.iter().rev()),
                _ => {}
            }
        }
        alternates
    }

    fn of_json_ld_node(about: &Value, base: &Url, freshness: Duration) -> Option<Self> {
        let made = about["lastCrawled"].as_str().and_then(|time| time.parse::<Timestamp>().ok());
        let age = made.and_then(|made| SystemTime::try_from(made).ok()?.elapsed().ok());
        let is_stale = age.is_some_and(|age| age > freshness);
        let url = base.join(about["representationUrl"].as_str().filter(|_| !is_stale)?).ok()?;
        let format = about["representationFormat"].as_str().map(SomFormat::named);
        let scope = about["contentScope"].as_str().and_then(SomScope::named).unwrap_or_default();
        let source = source_of_format(format.as_ref())?;
        Some(Self { source, is_full_page: scope == SomScope::FullPage, ..Self::linked_som(url) })
    }

    pub(super) fn covers(&self, coverage: Coverage) -> bool {
        coverage == Coverage::MainContent || self.is_full_page
    }

    pub(super) fn request(&self) -> Request {
        let accept = if self.source == Source::Som { accept::SOM } else { accept::MARKDOWN };
        Request { accept, ..Request::get(self.url.clone(), gatepost_page::MAX_HTML_BYTES) }
    }

    /// Returns the response and its content as Markdown, if it is the page and is whole.
    ///
    /// `page_urls` are the page's URL before and after redirects. `extracted` is our own extraction
    /// from its HTML, if that was fetched.
    pub(super) fn read<'e>(
        &self,
        exchange: &'e Exchange,
        page_urls: &[Url; 2],
        coverage: Coverage,
        extracted: Option<&str>,
    ) -> Result<(&'e Response, String), Error> {
        let (response, content) = successful_response(exchange)?;
        let reject = |problem: &str| Err(Error::unreadable(&self.url, problem));
        let age = exchange.cache_headers().age();
        if response.end == BodyEnd::Capped {
            return Err(too_large(exchange));
        } else if self.freshness.zip(age).is_some_and(|(freshness, age)| age > freshness) {
            return reject("it is older than SOM-Freshness allows");
        }
        if self.source == Source::Markdown {
            let is_text = match source_of(response, &content) {
                Source::Markdown => !matches!(content.format, BodyFormat::Json | BodyFormat::Xml),
                Source::Text | Source::Html => content.format == BodyFormat::Text,
                _ => false,
            };
            let path = response.url.path();
            let redirects_home = path != self.url.path() && is_home_page(&response.url);
            let is_index = redirects_home || path.ends_with("/llms.txt");
            return match content.not_found_message() {
                _ if is_empty_or_error(&content.text) => {
                    reject("it is empty, or only an error message")
                }
                _ if !is_text => reject("it is not Markdown"),
                None if !is_index => Ok((response, text_as_sent(response, content))),
                _ => reject("it is not this page"),
            };
        }
        // If the site has cut the SOM down to the main content itself, all that is left is kept.
        let coverage = if self.is_full_page { coverage } else { Coverage::FullPage };
        let Some(som) = Som::read(&content.text) else { return reject("it is not a SOM") };
        let markdown = som.to_markdown(coverage, &page_urls[1]);
        let is_this_page = |url: Url| page_urls.iter().any(|page| is_same_page(page, &url));
        if som.url.is_empty() || !page_urls[1].join(&som.url).is_ok_and(is_this_page) {
            reject("it is the SOM of another page")
        } else if markdown.is_empty()
            || som.has_dropped_text(coverage)
            || extracted.is_some_and(|extracted| lacks_most_of(&markdown, extracted))
        {
            reject("it has dropped text")
        } else {
            Ok((response, markdown))
        }
    }
}

/// The SOM directives of robots.txt, unless `SOM-Paywall` says not to ask the endpoint for `page`.
pub(super) fn som_directives(robots: &Robots, page: &Url) -> Option<gatepost_robots::Som> {
    let mut paywalls = robots.records().filter(|it| it.name().eq_ignore_ascii_case("som-paywall"));
    let covers_page = |pattern: &str| Pattern::new(pattern).matches(page.as_str());
    let is_paid = paywalls.any(|record| record.value().split_whitespace().any(covers_page));
    robots.som().filter(|_| !is_paid)
}

/// Whether the Markdown, after any front matter, is empty or only an error message.
pub(super) fn is_empty_or_error(markdown: &str) -> bool {
    const ERRORS: &str =
        "access denied,bad gateway,error,forbidden,internal server error,service unavailable";
    let front_matter = markdown.strip_prefix("---").and_then(|rest| rest.split_once("\n---"));
    let body = front_matter.map_or(markdown, |(_, body)| body);
    let words = body.trim_matches(|c: char| c.is_ascii() && !c.is_ascii_alphabetic());
    let is_error = ERRORS.split(',').any(|error| words.eq_ignore_ascii_case(error));
    (words.is_empty() || is_error) && (body.len() < 40 || body.trim().is_empty())
}

/// The form that a `SOM-Format` stands for. An endpoint with no stated format is taken to give SOM.
fn source_of_format(format: Option<&SomFormat>) -> Option<Source> {
    match format {
        None | Some(SomFormat::Som) => Some(Source::Som),
        Some(SomFormat::Markdown) => Some(Source::Markdown),
        Some(SomFormat::Other(name)) if name.to_lowercase().starts_with("som") => Some(Source::Som),
        _ => None,
    }
}

/// Whether a SOM has under half the words of our extraction. SOM compilers may drop text without
/// marking that. A short page gives too little to compare.
fn lacks_most_of(som: &str, extracted: &str) -> bool {
    let [som, extracted] = [som, extracted].map(|text| text.split_whitespace().count());
    extracted > 200 && som * 2 < extracted
}
