//! Reports twins that an agent cannot use as they are.

use std::collections::BTreeMap;

use super::prelude::*;
use crate::twins::{LONG_TWIN_CHARS, MAX_TWIN_BYTES, TwinFaults};

pub(crate) static RULE: Rule = Rule {
    name: "twin-broken",
    severity: Warning,
    summary: "a Markdown twin is empty, malformed, too large, or has dead links",
    explanation: r"
| The twin | Is |
|---|---|
| has no text | an error |
| opens a code fence and never closes it, so all the rest reads as code | a warning |
| has components or template tags that were never rendered, such as `<Tabs>` | a warning |
| links to a URL of the site that is dead | a warning, or a note if its page has the same link |
| has more than 200,000 characters, which most agents cut short | a note, or past 16 MiB a warning |
",
    check,
};

fn check(evidence: &Evidence<'_>, findings: &mut Findings) {
    let twins = evidence
        .checked_urls
        .values()
        .filter_map(|it| Some((&it.final_url, (it, it.twin.as_ref()?))));
    for (url, (checked, faults)) in BTreeMap::from_iter(twins) {
        let shown = evidence.site.show(url);
        for (Problem { topic, severity, message, help }, line) in problems(faults) {
            let finding =
                findings.at_checked(checked, &evidence.site, &format!("{shown} {message}"));
            finding.topic(topic).severity(severity).help(help).about(&shown).line = line;
        }
    }
    report_dead_links(evidence, findings);
}

fn problems(faults: &TwinFaults) -> Vec<(Problem, Option<usize>)> {
    let mut problems = Vec::new();
    let mut add = |topic, severity, message: String, help: &str, line| {
        problems.push((Problem { topic, severity, message, help: help.to_owned() }, line));
    };
    if faults.is_empty {
        add(
            "empty",
            Error,
            "is empty".to_owned(),
            "put the page's text in it, or link to the page",
            None,
        );
    }
    if let Some(line) = faults.open_fence {
        let message = format!("never closes the code fence of line {line}");
        add(
            "fence",
            Warning,
            message,
            "close it; if the file was cut short, make it again",
            Some(line),
        );
    }
    if let Some((_, line)) = faults.components.first() {
        let tags = Vec::from_iter(
            faults.components.iter().map(|(name, _)| format!("`{}`", shorten(name, 40))),
        );
        let message = format!("has components that were never rendered: {}", join_some(&tags, 4));
        add(
            "components",
            Warning,
            message,
            "make the twin from the built page, and not from its source",
            Some(*line),
        );
    }
    let split = "split the page, so that an agent gets all of each part";
    if faults.is_past_limit {
        add(
            "size",
            Warning,
            format!("is too large to read, at {} MiB or more", MAX_TWIN_BYTES >> 20),
            split,
            None,
        );
    } else if faults.chars > LONG_TWIN_CHARS {
        add(
            "size",
            Note,
            format!("is too large for most agents, at {}", count(faults.chars, "character")),
            split,
            None,
        );
    }
    problems
}

/// One dead URL is one finding, however many twins link to it.
fn report_dead_links(evidence: &Evidence<'_>, findings: &mut Findings) {
    let mut linking = BTreeMap::<(bool, &Url), (&str, Vec<&Url>)>::new();
    for comparison in &evidence.twin_comparisons {
        for (url, is_on_page) in &comparison.links {
            let Some(target) = evidence.check_of(url) else { continue };
            if let UrlStatus::Broken(why) | UrlStatus::SoftNotFound(why) = &target.status {
                linking
                    .entry((*is_on_page, &target.final_url))
                    .or_insert((why, Vec::new()))
                    .1
                    .push(&comparison.twin);
            }
        }
    }
    for ((is_on_page, target), (why, twins)) in linking {
        let Some(first) = evidence.check_of(twins[0]) else { continue };
        let (target, twins) = (
            evidence.site.show(target),
            Vec::from_iter(twins.iter().map(|it| evidence.site.show(it))),
        );
        let message = format!("{target}, a link in {}, {why}", join_some(&twins, 1));
        let finding =
            findings.at_checked(first, &evidence.site, &message).topic("dead link").about(&target);
        if is_on_page {
            finding.severity(Note).help("the page has the same link, so mend it there");
        } else {
            finding.help("mend the link, or publish what it leads to");
        }
    }
}
