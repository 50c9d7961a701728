//! The Prometheus metrics of a watch. The only label that is not fixed is the target, which the user typed.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use gatepost_metrics::{Monitored, Scrape};
use strum::IntoEnumIterator;

use crate::alert::{Kind, Transition};

type Read = fn(&TargetMetrics) -> usize;

/// The name, help and value of each metric that has no other label than the target.
const COUNTERS: [(&str, &str, Read); 4] = [
    ("refused_alerts_total", "Alerts that the webhook refused, and that were set aside", |it| {
        it.refused
    }),
    ("policy_changes_total", "Changes to what crawlers may do", |it| it.policy_changes),
    ("rounds_total", "Rounds that gave a result", |it| it.rounds),
    ("failed_rounds_total", "Rounds that failed on our side", |it| it.failed_rounds),
];
const GAUGES: [(&str, &str, Read); 3] = [
    ("last_round_timestamp_seconds", "When the last result came", |it| it.last_round),
    ("interval_seconds", "The time between rounds", |it| it.interval),
    ("undelivered_alerts", "Alerts that the webhook has yet to take", |it| it.undelivered),
];

#[derive(Default)]
pub struct WatchMetrics(Mutex<BTreeMap<String, TargetMetrics>>);

#[derive(Default)]
pub(crate) struct TargetMetrics {
    pub interval: usize,
    /// When a round last ended, or else the watch began.
    pub last_round: usize,
    pub rounds: usize,
    pub failed_rounds: usize,
    pub policy_changes: usize,
    pub undelivered: usize,
    pub refused: usize,
    pub alerts: BTreeMap<Transition, usize>,
    pub problems: BTreeMap<Kind, usize>,
}

impl WatchMetrics {
    pub(crate) fn update(&self, target: &str, change: impl FnOnce(&mut TargetMetrics)) {
        let mut targets = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        change(targets.entry(target.to_owned()).or_default());
    }
}

impl Monitored for WatchMetrics {
    fn scrape(&self) -> String {
        let targets = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let scrape = Scrape::named("gatepost_watch");
        let problems = targets.iter().flat_map(|(target, metrics)| {
            let open = |kind| metrics.problems.get(&kind).copied().unwrap_or(0);
            let lasting = Kind::iter().filter(|&kind| kind != Kind::Policy);
            lasting.map(move |kind| ([target.as_str(), kind.into()], open(kind)))
        });
        let alerts = targets.iter().flat_map(|(target, metrics)| {
            let raised = |transition| metrics.alerts.get(&transition).copied().unwrap_or(0);
            Transition::iter().map(move |it| ([target.as_str(), it.into()], raised(it)))
        });
        scrape.gauge("problems", "Confirmed problems that are open", ["target", "kind"], problems);
        scrape.counter("alerts_total", "Alerts raised", ["target", "turn"], alerts);
        let by_target =
            |read: Read| targets.iter().map(move |(target, it)| ([&**target], read(it)));
        for (name, help, read) in COUNTERS {
            scrape.counter(name, help, ["target"], by_target(read));
        }
        for (name, help, read) in GAUGES {
            scrape.gauge(name, help, ["target"], by_target(read));
        }
        scrape.into_text()
    }
}
