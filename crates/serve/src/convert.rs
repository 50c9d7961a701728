//! Converts an HTML page for a twin, for `Accept: text/markdown`, or for the SOM endpoint.

use std::sync::Arc;
use std::time::Duration;

use gatepost_evidence::{Headers, RobotsTag};
use gatepost_page::{Coverage, Document, Selectors, decode_html, fitting_start};
use gatepost_publish::headers::{MARKDOWN, PLAIN_TEXT};
use gatepost_robots::{SomFormat, SomScope};
use hyper::StatusCode;
use hyper::header::{self, HeaderName};
use url::Url;

use crate::access;
use crate::reply::{Reply, is_html, text_headers};
use crate::request::ClientRequest;
use crate::state::ServerState;

/// A file is cheap to read again, and its owner expects to see an edit at once.
const FOLDER_CACHE_LIFETIME: Duration = Duration::from_secs(2);
const TRUNCATION_NOTICE: &str = "\n[The rest is beyond the token budget.]\n";
const TRUNCATION_NOTICE_TOKENS: usize = 10;
/// The headers with a page's usage preferences. They are copied to its converted forms.
const USAGE_HEADERS: [&str; 5] =
    ["content-signal", "content-usage", "tdm-policy", "tdm-reservation", "x-robots-tag"];

/// How many meta elements may become headers.
const MAX_METAS: usize = 16;

pub(crate) struct ConvertOptions {
    pub format: SomFormat,
    pub scope: SomScope,
    pub max_tokens: Option<usize>,
    /// The greatest age that a client's copy may reach.
    pub freshness: Duration,
}

impl ConvertOptions {
    pub(crate) const TWIN: Self = Self {
        format: SomFormat::Markdown,
        scope: SomScope::MainContent,
        max_tokens: None,
        freshness: Duration::from_secs(300),
    };
}

/// The converted page, or the reason why the client does not get it. If the page itself answers
/// with an error, the reply has the same status.
pub(crate) async fn converted_page(
    state: &ServerState,
    request: &ClientRequest<'_>,
    page: &Url,
    options: ConvertOptions,
) -> Arc<Reply> {
    // Permission is checked before the cache, which all clients share.
    if let Some(refusal) = access::check_conversion(state, request, page).await {
        return refusal.into();
    }
    let ConvertOptions { format, scope, max_tokens, .. } = &options;
    let key = format!("{} {} {max_tokens:?} {page}", format.name(), scope.name());
    state.cache.get_or_make(&key, || load_and_convert(state, page, options)).await
}

/// Returns the reply, and how long it may be cached.
async fn load_and_convert(
    state: &ServerState,
    page: &Url,
    options: ConvertOptions,
) -> (Reply, Duration) {
    let error = |status, message| (Reply::error(status, message), Duration::ZERO);
    let html = state.backend.load(page).await;
    if html.status.is_client_error() || html.status.is_server_error() {
        return error(html.status, "The page is not served.");
    } else if html.status != StatusCode::OK {
        return error(StatusCode::NOT_FOUND, "The page redirects; ask for where it leads.");
    } else if !is_html(&html.headers)
        || ["/404", "/404.html"].contains(&page.path())
        || access::is_alias_of_disallowed_file(state, page).await
    {
        return error(StatusCode::NOT_FOUND, "That is no HTML page that may be converted.");
    }
    // A copy spends half its freshness in our cache and half in the client's.
    let max_age = options.freshness / 2;
    let (cache_control, lifetime) = if html.is_shareable() {
        let limit = if state.backend.folder().is_some() { FOLDER_CACHE_LIFETIME } else { max_age };
        (format!("public, max-age={}", max_age.as_secs()), max_age.min(limit))
    } else {
        ("private, no-store".to_owned(), Duration::ZERO)
    };
    let (url, selectors) = (page.clone(), state.policy.selectors());
    let work = move || convert(&html, &url, &selectors, &options, &cache_control);
    let _permit = state.conversion_permits.acquire().await;
    match tokio::task::spawn_blocking(work).await {
        Ok(Some(reply)) => (reply, lifetime),
        _ => {
            error(StatusCode::UNPROCESSABLE_ENTITY, "The page is too large, or nested too deeply.")
        }
    }
}

/// Returns `None` if the HTML is past the parser's limits.
fn convert(
    html: &Reply,
    page: &Url,
    selectors: &Selectors,
    options: &ConvertOptions,
    cache_control: &str,
) -> Option<Reply> {
    let headers = Headers::from_iter(text_headers(&html.headers));
    let mut document = Document::parse(&decode_html(&html.body, headers.charset()), page).ok()?;
    document.apply(selectors);
    let (content_type, text) = render(&document, options);
    let mut reply = Reply::ok(content_type, cache_control, text)
        .with_header(header::LINK, &format!(r#"<{page}>; rel="canonical""#));

    // A page may also state its usage in `meta` elements, which the converted copy lacks.
    let from_meta = document.head.metas.iter().filter_map(|(name, content)| {
        let own_header =
            || Some((USAGE_HEADERS.into_iter().find(|it| it == name)?, content.clone()));
        RobotsTag::header_of_meta(name, content)
            .map(|rules| ("x-robots-tag", rules))
            .or_else(own_header)
    });
    let from_headers =
        USAGE_HEADERS.into_iter().flat_map(|it| headers.all(it).map(move |v| (it, v.to_owned())));
    for (name, value) in from_meta.take(MAX_METAS).chain(from_headers) {
        reply = reply.with_header(HeaderName::from_static(name), &value);
    }
    Some(reply)
}

/// Returns the content type and the text.
fn render(document: &Document, options: &ConvertOptions) -> (&'static str, String) {
    let coverage = match options.scope {
        SomScope::FullPage => Coverage::FullPage,
        SomScope::ArticleBody => Coverage::ArticleBody,
        _ => Coverage::MainContent,
    };
    let cut_to_budget = |text: String| match options.max_tokens {
        Some(budget) if fitting_start(&text, 0, budget) < text.len() => {
            let end = fitting_start(&text, 0, budget.saturating_sub(TRUNCATION_NOTICE_TOKENS));
            text[..end].to_owned() + TRUNCATION_NOTICE
        }
        _ => text,
    };
    match options.format {
        SomFormat::Markdown => (MARKDOWN, cut_to_budget(document.to_markdown(coverage))),
        SomFormat::AccessibilityTree => {
            (PLAIN_TEXT, cut_to_budget(document.to_som(coverage).to_accessibility_tree()))
        }
        _ => {
            let som = document.to_som(coverage);
            let json =
                options.max_tokens.map_or_else(|| som.to_json(), |it| som.to_json_within(it));
            ("application/som+json", json)
        }
    }
}
