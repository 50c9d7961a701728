//! What to watch, and how often.

use std::path::PathBuf;
use std::time::Duration;

use gatepost_audit::CheckSettings;
use gatepost_crawlers::Registry;
use gatepost_net::Settings;
use url::Url;

use crate::payload::WebhookFormat;

pub struct WatchSettings {
    pub targets: Vec<Url>,
    /// The time between rounds, or `None` for a single round.
    pub interval: Option<Duration>,
    /// The pause before the audit is repeated to confirm a change.
    pub confirm_after: Duration,
    pub state_dir: PathBuf,
    /// The files that the sites should serve. They are read again each round, since a deployment changes them.
    pub expected: Vec<PathBuf>,
    pub webhook: Option<Url>,
    /// By default the webhook's host decides.
    pub webhook_format: Option<WebhookFormat>,
    pub check: CheckSettings,
    pub registry: Registry,
    pub network: Settings,
}
