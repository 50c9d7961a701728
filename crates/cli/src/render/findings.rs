//! Findings as annotated source, with repeats folded.

use std::collections::HashMap;
use std::io::{self, Write};

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use gatepost_audit::{Excerpt, Finding, Severity};
use gatepost_text::{grouped, join_some, printable};

use crate::output::Output;

pub(crate) fn write(findings: &[Finding], verbose: bool, output: &mut Output) -> io::Result<()> {
    let renderer =
        if output.has_colour() { Renderer::styled() } else { Renderer::plain() }.term_width(110);
    for repeats in fold(findings) {
        let mut group = annotated(repeats[0]);
        if repeats.len() > 1 {
            group = group.element(Level::NOTE.with_name("also").message(list_repeats(
                repeats[0],
                &repeats[1..],
                verbose,
            )));
        }
        writeln!(output, "{}\n", renderer.render(&[group]))?;
    }
    Ok(())
}

/// Groups of one or more, in the order of their first finding.
fn fold(findings: &[Finding]) -> Vec<Vec<&Finding>> {
    let (mut groups, mut places) = (Vec::<Vec<&Finding>>::new(), HashMap::new());
    for finding in findings {
        let place =
            *places.entry((finding.rule, finding.severity, &finding.topic)).or_insert(groups.len());
        match groups.get_mut(place) {
            Some(group) => group.push(finding),
            None => groups.push(vec![finding]),
        }
    }
    groups
}

fn annotated(finding: &Finding) -> Group<'_> {
    let level = match finding.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Note => Level::NOTE,
    };
    let mut group =
        Group::with_title(level.primary_title(printable(&finding.message)).id(finding.rule));
    if finding.excerpts.is_empty() {
        group = group.element(Origin::path(printable(source_of(finding))));
    }
    let kinds =
        std::iter::once(AnnotationKind::Primary).chain(std::iter::repeat(AnnotationKind::Context));
    group
        .elements(finding.excerpts.iter().zip(kinds).map(|(excerpt, kind)| snippet(excerpt, kind)))
        .element(Level::HELP.message(printable(&finding.help)))
}

fn snippet(
    excerpt: &Excerpt,
    kind: AnnotationKind,
) -> Snippet<'_, annotate_snippets::Annotation<'_>> {
    let Excerpt { text, marked, .. } = excerpt;
    let [before, inside, after] =
        [&text[..marked.start], &text[marked.clone()], &text[marked.end..]].map(printable);
    let annotation = kind
        .span(before.len()..before.len() + inside.len())
        .label((!excerpt.label.is_empty()).then_some(excerpt.label));
    Snippet::source(format!("{before}{inside}{after}"))
        .line_start(excerpt.line)
        .path(printable(&excerpt.source))
        .annotation(annotation)
}

fn source_of(finding: &Finding) -> &str {
    finding.path.as_ref().unwrap_or(&finding.url)
}

/// The graver the finding, the more of its repeats an owner needs to see.
fn list_repeats(first: &Finding, repeats: &[&Finding], verbose: bool) -> String {
    let most = match first.severity {
        _ if verbose => usize::MAX,
        Severity::Error => 30,
        Severity::Warning => 8,
        Severity::Note => 2,
    };
    let is_in_same_file = |finding: &&Finding| source_of(finding) == source_of(first);
    if repeats.iter().all(|repeat| {
        repeat.message == first.message && repeat.line.is_some() && is_in_same_file(repeat)
    }) {
        let lines: Vec<String> =
            repeats.iter().filter_map(|repeat| repeat.line).map(|line| line.to_string()).collect();
        return format!(
            "on line{} {}",
            if lines.len() == 1 { "" } else { "s" },
            join_some(&lines, most.max(12))
        );
    }
    let one_line = |repeat: &&Finding| {
        let place = match repeat.line {
            Some(line) if is_in_same_file(repeat) => format!("line {line}: "),
            Some(line) => format!("{}:{line}: ", source_of(repeat)),
            None => String::new(),
        };
        let help =
            if repeat.help == first.help { String::new() } else { format!(" ({})", repeat.help) };
        printable(&format!("{place}{}{help}", repeat.message)).into_owned()
    };
    let mut lines: Vec<String> = repeats.iter().take(most).map(one_line).collect();
    lines.extend(
        (repeats.len() > most)
            .then(|| format!("and {} more; --verbose lists them", grouped(repeats.len() - most))),
    );
    lines.join("\n")
}
