//! Runs the rounds of each target: audit, confirm any change, alert, and save.

use std::collections::BTreeSet;
use std::io;
use std::time::Duration;

use futures_util::future::try_join_all;
use gatepost_audit::{CheckError, Target, gather_evidence};
use gatepost_text::count;
use jiff::Timestamp;
use tokio::sync::Semaphore;
use tokio::time::{Instant, sleep, sleep_until};
use tracing::{info, warn};
use url::Url;

use crate::alert::{Alert, Change, Kind};
use crate::error::WatchError;
use crate::expected::ExpectedFile;
use crate::metrics::{TargetMetrics, WatchMetrics};
use crate::settings::WatchSettings;
use crate::snapshot::{Snapshot, is_watching_crawlers};
use crate::state::{RefusedAlert, State, StateFile};
use crate::webhook::{DeliveryError, Webhook};

const MAX_CONCURRENT_AUDITS: usize = 4;
/// The most repeated audits in a round. After that, only changes that the last two audits both
/// showed are reported.
const MAX_REPEATS: usize = 3;
/// How many of the problems that the first round finds are listed.
const MAX_INITIAL_PROBLEMS_SHOWN: usize = 10;
const MAX_OUTBOX: usize = 1000;
const MAX_REFUSED_KEPT: usize = 100;
const REDELIVER_AFTER: Duration = Duration::from_secs(30);

/// How one round ended, from best to worst. With several targets, the worst is returned.
#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub enum Health {
    Healthy,
    HasProblems,
    /// The audit could not be made, or an alert could not be delivered.
    Unknown,
}

/// Watches every target. With an interval it returns only on an error. The future is cancel-safe.
pub async fn watch(
    settings: &WatchSettings,
    metrics: &WatchMetrics,
    on_alert: &dyn Fn(&Alert) -> io::Result<()>,
) -> Result<Health, WatchError> {
    let webhook = settings
        .webhook
        .as_ref()
        .map(|url| Webhook::at(url, settings.webhook_format, &settings.network))
        .transpose()?;
    let audit_permits = Semaphore::new(MAX_CONCURRENT_AUDITS);
    let context = WatchContext { settings, on_alert, metrics, webhook, audit_permits };
    let targets = BTreeSet::from_iter(&settings.targets).into_iter();
    let watchers: Result<Vec<_>, _> =
        targets.map(|target| Watcher::new(target, &context)).collect();
    let healths = try_join_all(watchers?.into_iter().map(Watcher::run)).await?;
    Ok(healths.into_iter().fold(Health::Healthy, Health::max))
}

/// What the watchers of all targets share.
struct WatchContext<'w> {
    settings: &'w WatchSettings,
    on_alert: &'w dyn Fn(&Alert) -> io::Result<()>,
    metrics: &'w WatchMetrics,
    webhook: Option<Webhook>,
    audit_permits: Semaphore,
}

/// The last snapshot of a round, with its changes.
struct Round {
    snapshot: Snapshot,
    /// The changes that the previous audit also showed.
    confirmed: Vec<Change>,
    unconfirmed: Vec<Change>,
}

struct Watcher<'w> {
    target: &'w Url,
    context: &'w WatchContext<'w>,
    file: StateFile,
    state: State,
    /// Whether the state has changed since the file was written.
    is_unsaved: bool,
}

impl<'w> Watcher<'w> {
    fn new(target: &'w Url, context: &'w WatchContext<'w>) -> Result<Self, WatchError> {
        let (file, mut state) = StateFile::open(&context.settings.state_dir, target)?;
        let expected = ExpectedFile::read_all(&context.settings.expected)?;
        let before = state.known.clone();
        state.known.retain_problems(|kind, subject| match kind {
            Kind::Expected => expected.iter().any(|file| file.kind.file_name() == subject),
            Kind::Crawlers => is_watching_crawlers(&context.settings.check.ignore),
            _ => true,
        });
        context.metrics.update(target.as_str(), |metrics| {
            metrics.interval = context.settings.interval.unwrap_or_default().as_secs() as usize;
            metrics.last_round = now_in_whole_seconds().as_second() as usize;
        });
        let watcher = Self { target, context, file, is_unsaved: state.known != before, state };
        watcher.publish_state();
        Ok(watcher)
    }

    async fn run(mut self) -> Result<Health, WatchError> {
        loop {
            let started = Instant::now();
            let is_audited = self.round().await?;
            let refused = self.deliver().await?;
            let Some(interval) = self.context.settings.interval else {
                return Ok(match self.state.known.problems.is_empty() {
                    _ if !is_audited || refused > 0 || self.has_undelivered() => Health::Unknown,
                    true => Health::Healthy,
                    false => Health::HasProblems,
                });
            };
            while self.has_undelivered() && Instant::now() + REDELIVER_AFTER < started + interval {
                sleep(REDELIVER_AFTER).await;
                self.deliver().await?;
            }
            // A slow round is not followed by another at once.
            sleep_until((started + interval).max(Instant::now() + interval / 10)).await;
        }
    }

    /// Runs one round. Returns false if a failure on our side left it without a result.
    async fn round(&mut self) -> Result<bool, WatchError> {
        let Round { snapshot, confirmed, unconfirmed } = match self.snapshot_until_stable().await {
            Ok(outcome) => outcome,
            Err(WatchError::Check(error)) if matches!(*error, CheckError::Setup(_)) => {
                return Err(WatchError::Check(error));
            }
            Err(error) => {
                warn!("{} was not audited: {error}", self.target);
                self.update_metrics(|metrics| metrics.failed_rounds += 1);
                return Ok(false);
            }
        };
        let before = self.state.known.clone();
        self.state.known.update(&snapshot, &unconfirmed);
        self.is_unsaved |= self.state.known != before;
        if self.state.known.has_baseline && !before.has_baseline {
            self.report_baseline();
        }
        // Alerting comes before saving, so a crash may repeat an alert but cannot lose it.
        if let Some(alert) = Alert::of(self.target, now_in_whole_seconds(), confirmed) {
            self.raise(alert)?;
        }
        self.save()?;
        self.update_metrics(|metrics| {
            metrics.rounds += 1;
            metrics.last_round = now_in_whole_seconds().as_second() as usize;
        });
        Ok(true)
    }

    /// Repeats the audit until two in a row show the same changes, or `MAX_REPEATS` is reached.
    async fn snapshot_until_stable(&self) -> Result<Round, WatchError> {
        let settings = self.context.settings;
        let (mut earlier, mut repeats_left) = (Vec::<Change>::new(), MAX_REPEATS);
        loop {
            let snapshot = self.take_snapshot().await?;
            let changes = self.state.known.changes(&snapshot, &settings.registry);
            let seen_before = BTreeSet::from_iter(earlier.iter().map(Change::identity));
            let (confirmed, unconfirmed): (Vec<_>, Vec<_>) = changes
                .iter()
                .cloned()
                .partition(|change| seen_before.contains(&change.identity()));
            if unconfirmed.is_empty() || repeats_left == 0 {
                return Ok(Round { snapshot, confirmed, unconfirmed });
            }
            (earlier, repeats_left) = (changes, repeats_left - 1);
            sleep(settings.confirm_after).await;
        }
    }

    async fn take_snapshot(&self) -> Result<Snapshot, WatchError> {
        let WatchSettings { check, registry, network, expected, .. } = self.context.settings;
        let _permit = self.context.audit_permits.acquire().await;
        let expected = ExpectedFile::read_all(expected)?;
        let target = Target::Site(self.target.clone());
        match gather_evidence(&target, check, registry, network.clone()).await {
            Ok(evidence) => Ok(Snapshot::of(&evidence, &expected, &check.ignore)),
            Err(CheckError::Unreachable { failure, .. }) if !failure.cause.is_on_our_side() => {
                Ok(Snapshot::of_unreachable_site(&failure))
            }
            Err(error) => Err(error.into()),
        }
    }

    fn raise(&mut self, alert: Alert) -> Result<(), WatchError> {
        (self.context.on_alert)(&alert).map_err(WatchError::Output)?;
        self.update_metrics(|metrics| {
            *metrics.alerts.entry(alert.transition).or_default() += 1;
            metrics.policy_changes +=
                usize::from(alert.changes.iter().any(|change| change.kind == Kind::Policy));
        });
        if self.context.webhook.is_some() {
            if self.state.outbox.len() >= MAX_OUTBOX {
                self.state.outbox.pop_front();
                let target = self.target;
                warn!(
                    "the webhook has missed {MAX_OUTBOX} alerts of {target}, and the oldest is dropped"
                );
            }
            self.state.outbox.push_back(alert);
            self.is_unsaved = true;
        }
        Ok(())
    }

    /// Posts the outbox in order, so that no recovery arrives before its problem. Returns how
    /// many alerts were refused.
    async fn deliver(&mut self) -> Result<usize, WatchError> {
        let (Some(webhook), mut refused) = (&self.context.webhook, 0) else { return Ok(0) };
        while let Some(alert) = self.state.outbox.front() {
            match webhook.deliver(alert).await {
                Ok(()) => {}
                Err(DeliveryError::Refused(reply)) => {
                    refused += 1;
                    self.set_aside(RefusedAlert { reply, alert: alert.clone() });
                }
                Err(DeliveryError::Failed(why)) => {
                    let (kept, target) = (count(self.state.outbox.len(), "alert"), self.target);
                    warn!("the webhook failed ({why}); keeping {kept} of {target} to send later");
                    break;
                }
            }
            self.state.outbox.pop_front();
            self.is_unsaved = true;
            self.save()?;
        }
        Ok(refused)
    }

    fn set_aside(&mut self, refused: RefusedAlert) {
        let (target, reply, path) = (self.target, &refused.reply, self.file.path.display());
        warn!(
            "the webhook refused an alert of {target} ({reply}); it is set aside in {path}. If it refuses every alert, see --webhook-format"
        );
        if self.state.refused.len() >= MAX_REFUSED_KEPT {
            self.state.refused.pop_front();
        }
        self.state.refused.push_back(refused);
        self.update_metrics(|metrics| metrics.refused += 1);
    }

    fn has_undelivered(&self) -> bool {
        self.context.webhook.is_some() && !self.state.outbox.is_empty()
    }

    /// With an interval, a failed write is only a warning, and is tried again in the next round.
    fn save(&mut self) -> Result<(), WatchError> {
        self.publish_state();
        match self.is_unsaved.then(|| self.file.save(&self.state)) {
            Some(Err(error)) if self.context.settings.interval.is_none() => {
                return Err(error.into());
            }
            Some(Err(error)) => warn!("{error}"),
            _ => self.is_unsaved = false,
        }
        Ok(())
    }

    fn publish_state(&self) {
        self.update_metrics(|metrics| {
            metrics.problems =
                self.state.known.problems.iter().map(|(&kind, open)| (kind, open.len())).collect();
            metrics.undelivered = self.state.outbox.len();
        });
    }

    fn update_metrics(&self, change: impl FnOnce(&mut TargetMetrics)) {
        self.context.metrics.update(self.target.as_str(), change);
    }

    /// Logs what the first round found, since those findings raise no alert.
    fn report_baseline(&self) {
        let known = &self.state.known;
        let [robots, llms] = [known.has_served_robots, known.has_served_llms]
            .map(|is_served| if is_served { "served" } else { "not served" });
        let broken =
            count(known.problems.get(&Kind::Link).map_or(0, |links| links.len()), "broken link");
        info!("watching {}: robots.txt is {robots}, llms.txt is {llms}, {broken}", self.target);
        let problems =
            [Kind::Crawlers, Kind::Link].into_iter().filter_map(|kind| known.problems.get(&kind));
        for fault in problems.flat_map(|open| open.values()).take(MAX_INITIAL_PROBLEMS_SHOWN) {
            info!("already so: {}", fault.message);
        }
    }
}

fn now_in_whole_seconds() -> Timestamp {
    Timestamp::from_second(Timestamp::now().as_second()).unwrap_or_default()
}
