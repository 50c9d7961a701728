//! Checks whether a link works. URLs inside an audited build folder are read from disk, and all
//! others are fetched over HTTP.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use gatepost_evidence::{Exchange, Request, is_same_answer};
use gatepost_net::random_sibling;
use gatepost_polite::{PoliteClient, lock};
use gatepost_site::as_directory;
use tokio::sync::OnceCell;
use url::Url;

use super::folder::Folder;
use crate::audited_site::AuditedSite;
use crate::settings::CheckSettings;
use crate::twins::MAX_TWIN_BYTES;
use crate::url_check::{UrlCheck, UrlStatus, is_markdown_url};
use crate::url_pattern::UrlPattern;

/// This much of a page is enough to read its head, and to see whether it says "not found".
const PAGE_BYTES: usize = 256 << 10;
/// A JSON document may be an Agent Card, which is only valid whole.
const JSON_BYTES: usize = 1 << 20;
/// The limit on control requests: requests for a random name, whose response shows what a soft 404
/// looks like. One is made for each extension in each top-level directory.
const MAX_CONTROLS: usize = 24;

/// Files with these extensions are checked by HEAD, since their body cannot change the result.
const HEAD_ONLY_EXTENSIONS: &str = "7z apk avif csv deb dmg doc docx epub exe gif gz ico jar jpeg jpg mov mp3 mp4 msi parquet pdf pkg png ppt \
    pptx rpm svg tar tgz wasm wav webm webp whl xls xlsx xz zip zst";

pub(super) struct LinkChecker<'s> {
    pub settings: &'s CheckSettings,
    pub site: AuditedSite,
    pub client: PoliteClient,
    folder: Option<Folder>,
    /// The successful response to a random name, if any, by origin, directory and extension.
    controls: Mutex<HashMap<String, Arc<OnceCell<Option<Exchange>>>>>,
}

impl<'s> LinkChecker<'s> {
    pub(super) fn new(
        settings: &'s CheckSettings,
        site: AuditedSite,
        client: PoliteClient,
        folder: Option<Folder>,
    ) -> Self {
        Self { settings, site, client, folder, controls: Mutex::default() }
    }

    /// Pages are read by GET, since HEAD cannot tell a page from a "not found" with status 200.
    pub(super) async fn check(&self, url: &Url) -> UrlCheck {
        if HEAD_ONLY_EXTENSIONS.split(' ').any(|it| extension(url).eq_ignore_ascii_case(it)) {
            let head = self.fetch(Request::head(url.clone())).await;
            if head
                .success()
                .is_some_and(|it| it.headers.media_type().as_deref() != Some("text/html"))
            {
                return UrlCheck::of(&head, None, self.site.owns(url));
            }
        }
        let control = self.control_for(url).await;
        let max_bytes = match extension(url) {
            "json" => JSON_BYTES,
            _ if is_markdown_url(url) && self.site.owns(url) => MAX_TWIN_BYTES,
            _ => PAGE_BYTES,
        };
        let exchange = self.fetch(Request::get(url.clone(), max_bytes)).await;
        let control = control.as_ref().and_then(|cell| cell.get()?.as_ref());
        let is_own = self.site.owns(url) && self.site.owns(exchange.final_url());
        let mut checked = UrlCheck::of(&exchange, control, is_own);
        checked.path = self.path_of(url);
        if self.folder_for(url).is_some() && exchange.status() == Some(404) {
            checked.status = UrlStatus::Broken("has no file in the folder".to_owned());
        }
        checked
    }

    /// Returns the first guessed URL that works and passes `is_wanted`. Most guesses are wrong,
    /// so each is tried by HEAD first.
    pub(super) async fn first_working(
        &self,
        guesses: Vec<Url>,
        is_wanted: impl Fn(&UrlCheck) -> bool,
    ) -> Option<Url> {
        for guess in guesses {
            let head = self.fetch(Request::head(guess.clone())).await;
            if matches!(head.status(), None | Some(404 | 410)) {
                continue;
            }
            let checked = self.check(&guess).await;
            if checked.is_working() && is_wanted(&checked) {
                return Some(checked.final_url);
            }
        }
        None
    }

    pub(super) async fn fetch(&self, request: Request) -> Exchange {
        match self.folder_for(&request.url) {
            Some(folder) => folder.fetch(request),
            // The future is boxed, since it is large and most callers are only waiting for a permit.
            None => Box::pin(self.client.fetch(request)).await,
        }
    }

    /// The file that answers `url`, if a folder is being checked.
    pub(super) fn path_of(&self, url: &Url) -> Option<String> {
        Some(self.folder_for(url)?.find(url)?.display().to_string())
    }

    /// The URL that a host would redirect to, for a directory of the folder that is named without its slash.
    pub(super) fn url_as_served(&self, url: &Url) -> Url {
        let needs_slash = self.folder_for(url).is_some_and(|folder| folder.needs_slash(url));
        if needs_slash { as_directory(url) } else { url.clone() }
    }

    /// Whether the answer for `url` is what the site gives for any made-up name.
    pub(super) async fn is_soft_404(&self, url: &Url, exchange: &Exchange) -> bool {
        let control = self.control_for(url).await;
        control
            .as_ref()
            .and_then(|cell| cell.get()?.as_ref())
            .is_some_and(|it| is_same_answer(exchange, it))
    }

    pub(super) fn is_ignored(&self, url: &Url) -> bool {
        UrlPattern::any_matches(&self.settings.ignore_url, url, &self.site)
    }

    /// How many items a step may look at. That is `per_page` for each of `--max-pages` on a live
    /// site, and all of them in a folder.
    pub(super) fn limit(&self, per_page: usize) -> usize {
        if self.site.is_live {
            self.settings.max_pages.saturating_mul(per_page)
        } else {
            usize::MAX
        }
    }

    fn folder_for(&self, url: &Url) -> Option<&Folder> {
        self.folder.as_ref().filter(|folder| self.site.owns(url) && folder.holds(url))
    }

    /// Makes the control request for `url`: a random name beside it, which shows a catch-all route.
    async fn control_for(&self, url: &Url) -> Option<Arc<OnceCell<Option<Exchange>>>> {
        if !self.site.owns(url) || self.folder_for(url).is_some() {
            return None;
        }
        let cell = {
            let mut controls = lock(&self.controls);
            let top = url.path()[1..].split_once('/').filter(|(_, rest)| !rest.is_empty());
            let (origin, extension) = (url.origin().ascii_serialization(), extension(url));
            let keys = [top.map_or("", |(top, _)| top), ""]
                .map(|top| format!("{origin}/{top}/{extension}"));
            let has_room = controls.len() < MAX_CONTROLS;
            let key = keys.into_iter().find(|key| has_room || controls.contains_key(key))?;
            Arc::clone(controls.entry(key).or_default())
        };
        let send_control = async || {
            // For `/docs/intro/`, request `/docs/<random>` and not `/docs/intro/<random>`, since a
            // site may serve the intro page for every path below it.
            let mut near = url.clone();
            near.set_path(url.path().trim_end_matches('/'));
            Some(self.fetch(Request::get(random_sibling(&near), PAGE_BYTES)).await)
                .filter(|control| control.success().is_some())
        };
        cell.get_or_init(send_control).await;
        Some(cell)
    }
}

fn extension(url: &Url) -> &str {
    let name = url.path().rsplit('/').next().unwrap_or_default();
    name.rsplit_once('.').map_or("", |(_, extension)| extension)
}
