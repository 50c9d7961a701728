//! Reports a site that blocks training crawlers by name, and lacks the shared opt-out.

use gatepost_crawlers::Purpose;
use gatepost_robots::{Access, TRAINING_OPT_OUT};

use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    name: "training-opt-out-missing",
    severity: Note,
    summary: "robots.txt blocks training crawlers by name, and lacks the shared opt-out",
    explanation: r"
A list of names covers only the crawlers that you know of, and not pages that an operator fetched for
another purpose. OpenAI, Google, Microsoft and Anthropic have announced that they will honour this
group, which says no to training and leaves crawling alone:

    User-agent: __usage_ai-training
    Disallow: /

Keep the crawlers' own groups beside it, since not every operator reads it yet.
",
    check,
};

fn check(evidence: &Evidence<'_>, findings: &mut Findings) {
    let Some(RobotsFile { file, policy }) = evidence.present_robots() else { return };
    if policy.training_opt_out().is_some() {
        return;
    }
    let stances = evidence.registry.stances(policy).0;
    let blocked = Vec::from_iter(stances.iter().filter(|it| {
        it.crawler.serves() == Purpose::Training
            && it.stance.is_named
            && it.stance.access == Access::Blocked
    }));
    let Some(line) = blocked.iter().filter_map(|it| Some(it.group.as_ref()?.1)).min() else {
        return;
    };
    let names = join_some(&Vec::from_iter(blocked.iter().map(|it| &*it.crawler.token)), 3);
    let message =
        format!("robots.txt blocks {names} by name, but lacks the shared opt-out from training");
    findings.at_line(file, line, &message).help(format!(
        "add a group of its own with `User-agent: {TRAINING_OPT_OUT}` and `Disallow: /`, and keep these lines"
    ));
}
