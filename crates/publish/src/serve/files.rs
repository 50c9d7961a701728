//! robots.txt and llms.txt. An outage must never look like their absence, which would open the site.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use gatepost_evidence::{FileKind, Reason, classify};
use gatepost_robots::MAX_REDIRECTS;
use gatepost_text::decode;
use gatepost_text::{Input, MAX_INPUT_BYTES};
use hyper::StatusCode;
use hyper::header::{LOCATION, RETRY_AFTER};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use url::Url;

use super::reply::Reply;
use super::site::{Backend, Site};
use crate::generate::write_atomically;
use crate::headers::{FILE_CACHE, PLAIN};
use crate::robots_txt;

const VERSION: u32 = 1;
/// A file is asked for this often, so a change or a recovery soon shows.
const KEPT_FOR: Duration = Duration::from_secs(1);

/// For the origin, and well within a crawler's own.
const PATIENCE: Duration = Duration::from_secs(3);

/// The last good answer. It is stored in this form.
#[derive(Deserialize, Serialize)]
struct Copy {
    version: u32,
    url: Url,
    text: String,
}

impl Site {
    pub(super) async fn file(&self, kind: FileKind, url: &Url) -> Arc<Reply> {
        let key = &url[..url::Position::AfterPath];
        self.cache
            .get(key, || async {
                let file = self.fresh_file(kind, url).await;
                let lifetime = if file.status.is_success() && file.is_private() {
                    Duration::ZERO
                } else {
                    KEPT_FOR
                };
                (file, lifetime)
            })
            .await
    }

    async fn fresh_file(&self, kind: FileKind, url: &Url) -> Reply {
        let mut url = url.clone();
        url.set_query(None);
        let loaded = tokio::time::timeout(PATIENCE, self.load_past_redirects(url.clone())).await;
        let loaded = loaded
            .unwrap_or_else(|_| Reply::error(StatusCode::GATEWAY_TIMEOUT, "The origin is slow."));
        let place = self.place_of_copy(&url);
        let is_junk = || {
            place.is_some()
                && matches!(
                    classify(kind, &loaded.body).reason,
                    Reason::Html | Reason::Challenge | Reason::Json | Reason::Xml
                )
        };
        let text = match loaded.status.as_u16() {
            // robots.txt is for everyone, whatever a framework sends with every response.
            200 if !is_junk() && kind != FileKind::Robots && loaded.is_private() => {
                return Reply::ok(PLAIN, "private, no-store", decode(&loaded.body, None).text);
            }
            200 if !is_junk() => {
                let text = decode(&loaded.body, None).text;
                self.keep_copy(place, &text);
                text
            }
            300..400 => return loaded,
            404 | 410 => {
                let Some(base) = url.join("/").ok().filter(|_| {
                    kind == FileKind::Robots
                        && (self.policy.speaks_to_crawlers() || self.policy.som.is_some())
                }) else {
                    // Or an outage would bring back a file that the owner has removed.
                    place.iter().for_each(|(path, _)| _ = std::fs::remove_file(path));
                    return Reply::not_found();
                };
                let text = robots_txt(&self.policy, &self.registry, &base, None);
                self.keep_copy(place, &text);
                text
            }
            _ => {
                self.metrics.add_outage();
                match place.and_then(|(path, _)| read_copy(&path)) {
                    Some(text) => text,
                    None => {
                        return Reply::error(
                            StatusCode::SERVICE_UNAVAILABLE,
                            "The origin does not give this file just now.",
                        )
                        .with(RETRY_AFTER, "60");
                    }
                }
            }
        };
        Reply::ok(PLAIN, FILE_CACHE, text)
    }

    /// Those to another host are the visitor's to follow.
    async fn load_past_redirects(&self, mut url: Url) -> Reply {
        for _ in 0..=MAX_REDIRECTS {
            let loaded = self.load(&url).await;
            let location = loaded.headers.get(LOCATION).filter(|_| loaded.status.is_redirection());
            match location
                .and_then(|it| url.join(it.to_str().ok()?).ok())
                .filter(|it| it.origin() == url.origin())
            {
                Some(target) => url = target,
                None => return loaded,
            }
        }
        Reply::error(StatusCode::BAD_GATEWAY, "The origin redirects without end.")
    }

    /// Only a sidecar keeps copies, each with the origin's own URL.
    fn place_of_copy(&self, url: &Url) -> Option<(PathBuf, Url)> {
        let Backend::Origin(origin) = &self.backend else { return None };
        let mut theirs = origin.url.clone();
        theirs.set_path(url.path());
        Some((
            self.state_dir
                .join(format!("{}.json", hex::encode(&Sha256::digest(theirs.as_str())[..16]))),
            theirs,
        ))
    }

    /// Of the files at the root alone, since a site may answer for an llms.txt in any folder.
    fn keep_copy(&self, place: Option<(PathBuf, Url)>, text: &str) {
        let place = place.filter(|(path, url)| {
            url.path().matches('/').count() == 1 && read_copy(path).as_deref() != Some(text)
        });
        if let Some((path, url)) = place {
            let copy = serde_json::json!(Copy { version: VERSION, url, text: text.to_owned() });
            write_atomically(&path, &copy.to_string())
                .err()
                .into_iter()
                .for_each(|error| (self.warn)(&error));
        }
    }
}

fn read_copy(path: &Path) -> Option<String> {
    let copy: Copy =
        serde_json::from_slice(&Input::named(path).read(MAX_INPUT_BYTES).ok()?).ok()?;
    (copy.version == VERSION).then_some(copy.text)
}
