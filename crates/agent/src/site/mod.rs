//! Every request of a client: only as robots.txt allows, and no sooner than the site likes.

mod companions;
mod gate;
mod pace;
mod policy;
mod shelf;

use std::sync::Arc;
use std::time::Duration;

use gatepost_net::Session;
use tokio::sync::Mutex;
use url::{Origin, Url};

pub(crate) use self::companions::Guide;
pub(crate) use self::gate::{Errand, Patience};
use self::pace::Pace;
use self::policy::Policy;
pub(crate) use self::policy::path_matches;
use self::shelf::Shelf;
use crate::cache::{Disk, Slots, Weigh};
use crate::fetch::Shortcut;
use crate::terms::TdmRules;

pub(crate) struct Web {
    session: Session,
    /// The name by which robots.txt addresses us.
    pub token: String,
    pub max_wait: Duration,
    pub disk: Option<Disk>,
    sites: Slots<Origin, Site>,
    guides: Shelf<Guide>,
    tdm_rules: Shelf<TdmRules>,
    pub shortcuts: Shelf<Shortcut>,
}

#[derive(Default)]
struct Site {
    /// Held while robots.txt is fetched, so that many who ask at once cost one request.
    policy: Mutex<Policy>,
    pace: Pace,
}

impl Weigh for Site {
    fn bytes(&self) -> usize {
        self.policy.bytes()
    }
}

impl Web {
    pub(crate) fn new(
        session: Session,
        token: String,
        max_wait: Duration,
        disk: Option<Disk>,
    ) -> Self {
        Self {
            session,
            token,
            max_wait,
            disk,
            sites: Slots::default(),
            guides: Shelf::default(),
            tdm_rules: Shelf::default(),
            shortcuts: Shelf::default(),
        }
    }

    pub(crate) fn settings(&self) -> &gatepost_net::Settings {
        self.session.client().settings()
    }

    fn site(&self, url: &Url) -> Arc<Site> {
        self.sites.get(url.origin())
    }
}

/// On disk.
fn key(kind: &str, url: &Url) -> String {
    format!("{kind} {}", url.origin().ascii_serialization())
}
