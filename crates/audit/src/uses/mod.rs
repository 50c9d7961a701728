//! Answers whether a site's pages may be used for training, in AI answers and in search, and by which signals.

mod crawlers;
mod page_rules;
mod signal;
mod statements;

use gatepost_robots::{Preference, Robots, Statement, Use};
use serde::Serialize;

pub use self::signal::{Permitted, Signal};
use crate::evidence::Evidence;

/// What the site says of one use.
#[derive(Debug, Serialize)]
pub struct UseSummary {
    /// `train-ai`, `ai-use` or `search`.
    #[serde(rename = "use")]
    pub label: &'static str,
    #[serde(skip)]
    pub kind: Use,
    /// The strictest answer of any signal.
    pub answer: Permitted,
    /// It is false if one signal says yes where another says no.
    pub agree: bool,
    pub signals: Vec<Signal>,
}

/// It is empty if robots.txt was not seen, since the answers would then be guesses.
pub(crate) fn summarize_uses(evidence: &Evidence<'_>) -> Vec<UseSummary> {
    let seen = evidence.robots.as_ref().filter(|it| it.file.verdict.state.is_definite());
    let Some(robots) = seen else { return Vec::new() };
    Use::ALL.iter().map(|&kind| summarize(kind, evidence, &robots.policy)).collect()
}

fn summarize(kind: Use, evidence: &Evidence<'_>, robots: &Robots) -> UseSummary {
    let crawlers = crawlers::major_for(kind, evidence.registry);
    let usages = statements::sample_usages(robots, &crawlers);
    let mut signals = statements::of_records(&usages, kind);
    signals.extend(statements::of_opt_out(robots, kind));
    signals.extend(statements::of_headers(evidence, kind));
    signals.extend(page_rules::signals(evidence, kind));
    signals.extend(crawlers::signal(robots, &crawlers, kind));

    // Signals that each refuse a part of the site can refuse all of it together.
    let refusals = usages.iter().filter(|usage| usage.preference(kind) == Preference::Disallow);
    let is_refused_everywhere = !usages.is_empty() && refusals.clone().count() == usages.len();
    let strictest = [Permitted::No, Permitted::Partly, Permitted::Yes]
        .into_iter()
        .find(|&answer| signals.iter().any(|signal| signal.says == answer));
    let answer = if is_refused_everywhere { Some(Permitted::No) } else { strictest };

    let allows = |statement: &Statement| statement.preference(kind) == Preference::Allow;
    let is_contradicted = |one: &Signal| signals.iter().any(|it| one.tally.contradicts(it.tally));
    let agree = !signals.iter().any(is_contradicted)
        && !refusals.flat_map(|usage| usage.statements()).any(allows);
    let answer = answer.unwrap_or(Permitted::Unstated);
    UseSummary { label: kind.label(), kind, answer, agree, signals }
}
