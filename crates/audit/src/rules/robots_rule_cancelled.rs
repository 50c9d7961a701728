//! Reports a `Disallow` that closes nothing, because an `Allow` for the same agent ties with it.

use std::collections::BTreeMap;
use std::ops::Range;

use gatepost_crawlers::{ComparisonBudget, MAX_NAMED, agent_name, group_lines};
use gatepost_robots::{CancelledRule, Robots, Rule as PathRule};

use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    name: "robots-rule-cancelled",
    severity: Warning,
    summary: "a Disallow never takes effect, because an Allow for the same agent ties with it",
    explanation: r"
All the groups for one agent are read as one, and where two rules match equally, `Allow` wins. So this
file closes nothing:

    User-agent: *
    Allow: /

    User-agent: *
    Disallow: /

Cloudflare's managed robots.txt puts the first of those groups above your own file, which cancels your
`Disallow: /`. Write `Disallow: /*`, which is longer and wins, or turn the managed file off. In the same way,
your `Allow: /` for a crawler cancels Cloudflare's ban on it.

A path that is closed to several crawlers, and opened to one of them in a group of its own, is taken for an
exception and is not reported.
",
    check,
};

fn check(evidence: &Evidence<'_>, findings: &mut Findings) {
    let Some(RobotsFile { file, policy }) = evidence.present_robots() else { return };
    let managed = cloudflare_block(file);
    for (CancelledRule { disallow, allow }, agents) in cancelled_rules(policy).into_values() {
        let [loser, winner] = [disallow, allow].map(|it| shorten(&it.to_string(), 80).into_owned());
        let [is_loser_managed, is_winner_managed] =
            [disallow, allow].map(|rule| managed.contains(&rule.line()));
        let place = |is_managed| if is_managed { " in Cloudflare's managed block" } else { "" };
        let message = format!(
            "`{loser}`{} never takes effect for {}, because `{winner}` on line {}{} cancels it",
            place(is_loser_managed),
            join_some(&agents, 3),
            allow.line(),
            place(is_winner_managed),
        );
        let help = match (is_loser_managed, is_winner_managed) {
            (false, true) => {
                "write `Disallow: /*`, which is longer and wins, or turn off Cloudflare's managed robots.txt"
            }
            (true, false) => {
                "remove your `Allow` to keep the ban; to let the crawler in, turn off Cloudflare's managed robots.txt, since some parsers obey only the first group"
            }
            _ => "remove the rule that you do not mean",
        };
        findings.at_line(file, disallow.line(), &message).help(help).cite(
            file,
            allow.line(),
            "`Allow` wins a tie",
        );
    }
}

/// Each cancelled rule by its line, with the agents for which it is cancelled.
fn cancelled_rules(policy: &Robots) -> BTreeMap<usize, (CancelledRule<'_>, Vec<String>)> {
    let (mut found, mut compared) = (BTreeMap::new(), HashSet::new());
    let mut budget = ComparisonBudget::default();
    for agent in policy.groups().flat_map(|group| group.agents()).take(MAX_NAMED) {
        let name = if agent.is_default() { "*".to_owned() } else { agent_name(&agent) };
        let rules = policy.for_agent(&name);
        if !(rules.is_named() || agent.is_default()) || !compared.insert(group_lines(&rules)) {
            continue;
        }
        if !budget.try_spend([&rules]) {
            break;
        }
        let sizes = Vec::from_iter(rules.groups().map(|it| (it.line(), it.agents().count())));
        let agents_sharing = |rule: PathRule<'_>| {
            sizes[..sizes.partition_point(|&(line, _)| line < rule.line())].last().map(|it| it.1)
        };
        let is_exception = |it: &CancelledRule<'_>| {
            !agent.is_default()
                && !is_blanket(&it.disallow)
                && agents_sharing(it.allow) < agents_sharing(it.disallow)
        };
        for cancelled in rules.cancelled_rules().into_iter().filter(|it| !is_exception(it)) {
            let (_, agents) = found.entry(cancelled.disallow.line()).or_insert((cancelled, vec![]));
            agents.push(format!("`{}`", shorten(&name, 40)));
        }
    }
    found
}

/// The lines between the comments with which Cloudflare marks what it adds. Their case varies.
fn cloudflare_block(file: &FetchedFile) -> Range<usize> {
    let marker = |word: &str| {
        let comment = format!("# {word} cloudflare managed content");
        let mut lines = file.lines();
        lines.find(|(_, line)| line.trim().eq_ignore_ascii_case(&comment)).map(|(number, _)| number)
    };
    marker("begin").zip(marker("end")).map_or(0..0, |(first, last)| first..last)
}
