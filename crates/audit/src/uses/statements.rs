//! The signals that are usage statements: `Content-Usage`, `Content-Signal` and the training opt-out.

use std::collections::BTreeMap;

use gatepost_crawlers::Crawler;
use gatepost_robots::{Preference, Robots, Statement, Usage, UsageField, Use};

use super::signal::{Permitted, Signal, Tally};
use crate::evidence::Evidence;
use crate::usage_paths::usage_paths;

/// What robots.txt says to `*` and to each crawler with a group of its own, at each path that it may fetch.
pub(super) fn sample_usages(robots: &Robots, crawlers: &[&Crawler]) -> Vec<Usage> {
    let own_groups = crawlers.iter().map(|crawler| crawler.rules(robots));
    let own_groups = own_groups.filter(|rules| rules.agent_lines().any(|it| !it.is_default()));
    let (paths, mut usages) = (usage_paths(robots), Vec::new());
    for rules in own_groups.chain([robots.for_agent("*")]) {
        usages.extend(
            paths.iter().filter(|path| rules.is_allowed(path)).map(|path| rules.usage(path)),
        );
    }
    usages
}

pub(super) fn of_records(usages: &[Usage], kind: Use) -> Vec<Signal> {
    let mut signals = by_field(usages.iter().map(Usage::statements), kind);
    signals.retain(|signal| signal.name != UsageField::TrainingOptOut.name());
    signals
}

/// The opt-out is asked at every path, since it holds even where no crawler may fetch.
pub(super) fn of_opt_out(robots: &Robots, kind: Use) -> Vec<Signal> {
    let Some(rules) = robots.training_opt_out() else { return Vec::new() };
    let usages = Vec::from_iter(usage_paths(robots).iter().map(|path| rules.usage(path)));
    by_field(usages.iter().map(Usage::statements), kind)
}

/// A header is judged among the responses that have one, since servers often send it with pages alone.
pub(super) fn of_headers(evidence: &Evidence<'_>, kind: Use) -> Vec<Signal> {
    let usages = evidence.header_usages();
    by_field(usages.values().map(Usage::statements).filter(|it| !it.is_empty()), kind)
}

/// Makes a signal of each field. Each item holds the statements that apply to one URL.
fn by_field<'s>(by_url: impl Iterator<Item = &'s [Statement]>, kind: Use) -> Vec<Signal> {
    let (mut fields, mut total) = (BTreeMap::new(), 0);
    for statements in by_url {
        total += 1;
        let mut answers = BTreeMap::new();
        for statement in statements.iter().filter(|it| it.preference(kind) != Preference::Unknown) {
            let key = (statement.field, statement.preference(kind) == Preference::Disallow);
            answers.entry(key).or_insert(statement);
        }
        for (&(field, is_no), &statement) in &answers {
            let (first, tally) = fields.entry(field).or_insert((statement, Tally::default()));
            *first = std::cmp::min_by_key(*first, statement, |it| it.line);
            *(if is_no { &mut tally.no } else { &mut tally.yes }) += 1;
        }
    }
    let signal = |(first, tally): (&Statement, Tally)| {
        let tally = Tally { total, ..tally };
        let description = match tally.answer() {
            Permitted::Partly if tally.yes > 0 => {
                format!("{first} says no in some places and yes in others")
            }
            Permitted::Partly => format!("{first} says no for some pages or crawlers"),
            Permitted::Yes if tally.yes < total => {
                format!("{first} says yes for some pages or crawlers")
            }
            answer => format!("{first} says {answer}"),
        };
        Signal::new(first.field.name(), first.line, description, tally)
    };
    fields.into_values().map(signal).collect()
}
