//! What all the parts of the server share.

use std::path::PathBuf;

use gatepost_crawlers::Registry;
use gatepost_publish::SitePolicy;
use tokio::sync::Semaphore;

use crate::backend::Backend;
use crate::cache::ReplyCache;
use crate::metrics::Metrics;

pub(crate) struct ServerState {
    pub backend: Backend,
    pub policy: SitePolicy,
    pub registry: Registry,
    /// The folder for the last good copies of the origin's robots.txt and llms.txt.
    pub state_dir: PathBuf,
    /// Holds converted pages, robots.txt and llms.txt.
    pub cache: ReplyCache,
    /// Has a permit for each core, so that converting pages cannot starve other requests.
    pub conversion_permits: Semaphore,
    pub metrics: Metrics,
}
