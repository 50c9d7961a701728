//! Reports a training opt-out that does nothing, or does more than was meant.

use gatepost_robots::{AgentLine, Group, Key, TRAINING_OPT_OUT};

use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    name: "training-opt-out-syntax",
    severity: Warning,
    summary: "the shared training opt-out is misspelt, joined to `*`, or has lines that mean nothing",
    explanation: r"
This group tells every operator that honours it not to train on the site. It does not affect crawling.

    User-agent: __usage_ai-training
    Disallow: /
    Allow: /press-kit/

The token must be exact, in any case: `__usage_ai_training` and `usage_ai-training` do nothing.

The group must stand apart from `User-agent: *`. Only an `Allow` or `Disallow` parts two groups, so
with just a blank line or a `Content-Signal` between them, its `Disallow: /` closes the site to every crawler.

Only `Allow` and `Disallow` mean anything in it. Another token that starts with `__usage_` gets a note.
",
    check,
};

fn check(evidence: &Evidence<'_>, findings: &mut Findings) {
    let Some(RobotsFile { file, policy }) = evidence.present_robots() else { return };
    for group in policy.groups() {
        for agent in group.agents().filter(|agent| !is_opt_out(agent)) {
            check_token(&agent, file, findings);
        }
        let Some(opt_out) = group.agents().find(is_opt_out) else { continue };
        let joined = group
            .agents()
            .find(AgentLine::is_default)
            .or_else(|| neighbour_past_blank_line(&opt_out, file));
        if let Some(other) = joined {
            report_joined(&opt_out, &other, file, findings);
        } else if group.agents().all(|agent| agent.is_usage_token()) {
            check_lines(group, file, findings);
        }
    }
}

pub(super) fn is_opt_out(agent: &AgentLine<'_>) -> bool {
    agent.token().eq_ignore_ascii_case(TRAINING_OPT_OUT)
}

/// Whether a `User-agent` value resembles the opt-out's token. The exact token does too.
pub(super) fn resembles_opt_out(value: &str) -> bool {
    let letters = value.chars().filter(char::is_ascii_alphabetic).take(40);
    let letters = String::from_iter(letters).to_ascii_lowercase();
    letters.starts_with("usage") && letters.contains("train")
        || letters == "aitraining"
        || strsim::damerau_levenshtein(&letters, "usageaitraining") <= 2
}

/// A crawler in the opt-out's group that only blank lines part from it, and so was meant to stand apart.
/// An opt-out in an unbroken list of crawlers is as its author meant.
fn neighbour_past_blank_line<'r>(
    opt_out: &AgentLine<'r>,
    file: &FetchedFile,
) -> Option<AgentLine<'r>> {
    let crawlers = opt_out.group().agents().filter(|agent| !agent.is_usage_token());
    let nearest = crawlers.min_by_key(|agent| agent.line().abs_diff(opt_out.line()))?;
    let between = nearest.line().min(opt_out.line()) + 1..nearest.line().max(opt_out.line());
    (!between.is_empty() && between.into_iter().all(|line| file.line(line).trim().is_empty()))
        .then_some(nearest)
}

fn check_token(agent: &AgentLine<'_>, file: &FetchedFile, findings: &mut Findings) {
    let value = agent.value();
    let shown = shorten(&value, 60);
    if resembles_opt_out(&value) {
        let message =
            format!("`{shown}` is not the token of the training opt-out, so it does nothing");
        findings
            .at_line(file, agent.line(), &message)
            .topic("near miss")
            .help(format!("write `User-agent: {TRAINING_OPT_OUT}`"))
            .fix(file, &value, TRAINING_OPT_OUT, true);
    } else if agent.is_usage_token() {
        let message = format!("`{shown}` names a use that gatepost does not know");
        findings.at_line(file, agent.line(), &message).topic("unknown use").severity(Note).help(
            format!(
                "keep it in a group of its own; the token for training is `{TRAINING_OPT_OUT}`"
            ),
        );
    }
}

fn report_joined(
    opt_out: &AgentLine<'_>,
    other: &AgentLine<'_>,
    file: &FetchedFile,
    findings: &mut Findings,
) {
    let name = format!("`{}`", shorten(&other.value(), 40));
    let whom = if other.is_default() { "every crawler" } else { &name };
    let closing = opt_out.group().rules().find(|rule| !rule.allows() && is_blanket(rule));
    let effect = match closing {
        Some(rule) => format!("`{rule}` on line {} closes the site to {whom}", rule.line()),
        None => "the same rules decide both crawling and training".to_owned(),
    };
    let message = format!("`{TRAINING_OPT_OUT}` shares a group with {name}, so {effect}");
    findings
        .at_line(file, opt_out.line(), &message)
        .topic("joined")
        .help("give each of the two its own rules; an `Allow` or `Disallow`, even an empty one, ends a group")
        .cite(file, other.line(), "no `Allow` or `Disallow` stands between these two");
}

fn check_lines(group: Group<'_>, file: &FetchedFile, findings: &mut Findings) {
    // A `Sitemap` applies wherever it stands, and robots-syntax reports unknown keys.
    for record in group.records().filter(|it| !it.is_global() && it.key() != Key::Unknown) {
        let message =
            format!("`{}` means nothing in the group of `{TRAINING_OPT_OUT}`", record.name());
        findings
            .at_line(file, record.line(), &message)
            .topic("record")
            .help("move it to a crawler's group, such as `User-agent: *`");
    }
    if group.rules().all(|rule| rule.pattern().is_empty()) {
        let message =
            format!("this `{TRAINING_OPT_OUT}` group names no path, so it states nothing");
        findings
            .at_line(file, group.line(), &message)
            .topic("empty")
            .help("write `Disallow: /` to opt out of training, or `Allow: /` to allow it");
    }
}
