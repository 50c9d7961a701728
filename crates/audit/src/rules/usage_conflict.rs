//! Reports usage preferences that contradict each other for one URL.

use gatepost_robots::{Preference, Robots, Statement, Usage, Use};

use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    name: "usage-conflict",
    severity: Warning,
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

/// The limit on each kind of path that `paths_to_try` makes up.
const MAX_PATHS: usize = 200;

fn check(evidence: &Evidence<'_>, findings: &mut Findings) {
    let Some(own) = evidence.present_robots() else { return };
    let urls =
        paths_to_try(&own.policy).into_iter().flat_map(|path| evidence.site.base.join(&path));
    let mut with_headers = evidence.header_usages();
    with_headers.retain(|_, usage| !usage.statements().is_empty());
    let mut reported = HashSet::new();
    for (url, from_headers) in urls.map(|url| (url, Usage::default())).chain(with_headers) {
        let Some(RobotsFile { file, policy }) = evidence.robots_for(&url) else { continue };
        let crawlers = evidence.registry.major().map(|crawler| crawler.rules(policy));
        let named = crawlers.filter(|rules| rules.is_named());
        for rules in [policy.for_agent("*")].into_iter().chain(named) {
            let from_file = rules.usage(url.as_str());
            for (kind, line, other) in conflicts(&from_file, &from_headers) {
                let Some(number) = line.line else { continue };
                if !reported.insert((kind, number, other.to_string())) {
                    continue;
                }
                let allows = |it: &Statement| it.preference(kind) == Preference::Allow;
                let [here, there] =
                    [line, other].map(|it| if allows(it) { "allows" } else { "disallows" });
                let shown = evidence.site.show(&url);
                let message = format!("{line} {here} {kind} for {shown}, but {other} {there} it");
                let help =
                    "make them agree; until then the \"no\" wins with clients that read both";
                let finding = findings.at_line(file, number, &message).about(&shown).help(help);
                if let Some(line) = other.line {
                    finding.cite(file, line, "says the opposite");
                }
            }
        }
    }
}

/// Makes up paths at which two lines may conflict: each statement's own, those that an `Allow`
/// opens in a closed site, and those where one's wildcard reaches into another's directory.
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
    let overlaps =
        endings.iter().flat_map(|end| patterns.iter().map(move |start| format!("{start}x{end}")));
    let paths = patterns.iter().cloned().chain(overlaps.take(MAX_PATHS));
    paths.map(|path| path.replace(['*', '$'], "")).collect()
}

/// Finds, for each use, a line of robots.txt and a statement that says the opposite.
fn conflicts<'a>(
    from_file: &'a Usage,
    from_headers: &'a Usage,
) -> Vec<(Use, &'a Statement, &'a Statement)> {
    let conflict = |&kind: &Use| {
        let line = from_file.source(kind)?;
        let opposes = |other: &&Statement| {
            ![Preference::Unknown, line.preference(kind)].contains(&other.preference(kind))
        };
        let mut others = from_headers.statements().iter().chain(from_file.statements());
        Some((kind, line, others.find(opposes)?))
    };
    Use::ALL.iter().filter_map(conflict).collect()
}
