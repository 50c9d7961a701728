//! Serves robots.txt and llms.txt. An outage of the origin must never look like a missing file,
//! because crawlers take a missing robots.txt as permission to fetch everything.

use std::sync::Arc;
use std::time::Duration;

use gatepost_evidence::{FileKind, Headers, Reason, classify_response};
use gatepost_publish::headers::{CRAWLER_FILE_CACHE_CONTROL, PLAIN_TEXT};
use gatepost_publish::robots_txt;
use gatepost_robots::MAX_REDIRECTS;
use gatepost_text::decode;
use hyper::StatusCode;
use hyper::header::{LOCATION, RETRY_AFTER};
use url::{Position, Url};

use crate::backend::Backend;
use crate::last_good::{LastGoodCopy, is_good_copy};
use crate::reply::{Reply, text_headers};
use crate::state::ServerState;

/// The lifetime is short, so that a change or a recovery at the origin is seen quickly.
const CACHE_LIFETIME: Duration = Duration::from_secs(1);
/// This is well within a crawler's own timeout, which leaves time to send the last good copy.
const ORIGIN_TIMEOUT: Duration = Duration::from_secs(3);

/// Whether `url` is `/robots.txt` or `/llms.txt`, which need no signature whatever the policy says.
pub(crate) fn is_root_file(url: &Url) -> bool {
    matches!(url.path(), "/robots.txt" | "/llms.txt")
}

/// The reply for the robots.txt that governs `page`.
pub(crate) async fn robots_txt_for(state: &ServerState, page: &Url) -> Arc<Reply> {
    get(state, FileKind::Robots, &FileKind::Robots.at_root_of(page)).await
}

/// The reply for the file at `url`, whose query is ignored.
pub(crate) async fn get(state: &ServerState, kind: FileKind, url: &Url) -> Arc<Reply> {
    let make = || async {
        let reply = load(state, kind, url).await;
        let is_private = reply.status.is_success() && reply.is_private();
        (reply, if is_private { Duration::ZERO } else { CACHE_LIFETIME })
    };
    state.cache.get_or_make(&url[..Position::AfterPath], make).await
}

async fn load(state: &ServerState, kind: FileKind, url: &Url) -> Reply {
    let mut url = url.clone();
    url.set_query(None);
    let loaded = tokio::time::timeout(ORIGIN_TIMEOUT, load_following_redirects(state, &url))
        .await
        .unwrap_or_else(|_| Reply::error(StatusCode::GATEWAY_TIMEOUT, "The origin is slow."));
    let last_good = match &state.backend {
        Backend::Origin(origin) => {
            Some(LastGoodCopy::new(kind, &state.state_dir, origin.url_at_origin(&url)))
        }
        Backend::Folder(_) => None,
    };
    let (status, may_store) = match last_good.as_ref().filter(|_| loaded.status == StatusCode::OK) {
        Some(last_good) => judge_origin_answer(kind, &loaded, last_good),
        None => (loaded.status, true),
    };
    let text = match status.as_u16() {
        200 => {
            let text = decode(&loaded.body, None).text;
            // Some frameworks mark every response as private, but robots.txt is always public.
            if kind != FileKind::Robots && loaded.is_private() {
                return Reply::ok(PLAIN_TEXT, "private, no-store", text);
            }
            text
        }
        300..400 => return loaded,
        404 | 410 => {
            let has_rules = state.policy.has_crawler_rules() || state.policy.som.is_some();
            let Some(base) = url.join("/").ok().filter(|_| kind == FileKind::Robots && has_rules)
            else {
                // A later outage must not bring back a file that the owner has removed.
                last_good.iter().for_each(LastGoodCopy::remove);
                return Reply::not_found();
            };
            robots_txt(&state.policy, &state.registry, &base, None)
        }
        _ => {
            state.metrics.count_outage();
            return reply_in_outage(last_good);
        }
    };
    last_good.iter().filter(|_| may_store).for_each(|copy| copy.store(&text));
    Reply::ok(PLAIN_TEXT, CRAWLER_FILE_CACHE_CONTROL, text)
}

/// An origin that is down often answers 200 with an error message, or with nothing. Returns the status
/// that such a 200 amounts to, and whether its body may become the last good copy.
fn judge_origin_answer(
    kind: FileKind,
    answer: &Reply,
    last_good: &LastGoodCopy,
) -> (StatusCode, bool) {
    let headers = Headers::from_iter(text_headers(&answer.headers));
    // An emptied file is served as plain text. A script that has crashed sends HTML's type, or none.
    let is_plain_text = headers
        .get("content-type")
        .is_some_and(|it| it.to_ascii_lowercase().starts_with("text/plain"));
    let reason = classify_response(kind, 200, headers, &answer.body).reason;
    let is_file = is_good_copy(kind, reason)
        && (is_plain_text || !matches!(reason, Reason::Empty | Reason::CommentsOnly));
    if is_file {
        return (StatusCode::OK, true);
    }
    // Where no file was ever seen, these may be what the origin always answers.
    match reason {
        Reason::Empty | Reason::CommentsOnly if last_good.read().is_none() => {
            (StatusCode::OK, false)
        }
        Reason::OtherText if kind != FileKind::Robots && last_good.read().is_none() => {
            (StatusCode::OK, false)
        }
        Reason::SoftNotFound if last_good.read().is_none() => (StatusCode::NOT_FOUND, false),
        _ => {
            tracing::warn!(
                "the origin's {kind} is {}, so this counts as an outage",
                reason.describe()
            );
            (StatusCode::BAD_GATEWAY, false)
        }
    }
}

fn reply_in_outage(last_good: Option<LastGoodCopy>) -> Reply {
    if let Some(text) = last_good.and_then(|copy| copy.read()) {
        return Reply::ok(PLAIN_TEXT, CRAWLER_FILE_CACHE_CONTROL, text);
    }
    let message = "The origin does not give this file just now.";
    Reply::error(StatusCode::SERVICE_UNAVAILABLE, message).with_header(RETRY_AFTER, "60")
}

/// A redirect is left to the client if it leads to another host, or from a nested llms.txt to a URL
/// that needs a signature.
async fn load_following_redirects(state: &ServerState, start: &Url) -> Reply {
    let may_follow = |target: &Url| {
        target.origin() == start.origin()
            && (is_root_file(start) || !state.policy.needs_signature(target, None))
    };
    let mut url = start.clone();
    for _ in 0..=MAX_REDIRECTS {
        let loaded = state.backend.load(&url).await;
        let location = loaded.headers.get(LOCATION).filter(|_| loaded.status.is_redirection());
        match location.and_then(|it| url.join(it.to_str().ok()?).ok()).filter(may_follow) {
            Some(target) => url = target,
            None => return loaded,
        }
    }
    Reply::error(StatusCode::BAD_GATEWAY, "The origin redirects without end.")
}
