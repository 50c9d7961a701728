//! `gatepost logs`: who read the files, who ignored them, and who sent readers back.

mod crawlers;
mod csv;

use gatepost_logs::{Report, Traffic};
use gatepost_text::{count, grouped, shorten};
use jiff::Timestamp;

pub(crate) use self::csv::{CsvTable, write_csv};
use super::document::{Block, Document, Entry, Figure, Percent, Tone};

pub(crate) fn of_report(report: &Report) -> Document {
    let mut document = Document::default();
    add_headline(&mut document, report);
    if report.has_user_agents {
        add_second_look(&mut document, &report.traffic);
        crawlers::add_overview(&mut document, report);
        crawlers::add_violations(&mut document, report);
        crawlers::add_identity(&mut document, &report.traffic);
        add_llms_readers(&mut document, &report.traffic);
    }
    add_referrals(&mut document, &report.traffic);
    add_hosts(&mut document, report);
    crawlers::add_details(&mut document, &report.traffic);
    add_sources(&mut document, report);
    document
}

fn add_headline(document: &mut Document, report: &Report) {
    let traffic = &report.traffic;
    document.add(Block::Title(format!("Crawlers in {}", count(traffic.requests, "request"))));
    let span = traffic.first_seen.map(|_| {
        format!(
            " Requests run from {} to {}, in UTC.",
            minute(traffic.first_seen),
            minute(traffic.last_seen)
        )
    });
    document.say(format!(
        "Of {}, {} could not be parsed.{}",
        count(report.lines, "line"),
        grouped(report.unparsed),
        span.unwrap_or_default()
    ));
    report.warnings.iter().for_each(|warning| document.add(Block::Warning(warning.clone())));
    let figure = |value: usize, label: &str, note: String| Figure {
        value: grouped(value),
        label: label.to_owned(),
        note,
    };
    let or_none = |statuses: &gatepost_logs::Statuses| {
        if statuses.total() == 0 { "none".to_owned() } else { statuses.to_string() }
    };
    let by_crawlers = figure(
        traffic.crawlers.iter().map(|row| row.requests).sum(),
        "requests by crawlers",
        count(traffic.crawlers.len(), "token"),
    );
    let others = [
        figure(
            traffic.files.robots_fetches,
            "fetches of robots.txt",
            or_none(&traffic.files.robots_statuses),
        ),
        figure(
            traffic.files.llms_fetches,
            "fetches of llms.txt",
            or_none(&traffic.files.llms_statuses),
        ),
        figure(
            traffic.referrals.iter().map(|row| row.visits).sum(),
            "visits from answer engines",
            count(traffic.referrals.len(), "engine"),
        ),
    ];
    document.add(Block::Figures(
        report.has_user_agents.then_some(by_crawlers).into_iter().chain(others).collect(),
    ));
}

fn add_second_look(document: &mut Document, traffic: &Traffic) {
    if !traffic.second_look.is_empty() {
        document.heading("Worth a second look");
        document.add(Block::Bullets(
            traffic.second_look.iter().map(|notice| notice.message.clone()).collect(),
        ));
    }
}

fn add_llms_readers(document: &mut Document, traffic: &Traffic) {
    document.heading("First fetches of llms.txt");
    if traffic.llms_readers.is_empty() {
        document.say("Nobody asked for it.");
    }
    let rows = traffic.llms_readers.iter().map(|row| {
        vec![
            row.tool.as_str().into(),
            row.operator.as_deref().unwrap_or("-").into(),
            minute(Some(row.first_seen)).into(),
            usize::from(row.status).into(),
            row.requests.into(),
            brief(&row.path),
        ]
    });
    document.long_grid(25, &["Tool", "Operator", "First", "Status", "Fetches", "Path"], rows);
}

fn add_referrals(document: &mut Document, traffic: &Traffic) {
    document.heading("Visits from answer engines");
    let all = traffic.referrals.iter().map(|row| row.visits).sum();
    document.say(match all {
        0 => "No request has an engine's Referer or `utm_source`.",
        _ => "By Referer or `utm_source`, each visit once. Apps often send neither, so there were probably more.",
    });
    let engines = traffic.referrals.iter().map(|row| {
        vec![row.engine.as_str().into(), row.visits.into(), share(row.visits, all, Tone::Purple)]
    });
    document.grid(&["Engine", "Visits", "Share"], engines);
    let mut pages = Vec::from_iter(
        traffic
            .referrals
            .iter()
            .flat_map(|row| row.landing_pages.iter().map(move |page| (row, page))),
    );
    pages.sort_by_key(|(_, page)| std::cmp::Reverse(page.visits));
    let rows = pages
        .into_iter()
        .map(|(row, page)| vec![row.engine.as_str().into(), page.visits.into(), brief(&page.path)]);
    document.long_grid(20, &["Engine", "Visits", "Landing page"], rows);
}

fn add_hosts(document: &mut Document, report: &Report) {
    if !report.hosts.is_empty() {
        document.heading("By host");
    }
    for host in &report.hosts {
        let visits = host.traffic.referrals.iter().map(|row| row.visits).sum();
        document.subheading(&host.host);
        document.say(format!(
            "{}, and {} from answer engines.",
            count(host.traffic.requests, "request"),
            count(visits, "visit")
        ));
        crawlers::add_counts(document, &host.traffic, report.policy.is_some());
    }
}

fn add_sources(document: &mut Document, report: &Report) {
    document.heading("What was read");
    let rows = report.sources.iter().map(|source| {
        let format = source.format.map_or("-".to_owned(), |format| format.to_string());
        vec![
            format.into(),
            source.lines.into(),
            source.unparsed.into(),
            source.file.as_str().into(),
        ]
    });
    document.long_grid(15, &["Format", "Lines", "Unparsed", "File"], rows);
    for bad in &report.unparsed_samples {
        document.add(Block::Quote {
            caption: format!("{}, line {}, could not be parsed", bad.file, bad.line),
            text: bad.text.clone(),
        });
    }
}

fn minute(time: Option<Timestamp>) -> String {
    time.map_or("-".to_owned(), |time| time.strftime("%F %R").to_string())
}

fn brief(text: &str) -> Entry {
    shorten(text, 80).into_owned().into()
}

fn share(part: usize, whole: usize, tone: Tone) -> Entry {
    Entry::Bar(Percent::from((whole > 0).then(|| part as f64 / whole as f64)), tone)
}
