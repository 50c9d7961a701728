//! Prints findings as annotated source, with the repeats of each folded into a list.

use std::collections::HashMap;
use std::io::{self, Write};
use std::iter::{once, repeat};

use annotate_snippets::{Annotation, AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use gatepost_audit::{Excerpt, Finding, Severity};
use gatepost_text::{grouped, join_some, printable};

use crate::output::Output;

pub(crate) fn write(findings: &[Finding], verbose: bool, output: &mut Output) -> io::Result<()> {
    let renderer =
        if output.has_colour() { Renderer::styled() } else { Renderer::plain() }.term_width(110);
    for repeats in fold(findings) {
        let mut group = annotated(repeats[0]);
        if repeats.len() > 1 {
            let list = list_repeats(repeats[0], &repeats[1..], verbose);
            group = group.element(Level::NOTE.with_name("also").message(list));
        }
        writeln!(output, "{}\n", renderer.render(&[group]))?;
    }
    Ok(())
}

/// Groups the findings by rule, severity and topic, in the order of each group's first finding.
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
    let kinds = once(AnnotationKind::Primary).chain(repeat(AnnotationKind::Context));
    group
        .elements(finding.excerpts.iter().zip(kinds).map(|(excerpt, kind)| snippet(excerpt, kind)))
        .element(Level::HELP.message(printable(&finding.help)))
}

fn snippet(excerpt: &Excerpt, kind: AnnotationKind) -> Snippet<'_, Annotation<'_>> {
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

/// Lists a finding's repeats. The more severe it is, the more of them are shown.
fn list_repeats(first: &Finding, repeats: &[&Finding], verbose: bool) -> String {
    let most = match first.severity {
        _ if verbose => usize::MAX,
        Severity::Error => 30,
        Severity::Warning => 8,
        Severity::Note => 2,
    };
    let is_in_same_file = |finding: &&Finding| source_of(finding) == source_of(first);
    let is_same =
        |it: &&Finding| it.message == first.message && it.line.is_some() && is_in_same_file(it);
    if repeats.iter().all(is_same) {
        let lines = Vec::from_iter(repeats.iter().filter_map(|it| Some(it.line?.to_string())));
        let noun = if lines.len() == 1 { "line" } else { "lines" };
        return format!("on {noun} {}", join_some(&lines, most.max(12)));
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
    if repeats.len() > most {
        lines.push(format!("and {} more; --verbose lists them", grouped(repeats.len() - most)));
    }
    lines.join("\n")
}
