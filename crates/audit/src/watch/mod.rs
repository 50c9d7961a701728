//! `gatepost watch`: the audit again and again, with an alert when its outcome changes.

mod alert;
mod changes;
mod effects;
mod metrics;
mod sighting;
mod state;
mod watcher;
mod webhook;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::try_join_all;
use gatepost_crawlers::Registry;
use gatepost_net::Settings;
use gatepost_text::{Input, WriteError};
use tokio::sync::Semaphore;
use url::Url;

pub use self::alert::{Alert, Turn};
pub use self::metrics::WatchMetrics;
use self::watcher::Watcher;
use self::webhook::Webhook;
use crate::{CheckError, CheckSettings};

const AUDITS_AT_ONCE: usize = 4;

pub struct WatchSettings {
    pub targets: Vec<Url>,
    /// `None` for one round.
    pub interval: Option<Duration>,
    /// The pause before a change is looked at again.
    pub confirm_after: Duration,
    pub state_dir: PathBuf,
    /// What the sites should serve. Read anew each round, since a deployment changes them.
    pub expected: Vec<PathBuf>,
    pub webhook: Option<Url>,
    pub check: CheckSettings,
    pub registry: Registry,
    pub network: Settings,
}

#[derive(Debug, thiserror::Error)]
pub enum WatchError {
    #[error(transparent)]
    Check(Box<CheckError>),
    #[error(transparent)]
    Write(#[from] WriteError),
    #[error(
        "another gatepost watches {0} with the same --state-dir; stop it, or name another folder"
    )]
    Busy(Box<Url>),
    #[error("{0} is damaged; remove it, and the next round starts afresh")]
    Damaged(Input),
    #[error("{0} is from a newer gatepost; upgrade")]
    Newer(Input),
    #[error("--expect names two files that are each a {0}; name at most one of each kind")]
    TwoExpected(gatepost_evidence::FileKind),
    #[error("cannot write the output: {0}")]
    Output(std::io::Error),
}

impl<E: Into<CheckError>> From<E> for WatchError {
    fn from(error: E) -> Self {
        Self::Check(Box::new(error.into()))
    }
}

/// Whoever runs the watch.
pub trait Audience {
    fn alert(&self, alert: &Alert) -> std::io::Result<()>;
    fn note(&self, note: &str);
    fn warn(&self, warning: &str);
}

/// How one round ended. Over several targets, the greatest counts.
#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub enum Health {
    Well,
    HasProblems,
    /// The audit could not be made, or an alert could not be delivered.
    Unknown,
}

struct Shared<'w> {
    settings: &'w WatchSettings,
    audience: &'w dyn Audience,
    metrics: Arc<WatchMetrics>,
    webhook: Option<Webhook>,
    audits: Semaphore,
}

/// With an interval, it ends only at an error. It may be dropped at any moment.
pub async fn watch(
    settings: &WatchSettings,
    metrics: Arc<WatchMetrics>,
    audience: &dyn Audience,
) -> Result<Health, WatchError> {
    let webhook =
        settings.webhook.as_ref().map(|url| Webhook::at(url, &settings.network)).transpose()?;
    let shared =
        Shared { settings, audience, metrics, webhook, audits: Semaphore::new(AUDITS_AT_ONCE) };
    let distinct = std::collections::BTreeSet::from_iter(&settings.targets);
    let watchers: Vec<Watcher<'_>> = distinct
        .into_iter()
        .map(|target| Watcher::of(target, &shared))
        .collect::<Result<_, _>>()?;
    Ok(try_join_all(watchers.into_iter().map(Watcher::run))
        .await?
        .into_iter()
        .fold(Health::Well, Health::max))
}
