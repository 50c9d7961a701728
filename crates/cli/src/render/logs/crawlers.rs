//! Builds the sections of the log report that have a row for each crawler.

use std::collections::BTreeMap;

use gatepost_logs::{CrawlerRow, LogReport, Traffic};
use gatepost_text::grouped;

use super::{brief, minute, share, statuses_or};
use crate::render::document::{Block, Document, Entry, Tone, row};

const DAYS_SHOWN: usize = 14;

pub(super) fn add_overview(document: &mut Document, report: &LogReport) {
    let traffic = &report.traffic;
    document.heading("Crawlers");
    if traffic.crawlers.is_empty() {
        let text =
            "No request names a crawler that gatepost knows; `gatepost crawlers` lists them.";
        return document.say(text);
    }
    add_counts(document, traffic, report.policy.is_some());
    let rows = traffic.crawlers.iter().filter_map(|CrawlerRow { token, files: f, .. }| {
        let all = [&f.robots_statuses, &f.llms_statuses, &f.llms_full_statuses, &f.twin_statuses];
        let has_fetched = all.iter().any(|statuses| statuses.total() > 0);
        has_fetched.then(|| row![token.as_str(); all.map(|it| statuses_or(it, "-"))])
    });
    document.grid(&["Statuses of", "robots.txt", "llms.txt", "llms-full.txt", "Twins"], rows);
    add_days(document, traffic);
}

pub(super) fn add_counts(document: &mut Document, traffic: &Traffic, has_policy: bool) {
    let mut headings = vec!["Crawler", "Operator", "Purpose", "Requests", "Bytes"];
    headings.extend(["robots.txt", "llms.txt", "Twins"]);
    headings.extend(has_policy.then_some("Violations"));
    let rows = traffic.crawlers.iter().map(|row @ CrawlerRow { token, operator, files, .. }| {
        let fetches = [files.robots_fetches, files.llms_fetches, files.twin_fetches];
        let counts = fetches.into_iter().chain(has_policy.then_some(row.violations));
        row![&**token, &**operator, row.purpose.to_string(), row.requests, size(row.bytes); counts]
    });
    document.grid(&headings, rows);
}

fn add_days(document: &mut Document, traffic: &Traffic) {
    let mut days = BTreeMap::<_, Vec<_>>::new();
    for row in &traffic.crawlers {
        for day in &row.days {
            days.entry(day.day).or_default().push((day.requests, &row.token));
        }
    }
    let all = traffic.crawlers.iter().map(|row| row.requests).sum();
    let rows = days.into_iter().rev().map(|(day, mut crawlers)| {
        let requests: usize = crawlers.iter().map(|(requests, _)| requests).sum();
        crawlers.sort_by_key(|&(requests, _)| std::cmp::Reverse(requests));
        let busiest = crawlers.iter().take(3).map(|&(n, token)| format!("{token} {}", grouped(n)));
        let busiest = Vec::from_iter(busiest).join(", ");
        row![day.to_string(), requests, share(requests, all, Tone::Blue), busiest]
    });
    document.long_grid(DAYS_SHOWN, &["Day", "Requests", "Share", "Busiest"], rows);
}

pub(super) fn add_violations(document: &mut Document, report: &LogReport) {
    let Some(policy) = &report.policy else { return };
    document.heading("Violations");
    let violators = || report.traffic.crawlers.iter().filter(|row| row.violations > 0);
    let verdict = match (violators().next(), &policy.gaps[..]) {
        (Some(_), _) => "Requests",
        (None, []) => "There is no request",
        (None, _) => "None was found, but the logs have gaps that could hide a request",
    };
    document.say(format!("{verdict} that {} disallows. {}", policy.source, policy.note));
    if !policy.gaps.is_empty() {
        document.say(format!("Not judged: {}.", policy.gaps.join("; ")));
    }
    let (mut rows, mut notes) = (Vec::new(), Vec::new());
    for row @ CrawlerRow { token, spoofed_violations: spoofed, violations, .. } in violators() {
        for rule in &row.violated_rules {
            let (text, example) = (brief(&rule.rule), brief(&rule.example));
            rows.push(row![token.as_str(), rule.requests, rule.line, text, example]);
        }
        notes.extend(row.note.map(|note| format!("{token}: {note}")));
        if *spoofed > 0 {
            let what = "came from somebody who borrowed its name";
            notes.push(format!("{token}: {spoofed} of the {violations} {what}"));
        }
    }
    document.long_grid(40, &["Crawler", "Requests", "Line", "Rule", "The first"], rows);
    if !notes.is_empty() {
        document.add(Block::Bullets(notes));
    }
}

pub(super) fn add_identity(document: &mut Document, traffic: &Traffic) {
    if traffic.crawlers.is_empty() {
        return;
    }
    document.heading("Identity");
    document.say("Anybody can send a crawler's name. `--ranges` and `--verify-dns` check the address, where its operator publishes a way to.");
    let has_signed = traffic.crawlers.iter().any(|row| row.signed > 0);
    let mut headings = vec!["Crawler", "Verified", "Spoofed", "No method published", "Not checked"];
    headings.extend(has_signed.then_some("Signed"));
    let rows = traffic.crawlers.iter().map(|row| {
        let counts = [row.verified, row.spoofed, row.no_method, row.not_checked, row.signed];
        row![row.token.as_str(); counts.into_iter().take(headings.len() - 1)]
    });
    document.grid(&headings, rows);
}

pub(super) fn add_details(document: &mut Document, traffic: &Traffic) {
    if !traffic.crawlers.is_empty() {
        document.heading("Each crawler");
    }
    for row in &traffic.crawlers {
        document.subheading(format!("{} ({}, {})", row.token, row.operator, row.purpose));
        let (first, last) = (minute(row.first_seen), minute(row.last_seen));
        document.say(format!("Seen from {first} to {last}. Statuses: {}.", row.statuses));
        let paths = row.top_paths.iter().map(|path| row![path.requests, brief(&path.path)]);
        document.grid(&["Requests", "Path"], paths);
    }
}

fn size(bytes: usize) -> Entry {
    let (mut size, mut units) = (bytes as f64, &["B", "kB", "MB", "GB", "TB"][..]);
    while size >= 999.95 && units.len() > 1 {
        (size, units) = (size / 1000.0, &units[1..]);
    }
    Entry::Number(format!("{size:.*} {}", usize::from(bytes >= 1000), units[0]))
}
