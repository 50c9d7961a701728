//! The sections that have a row for each crawler.

use std::collections::BTreeMap;

use gatepost_logs::{CrawlerRow, Report, Statuses, Traffic};

use super::{brief, minute, share};
use crate::render::document::{Block, Document, Entry, Tone};

const DAYS_SHOWN: usize = 14;

pub(super) fn add_overview(document: &mut Document, report: &Report) {
    let traffic = &report.traffic;
    document.heading("Crawlers");
    if traffic.crawlers.is_empty() {
        return document.say(
            "No request names a crawler that gatepost knows; `gatepost crawlers` lists them.",
        );
    }
    add_counts(document, traffic, report.policy.is_some());
    let cell = |statuses: &Statuses| {
        Entry::from(if statuses.total() == 0 { "-".to_owned() } else { statuses.to_string() })
    };
    let rows = traffic.crawlers.iter().filter_map(|CrawlerRow { token, files, .. }| {
        let all = [
            &files.robots_statuses,
            &files.llms_statuses,
            &files.llms_full_statuses,
            &files.twin_statuses,
        ];
        all.iter()
            .any(|statuses| statuses.total() > 0)
            .then(|| [token.as_str().into()].into_iter().chain(all.map(cell)).collect())
    });
    document.grid(&["Statuses of", "robots.txt", "llms.txt", "llms-full.txt", "Twins"], rows);
    add_days(document, traffic);
}

pub(super) fn add_counts(document: &mut Document, traffic: &Traffic, has_policy: bool) {
    let headings = [
        "Crawler",
        "Operator",
        "Purpose",
        "Requests",
        "Bytes",
        "robots.txt",
        "llms.txt",
        "Twins",
        "Violations",
    ];
    let width = headings.len() - usize::from(!has_policy);
    let rows = traffic.crawlers.iter().map(|row| {
        let names =
            [&row.token, &row.operator, &row.purpose.to_string()].map(|name| name.as_str().into());
        let counts = [
            row.files.robots_fetches,
            row.files.llms_fetches,
            row.files.twin_fetches,
            row.violations,
        ]
        .map(Entry::from);
        names
            .into_iter()
            .chain([row.requests.into(), size(row.bytes)])
            .chain(counts)
            .take(width)
            .collect()
    });
    document.grid(&headings[..width], rows);
}

fn add_days(document: &mut Document, traffic: &Traffic) {
    let mut days = BTreeMap::<_, Vec<_>>::new();
    for row in &traffic.crawlers {
        row.days
            .iter()
            .for_each(|day| days.entry(day.day).or_default().push((day.requests, &row.token)));
    }
    let all = traffic.crawlers.iter().map(|row| row.requests).sum();
    let rows = days.into_iter().rev().map(|(day, mut crawlers)| {
        let requests = crawlers.iter().map(|(requests, _)| requests).sum();
        crawlers.sort_by_key(|&(requests, _)| std::cmp::Reverse(requests));
        let busiest = crawlers
            .iter()
            .take(3)
            .map(|(requests, token)| format!("{token} {}", gatepost_text::grouped(*requests)));
        vec![
            day.to_string().into(),
            Entry::from(requests),
            share(requests, all, Tone::Blue),
            Vec::from_iter(busiest).join(", ").into(),
        ]
    });
    document.long_grid(DAYS_SHOWN, &["Day", "Requests", "Share", "Busiest"], rows);
}

pub(super) fn add_violations(document: &mut Document, report: &Report) {
    let Some(policy) = &report.policy else { return };
    document.heading("Violations");
    let violators = || report.traffic.crawlers.iter().filter(|row| row.violations > 0);
    let verdict = if violators().next().is_some() { "Requests" } else { "There is no request" };
    document.say(format!("{verdict} that {} disallows. {}", policy.source, policy.note));
    let rows = violators().flat_map(|row| {
        row.violated_rules.iter().map(|rule| {
            vec![
                row.token.as_str().into(),
                rule.requests.into(),
                rule.line.into(),
                brief(&rule.rule),
                brief(&rule.example),
            ]
        })
    });
    document.long_grid(40, &["Crawler", "Requests", "Line", "Rule", "The first"], rows);
    let excuses = violators().flat_map(|CrawlerRow { token, note, spoofed_violations, violations, .. }| {
        let borrowed = (*spoofed_violations > 0).then(|| format!("{token}: {spoofed_violations} of the {violations} came from somebody who borrowed its name"));
        note.map(|note| format!("{token}: {note}")).into_iter().chain(borrowed)
    });
    if let excuses @ [_, ..] = &Vec::from_iter(excuses)[..] {
        document.add(Block::Bullets(excuses.to_vec()));
    }
}

pub(super) fn add_identity(document: &mut Document, traffic: &Traffic) {
    if traffic.crawlers.is_empty() {
        return;
    }
    document.heading("Identity");
    document.say("Anybody can send a crawler's name. `--ranges` and `--verify-dns` check the address, where its operator publishes a way to.");
    let has_signed = traffic.crawlers.iter().any(|row| row.signed > 0);
    let headings =
        &["Crawler", "Verified", "Spoofed", "No method published", "Not checked", "Signed"]
            [..5 + usize::from(has_signed)];
    let rows = traffic.crawlers.iter().map(|row| {
        let counts = [row.verified, row.spoofed, row.no_method, row.not_checked, row.signed]
            .map(Entry::from);
        [row.token.as_str().into()].into_iter().chain(counts).take(headings.len()).collect()
    });
    document.grid(headings, rows);
}

pub(super) fn add_details(document: &mut Document, traffic: &Traffic) {
    if !traffic.crawlers.is_empty() {
        document.heading("Each crawler");
    }
    for row in &traffic.crawlers {
        document.subheading(format!("{} ({}, {})", row.token, row.operator, row.purpose));
        document.say(format!(
            "Seen from {} to {}. Statuses: {}.",
            minute(row.first_seen),
            minute(row.last_seen),
            row.statuses
        ));
        let paths = row.top_paths.iter().map(|path| vec![path.requests.into(), brief(&path.path)]);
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
