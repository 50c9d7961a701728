//! The reasons to refuse a request. Each check returns the reply that refuses it.

use gatepost_crawlers::has_product_name;
use gatepost_robots::is_usage_token;
use gatepost_site::{is_private_path, normalized_url};
use hyper::StatusCode;
use hyper::header::HeaderName;
use url::Url;

use crate::crawler_files;
use crate::reply::Reply;
use crate::request::ClientRequest;
use crate::state::ServerState;

/// Tells a refused client what kind of signature to send.
const ACCEPT_SIGNATURE: &str =
    r#"sig1=("@authority" "signature-agent";key="sig1");created;expires;tag="web-bot-auth""#;

/// Refuses a request whose User-Agent has one of `enforced_tokens`.
pub(crate) fn check_user_agent(
    enforced_tokens: &[String],
    request: &ClientRequest<'_>,
) -> Option<Reply> {
    if enforced_tokens.is_empty() {
        return None;
    }
    let sent = Vec::from_iter(request.user_agent_tokens());
    enforced_tokens.iter().any(|name| has_product_name(&sent, name)).then(|| {
        Reply::error(StatusCode::FORBIDDEN, "This crawler is not let in; see /robots.txt.")
    })
}

/// Refuses to give the content of `url` if it needs a verified signature and `request` has none.
pub(crate) fn check_signature(
    state: &ServerState,
    request: &ClientRequest<'_>,
    url: &Url,
) -> Option<Reply> {
    if request.is_verified() || !state.policy.needs_signature(url, state.backend.folder()) {
        return None;
    }
    let message = "This needs a Web Bot Auth signature that verifies.";
    let refusal = Reply::error(StatusCode::FORBIDDEN, message);
    Some(refusal.with_header(HeaderName::from_static("accept-signature"), ACCEPT_SIGNATURE))
}

/// Refuses to convert a page that the client may not fetch. Without this check, a twin or the SOM
/// endpoint would be a way around robots.txt.
pub(crate) async fn check_conversion(
    state: &ServerState,
    request: &ClientRequest<'_>,
    page: &Url,
) -> Option<Reply> {
    if is_private_path(page.path()) {
        return check_signature(state, request, page).or(Some(Reply::not_found()));
    }
    let file = crawler_files::robots_txt_for(state, page).await;
    if file.as_robots().is_unreachable() || file.status.is_redirection() {
        let message = "Without robots.txt, what may be converted is unknown.";
        return Some(Reply::error(StatusCode::SERVICE_UNAVAILABLE, message));
    }
    let tokens = || request.user_agent_tokens().filter(|token| !is_usage_token(token));
    let fallbacks = state.registry.iter().filter_map(|crawler| {
        crawler
            .fallback
            .as_deref()
            .filter(|_| tokens().any(|it| it.eq_ignore_ascii_case(&crawler.token)))
    });
    let rules = file.as_robots().for_agent_or_fallback(tokens().chain(fallbacks));
    let is_disallowed = |url: &Url| !rules.is_allowed(url.as_str()) || state.policy.is_closed(url);
    check_signature(state, request, page).or_else(|| {
        (is_disallowed(page) || normalized_url(page).is_some_and(|url| is_disallowed(&url)))
            .then(|| Reply::error(StatusCode::FORBIDDEN, "robots.txt disallows that page."))
    })
}

/// Whether `page` is allowed, but its file's own URL is disallowed for everyone. This is so for
/// `/secret` when robots.txt names only `/secret.html`.
pub(crate) async fn is_alias_of_disallowed_file(state: &ServerState, page: &Url) -> bool {
    let Some(folder) = state.backend.folder() else { return false };
    let Some(resolved) = folder.resolve(page.path()) else { return false };
    let Ok(file_url) = page.join(&folder.url_path(&resolved.file.real_name)) else { return false };
    let file = crawler_files::robots_txt_for(state, page).await;
    let is_allowed =
        |url: &Url| file.as_robots().is_allowed("*", url.as_str()) && !state.policy.is_closed(url);
    file_url.path() != page.path() && is_allowed(page) && !is_allowed(&file_url)
}
