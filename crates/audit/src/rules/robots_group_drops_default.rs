use std::collections::HashSet;

use gatepost_crawlers::group_lines;
use gatepost_robots::{Access, AgentRules, Rule as PathRule};

use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    name: "robots-group-drops-default",
    severity: Severity::Warning,
    summary: "a named group opens what `*` closes, seemingly by omission",
    explanation: r"
A crawler that has a group of its own ignores the `*` group altogether. Here GPTBot may fetch `/api`:

    User-agent: *
    Disallow: /admin
    Disallow: /api

    User-agent: GPTBot
    Disallow: /admin

Repeat the shared rules in each named group. If the opening is meant, say so with `Allow: /api`.

A group that only says `Allow: /` or `Disallow:` may well mean it, and gets a note. Where `*` closes
the whole site, named groups are a list of guests, and are not reported.
",
    check,
};

/// Bounds on the comparisons made. A file that exceeds them is reported for its first part.
const MAX_AGENTS: usize = 1000;
const MAX_DEFAULT_RULES: usize = 500;

fn check(evidence: &Evidence<'_>, findings: &mut Findings) {
    let Some(RobotsFile { file, policy }) = evidence.present_robots() else { return };
    let default = policy.for_agent("*");
    if default.stance().access != Access::Partial {
        return;
    }
    let closed: Vec<(PathRule<'_>, String)> = (default
        .rules()
        .filter(|rule| !rule.allows() && !is_blanket(rule))
        .take(MAX_DEFAULT_RULES))
    .filter_map(|rule| Some((rule, rule.example_path().filter(|path| !default.is_allowed(path))?)))
    .collect();
    let mut judged = HashSet::new();
    for agent in policy
        .groups()
        .flat_map(|group| group.agents())
        .filter(|agent| !agent.is_default())
        .take(MAX_AGENTS)
    {
        let own = policy.for_agent(&agent.value());
        if !own.is_named() || !judged.insert(group_lines(&own)) {
            continue;
        }
        let dropped: Vec<&PathRule<'_>> = closed
            .iter()
            .filter(|(_, path)| opens_in_passing(&own, path))
            .map(|(rule, _)| rule)
            .collect();
        let Some(first) = dropped.first() else { continue };
        let names: Vec<_> =
            agent.group().agents().map(|agent| shorten(&agent.value(), 40).into_owned()).collect();
        let paths: Vec<_> = dropped.iter().map(|rule| shorten(rule.pattern(), 60)).collect();
        let opens_all = own.rules().next().is_some()
            && own.rules().all(|rule| rule.allows() || rule.pattern().is_empty());
        findings
            .at_line(
                file,
                agent.line(),
                format!(
                    "{} (line {}) may fetch {}, which `*` closes (line {})",
                    join_some(&names, 3),
                    agent.line(),
                    join_some(&paths, 3),
                    first.line()
                ),
            )
            .citing(file, first.line(), "closed only to crawlers without a group of their own")
            .severity(if opens_all { Severity::Note } else { Severity::Warning })
            .help(format!(
                "repeat `{}` in this group, or write an `Allow` for it if that is meant",
                shorten(&first.to_string(), 80)
            ));
    }
}

/// Allowed, but by no rule that is about this path.
fn opens_in_passing(rules: &AgentRules<'_>, path: &str) -> bool {
    let decision = rules.decide(path);
    decision.is_allowed() && decision.rule().is_none_or(|rule| is_blanket(&rule))
}
