//! Reads and converts every page of a built site, in parallel.

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use gatepost_evidence::{Headers, Response};
use gatepost_files::Input;
use gatepost_page::MAX_HTML_BYTES;
use gatepost_site::url_of_page;
use rayon::prelude::*;
use url::Url;

use super::inject::without_injected;
use crate::error::PublishError;
use crate::html_files::{HtmlFiles, html_files};
use crate::navigation::{MenuSet, PageIds, SiteMenu};
use crate::pages::{SitePage, SkipReason};
use crate::policy::SitePolicy;

pub(super) struct ScannedSite {
    /// The path of each HTML file below the folder, in sorted order.
    pub names: Vec<String>,
    /// One for each name.
    pub pages: Vec<SitePage>,
    pub menus: Vec<SiteMenu>,
    /// Other files that may be pages, and why they are not read.
    pub unread: Vec<(SkipReason, String)>,
    /// Whether a page has what `--inject` adds.
    pub has_injected: bool,
}

pub(super) fn scan(
    folder: &Path,
    base: &Url,
    policy: &SitePolicy,
) -> Result<ScannedSite, PublishError> {
    let HtmlFiles { pages: names, unread } = html_files(folder)?;
    if names.is_empty() {
        return Err(PublishError::NoPages(folder.to_owned()));
    }
    let ids = PageIds::new(names.iter().map(|name| url_of_page(base, name)));
    let has_injected = AtomicBool::new(false);
    let read = |(id, name): (usize, &String)| {
        let whole = Input::File(folder.join(name)).read_start(MAX_HTML_BYTES + 1)?;
        let (length, body) = (whole.len(), without_injected(whole));
        has_injected.fetch_or(body.len() < length, Ordering::Relaxed);
        let response = Response::new(url_of_page(base, name), 200, Headers::default(), body);
        let (page, menus) = SitePage::read_with_menus(&response, policy);
        Ok::<_, PublishError>((vec![page], MenuSet::of_page(id, menus, &ids)))
    };
    let join = |(mut pages, menus): (Vec<_>, MenuSet), (later_pages, later_menus)| {
        pages.extend::<Vec<_>>(later_pages);
        Ok((pages, menus.union(later_menus)))
    };
    let (pages, menus) =
        names.par_iter().enumerate().map(read).try_reduce(Default::default, join)?;
    Ok(ScannedSite {
        names,
        pages,
        menus: menus.into_menus(),
        unread,
        has_injected: has_injected.into_inner(),
    })
}
