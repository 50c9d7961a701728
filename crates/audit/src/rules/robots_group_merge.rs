//! Reports groups that run together because no rule stands between them.

use gatepost_robots::{AgentLine, Group};

use super::prelude::*;
use super::training_opt_out_syntax::is_opt_out;

pub(crate) static RULE: Rule = Rule {
    name: "robots-group-merge",
    severity: Warning,
    summary: "a Crawl-delay or similar line joins groups that were meant apart",
    explanation: r"
Only an `Allow` or `Disallow` ends a run of `User-agent` lines. A blank line, `Crawl-delay`,
`Sitemap` or `Content-Signal` does not. This file closes the site to everybody:

    User-agent: *
    Crawl-delay: 4

    User-agent: BadBot
    Disallow: /

An empty `Disallow:` below the `Crawl-delay` keeps the two apart. Where the joined group closes
nothing, this is a note.
",
    check,
};

fn check(evidence: &Evidence<'_>, findings: &mut Findings) {
    let Some(RobotsFile { file, policy }) = evidence.present_robots() else { return };
    for group in policy.groups() {
        let agents: Vec<AgentLine<'_>> = group.agents().collect();
        // training-opt-out-syntax reports the opt-out that is joined to `*`.
        let has_default = agents.iter().any(AgentLine::is_default);
        let closing_rule = first_closing_rule(group);
        let mut reported = 0;
        for record in group.records() {
            let below = agents.partition_point(|agent| agent.line() < record.line());
            let neighbours = agents[..below].last().zip(agents.get(below));
            let Some((above, next)) = neighbours.filter(|_| below > reported) else { continue };
            reported = below;
            if has_default && (is_opt_out(above) || is_opt_out(next)) {
                continue;
            }
            let [first, second] = [above, next].map(|it| shorten(&it.value(), 40).into_owned());
            let key = record.name();
            let mut message =
                format!("`{key}` does not end a group, so `{first}` shares one with `{second}`");
            if let Some((line, rule)) = &closing_rule {
                message += &format!(", and `{rule}` on line {line} binds both");
            }
            findings
                .at_line(file, record.line(), &message)
                .severity(if closing_rule.is_some() { Warning } else { Note })
                .help(format!(
                    "end the group of `{first}` with a rule, such as an empty `Disallow:`"
                ))
                .cite(file, next.line(), "this continues the group above");
        }
    }
}

fn first_closing_rule(group: Group<'_>) -> Option<(usize, String)> {
    let rule = group.rules().find(|rule| !rule.allows() && !rule.pattern().is_empty())?;
    Some((rule.line(), shorten(&rule.to_string(), 60).into_owned()))
}
