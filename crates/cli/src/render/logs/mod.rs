//! Builds the document for `gatepost logs`: who read the files, who ignored them, and who referred visitors.

mod crawlers;
mod csv;

use gatepost_logs::{LogReport, Statuses, Traffic};
use gatepost_text::{count, grouped, shorten};
use jiff::Timestamp;

pub(crate) use self::csv::{CsvTable, write_csv};
use super::document::{Block, Document, Entry, Figure, Percent, Tone, row};

pub(crate) fn report_document(report: &LogReport) -> Document {
    let mut document = Document::default();
    add_headline(&mut document, report);
    if report.has_user_agents {
        add_second_look(&mut document, &report.traffic);
        crawlers::add_overview(&mut document, report);
        crawlers::add_violations(&mut document, report);
        crawlers::add_identity(&mut document, &report.traffic);
    }
    if report.has_user_agents && report.has_paths {
        add_llms_readers(&mut document, &report.traffic);
    }
    add_referrals(&mut document, &report.traffic);
    add_hosts(&mut document, report);
    crawlers::add_details(&mut document, &report.traffic);
    add_sources(&mut document, report);
    document
}

fn add_headline(document: &mut Document, report: &LogReport) {
    let traffic = &report.traffic;
    document.add(Block::Title(format!("Crawlers in {}", count(traffic.requests, "request"))));
    let (lines, unparsed) = (count(report.lines, "line"), grouped(report.unparsed));
    let mut text = format!("Of {lines}, {unparsed} could not be parsed.");
    if traffic.first_seen.is_some() {
        let (first, last) = (minute(traffic.first_seen), minute(traffic.last_seen));
        text += &format!(" Requests run from {first} to {last}, in UTC.");
    }
    document.say(text);
    report.warnings.iter().for_each(|warning| document.add(Block::Warning(warning.clone())));
    let mut figures = Vec::new();
    let mut add = |value: usize, label: &str, note: String| {
        figures.push(Figure { value: grouped(value), label: label.to_owned(), note });
    };
    let Traffic { crawlers, files, referrals, .. } = traffic;
    if report.has_user_agents {
        let requests = crawlers.iter().map(|row| row.requests).sum();
        add(requests, "requests by crawlers", count(crawlers.len(), "token"));
    }
    if report.has_paths {
        add(
            files.robots_fetches,
            "fetches of robots.txt",
            statuses_or(&files.robots_statuses, "none"),
        );
        add(files.llms_fetches, "fetches of llms.txt", statuses_or(&files.llms_statuses, "none"));
    }
    add(visits(traffic), "visits from answer engines", count(referrals.len(), "engine"));
    document.add(Block::Figures(figures));
}

fn add_second_look(document: &mut Document, traffic: &Traffic) {
    if !traffic.second_look.is_empty() {
        document.heading("Worth a second look");
        let messages = traffic.second_look.iter().map(|notice| notice.message.clone());
        document.add(Block::Bullets(messages.collect()));
    }
}

fn add_llms_readers(document: &mut Document, traffic: &Traffic) {
    document.heading("First fetches of llms.txt");
    if traffic.llms_readers.is_empty() {
        document.say("Nobody asked for it.");
    }
    let rows = traffic.llms_readers.iter().map(|row| {
        let (operator, first) =
            (row.operator.as_deref().unwrap_or("-"), minute(Some(row.first_seen)));
        row![&*row.tool, operator, first, usize::from(row.status), row.requests, brief(&row.path)]
    });
    document.long_grid(25, &["Tool", "Operator", "First", "Status", "Fetches", "Path"], rows);
}

fn add_referrals(document: &mut Document, traffic: &Traffic) {
    document.heading("Visits from answer engines");
    let all = visits(traffic);
    document.say(match all {
        0 => "No browser's request was logged with an engine's Referer or `utm_source`. A log without referrers shows few visits.",
        _ => "By Referer or `utm_source`, each visit once. Apps often send neither, so there were probably more.",
    });
    let engines = traffic.referrals.iter();
    let engines =
        engines.map(|it| row![&*it.engine, it.visits, share(it.visits, all, Tone::Purple)]);
    document.grid(&["Engine", "Visits", "Share"], engines);
    let mut pages = Vec::new();
    for row in &traffic.referrals {
        pages.extend(row.landing_pages.iter().map(|page| (row.engine.as_str(), page)));
    }
    pages.sort_by_key(|(_, page)| std::cmp::Reverse(page.visits));
    let rows = pages.iter().map(|&(engine, it)| row![engine, it.visits, brief(&it.path)]);
    document.long_grid(20, &["Engine", "Visits", "Landing page"], rows);
}

fn add_hosts(document: &mut Document, report: &LogReport) {
    if !report.hosts.is_empty() {
        document.heading("By host");
    }
    for host in &report.hosts {
        let requests = count(host.traffic.requests, "request");
        let visits = count(visits(&host.traffic), "visit");
        document.subheading(&host.host);
        document.say(format!("{requests}, and {visits} from answer engines."));
        crawlers::add_counts(document, &host.traffic, report.policy.is_some());
    }
}

fn add_sources(document: &mut Document, report: &LogReport) {
    document.heading("What was read");
    let rows = report.sources.iter().map(|row| {
        let format = row.format.map_or("-".to_owned(), |format| format.to_string());
        row![format, row.lines, row.unparsed, row.file.as_str()]
    });
    document.long_grid(15, &["Format", "Lines", "Unparsed", "File"], rows);
    for bad in &report.unparsed_samples {
        let caption = format!("{}, line {}, could not be parsed", bad.file, bad.line);
        document.add(Block::Quote { caption, text: bad.text.clone() });
    }
}

fn visits(traffic: &Traffic) -> usize {
    traffic.referrals.iter().map(|row| row.visits).sum()
}

fn statuses_or(statuses: &Statuses, if_none: &str) -> String {
    if statuses.total() == 0 { if_none.to_owned() } else { statuses.to_string() }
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
