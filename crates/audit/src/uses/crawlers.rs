//! The signal that robots.txt gives by blocking the crawlers that serve a use.

use gatepost_crawlers::{Crawler, Purpose, Registry};
use gatepost_robots::{Access, AgentRules, Robots, Use};
use gatepost_text::{count, join_some};

use super::signal::{Signal, Tally};
use crate::usage_paths::ORDINARY_PATHS;

/// How many of a crawler's rules are compared with those for `*`.
const MAX_RULES: usize = 500;

pub(super) fn major_for(kind: Use, registry: &Registry) -> Vec<&Crawler> {
    let serves = |crawler: &&Crawler| {
        matches!(
            (crawler.serves(), kind),
            (Purpose::Training, Use::TrainAi)
                | (Purpose::Search | Purpose::UserFetch, Use::AiUse)
                | (Purpose::ClassicSearch, Use::Search)
        )
    };
    registry.major().filter(serves).collect()
}

/// Blocking a crawler refuses its use. Letting it in states nothing, since that is also the default.
pub(super) fn signal(robots: &Robots, crawlers: &[&Crawler], kind: Use) -> Option<Signal> {
    let (blocked, others): (Vec<&Crawler>, Vec<_>) =
        crawlers.iter().partition(|it| is_blocked(&it.rules(robots)));
    let mut limited = others.clone();
    limited.retain(|it| closes_more_than_default(&it.rules(robots), robots));
    let has_openings = blocked.iter().any(|it| it.rules(robots).stance().access != Access::Blocked);

    let names = |some: &[&Crawler]| join_some(&Vec::from_iter(some.iter().map(|it| &*it.token)), 3);
    let (all, no) = (count(crawlers.len(), "major crawler"), blocked.len());
    let mut description = match others.len() {
        0 => format!("robots.txt blocks all {all}"),
        _ if no == 0 => format!("robots.txt blocks none of {all}"),
        left if no <= left => format!("robots.txt blocks {no} of {all}: {}", names(&blocked)),
        _ => format!("robots.txt blocks {no} of {all}, but not {}", names(&others)),
    };
    if has_openings {
        description += " (some paths stay open)";
    }
    if !limited.is_empty() {
        description += &format!("; it closes further paths to {}", names(&limited));
    }
    if kind == Use::AiUse && !others.is_empty() && ends_grounding_in_gemini(robots) {
        description += "; Gemini is kept out, since Google ties its answers to training";
    }
    // One more in the total keeps a refusal with exceptions from counting as a whole no.
    let total = crawlers.len() + usize::from(has_openings || !limited.is_empty());
    let tally = Tally { yes: 0, no: no + limited.len(), total };
    (!crawlers.is_empty()).then(|| Signal::new("crawlers", None, description, tally))
}

/// A crawler counts as blocked if ordinary pages are closed to it, even if some paths stay open.
fn is_blocked(rules: &AgentRules<'_>) -> bool {
    !ORDINARY_PATHS.iter().any(|path| rules.is_allowed(path))
}

/// Paths that are closed to everyone, such as `/admin`, say nothing about a use.
fn closes_more_than_default(rules: &AgentRules<'_>, robots: &Robots) -> bool {
    let default = robots.for_agent("*");
    let mut paths = rules.rules().take(MAX_RULES).filter_map(|rule| rule.example_path());
    rules.is_named() && paths.any(|path| !rules.is_allowed(&path) && default.is_allowed(&path))
}

/// Google reads the training opt-out in place of `Google-Extended` where that is not named.
fn ends_grounding_in_gemini(robots: &Robots) -> bool {
    let google = robots.for_agent("Google-Extended");
    is_blocked(&google)
        || !google.is_named() && robots.training_opt_out().is_some_and(|it| is_blocked(&it))
}
