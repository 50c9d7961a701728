//! The report's sections on failure rates, rechecks and cross-checks.

use std::collections::BTreeMap;

use gatepost_census::File;
use gatepost_census::report::{Anomaly, AnomalyStatus, FailureClass, Rate, Report, Sign, Window};
use gatepost_text::{count, grouped, shorten};

use super::cells::{ADOPTION_HEADINGS, adoption_row};
use crate::render::census::anomalies::add_anomaly;
use crate::render::census::{changes, checks};
use crate::render::document::{Block, Document, Percent, Point, Series, row};

const WORKERS_SHOWN: usize = 20;
const DISAGREEMENTS_SHOWN: usize = 3;

pub(super) fn add_quality(document: &mut Document, report: &Report) {
    let quality = &report.quality;
    document.heading("Quality of the run");
    if report.method.archives.is_some() && quality.anomalies.is_empty() {
        return document
            .say("The answers come from archives, so there is no run of ours to judge.");
    }
    let (bursts, of_failures): (Vec<_>, Vec<_>) =
        quality.anomalies.iter().partition(|it| matches!(it.sign, Sign::Burst(_)));
    bursts.iter().for_each(|burst| add_anomaly(document, burst));
    if quality.windows.is_empty() {
        return document.say("No probe was refused, and none failed.");
    }
    document.say(
        "What left a file unknown at the first probe, over time, in windows of about as many domains each. \
        Failed look-ups and silent hosts are shares of all domains, and the rest of those that answered.",
    );
    for (&class, windows) in &quality.windows {
        document.add(Block::Series(series(class, windows, &quality.anomalies)));
    }
    if quality.anomalies.is_empty() {
        document.say("No window of time and no worker stands out from the rest.");
    }
    of_failures.iter().for_each(|anomaly| add_anomaly(document, anomaly));
    if of_failures.iter().any(|it| it.worker.is_none() && it.status != AnomalyStatus::Resolved) {
        document.say(
            "Domains are probed in the list's order, so a window may also show how ranks differ. \
            A recheck tells which: it can only make a state more definite. Add the run's network flags to it.",
        );
    }
    let classes = || quality.windows.keys();
    let row = |(worker, rates): (&String, &BTreeMap<FailureClass, Rate>)| {
        let domains = rates.values().map(|rate| rate.domains).max().unwrap_or(0);
        let shares = classes().map(|class| Percent::from(rates.get(class).map(|it| it.share())));
        row![&**worker, domains; shares]
    };
    let mut headings = vec!["Worker", "Domains"];
    headings.extend(classes().map(|class| class.describe()));
    document.long_grid(WORKERS_SHOWN, &headings, quality.workers.iter().map(row));
}

fn series(class: FailureClass, windows: &[Window], anomalies: &[Anomaly]) -> Series {
    let of_class = anomalies.iter().filter(|anomaly| anomaly.sign == Sign::Failures(class));
    let flagged = of_class.filter_map(|anomaly| anomaly.since.zip(anomaly.until));
    let point = |&Window { since, until, rate }: &Window| Point {
        label: since.to_the_second(),
        fraction: rate.share(),
        is_flagged: flagged.clone().any(|(start, end)| start < until && since < end),
    };
    let ends = [windows.first().map(|first| first.since), windows.last().map(|last| last.until)];
    Series {
        label: class.describe().to_owned(),
        ends: ends.map(|time| time.unwrap_or_default().to_the_second()),
        points: windows.iter().map(point).collect(),
    }
}

pub(super) fn add_rechecks(document: &mut Document, report: &Report) {
    document.heading("Rechecks");
    if report.rechecks.is_empty() {
        return document.say("There has been none.");
    }
    document.say("A later definite answer replaces an earlier one, and no other state replaces a definite one.");
    for file in [File::Llms, File::Robots] {
        let found = &report.files[&file];
        let Some(before) = found.before_rechecks else { continue };
        let rows = [("before", before), ("after", found.summary)]
            .map(|(when, summary)| adoption_row(when, summary.adoption.present, summary.adoption));
        document
            .grid(&[file.file_name(), "Present", ADOPTION_HEADINGS[0], ADOPTION_HEADINGS[1]], rows);
        let after = found.summary.states;
        let states =
            before.states.iter().map(|(it, count)| row![it.to_string(), count, after.of(it)]);
        document.grid(&["State", "Before", "After"], states.filter(|_| file == File::Llms));
    }
    for recheck in &report.rechecks {
        let hash = recheck.selection.list_sha256.as_ref();
        let list = hash.map(|hash| format!("--list with SHA-256 {}", shorten(hash, 16)));
        let flags = format!("{} {}", recheck.selection.filter.flags(), list.unwrap_or_default());
        document.subheading(format!("On {} UTC", recheck.created_at.to_the_second()));
        let (probed, selected) = (grouped(recheck.probed), count(recheck.selected, "domain"));
        document.say(format!("{probed} probed of {selected}, selected by `{}`.", flags.trim()));
        changes::add_effect(document, recheck, recheck.selection.filter.file);
    }
}

pub(super) fn add_crosschecks(document: &mut Document, report: &Report) {
    document.heading("Cross-checks");
    if report.crosschecks.is_empty() && report.labels.is_empty() {
        document.say(
            "There has been none. `census crosscheck` has another client fetch a sample again.",
        );
    }
    for checked in &report.crosschecks {
        checks::add_agreement(document, checked);
        checks::add_disagreements(document, checked, DISAGREEMENTS_SHOWN);
    }
    report.labels.iter().for_each(|labels| checks::add_comparison(document, labels));
}
