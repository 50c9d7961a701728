//! What a live site's pages answer to `Accept: text/markdown`.

use std::collections::BTreeMap;

use gatepost_evidence::{BodyFormat, Content, Exchange};
use url::Url;

use crate::audited_site::AuditedSite;
use crate::url_check::UrlCheck;

/// The `Accept` of an agent that prefers Markdown.
pub(crate) const ACCEPT_MARKDOWN: &str = "text/markdown, text/html;q=0.9, */*;q=0.8";

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum Negotiated {
    NotMarkdown,
    Markdown,
    /// A cache may give it to a browser, since `Vary` does not name `Accept`.
    MarkdownWithoutVary,
}

impl Negotiated {
    pub(crate) fn of(exchange: &Exchange) -> Self {
        let Some(response) =
            exchange.success().filter(|it| Content::of(it).format == BodyFormat::Text)
        else {
            return Self::NotMarkdown;
        };
        // A cache does not keep a temporary redirect, and the twin that it leads to does not vary.
        let is_redirected = exchange.hops.iter().any(|hop| !hop.is_permanent());
        let mut varied =
            response.headers.all("vary").flat_map(|value| value.split(',')).map(str::trim);
        if is_redirected || varied.any(|name| name == "*" || name.eq_ignore_ascii_case("accept")) {
            Self::Markdown
        } else {
            Self::MarkdownWithoutVary
        }
    }
}

#[derive(Debug, Default)]
pub(crate) struct Negotiation {
    /// The answer of each HTML page that was asked.
    pub pages: BTreeMap<Url, Negotiated>,
    /// A URL that is an error with this status, and yet answers 200 to a request for Markdown.
    pub masked_error: Option<(Url, u16)>,
}

impl Negotiation {
    /// A page that was not in the sample is taken to answer as all the others did.
    pub(crate) fn gives_markdown(&self, page: &UrlCheck, site: &AuditedSite) -> bool {
        let is_right = |answer: &Negotiated| *answer == Negotiated::Markdown;
        let do_all = || {
            site.owns(&page.final_url)
                && !self.pages.is_empty()
                && self.pages.values().all(is_right)
        };
        self.pages.get(&page.final_url).map_or_else(do_all, is_right)
    }
}
