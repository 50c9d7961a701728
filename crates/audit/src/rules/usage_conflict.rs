use std::collections::HashSet;

use gatepost_robots::{Preference, Robots, Statement, Usage, Use};

use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    name: "usage-conflict",
    severity: Severity::Warning,
    summary: "robots.txt and a header, or two lines, disagree on a use",
    explanation: r#"
Where statements disagree, any "no" wins, so a "yes" that you meant is lost. And a client that reads
only one of them gets an answer that you may not have chosen: some CDNs add
`Content-Signal: ai-train=yes` to the Markdown that they make, or put a block of their own above
your robots.txt.

The headers of the target page, llms.txt and every linked page of the site are compared with what
robots.txt says for that URL, to `*` and to each major crawler.
"#,
    check,
};

/// Of each kind of path that is tried beside the pages seen.
const MAX_PATHS: usize = 200;

fn check(evidence: &Evidence<'_>, findings: &mut Findings) {
    let Some(own) = evidence.present_robots() else { return };
    let in_file = paths_to_try(&own.policy)
        .into_iter()
        .filter_map(|path| Some((evidence.site.base.join(&path).ok()?, Usage::default())));
    let mut reported = HashSet::new();
    for (url, from_headers) in in_file.chain(
        evidence.header_usages().into_iter().filter(|(_, usage)| !usage.statements().is_empty()),
    ) {
        let Some(RobotsFile { file, policy }) = evidence.robots_for(&url) else { continue };
        let crawlers = evidence.registry.major().map(|crawler| crawler.rules(policy));
        for rules in
            [policy.for_agent("*")].into_iter().chain(crawlers.filter(|rules| rules.is_named()))
        {
            let from_file = rules.usage(url.as_str());
            for (kind, line, other) in conflicts(&from_file, &from_headers) {
                let Some(number) =
                    line.line.filter(|&number| reported.insert((kind, number, other.to_string())))
                else {
                    continue;
                };
                let [here, there] = [line, other].map(|statement| {
                    if statement.preference(kind) == Preference::Allow {
                        "allows"
                    } else {
                        "disallows"
                    }
                });
                let shown = evidence.site.show(&url);
                let finding = findings.at_line(
                    file,
                    number,
                    format!("{line} {here} {kind} for {shown}, but {other} {there} it"),
                );
                finding.about(&shown).help(
                    "make them agree; until then the \"no\" wins with clients that read both",
                );
                other
                    .line
                    .into_iter()
                    .for_each(|line| _ = finding.citing(file, line, "says the opposite"));
            }
        }
    }
}

/// Each statement's own path, what an `Allow` opens in a closed site, and where one's wildcard
/// reaches into another's directory.
fn paths_to_try(policy: &Robots) -> Vec<String> {
    let statements = policy.records().filter_map(|record| record.statement()).take(MAX_PATHS);
    let mut patterns: Vec<String> =
        statements.map(|statement| statement.path.unwrap_or("/".to_owned())).collect();
    if patterns.len() < 2 {
        return Vec::new();
    }
    let endings: Vec<String> =
        patterns.iter().filter_map(|pattern| Some(pattern.split_once('*')?.1.to_owned())).collect();
    let openings = policy.groups().flat_map(|group| group.rules()).filter(|rule| rule.allows());
    patterns.extend(openings.filter_map(|rule| rule.example_path()).take(MAX_PATHS));
    let overlaps = endings
        .iter()
        .flat_map(|ending| patterns.iter().map(move |start| format!("{start}x{ending}")));
    patterns
        .iter()
        .cloned()
        .chain(overlaps.take(MAX_PATHS))
        .map(|path| path.replace(['*', '$'], ""))
        .collect()
}

/// For each use, a line of robots.txt and a statement that says the opposite.
fn conflicts<'a>(
    from_file: &'a Usage,
    from_headers: &'a Usage,
) -> Vec<(Use, &'a Statement, &'a Statement)> {
    let conflict = |&kind: &Use| {
        let line = from_file.source(kind)?;
        let opposes = |other: &&Statement| {
            ![Preference::Unknown, line.preference(kind)].contains(&other.preference(kind))
        };
        Some((
            kind,
            line,
            from_headers.statements().iter().chain(from_file.statements()).find(opposes)?,
        ))
    };
    Use::ALL.iter().filter_map(conflict).collect()
}
