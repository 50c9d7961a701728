//! Where a page's other form was last found, so that the next fetch need not ask for the page first.

use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use url::Url;

use super::offer::Offer;
use crate::FetchOptions;
use crate::site::Web;
use crate::terms::Marks;

/// The page's own marks are taken on trust for this long.
const KEPT_FOR: Duration = Duration::from_secs(3600);

/// It is stored in this form.
#[derive(Deserialize, Serialize)]
pub(crate) struct Shortcut {
    pub(super) offer: Offer,
    pub(super) marks: Marks,
}

impl Shortcut {
    pub(super) async fn recall(web: &Web, page: &Url, options: &FetchOptions) -> Option<Arc<Self>> {
        web.shortcuts.recall(web, &key(web, page, options)?, KEPT_FOR).await
    }

    /// `None` forgets one that has failed.
    pub(super) async fn keep(
        shortcut: Option<Self>,
        web: &Web,
        page: &Url,
        options: &FetchOptions,
    ) {
        if let Some(key) = key(web, page, options) {
            web.shortcuts.keep(web, &key, shortcut).await;
        }
    }
}

/// Only for a fetch with the default options. A fragment is never part of a page's URL, so it keeps these apart.
fn key(web: &Web, page: &Url, options: &FetchOptions) -> Option<Url> {
    page.join(&format!("#{}", web.token)).ok().filter(|_| *options == FetchOptions::default())
}
