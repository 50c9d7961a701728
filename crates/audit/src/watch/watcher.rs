//! The rounds of one target.

use std::time::Duration;

use gatepost_text::count;
use jiff::Timestamp;
use tokio::time::{Instant, sleep, sleep_until};
use url::Url;

use super::alert::{Alert, Change, Kind};
use super::sighting::{Sighting, read_expected};
use super::state::{State, StateFile};
use super::{Health, Shared, WatchError};
use crate::{CheckError, Target, check};

/// A site that is still changing after this many more looks has only its steady changes reported.
const MAX_SECOND_LOOKS: usize = 3;
const INHERITED_SHOWN: usize = 10;
const MAX_OUTBOX: usize = 1000;
const REDELIVER_AFTER: Duration = Duration::from_secs(30);

pub(super) struct Watcher<'w> {
    target: &'w Url,
    shared: &'w Shared<'w>,
    file: StateFile,
    state: State,
    /// Whether the file lags behind.
    is_unsaved: bool,
}

impl<'w> Watcher<'w> {
    pub(super) fn of(target: &'w Url, shared: &'w Shared<'w>) -> Result<Self, WatchError> {
        let (file, mut state) = StateFile::open(&shared.settings.state_dir, target)?;
        let (expected, before) = (read_expected(&shared.settings.expected)?, state.memory.clone());
        state.memory.keep_only(|kind, subject| match kind {
            Kind::Expected => expected.iter().any(|file| file.kind.file_name() == subject),
            Kind::Crawlers => !shared.settings.check.ignores(&crate::rules::crawler_refused::RULE),
            _ => true,
        });
        shared.metrics.update(target.as_str(), |numbers| {
            numbers.interval = shared.settings.interval.unwrap_or_default().as_secs() as usize;
            numbers.last_round = now().as_second() as usize;
        });
        let watcher = Self { target, shared, file, is_unsaved: state.memory != before, state };
        watcher.show_state();
        Ok(watcher)
    }

    pub(super) async fn run(mut self) -> Result<Health, WatchError> {
        loop {
            let started = Instant::now();
            let is_audited = self.round().await?;
            self.deliver().await?;
            let Some(interval) = self.shared.settings.interval else {
                return Ok(match self.state.memory.problems.is_empty() {
                    _ if !is_audited || self.is_behind() => Health::Unknown,
                    true => Health::Well,
                    false => Health::HasProblems,
                });
            };
            while self.is_behind() && Instant::now() + REDELIVER_AFTER < started + interval {
                sleep(REDELIVER_AFTER).await;
                self.deliver().await?;
            }
            // A slow round is not followed by another at once.
            sleep_until((started + interval).max(Instant::now() + interval / 10)).await;
        }
    }

    /// False if a fault on our side kept it from a result.
    async fn round(&mut self) -> Result<bool, WatchError> {
        let (sighting, confirmed, doubted) = match self.look_until_sure().await {
            Ok(outcome) => outcome,
            Err(WatchError::Check(error)) if matches!(*error, CheckError::Setup(_)) => {
                return Err(WatchError::Check(error));
            }
            Err(error) => {
                self.shared.audience.warn(&format!("{} was not audited: {error}", self.target));
                self.shared
                    .metrics
                    .update(self.target.as_str(), |numbers| numbers.failed_rounds += 1);
                return Ok(false);
            }
        };
        let before = self.state.memory.clone();
        self.state.memory.learn(&sighting, &doubted);
        self.is_unsaved |= self.state.memory != before;
        if self.state.memory.has_baseline && !before.has_baseline {
            self.shared.audience.note(&self.baseline());
            let inherited =
                [Kind::Crawlers, Kind::Link].map(|kind| self.state.memory.problems.get(&kind));
            for fault in
                inherited.into_iter().flatten().flat_map(|open| open.values()).take(INHERITED_SHOWN)
            {
                self.shared.audience.note(&format!("already so: {}", fault.message));
            }
        }
        // Printed before it is saved: a kill between the two repeats an alert, and never loses one.
        if let Some(alert) = Alert::of(self.target, now(), confirmed) {
            self.raise(alert)?;
        }
        self.save()?;
        self.shared.metrics.update(self.target.as_str(), |numbers| {
            (numbers.rounds, numbers.last_round) = (numbers.rounds + 1, now().as_second() as usize)
        });
        Ok(true)
    }

    /// The last sighting, with those of its changes that the one before had too, and the others.
    async fn look_until_sure(&self) -> Result<(Sighting, Vec<Change>, Vec<Change>), WatchError> {
        let (settings, mut earlier, mut looks_left) =
            (self.shared.settings, Vec::<Change>::new(), MAX_SECOND_LOOKS);
        loop {
            let sighting = self.look().await?;
            let changes = self.state.memory.changes(&sighting, &settings.registry);
            let known = std::collections::BTreeSet::from_iter(earlier.iter().map(Change::identity));
            let (confirmed, doubted): (Vec<_>, Vec<_>) =
                changes.iter().cloned().partition(|change| known.contains(&change.identity()));
            if doubted.is_empty() || looks_left == 0 {
                return Ok((sighting, confirmed, doubted));
            }
            (earlier, looks_left) = (changes, looks_left - 1);
            sleep(settings.confirm_after).await;
        }
    }

    async fn look(&self) -> Result<Sighting, WatchError> {
        let (settings, _turn) = (self.shared.settings, self.shared.audits.acquire().await);
        let (expected, target) =
            (read_expected(&settings.expected)?, Target::Site(self.target.clone()));
        match check::examine(&target, &settings.check, &settings.registry, settings.network.clone())
            .await
        {
            Ok(evidence) => Ok(Sighting::of(&evidence, &expected)),
            Err(CheckError::Unreachable { failure, .. }) if !failure.cause.is_on_our_side() => {
                Ok(Sighting::of_dead_site(&failure))
            }
            Err(error) => Err(error.into()),
        }
    }

    fn raise(&mut self, alert: Alert) -> Result<(), WatchError> {
        self.shared.audience.alert(&alert).map_err(WatchError::Output)?;
        self.shared.metrics.update(self.target.as_str(), |numbers| {
            *numbers.alerts.entry(alert.turn).or_default() += 1;
            numbers.policy_changes +=
                usize::from(alert.changes.iter().any(|change| change.kind == Kind::Policy));
        });
        if self.shared.webhook.is_some() {
            if self.state.outbox.len() == MAX_OUTBOX {
                self.state.outbox.pop_front();
                self.shared.audience.warn(&format!(
                    "the webhook has missed {MAX_OUTBOX} alerts of {}, and the oldest is dropped",
                    self.target
                ));
            }
            self.state.outbox.push_back(alert);
            self.is_unsaved = true;
        }
        Ok(())
    }

    /// In order, so that no recovery comes before its problem.
    async fn deliver(&mut self) -> Result<(), WatchError> {
        while let Some((webhook, alert)) =
            self.shared.webhook.as_ref().zip(self.state.outbox.front())
        {
            if let Err(why) = webhook.deliver(alert).await {
                let kept = count(self.state.outbox.len(), "alert");
                self.shared.audience.warn(&format!(
                    "the webhook failed ({why}); keeping {kept} of {} to send later",
                    self.target
                ));
                break;
            }
            self.state.outbox.pop_front();
            self.is_unsaved = true;
            self.save()?;
        }
        Ok(())
    }

    fn is_behind(&self) -> bool {
        self.shared.webhook.is_some() && !self.state.outbox.is_empty()
    }

    /// A watch that goes on outlives a full disk, and saves once it can.
    fn save(&mut self) -> Result<(), WatchError> {
        self.show_state();
        match self.is_unsaved.then(|| self.file.save(&self.state)) {
            Some(Err(error)) if self.shared.settings.interval.is_none() => return Err(error.into()),
            Some(Err(error)) => self.shared.audience.warn(&error.to_string()),
            _ => self.is_unsaved = false,
        }
        Ok(())
    }

    fn show_state(&self) {
        self.shared.metrics.update(self.target.as_str(), |numbers| {
            numbers.problems =
                self.state.memory.problems.iter().map(|(&kind, open)| (kind, open.len())).collect();
            numbers.undelivered = self.state.outbox.len();
        });
    }

    fn baseline(&self) -> String {
        let memory = &self.state.memory;
        let [robots, llms] = [memory.has_served_robots, memory.has_served_llms]
            .map(|is_served| if is_served { "served" } else { "not served" });
        let broken =
            count(memory.problems.get(&Kind::Link).map_or(0, |links| links.len()), "broken link");
        format!("watching {}: robots.txt is {robots}, llms.txt is {llms}, {broken}", self.target)
    }
}

fn now() -> Timestamp {
    Timestamp::from_second(Timestamp::now().as_second()).unwrap_or_default()
}
