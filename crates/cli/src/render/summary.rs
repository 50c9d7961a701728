//! Prints the summary that ends a check: both files, the links, the uses, the crawlers and the totals.

use std::io::{self, Write};

use gatepost_audit::{FileSummary, LinkCounts, Report, Severity};
use gatepost_text::{count, grouped, printable};

use super::table::{Cell, Table};
use super::{stances, uses};
use crate::output::{BAD, BOLD, GOOD, MIXED, Output};

pub(crate) fn write(report: &Report, verbose: bool, output: &mut Output) -> io::Result<()> {
    let mut table = Table::default();
    for (name, place, file) in files(report) {
        add_file(&mut table, name, place, file);
    }
    for (name, text) in counts(report) {
        table.row([Cell::styled(BOLD, name), text.into()]);
    }
    table.write(output)?;
    if !report.stances.0.is_empty() {
        writeln!(output)?;
        if !report.uses.is_empty() {
            uses::write(&report.uses, output)?;
        }
        stances::write(&report.stances, verbose, output)?;
        let state = report.robots.state;
        if state != "present" {
            writeln!(
                output,
                "robots.txt is {state}, so this is what RFC 9309 leaves crawlers with."
            )?;
        }
    }
    for caveat in caveats(report) {
        write!(output, "\n{}", printable(&caveat))?;
    }
    let tally = tally(report).map(|(severity, found)| count(found, &severity.to_string()));
    write!(output, "\n{}", output.styled(BOLD, tally.join(", ")))?;
    if let Some(first) = report.findings.first() {
        write!(output, ". To learn more: gatepost explain {}", first.rule)?;
    }
    writeln!(output)
}

/// Each file that was looked for, after its usual name and its path or URL.
pub(super) fn files(report: &Report) -> impl Iterator<Item = (&'static str, &str, &FileSummary)> {
    let llms = [&report.llms].into_iter().chain(&report.more_llms).map(|file| ("llms.txt", file));
    [("robots.txt", &report.robots)].into_iter().chain(llms).filter_map(|(name, file)| {
        let place = file.path.as_ref().or(file.final_url.as_ref()).or(file.url.as_ref())?;
        Some((name, place.as_str(), file))
    })
}

/// The number of findings of each severity, the gravest first.
pub(super) fn tally(report: &Report) -> [(Severity, usize); 3] {
    [Severity::Error, Severity::Warning, Severity::Note].map(|severity| {
        (severity, report.findings.iter().filter(|it| it.severity == severity).count())
    })
}

/// What was checked besides the files themselves, by name.
pub(super) fn counts(report: &Report) -> Vec<(&'static str, String)> {
    let has_links = report.links.total + report.links.ignored > 0;
    let compared = format!("{} compared with their pages", grouped(report.twins_compared));
    let rows = [
        has_links.then(|| ("links", links(&report.links))),
        (report.twins_compared > 0).then_some(("twins", compared)),
    ];
    rows.into_iter().flatten().collect()
}

/// The reasons why the report may not have every fault of the site.
pub(super) fn caveats(report: &Report) -> Vec<String> {
    let sampled = (!report.sampled.is_empty()).then(|| {
        format!(
            "Only a sample was checked, which --max-pages widens: {}.",
            report.sampled.join("; ")
        )
    });
    let known = (report.in_baseline > 0).then(|| {
        format!("The baseline has {}, not shown here.", count(report.in_baseline, "known finding"))
    });
    sampled.into_iter().chain(known).collect()
}

fn add_file(table: &mut Table, name: &str, place: &str, file: &FileSummary) {
    let (style, about) = match file.state {
        "present" => (GOOD, file.contents.as_str()),
        "absent" | "skipped" => (MIXED, file.reason),
        _ => (BAD, file.reason),
    };
    let kind = file.kind.map(|kind| format!(" (looks like {kind})")).unwrap_or_default();
    table.row([
        Cell::styled(BOLD, name),
        Cell::styled(style, file.state),
        place.into(),
        format!("{about}{kind}").into(),
    ]);
}

fn links(links: &LinkCounts) -> String {
    let not_checked = links.total - links.checked - links.unconfirmed;
    let mut text = format!("{} checked", grouped(links.checked));
    if links.indexes > 0 {
        text += &format!(" (with those of {})", count(links.indexes, "linked file"));
    }
    if links.ignored > 0 {
        text += &format!(", {} ignored", grouped(links.ignored));
    }
    if links.unconfirmed > 0 {
        text += &format!(", {} unconfirmed", grouped(links.unconfirmed));
    }
    if not_checked > 0 {
        text += &format!(", {} not checked: {}", grouped(not_checked), links.remedy);
    }
    text
}
