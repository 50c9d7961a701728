//! Lays out a check's report as a document, for `--format html` and `--format markdown`.

use gatepost_audit::{Finding, Report, Rule};
use gatepost_text::{count, grouped};

use super::document::{Block, Document, Figure, row};
use super::{stances, summary, uses};

/// The rest of a rule's findings are folded away.
const FINDINGS_SHOWN: usize = 20;

pub(crate) fn of(report: &Report) -> Document {
    let mut document = Document::default();
    let subject = report.llms.url.as_ref().or(report.robots.url.as_ref()).map_or("", |url| url);
    let site = subject.strip_suffix("/llms.txt").filter(|_| report.robots.url.is_some());
    document.add(Block::Title(format!("Check of {}", site.unwrap_or(subject))));
    let notes = ["mislead crawlers or agents", "are worth fixing", "may be meant"];
    let figures =
        summary::tally(report).into_iter().zip(notes).map(|((severity, found), note)| Figure {
            value: grouped(found),
            label: format!("{severity}s"),
            note: format!("These {note}."),
        });
    document.add(Block::Figures(figures.collect()));
    summary::caveats(report).into_iter().for_each(|caveat| document.warn(caveat));

    if !report.findings.is_empty() {
        document.heading("Findings");
    }
    for findings in report
        .findings
        .chunk_by(|one, other| (one.rule, one.severity) == (other.rule, other.severity))
    {
        add_findings(&mut document, findings);
    }
    document.heading("Files");
    let files = summary::files(report).map(|(name, place, file)| {
        let about = if file.contents.is_empty() { file.reason } else { &file.contents };
        row![name, file.state, place, about]
    });
    document.grid(&["File", "State", "Where", "What it has"], files);
    document.add(Block::Facts(
        summary::counts(report).into_iter().map(|(name, text)| (name.to_owned(), text)).collect(),
    ));
    if !report.stances.0.is_empty() {
        add_permissions(&mut document, report);
    }
    document
}

fn add_findings(document: &mut Document, findings: &[Finding]) {
    let Finding { rule, severity, .. } = findings[0];
    document.subheading(format!("{rule}: {}", count(findings.len(), &severity.to_string())));
    if let Ok(rule) = Rule::named(rule) {
        document.say(format!("This rule fires when {}.", rule.summary));
    }
    let rows = findings.iter().map(|finding| {
        let line = finding.line.map(|line| format!(":{line}")).unwrap_or_default();
        row![
            format!("{}{line}", finding.path.as_ref().unwrap_or(&finding.url)),
            &*finding.message,
            &*finding.help
        ]
    });
    document.long_grid(FINDINGS_SHOWN, &["Where", "Finding", "What to do"], rows);
}

fn add_permissions(document: &mut Document, report: &Report) {
    document.heading("Permissions");
    let uses = report.uses.iter().map(|it| {
        row![uses::question(it.kind), it.answer.to_string(), uses::signal_lines(it).join("; ")]
    });
    document.grid(&["May pages be used", "Answer", "By these signals"], uses);
    let rows = stances::by_purpose(&report.stances, false).into_iter().map(|it| {
        row![
            stances::heading(it.crawler.serves()),
            &*it.crawler.token,
            &*it.crawler.operator,
            it.stance.access.name()
        ]
    });
    document.grid(&["Purpose", "Crawler", "Operator", "Access"], rows);
}
