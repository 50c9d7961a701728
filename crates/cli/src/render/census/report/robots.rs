//! The report's sections on what robots.txt files say.

use std::collections::BTreeMap;

use gatepost_census::File;
use gatepost_census::report::{CrawlerStances, Report, StanceSummary};
use gatepost_crawlers::Purpose;
use gatepost_text::{count, grouped, join_some};

use super::adoption::ranks;
use super::cells::{counted, share};
use crate::render::document::{Document, Entry, Tone, row};
use crate::render::stances::heading;

pub(super) fn add_stances(document: &mut Document, report: &Report) {
    let stances = &report.stances;
    document.heading("Stances on AI crawlers");
    document.say(format!(
        "Of the {} whose robots.txt is present or absent. Blocked means every page, by a group that names the crawler or by `*`. \
        Closes / also counts files that allow a few other pages. Partial means that some pages are disallowed.",
        count(stances.all.domains, "domain")
    ));
    let is_shown = |crawler: &CrawlerStances| {
        crawler.major
            && matches!(
                crawler.purpose,
                Some(Purpose::Training | Purpose::Search | Purpose::UserFetch)
            )
    };
    let mut crawlers = Vec::from_iter(&stances.all.crawlers);
    crawlers.sort_by_key(|crawler| !is_shown(crawler));
    let rows = crawlers.iter().map(|it| {
        let (purpose, blocked) = (it.purpose.map_or("", heading), Entry::Bar(share(it.blocked), Tone::Red));
        row![&*it.token, purpose, blocked; [it.blocked_by_name, it.blocked_by_wildcard, it.closes_root, it.partial, it.named].map(share)]
    });
    let shown = crawlers.iter().filter(|crawler| is_shown(crawler)).count();
    document.long_grid(
        shown,
        &["Crawler", "Purpose", "Blocked", "By name", "By *", "Closes /", "Partial", "Named"],
        rows,
    );

    document.subheading("Domains that block at least one AI crawler");
    let bands = stances.bands.iter().filter(|_| stances.bands.len() > 1);
    let subsets = [
        ("all", &stances.all),
        ("robots.txt from their own site", &stances.of_own_site),
        ("with an llms.txt", &stances.with_llms_txt),
        ("without an llms.txt", &stances.without_llms_txt),
    ];
    let subsets = subsets.map(|(name, summary)| (name.to_owned(), summary)).into_iter();
    let subsets =
        subsets.chain(bands.map(|band| (format!("ranks: {}", ranks(band.name)), &band.summary)));
    let row = |(name, it): (String, &StanceSummary)| {
        row![
            name,
            it.domains,
            Entry::Bar(share(it.blocks_any_ai), Tone::Red),
            share(it.blocks_any_ai_by_name),
            share(it.closes_root)
        ]
    };
    document.grid(
        &["Domains", "Number", "Block any", "Any by name", "Close / to *"],
        subsets.filter(|(_, it)| it.domains > 0).map(row),
    );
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
