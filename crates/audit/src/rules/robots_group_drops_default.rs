//! Reports named groups that fail to repeat a `Disallow` of the `*` group.

use gatepost_crawlers::group_lines;
use gatepost_robots::{Access, AgentRules, Rule as PathRule};

use super::prelude::*;
use super::training_opt_out_syntax::resembles_opt_out;

pub(crate) static RULE: Rule = Rule {
    name: "robots-group-drops-default",
    severity: Warning,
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

/// These bound the comparisons. Of a larger file, only the first agents and rules are compared.
const MAX_AGENTS: usize = 1000;
const MAX_DEFAULT_RULES: usize = 500;

fn check(evidence: &Evidence<'_>, findings: &mut Findings) {
    let Some(RobotsFile { file, policy }) = evidence.present_robots() else { return };
    let default = policy.for_agent("*");
    if default.stance().access != Access::Partial {
        return;
    }
    let disallows = default.rules().filter(|rule| !rule.allows() && !is_blanket(rule));
    let closed_path = |rule: PathRule<'_>| rule.example_path().filter(|it| !default.is_allowed(it));
    let closed = disallows.take(MAX_DEFAULT_RULES).filter_map(|it| Some((it, closed_path(it)?)));
    let (closed, mut judged) = (Vec::from_iter(closed), HashSet::new());
    let agents = policy.groups().flat_map(|group| group.agents());
    for agent in
        agents.filter(|agent| !agent.is_default() && !agent.is_usage_token()).take(MAX_AGENTS)
    {
        let own = policy.for_agent(&agent.value());
        // training-opt-out-syntax reports a misspelt opt-out, which is no crawler.
        if !own.is_named() || resembles_opt_out(&agent.value()) || !judged.insert(group_lines(&own))
        {
            continue;
        }
        let dropped = closed.iter().filter(|(_, path)| opens_by_omission(&own, path));
        let dropped = Vec::from_iter(dropped.map(|(rule, _)| rule));
        let Some(first) = dropped.first() else { continue };
        let names: Vec<_> = agent
            .group()
            .agents()
            .filter(|agent| !agent.is_usage_token())
            .map(|agent| shorten(&agent.value(), 40).into_owned())
            .collect();
        let paths: Vec<_> = dropped.iter().map(|rule| shorten(rule.pattern(), 60)).collect();
        let opens_all = own.rules().next().is_some()
            && own.rules().all(|rule| rule.allows() || rule.pattern().is_empty());
        let (names, paths) = (join_some(&names, 3), join_some(&paths, 3));
        let (line, closed_at) = (agent.line(), first.line());
        let message =
            format!("{names} (line {line}) may fetch {paths}, which `*` closes (line {closed_at})");
        let rule = shorten(&first.to_string(), 80).into_owned();
        findings
            .at_line(file, line, &message)
            .severity(if opens_all { Note } else { Warning })
            .help(format!(
                "repeat `{rule}` in this group, or write an `Allow` for it if that is meant"
            ))
            .cite(file, closed_at, "closed only to crawlers without a group of their own");
    }
}

/// Whether `path` is allowed although no rule names it specifically.
fn opens_by_omission(rules: &AgentRules<'_>, path: &str) -> bool {
    let decision = rules.decide(path);
    decision.is_allowed() && decision.rule().is_none_or(|rule| is_blanket(&rule))
}
