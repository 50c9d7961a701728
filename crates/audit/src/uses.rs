//! Answers whether a site's pages may be used for training, in AI answers and in search, and by which signals.

use std::collections::BTreeMap;

use gatepost_crawlers::{Crawler, Purpose};
use gatepost_evidence::RobotsTag;
use gatepost_robots::{Access, Preference, Robots, Statement, Use};
use gatepost_text::{count, join_some};
use serde::Serialize;

use crate::evidence::Evidence;
use crate::usage_paths::usage_paths;

/// A path that stands for the pages which no rule names.
const ANY_PAGE: &str = "/any-page";

#[derive(Clone, Copy, Debug, Eq, PartialEq, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Permitted {
    Yes,
    No,
    /// The answer is no for some pages or some crawlers.
    Partly,
    /// The site has not said, which is neither yes nor no.
    Unstated,
}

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

#[derive(Debug, Serialize)]
pub struct Signal {
    /// A field such as `Content-Signal`, a page's rule such as `noindex`, or `crawlers`.
    pub name: &'static str,
    pub says: Permitted,
    /// Its first line in robots.txt.
    pub line: Option<usize>,
    /// A sentence that says where the signal stands and what it says.
    pub description: String,
    #[serde(skip)]
    tally: Tally,
}

/// How often a signal says yes, no or nothing, over some pages or crawlers.
#[derive(Clone, Copy, Debug, Default)]
struct Tally {
    yes: usize,
    no: usize,
    total: usize,
}

impl Tally {
    fn answer(self) -> Permitted {
        match self {
            Self { yes: 0, no: 0, .. } => Permitted::Unstated,
            Self { no: 0, .. } => Permitted::Yes,
            Self { no, total, .. } if no == total => Permitted::No,
            _ => Permitted::Partly,
        }
    }

    /// Two signals that each say both yes and no may well draw the same line.
    fn contradicts(self, other: Self) -> bool {
        let says_both_of_one_page = self.yes + self.no > self.total;
        says_both_of_one_page || self.yes > 0 && other.no > 0 && (self.no == 0 || other.yes == 0)
    }
}

impl Signal {
    fn new(name: &'static str, line: Option<usize>, description: String, tally: Tally) -> Self {
        Self { name, says: tally.answer(), line, description, tally }
    }
}

/// It is empty if robots.txt was not seen, since the answers would then be guesses.
pub(crate) fn summarize_uses(evidence: &Evidence<'_>) -> Vec<UseSummary> {
    let seen = evidence.robots.as_ref().filter(|it| it.file.verdict.state.is_definite());
    let Some(robots) = seen.map(|it| &it.policy) else { return Vec::new() };
    let summarize = |&kind: &Use| {
        let crawlers = Vec::from_iter(evidence.registry.major().filter(|it| serves(it, kind)));
        let mut signals = in_robots_txt(robots, &crawlers, kind);
        signals.extend(in_headers(evidence, kind));
        signals.extend(in_page_tags(evidence, kind));
        signals.extend(by_crawler_access(robots, &crawlers));
        let strictest = [Permitted::No, Permitted::Partly, Permitted::Yes];
        let answer =
            strictest.into_iter().find(|&it| signals.iter().any(|signal| signal.says == it));
        let is_contradicted =
            |one: &Signal| signals.iter().any(|other| one.tally.contradicts(other.tally));
        let agree = !signals.iter().any(is_contradicted);
        UseSummary {
            label: kind.label(),
            kind,
            answer: answer.unwrap_or(Permitted::Unstated),
            agree,
            signals,
        }
    };
    Use::ALL.iter().map(summarize).collect()
}

fn serves(crawler: &Crawler, kind: Use) -> bool {
    matches!(
        (crawler.serves(), kind),
        (Purpose::Training, Use::TrainAi)
            | (Purpose::Search | Purpose::UserFetch, Use::AiUse)
            | (Purpose::ClassicSearch, Use::Search)
    )
}

/// Asks for `*` and for each crawler with a group of its own, at each path that it may fetch.
fn in_robots_txt(robots: &Robots, crawlers: &[&Crawler], kind: Use) -> Vec<Signal> {
    let own_groups = crawlers.iter().map(|crawler| crawler.rules(robots));
    let own_groups = own_groups.filter(|rules| rules.agent_lines().any(|it| !it.is_default()));
    let (paths, mut usages) = (usage_paths(robots), Vec::new());
    for rules in own_groups.chain([robots.for_agent("*")]) {
        usages.extend(
            paths.iter().filter(|path| rules.is_allowed(path)).map(|path| rules.usage(path)),
        );
    }
    // The opt-out holds even where no crawler may fetch anything.
    if usages.is_empty() {
        usages.extend(paths.iter().map(|path| robots.for_agent("*").usage(path)));
    }
    by_field(usages.iter().map(|usage| usage.statements()), kind)
}

/// A header is judged among the responses that have one, since servers often send it with pages alone.
fn in_headers(evidence: &Evidence<'_>, kind: Use) -> Vec<Signal> {
    let usages = evidence.header_usages();
    by_field(usages.values().map(|usage| usage.statements()).filter(|it| !it.is_empty()), kind)
}

/// Makes a signal of each field. Each item holds the statements that apply to one URL.
fn by_field<'s>(by_url: impl Iterator<Item = &'s [Statement]>, kind: Use) -> Vec<Signal> {
    let (mut fields, mut total) = (BTreeMap::new(), 0);
    for statements in by_url {
        total += 1;
        let mut answers = BTreeMap::new();
        for statement in statements.iter().filter(|it| it.preference(kind) != Preference::Unknown) {
            let key = (statement.field, statement.preference(kind) == Preference::Disallow);
            answers.entry(key).or_insert(statement);
        }
        for (&(field, is_no), &statement) in &answers {
            let (first, tally) = fields.entry(field).or_insert((statement, Tally::default()));
            *first = std::cmp::min_by_key(*first, statement, |it| it.line);
            *(if is_no { &mut tally.no } else { &mut tally.yes }) += 1;
        }
    }
    let signal = |(first, tally): (&Statement, Tally)| {
        let tally = Tally { total, ..tally };
        let description = match tally.answer() {
            Permitted::Partly if tally.yes > 0 => {
                format!("{first} says no in some places and yes in others")
            }
            Permitted::Partly => format!("{first} says no for some pages or crawlers"),
            answer => format!("{first} says {answer}"),
        };
        Signal::new(first.field.name(), first.line, description, tally)
    };
    fields.into_values().map(signal).collect()
}

fn in_page_tags(evidence: &Evidence<'_>, kind: Use) -> Vec<Signal> {
    type HasRule = fn(RobotsTag) -> bool;
    let rules: &[(&'static str, HasRule)] = match kind {
        Use::TrainAi => {
            &[("noai", |tag| tag.noai), ("ai-training:disallow", |tag| tag.no_ai_training)]
        }
        Use::AiUse => &[("ai-grounding:disallow", |tag| tag.no_ai_grounding)],
        _ => &[("noindex", |tag| tag.noindex)],
    };
    let pages = Vec::from_iter(evidence.own_pages().filter(|it| it.is_html()).map(|it| it.tags));
    let signal = |&(name, has_rule): &(&'static str, HasRule)| {
        let for_all = pages.iter().filter(|tags| has_rule(tags.for_all)).count();
        let no = pages.iter().filter(|tags| has_rule(tags.for_bing)).count();
        let whom = if for_all < no { " to Bing" } else { "" };
        let description =
            format!("{name} says no{whom} on {no} of {} read", count(pages.len(), "page"));
        // A rule for Bing alone leaves the other crawlers untold, so it is never a whole no.
        let total = pages.len() + usize::from(for_all < no);
        (no > 0).then(|| Signal::new(name, None, description, Tally { yes: 0, no, total }))
    };
    rules.iter().filter_map(signal).collect()
}

/// Blocking a crawler refuses its use. Letting it in states nothing, since that is also the default.
fn by_crawler_access(robots: &Robots, crawlers: &[&Crawler]) -> Option<Signal> {
    let is_blocked = |crawler: &&&Crawler| !crawler.rules(robots).is_allowed(ANY_PAGE);
    let (blocked, others): (Vec<&&Crawler>, Vec<_>) = crawlers.iter().partition(is_blocked);
    let no = blocked.len();
    let has_openings = blocked.iter().any(|it| it.rules(robots).stance().access != Access::Blocked);
    let names =
        |some: &[&&Crawler]| join_some(&Vec::from_iter(some.iter().map(|it| &*it.token)), 3);
    let all = count(crawlers.len(), "major crawler");
    let mut description = match others.len() {
        0 => format!("robots.txt blocks all {all}"),
        _ if no == 0 => format!("robots.txt blocks none of {all}"),
        left if no <= left => format!("robots.txt blocks {no} of {all}: {}", names(&blocked)),
        _ => format!("robots.txt blocks {no} of {all}, but not {}", names(&others)),
    };
    if has_openings {
        description += " (some paths stay open)";
    }
    let tally = Tally { yes: 0, no, total: crawlers.len() + usize::from(has_openings) };
    (!crawlers.is_empty()).then(|| Signal::new("crawlers", None, description, tally))
}
