//! Classifies the response for one URL. The body is then dropped, so memory does not grow with the
//! size of the site.

use gatepost_evidence::{
    BodyEnd, BodyFormat, Cause, Content, Exchange, Headers, Hop, Method, Reason, Response, State,
    Verdict, is_same_answer,
};
use gatepost_llms::Relations;
use gatepost_page::{Coverage, Document};
use gatepost_robots::Usage;
use gatepost_site::looks_like_sitemap;
use url::Url;

use crate::agent_card;
use crate::page_tags::PageTags;
use crate::twins::{MAX_TWIN_BYTES, TwinFaults};

/// Each reason completes a sentence that starts with the URL.
#[derive(Clone, Debug, Eq, PartialEq)]
pub(crate) enum UrlStatus {
    Working,
    Broken(String),
    SoftNotFound(String),
    Unconfirmed(String),
    /// The audited site's own bot wall or sign-in refused the request.
    Refused(String),
    /// The URL is on another host, and the settings forbid requests to those.
    NotChecked,
}

#[derive(Clone, Debug)]
pub(crate) struct UrlCheck {
    pub status: UrlStatus,
    pub hops: Vec<Hop>,
    pub final_url: Url,
    pub format: Option<BodyFormat>,
    /// The Markdown twins and llms.txt that the response declares in `Link` headers or `<link>`
    /// tags.
    pub relations: Relations,
    /// A better URL to link to: an HTML page's Markdown twin, or a working variant of a dead URL.
    pub suggested_url: Option<Url>,
    /// The usage preferences in its response headers.
    pub usage: Usage,
    /// They are read only for pages of the audited site.
    pub tags: PageTags,
    /// It is empty unless the response is, or should be, an Agent Card.
    pub card_problems: Vec<String>,
    /// Its file, if it was read from a folder.
    pub path: Option<String>,
    /// Whether it is a further list of the site's pages, such as `llms-api.txt`.
    pub is_index: bool,
    /// It is set for Markdown of the audited site.
    pub twin: Option<TwinFaults>,
    /// Whether it is a shell that has no content until a script runs.
    pub needs_script: bool,
}

impl UrlCheck {
    /// `control` is the response to a random name beside the URL.
    pub(crate) fn of(exchange: &Exchange, control: Option<&Exchange>, is_own: bool) -> Self {
        let response = exchange.response.as_ref();
        let content = response.map(Content::of);
        let mut checked = Self {
            status: UrlStatus::Working,
            hops: exchange.hops.clone(),
            final_url: exchange.final_url().clone(),
            format: None,
            relations: Relations::default(),
            suggested_url: None,
            usage: Usage::default(),
            tags: PageTags::default(),
            card_problems: Vec::new(),
            path: None,
            is_index: false,
            twin: None,
            needs_script: false,
        };
        if let Some(verdict) = exchange.failure_verdict(content.as_ref()) {
            checked.status = status_of_failure(exchange, verdict, is_own);
        } else if let Some((response, content)) = response.zip(content)
            && exchange.request.method == Method::Get
        {
            checked.status = status_of_success(exchange, &content, control);
            checked.usage.add_headers(response.headers.iter());
            // Format sniffing takes a sitemap for HTML if it starts with a namespace prefix
            // (`<sm:urlset>`), a feed's root element (`<feed>`) or stray output.
            let is_sitemap =
                content.format == BodyFormat::Html && looks_like_sitemap(&response.body);
            checked.format = Some(if is_sitemap { BodyFormat::Xml } else { content.format });
            checked.card_problems = agent_card::problems(&exchange.request.url, response, &content);
            if is_own && checked.is_html() {
                checked.tags = PageTags::of(response, &content);
            }
            let is_whole = response.end != BodyEnd::Capped;
            checked.needs_script =
                checked.is_html() && is_whole && is_script_shell(response, &content);
            if is_own
                && checked.why_dead().is_none()
                && matches!(content.format, BodyFormat::Text | BodyFormat::Empty)
            {
                checked.is_index = is_index(&response.url, &content.text);
                let is_past_limit = response.body.len() >= MAX_TWIN_BYTES;
                checked.twin = (is_markdown_url(&exchange.request.url) && !checked.is_index)
                    .then(|| TwinFaults::of(&content.text, is_past_limit));
                // The URL of an empty twin works. That it has no text is for twin-broken to report.
                if checked.twin.is_some() && content.format == BodyFormat::Empty {
                    checked.status = UrlStatus::Working;
                }
            }
            if is_own || content.format == BodyFormat::Html {
                checked.relations = read_link_relations(&response.url, &response.headers, &content);
            }
        }
        checked
    }

    pub(crate) fn is_working(&self) -> bool {
        self.status == UrlStatus::Working
    }

    pub(crate) fn is_html(&self) -> bool {
        self.format == Some(BodyFormat::Html)
    }

    /// Says why an agent cannot get the page, if that is certain.
    pub(crate) fn why_dead(&self) -> Option<&str> {
        use UrlStatus::{Broken, Refused, SoftNotFound};
        match &self.status {
            Broken(why) | SoftNotFound(why) | Refused(why) => Some(why),
            _ => None,
        }
    }
}

pub(crate) fn is_markdown_url(url: &Url) -> bool {
    [".md", ".mdx", ".markdown"].iter().any(|end| url.path().ends_with(end))
}

/// An index is named for llms.txt, or is a `.txt` file, and has a link on most of its lines. The
/// last rules out llms-full.txt, whose links are those of the pages that it holds.
fn is_index(url: &Url, text: &str) -> bool {
    let path = url.path().to_lowercase();
    let is_mostly_links = || {
        let lines = text
            .lines()
            .map(str::trim)
            .filter(|line| !line.is_empty() && !line.starts_with(['#', '>']));
        let is_link = |line: &str| {
            line.starts_with(['-', '*', '|']) && (line.contains("](") || line.contains("://"))
        };
        let (links, all) =
            lines.fold((0, 0), |(links, all), line| (links + usize::from(is_link(line)), all + 1));
        links * 3 > all * 2 && !text.contains("\nSource: ")
    };
    path.ends_with("/llms.txt")
        || (path.contains("llms") || path.ends_with(".txt")) && is_mostly_links()
}

fn is_script_shell(response: &Response, content: &Content<'_>) -> bool {
    // Most pages have no script or much text, which is cheaper to see than to convert them.
    let may_be_shell =
        ["script", "SCRIPT", "oading"].iter().any(|word| content.text.contains(word))
            && content.is_thin();
    may_be_shell
        && Document::parse(&content.text, &response.url)
            .is_ok_and(|it| it.convert(Coverage::MainContent).needs_script)
}

/// Judges a failed request. A refusal is a fault of the audited site, but proves nothing on another.
fn status_of_failure(exchange: &Exchange, verdict: Verdict, is_own: bool) -> UrlStatus {
    use Cause::*;
    let status = exchange.status().unwrap_or_default();
    let moved = match exchange.hops[..] {
        [] => String::new(),
        _ => format!("redirects to {}, which ", exchange.final_url()),
    };
    let why = match (verdict.reason, &exchange.failure) {
        (Reason::Failed(cause), Some(failure)) if cause.is_our_choice() || cause == Guard => {
            format!("was not requested: {failure}")
        }
        (Reason::Failed(_), Some(failure)) => format!("cannot be fetched: {failure}"),
        (Reason::Challenge, _) => format!("{moved}answers with a bot wall"),
        _ => format!("{moved}answers {status}"),
    };
    let is_certain = match verdict.reason {
        Reason::Failed(External) if exchange.hops.is_empty() => return UrlStatus::NotChecked,
        Reason::Failed(External) => return UrlStatus::Working,
        Reason::Failed(Guard | Local | Proxy | DnsTimeout) | Reason::RateLimited => false,
        Reason::Failed(DnsNxdomain | DnsNoAddress | ConnectRefused | TlsCertificate) => true,
        Reason::NotFound => true,
        // Without the site's cookies or scripts, another site's redirects may well loop.
        _ => is_own && verdict.state != State::Skipped,
    };
    // An endpoint that wants a POST, as an MCP server does, exists all the same.
    let wants_other_method = matches!(status, 405 | 406 | 426) && verdict.reason == Reason::Status;
    match verdict.state {
        _ if !is_certain || wants_other_method => UrlStatus::Unconfirmed(why),
        State::Blocked => UrlStatus::Refused(why),
        _ => UrlStatus::Broken(why),
    }
}

/// Judges whether a 2xx response is the page that was requested, or a soft 404.
fn status_of_success(
    exchange: &Exchange,
    content: &Content<'_>,
    control: Option<&Exchange>,
) -> UrlStatus {
    let (requested, reached) = (&exchange.request.url, exchange.final_url());
    let status = exchange.status().unwrap_or_default();
    let matching_control =
        || control.filter(|it| it.final_url() != requested && is_same_answer(exchange, it));
    if let Some(message) = content.not_found_message().filter(|_| !is_about_errors(requested)) {
        let why = format!("answers {status}, but says {:?}", gatepost_text::shorten(message, 60));
        // A long page with that title may be about the error, as in a reference of status codes.
        return if content.is_thin() || matching_control().is_some() {
            UrlStatus::SoftNotFound(why)
        } else {
            UrlStatus::Unconfirmed(why)
        };
    }
    if is_home_page_or_alias(requested) {
        return UrlStatus::Working;
    }
    // A path of up to five bytes with no dot, like `/en` or `/docs`, may be an alias of the home
    // page.
    let is_specific_path =
        requested.path().trim_matches('/').len() > 5 || requested.path().contains('.');
    let redirects_home =
        is_specific_path && is_home_page_or_alias(reached) && reached.host() == requested.host();
    UrlStatus::SoftNotFound(match matching_control() {
        _ if redirects_home && content.format == BodyFormat::Html => {
            "redirects to the home page".into()
        }
        _ if is_about_errors(reached) && !is_about_errors(requested) => {
            format!("redirects to the error page {reached}")
        }
        Some(control) if control.hops.is_empty() => {
            format!("answers {status} with what the site gives for any made-up name")
        }
        Some(_) => format!("redirects to {reached}, as any made-up name does"),
        None if content.format == BodyFormat::Empty && requested.path().ends_with(".md") => {
            return UrlStatus::Unconfirmed("is empty".to_owned());
        }
        None => return UrlStatus::Working,
    })
}

fn is_about_errors(url: &Url) -> bool {
    let path = url.path().to_lowercase();
    path.split(|c: char| !c.is_ascii_digit()).any(|number| number == "404")
        || path.replace(['-', '_'], "").contains("notfound")
}

/// Extends `is_home_page` with `/home`. A catch-all route usually serves the home page, so matching
/// the control request is no soft 404 at these URLs.
fn is_home_page_or_alias(url: &Url) -> bool {
    gatepost_site::is_home_page(url) || url.path() == "/home"
}

fn read_link_relations(page: &Url, headers: &Headers, content: &Content<'_>) -> Relations {
    let mut relations = Relations::default();
    headers.all("link").for_each(|value| relations.read_header(value, page));
    // Most pages have no such `<link>`, and a substring search is cheaper than tokenising them.
    let may_have_relations = || {
        let source = content.text.to_ascii_lowercase();
        source.contains("markdown") || source.contains("describedby")
    };
    if content.format == BodyFormat::Html && may_have_relations() {
        relations.read_html(&content.text, page);
    }
    relations
}
