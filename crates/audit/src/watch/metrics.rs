//! `--metrics`. The only label that is not fixed is the target, which the user typed.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use gatepost_metrics::{Monitored, Scrape};
use strum::IntoEnumIterator;

use super::alert::{Kind, Turn};

#[derive(Default)]
pub struct WatchMetrics(Mutex<BTreeMap<String, Numbers>>);

#[derive(Default)]
pub(super) struct Numbers {
    pub interval: usize,
    /// When a round last ended, or else the watch began.
    pub last_round: usize,
    pub rounds: usize,
    pub failed_rounds: usize,
    pub policy_changes: usize,
    pub undelivered: usize,
    pub alerts: BTreeMap<Turn, usize>,
    pub problems: BTreeMap<Kind, usize>,
}

impl WatchMetrics {
    pub(super) fn update(&self, target: &str, change: impl FnOnce(&mut Numbers)) {
        change(
            self.0
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .entry(target.to_owned())
                .or_default(),
        );
    }
}

impl Monitored for WatchMetrics {
    fn scrape(&self) -> String {
        let (targets, scrape) = (
            self.0.lock().unwrap_or_else(PoisonError::into_inner),
            Scrape::named("gatepost_watch"),
        );
        let each = |read: fn(&Numbers) -> usize| {
            targets.iter().map(move |(target, numbers)| ([target.as_str()], read(numbers)))
        };
        let problems = targets.iter().flat_map(|(target, numbers)| {
            let lasting = Kind::iter().filter(|&kind| kind != Kind::Policy);
            lasting.map(move |kind| {
                ([target.as_str(), kind.into()], numbers.problems.get(&kind).copied().unwrap_or(0))
            })
        });
        let alerts = targets.iter().flat_map(|(target, numbers)| {
            Turn::iter().map(move |turn| {
                ([target.as_str(), turn.into()], numbers.alerts.get(&turn).copied().unwrap_or(0))
            })
        });
        scrape.gauge("problems", "Confirmed problems that are open", ["target", "kind"], problems);
        scrape.counter("alerts_total", "Alerts raised", ["target", "turn"], alerts);
        scrape.counter(
            "policy_changes_total",
            "Changes to what crawlers may do",
            ["target"],
            each(|it| it.policy_changes),
        );
        scrape.counter(
            "rounds_total",
            "Rounds that gave a result",
            ["target"],
            each(|it| it.rounds),
        );
        scrape.counter(
            "failed_rounds_total",
            "Rounds that failed on our side",
            ["target"],
            each(|it| it.failed_rounds),
        );
        scrape.gauge(
            "last_round_timestamp_seconds",
            "When the last result came",
            ["target"],
            each(|it| it.last_round),
        );
        scrape.gauge(
            "interval_seconds",
            "The time between rounds",
            ["target"],
            each(|it| it.interval),
        );
        scrape.gauge(
            "undelivered_alerts",
            "Alerts that the webhook has yet to take",
            ["target"],
            each(|it| it.undelivered),
        );
        scrape.into_text()
    }
}
