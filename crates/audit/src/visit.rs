//! What one URL's answer comes to. The body is judged at once and dropped, so memory does not
//! grow with the size of the site.

use gatepost_evidence::{
    BodyFormat, Cause, Content, Exchange, Headers, Hop, Method, Reason, State, Verdict,
    is_same_answer,
};
use gatepost_llms::Relations;
use gatepost_robots::Usage;
use gatepost_site::looks_like_sitemap;
use url::Url;

use crate::agent_card;

#[derive(Clone, Debug, Eq, PartialEq)]
pub(crate) enum LinkStatus {
    Fine,
    /// Each reason completes a sentence that starts with the URL.
    Broken(String),
    SoftNotFound(String),
    Unconfirmed(String),
    /// By the owner's own bot wall or sign-in.
    Refused(String),
    /// The user kept us from asking.
    NotChecked,
}

#[derive(Clone, Debug)]
pub(crate) struct LinkCheck {
    pub outcome: LinkStatus,
    pub hops: Vec<Hop>,
    pub final_url: Url,
    pub format: Option<BodyFormat>,
    pub relations: Relations,
    /// For an HTML page, its Markdown copy; for a dead URL, a form of it that works.
    pub alternative: Option<Url>,
    /// What its headers say.
    pub usage: Usage,
    /// Empty unless this is, or should be, an Agent Card.
    pub card_problems: Vec<String>,
}

impl LinkCheck {
    /// `control` is the answer to a made-up name near the URL.
    pub(crate) fn of(exchange: &Exchange, control: Option<&Exchange>, is_own: bool) -> Self {
        let response = exchange.response.as_ref();
        let content = response.map(Content::of);
        let mut visit = Self {
            outcome: LinkStatus::Fine,
            hops: exchange.hops.clone(),
            final_url: exchange.final_url().clone(),
            format: None,
            relations: Relations::default(),
            alternative: None,
            usage: Usage::default(),
            card_problems: Vec::new(),
        };
        if let Some(verdict) = exchange.verdict_unless_served(content.as_ref()) {
            visit.outcome = unserved(exchange, verdict, is_own);
        } else if let Some((response, content)) =
            response.zip(content.filter(|_| exchange.request.method == Method::Get))
        {
            visit.outcome = served(exchange, &content, control);
            visit.usage.add_headers(response.headers.iter());
            // A sitemap with a prefix, a feed's root or junk at its start is sniffed as HTML.
            let is_sitemap =
                content.format == BodyFormat::Html && looks_like_sitemap(&response.body);
            visit.format = Some(if is_sitemap { BodyFormat::Xml } else { content.format });
            visit.card_problems = agent_card::problems(&exchange.request.url, response, &content);
            if is_own || content.format == BodyFormat::Html {
                visit.relations = relations(&response.url, &response.headers, &content);
            }
        }
        visit
    }

    pub(crate) fn is_fine(&self) -> bool {
        self.outcome == LinkStatus::Fine
    }

    pub(crate) fn is_html(&self) -> bool {
        self.format == Some(BodyFormat::Html)
    }

    /// Why an agent certainly does not get it, if it does not.
    pub(crate) fn why_dead(&self) -> Option<&str> {
        match &self.outcome {
            LinkStatus::Broken(why) | LinkStatus::SoftNotFound(why) | LinkStatus::Refused(why) => {
                Some(why)
            }
            _ => None,
        }
    }
}

/// A refusal by the owner's own site is the owner's to mend. Another site's says nothing of the link.
fn unserved(exchange: &Exchange, verdict: Verdict, is_own: bool) -> LinkStatus {
    let status = exchange.status().unwrap_or_default();
    let moved = if exchange.hops.is_empty() {
        String::new()
    } else {
        format!("redirects to {}, which ", exchange.final_url())
    };
    let why = match (verdict.reason, &exchange.failure) {
        (Reason::Failed(cause), Some(failure))
            if cause.is_our_choice() || cause == Cause::Guard =>
        {
            format!("was not requested: {failure}")
        }
        (Reason::Failed(_), Some(failure)) => format!("cannot be fetched: {failure}"),
        (Reason::Challenge, _) => format!("{moved}answers with a bot wall"),
        _ => format!("{moved}answers {status}"),
    };
    let is_certain = match verdict.reason {
        Reason::Failed(Cause::External) if exchange.hops.is_empty() => {
            return LinkStatus::NotChecked;
        }
        Reason::Failed(Cause::External) => return LinkStatus::Fine,
        Reason::Failed(Cause::Guard | Cause::Local | Cause::Proxy | Cause::DnsTimeout)
        | Reason::RateLimited => false,
        Reason::Failed(
            Cause::DnsNxdomain
            | Cause::DnsNoAddress
            | Cause::ConnectRefused
            | Cause::TlsCertificate,
        )
        | Reason::NotFound => true,
        // Without the site's cookies or scripts, another site's redirects may well loop.
        _ => is_own && verdict.state != State::Skipped,
    };
    // An endpoint that wants a POST, as an MCP server does, exists all the same.
    let wants_other_method = matches!(status, 405 | 406 | 426) && verdict.reason == Reason::Status;
    match verdict.state {
        _ if !is_certain || wants_other_method => LinkStatus::Unconfirmed(why),
        State::Blocked => LinkStatus::Refused(why),
        _ => LinkStatus::Broken(why),
    }
}

/// Whether a 2xx is the page that was asked for.
fn served(exchange: &Exchange, content: &Content<'_>, control: Option<&Exchange>) -> LinkStatus {
    let (asked, reached, status) =
        (&exchange.request.url, exchange.final_url(), exchange.status().unwrap_or_default());
    let same_control = || {
        control.filter(|control| control.final_url() != asked && is_same_answer(exchange, control))
    };
    if let Some(message) = content.not_found_message().filter(|_| !is_about_errors(asked)) {
        let why = format!("answers {status}, but says {:?}", gatepost_text::shorten(message, 60));
        // A long page with that title may be about the error, as in a reference of status codes.
        return if content.is_thin() || same_control().is_some() {
            LinkStatus::SoftNotFound(why)
        } else {
            LinkStatus::Unconfirmed(why)
        };
    }
    if is_front_page(asked) {
        return LinkStatus::Fine;
    }
    // `/en` or `/docs` may well be another name for the home page.
    let is_deep = asked.path().trim_matches('/').len() > 5 || asked.path().contains('.');
    LinkStatus::SoftNotFound(match same_control() {
        _ if is_front_page(reached)
            && reached.host() == asked.host()
            && is_deep
            && content.format == BodyFormat::Html =>
        {
            "redirects to the home page".to_owned()
        }
        _ if is_about_errors(reached) && !is_about_errors(asked) => {
            format!("redirects to the error page {reached}")
        }
        Some(control) if control.hops.is_empty() => {
            format!("answers {status} with what the site gives for any made-up name")
        }
        Some(_) => format!("redirects to {reached}, as any made-up name does"),
        None if content.format == BodyFormat::Empty && asked.path().ends_with(".md") => {
            return LinkStatus::Unconfirmed("is empty".to_owned());
        }
        None => return LinkStatus::Fine,
    })
}

fn is_about_errors(url: &Url) -> bool {
    let path = url.path().to_lowercase();
    path.split(|c: char| !c.is_ascii_digit()).any(|number| number == "404")
        || path.replace(['-', '_'], "").contains("notfound")
}

/// What a catch-all shows for unknown names is right for these.
fn is_front_page(url: &Url) -> bool {
    gatepost_site::is_home_page(url) || url.path() == "/home"
}

fn relations(page: &Url, headers: &Headers, content: &Content<'_>) -> Relations {
    let mut relations = Relations::default();
    headers.all("link").for_each(|value| relations.read_header(value, page));
    // Most pages announce nothing, and need not be tokenised to show it.
    let may_announce = || {
        let source = content.text.to_ascii_lowercase();
        source.contains("markdown") || source.contains("describedby")
    };
    if content.format == BodyFormat::Html && may_announce() {
        relations.read_html(&content.text, page);
    }
    relations
}
