//! Another form of a page that the site offers, and whether it will do. The judging is pure.

use std::time::{Duration, SystemTime};

use gatepost_evidence::{BodyEnd, Exchange, Format, Request};
use gatepost_page::{Coverage, Head, Som};
use gatepost_robots::{SomFormat, SomScope};
use gatepost_site::{is_home_page, is_same_page};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use url::Url;

use super::reading::{served, source_of, too_large, untouched};
use crate::{Error, Route, Source};

const MARKDOWN_ACCEPT: &str = "text/markdown, text/plain;q=0.9, */*;q=0.1";
const SOM_ACCEPT: &str = "application/som+json, application/json;q=0.9, */*;q=0.1";
const DEFAULT_FRESHNESS: Duration = Duration::from_secs(86_400);

#[derive(Clone, Deserialize, Serialize)]
pub(super) struct Offer {
    pub url: Url,
    /// Markdown or SOM.
    pub source: Source,
    pub route: Route,
    is_full_page: bool,
    pub freshness: Option<Duration>,
    pub token_budget: Option<usize>,
}

impl Offer {
    pub(super) fn twin(url: Url, route: Route) -> Self {
        Self {
            url,
            source: Source::Markdown,
            route,
            is_full_page: false,
            freshness: None,
            token_budget: None,
        }
    }

    pub(super) fn linked_som(url: Url) -> Self {
        Self { source: Source::Som, is_full_page: true, ..Self::twin(url, Route::Link) }
    }

    pub(super) fn of_endpoint(som: &gatepost_robots::Som, page: &Url) -> Option<Self> {
        Some(Self {
            url: page.join(&som.request_url(page.as_str())).ok()?,
            source: source_in(som.format.as_ref())?,
            route: Route::Endpoint,
            is_full_page: som.scope == SomScope::FullPage,
            freshness: Some(som.freshness),
            token_budget: som.token_budget.and_then(|budget| budget.try_into().ok()),
        })
    }

    /// Of each `WebPageSemanticRepresentation`, unless it says itself that it is too old.
    pub(super) fn in_json_ld(head: &Head, freshness: Option<Duration>) -> Vec<Self> {
        let (mut offers, mut to_visit) = (Vec::new(), Vec::from_iter(head.json_ld.iter().rev()));
        while let Some(value) = to_visit.pop() {
            match value {
                Value::Object(_) if value["@type"] == "WebPageSemanticRepresentation" => {
                    offers.extend(Self::described(
                        value,
                        &head.base,
                        freshness.unwrap_or(DEFAULT_FRESHNESS),
                    ));
                }
                Value::Object(object) => to_visit.extend(object.values().rev()),
                Value::Array(values) => to_visit.extend(values.iter().rev()),
                _ => {}
            }
        }
        offers
    }

    fn described(about: &Value, base: &Url, freshness: Duration) -> Option<Self> {
        let made = about["lastCrawled"].as_str().and_then(|time| time.parse::<Timestamp>().ok());
        let age = made.and_then(|made| SystemTime::try_from(made).ok()?.elapsed().ok());
        let is_stale = age.is_some_and(|age| age > freshness);
        Some(Self {
            source: source_in(
                about["representationFormat"].as_str().map(SomFormat::named).as_ref(),
            )?,
            is_full_page: about["contentScope"]
                .as_str()
                .and_then(SomScope::named)
                .unwrap_or_default()
                == SomScope::FullPage,
            ..Self::linked_som(
                base.join(about["representationUrl"].as_str().filter(|_| !is_stale)?).ok()?,
            )
        })
    }

    pub(super) fn covers(&self, coverage: Coverage) -> bool {
        coverage == Coverage::MainContent || self.is_full_page
    }

    pub(super) fn request(&self) -> Request {
        let accept = if self.source == Source::Som { SOM_ACCEPT } else { MARKDOWN_ACCEPT };
        Request { accept, ..Request::get(self.url.clone(), gatepost_page::MAX_HTML_BYTES) }
    }

    /// The content as Markdown. `names` are the URLs of the page; `own` is our extraction, if there is one.
    pub(super) fn read(
        &self,
        exchange: &Exchange,
        names: &[Url; 2],
        coverage: Coverage,
        own: Option<&str>,
    ) -> Result<String, Error> {
        let (response, content) = served(exchange)?;
        let junk = |problem: &str| Err(Error::unreadable(&self.url, problem));
        let age =
            response.headers.get("age").and_then(|age| age.parse().ok()).map(Duration::from_secs);
        if response.end == BodyEnd::Capped {
            return Err(too_large(exchange));
        } else if self.freshness.zip(age).is_some_and(|(freshness, age)| age > freshness) {
            return junk("it is older than SOM-Freshness allows");
        }
        if self.source == Source::Markdown {
            let is_text = match source_of(response, &content) {
                Source::Markdown => !matches!(content.format, Format::Json | Format::Xml),
                Source::Text | Source::Html => content.format == Format::Text,
                _ => false,
            };
            let path = response.url.path();
            let is_sent_home = path != self.url.path() && is_home_page(&response.url);
            let is_index = is_sent_home || path.ends_with("/llms.txt");
            return match content.not_found_message() {
                _ if says_nothing(&content.text) => junk("it is empty, or only an error message"),
                _ if !is_text => junk("it is not Markdown"),
                None if !is_index => Ok(untouched(response, content)),
                _ => junk("it is not this page"),
            };
        }
        // A site that has narrowed the scope itself knows best what belongs to it.
        let coverage = if self.is_full_page { coverage } else { Coverage::FullPage };
        let Some(som) = Som::read(&content.text) else { return junk("it is not a SOM") };
        let markdown = som.to_markdown(coverage, &names[1]);
        if !names[1].join(&som.url).is_ok_and(|url| {
            !som.url.is_empty() && names.iter().any(|name| is_same_page(name, &url))
        }) {
            junk("it is the SOM of another page")
        } else if markdown.is_empty()
            || som.has_dropped_text(coverage)
            || own.is_some_and(|own| lacks_most_of(&markdown, own))
        {
            junk("it has dropped text")
        } else {
            Ok(markdown)
        }
    }
}

/// Past any front matter, it is empty, or only the words of an error.
pub(super) fn says_nothing(markdown: &str) -> bool {
    const ERRORS: [&str; 7] = [
        "",
        "access denied",
        "bad gateway",
        "error",
        "forbidden",
        "internal server error",
        "service unavailable",
    ];
    let body = markdown
        .strip_prefix("---")
        .and_then(|rest| rest.split_once("\n---"))
        .map_or(markdown, |(_, body)| body);
    let words = body.trim_matches(|c: char| c.is_ascii() && !c.is_ascii_alphabetic());
    ERRORS.iter().any(|error| words.eq_ignore_ascii_case(error))
        && (body.len() < 40 || body.trim().is_empty())
}

/// With no format, an endpoint is taken for what its name says.
fn source_in(format: Option<&SomFormat>) -> Option<Source> {
    match format {
        None | Some(SomFormat::Som) => Some(Source::Som),
        Some(SomFormat::Markdown) => Some(Source::Markdown),
        Some(SomFormat::Other(name)) if name.to_lowercase().starts_with("som") => Some(Source::Som),
        _ => None,
    }
}

/// A compiler may cut at the end of a sentence, and leave no mark. Short pages tell too little.
fn lacks_most_of(theirs: &str, own: &str) -> bool {
    let [theirs, own] = [theirs, own].map(|text| text.split_whitespace().count());
    own > 200 && theirs * 2 < own
}
