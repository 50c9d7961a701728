//! The report's sections on what robots.txt files say.

use std::collections::BTreeMap;

use gatepost_census::File;
use gatepost_census::report::{CrawlerStances, Report};
use gatepost_crawlers::Purpose;
use gatepost_text::{count, grouped, join_some};

use super::cells::{counted, share};
use crate::render::document::{Document, Entry, Tone, row};
use crate::render::stances::heading;

pub(super) fn add_stances(document: &mut Document, report: &Report) {
    document.heading("Stances on AI crawlers");
    document.say(format!(
        "Of the {} whose robots.txt is present or absent. Blocked means every page, be it by name or by `*`; \
        partial means some; the rest allow all. Named means that the file has a group for it.",
        count(report.stances.domains, "domain")
    ));
    let is_ai = |crawler: &&CrawlerStances| {
        !matches!(crawler.purpose, Some(Purpose::ClassicSearch | Purpose::Other | Purpose::Legacy))
    };
    let mut crawlers = Vec::from_iter(&report.stances.crawlers);
    crawlers.sort_by_key(|crawler| !(crawler.major && is_ai(crawler)));
    let rows = crawlers.iter().map(|it| {
        let (purpose, blocked) = (it.purpose.map_or("", heading), share(it.blocked));
        row![
            &*it.token,
            purpose,
            Entry::Bar(blocked, Tone::Red),
            share(it.partial),
            share(it.named)
        ]
    });
    let shown = crawlers.iter().filter(|crawler| crawler.major && is_ai(crawler)).count();
    document.long_grid(shown, &["Crawler", "Purpose", "Blocked", "Partial", "Named"], rows);
}

pub(super) fn add_preferences(document: &mut Document, report: &Report) {
    let Report { usage, som, .. } = report;
    let files = count(report.files[&File::Robots].summary.adoption.present, "robots.txt file");
    document.heading("Usage preferences and SOM");
    let fields =
        usage.fields.iter().map(|(name, it)| format!(" {name} is in {}.", grouped(it.count)));
    let fields = String::from_iter(fields);
    let stated = format!("{}: {}", grouped(usage.stated.count), share(usage.stated));
    document.say(format!("Of {files}, usage preferences are stated in {stated}.{fields}"));
    let rows = usage.preferences.iter().filter(|_| usage.stated.count > 0).map(|(name, it)| {
        row![&**name, it.allow.count, share(it.allow), it.disallow.count, share(it.disallow)]
    });
    document.grid(&["Use of /, for *", "Allow", "Of files", "Disallow", "Of files"], rows);
    let rows = [
        ("has the group __usage_ai-training", usage.training_opt_out.named),
        ("disallows training on / in that group", usage.training_opt_out.disallow),
    ];
    let rows = rows.map(|(what, portion)| counted(what, portion, Tone::Red));
    document.grid(&["Shared training opt-out", "Files", "Of the files"], rows);
    let listed = |name: &str, counts: &BTreeMap<String, usize>| {
        let mut counts = Vec::from_iter(counts);
        counts.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
        let counts = counts.iter().map(|(value, count)| format!("{value} in {}", grouped(**count)));
        let listed = join_some(&Vec::from_iter(counts), 5);
        if listed.is_empty() { listed } else { format!(" The {name} is {listed}.") }
    };
    let declared = format!("{}: {}", grouped(som.declared.count), share(som.declared));
    let (formats, scopes) = (listed("format", &som.formats), listed("scope", &som.scopes));
    document.say(format!("A SOM endpoint is named in {declared}.{formats}{scopes}"));
}

pub(super) fn add_closed_links(document: &mut Document, report: &Report) {
    let closed = &report.closed_links;
    document.heading("Links that robots.txt closes");
    document.say(
        "llms.txt files that link to a page of their own host which its robots.txt disallows. \
        Each counts once, in the first row that applies.",
    );
    let rows = [
        ("every crawler that is not named", closed.to_everyone),
        ("a major AI search or user-fetch crawler", closed.to_answer_engines),
        ("only major training crawlers", closed.to_training_only),
    ];
    let rows = rows.map(|(whom, portion)| counted(whom, portion, Tone::Orange));
    document.grid(&["Closed to", "Files", "Of the files"], rows);
    let examples =
        closed.examples.iter().map(|it| row![&*it.url, &*it.agent, it.line.unwrap_or(0)]);
    document.long_grid(3, &["Such as", "Closed to", "By line"], examples);
}
