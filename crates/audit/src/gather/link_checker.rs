//! Checks one URL. A build folder answers for the URLs that it covers, and the web for the rest.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use gatepost_evidence::{Exchange, Request};
use gatepost_net::random_sibling;
use gatepost_polite::{PoliteClient, lock};
use tokio::sync::OnceCell;
use url::Url;

use super::folder::Folder;
use crate::site::Site;
use crate::visit::{LinkCheck, LinkStatus};

/// Enough of a page to see its head and whether it says "not found".
const PAGE_BYTES: usize = 256 << 10;
/// A JSON document may be an Agent Card, which is only valid whole.
const JSON_BYTES: usize = 1 << 20;
/// Made-up names are asked for each extension in at most this many top-level directories.
const MAX_CONTROLS: usize = 24;

/// No body could change the verdict on these, so HEAD can tell.
const DOWNLOADS: &str = "7z apk avif csv deb dmg doc docx epub exe gif gz ico jar jpeg jpg mov mp3 mp4 msi parquet pdf pkg png ppt \
    pptx rpm svg tar tgz wasm wav webm webp whl xls xlsx xz zip zst";

pub(super) struct LinkChecker {
    pub site: Site,
    pub client: PoliteClient,
    folder: Option<Folder>,
    controls: Mutex<HashMap<String, Arc<OnceCell<Option<Exchange>>>>>,
}

impl LinkChecker {
    pub(super) fn new(site: Site, client: PoliteClient, folder: Option<Folder>) -> Self {
        Self { site, client, folder, controls: Mutex::default() }
    }

    /// Pages are read by GET, since HEAD cannot tell a page from a "not found" with status 200.
    pub(super) async fn visit(&self, url: &Url) -> LinkCheck {
        if DOWNLOADS.split(' ').any(|download| extension(url).eq_ignore_ascii_case(download)) {
            let head = self.fetch(Request::head(url.clone())).await;
            if head.success().is_some_and(|response| {
                response.headers.media_type().as_deref() != Some("text/html")
            }) {
                return LinkCheck::of(&head, None, self.site.owns(url));
            }
        }
        let control = self.control_for(url).await;
        let exchange = self
            .fetch(Request::get(
                url.clone(),
                if extension(url) == "json" { JSON_BYTES } else { PAGE_BYTES },
            ))
            .await;
        let control = control.as_ref().and_then(|cell| cell.get()?.as_ref());
        let mut visit = LinkCheck::of(
            &exchange,
            control,
            self.site.owns(url) && self.site.owns(exchange.final_url()),
        );
        if self.folder_for(url).is_some() && exchange.status() == Some(404) {
            visit.outcome = LinkStatus::Broken("has no file in the folder".to_owned());
        }
        visit
    }

    /// The first of some guessed URLs that works and passes `is_wanted`. Most guesses are wrong,
    /// and HEAD can tell that.
    pub(super) async fn first_working(
        &self,
        guesses: Vec<Url>,
        is_wanted: impl Fn(&LinkCheck) -> bool,
    ) -> Option<Url> {
        for guess in guesses {
            if matches!(
                self.fetch(Request::head(guess.clone())).await.status(),
                None | Some(404 | 410)
            ) {
                continue;
            }
            let visit = self.visit(&guess).await;
            if visit.is_fine() && is_wanted(&visit) {
                return Some(visit.final_url);
            }
        }
        None
    }

    pub(super) async fn fetch(&self, request: Request) -> Exchange {
        match self.folder_for(&request.url) {
            Some(folder) => folder.fetch(request),
            // Boxed, since a request's state is large and most callers are waiting their turn.
            None => Box::pin(self.client.fetch(request)).await,
        }
    }

    fn folder_for(&self, url: &Url) -> Option<&Folder> {
        self.folder.as_ref().filter(|folder| self.site.owns(url) && folder.holds(url))
    }

    /// What the owner's site answers to a made-up name like `url`, if that is a success.
    async fn control_for(&self, url: &Url) -> Option<Arc<OnceCell<Option<Exchange>>>> {
        if !self.site.owns(url) || self.folder_for(url).is_some() {
            return None;
        }
        let cell = {
            let mut controls = lock(&self.controls);
            let top = url.path()[1..]
                .split_once('/')
                .filter(|(_, rest)| !rest.is_empty())
                .map_or("", |(top, _)| top);
            let key = |top: &str| {
                format!("{}/{top}/{}", url.origin().ascii_serialization(), extension(url))
            };
            let key = [key(top), key("")]
                .into_iter()
                .find(|key| controls.len() < MAX_CONTROLS || controls.contains_key(key))?;
            Arc::clone(controls.entry(key).or_default())
        };
        let ask = async || {
            // Beside a directory and not within it, where a site may map every name to that page.
            let mut near = url.clone();
            near.set_path(url.path().trim_end_matches('/'));
            Some(self.fetch(Request::get(random_sibling(&near), PAGE_BYTES)).await)
                .filter(|control| control.success().is_some())
        };
        cell.get_or_init(ask).await;
        Some(cell)
    }
}

fn extension(url: &Url) -> &str {
    let name = url.path().rsplit('/').next().unwrap_or_default();
    name.rsplit_once('.').map_or("", |(_, extension)| extension)
}
