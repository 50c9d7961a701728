//! Reports usage preferences that contradict each other for one URL.

use gatepost_robots::{Preference, Statement, Usage, Use};

use super::prelude::*;
use crate::usage_paths::usage_paths;

pub(crate) static RULE: Rule = Rule {
    name: "usage-conflict",
    severity: Warning,
    summary: "robots.txt and a header, or two lines, disagree on a use",
    explanation: r#"
Where statements disagree, any "no" wins, so a "yes" that you meant is lost. And a client that reads
only one of them gets an answer that you may not have chosen: some CDNs add
`Content-Signal: ai-train=yes` to the Markdown that they make, or put a block of their own above
your robots.txt. The rules of the training opt-out, `__usage_ai-training`, are statements too.

The headers of the target page, llms.txt and every linked page of the site are compared with what
robots.txt says for that URL, to `*` and to each major crawler.
"#,
    check,
};

fn check(evidence: &Evidence<'_>, findings: &mut Findings) {
    let Some(own) = evidence.present_robots() else { return };
    let urls = usage_paths(&own.policy).into_iter().flat_map(|path| evidence.site.base.join(&path));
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
