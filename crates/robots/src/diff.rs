//! Compares two files by their effect.
//!
//! A path that two files treat differently is decided by some rule in each, and at least one of
//! the two is not in the other file. So it is enough to try example paths of each changed rule,
//! alone and where it overlaps a rule of the opposite kind.

use std::collections::{BTreeSet, HashSet};

use crate::examples::{self, ExamplePaths};
use crate::{AgentRules, Preference, Rule, UsageField, Use};

/// The differences between two files, as they affect one crawler.
///
/// ```
/// use gatepost_robots::{Diff, Effect, Robots};
///
/// let old = Robots::parse("User-agent: *\nDisallow: /*.pdf\n");
/// let new = Robots::parse("User-agent: *\nAllow: /press/kit/ # for journalists\nDisallow: /*.pdf\n");
/// let diff = Diff::between(&old.for_agent("FooBot"), &new.for_agent("FooBot"));
/// assert_eq!(diff.changes[0].effect, Effect::Opened);
/// assert_eq!(diff.changes[0].example, "/press/kit/.pdf");
/// ```
#[derive(Clone, Debug, Eq, PartialEq)]
#[non_exhaustive]
pub struct Diff {
    /// One change for each pattern and effect. Order, comments and rules that decide nothing cause no change.
    pub changes: Vec<Change>,
    /// False if the search reached its work limit, as with thousands of wildcard rules. There may
    /// then be more changes.
    pub is_complete: bool,
}

/// One difference, with a path that shows it.
#[derive(Clone, Debug, Eq, PartialEq)]
#[non_exhaustive]
pub struct Change {
    /// What is different.
    pub effect: Effect,
    /// The pattern that was added or removed. Some paths that it matches may be unaffected.
    pub pattern: String,
    /// A path that is affected.
    pub example: String,
    /// The line that decides the example in the old file, if one does.
    pub old_line: Option<usize>,
    /// The line that decides the example in the new file, if one does.
    pub new_line: Option<usize>,
}

/// What is different in the new file.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
#[non_exhaustive]
pub enum Effect {
    /// The crawler may now fetch the path.
    Opened,
    /// The crawler may not fetch it any more.
    Closed,
    /// The crawler may fetch the path under both files, but the preference for one use has changed.
    #[non_exhaustive]
    Usage {
        /// The use whose preference changed.
        kind: Use,
        /// The preference in the old file.
        old: Preference,
        /// The preference in the new file.
        new: Preference,
    },
}

impl Diff {
    /// Compares a crawler's rules in two files. To see where dialects differ, give one file parsed in each.
    /// Given the rules of the training opt-out, it compares what that group alone says of training.
    pub fn between(old: &AgentRules<'_>, new: &AgentRules<'_>) -> Self {
        let [old_usage, new_usage] = [old, new].map(usage_lines);
        let all_usage = old_usage.iter().chain(&new_usage).map(|(pattern, ..)| pattern.as_str());
        let all_usage =
            BTreeSet::from_iter(all_usage.map(|it| if it.is_empty() { "/" } else { it }));
        let patterns = old.page_rules().chain(new.page_rules()).map(|rule| rule.pattern());
        let examples = ExamplePaths::among(patterns.chain(all_usage.iter().copied()));
        let mut search =
            DiffSearch { old, new, examples, seen: HashSet::new(), changes: Vec::new() };
        let is_complete = (old.is_opt_out || search.compare_access().is_some())
            && (old_usage == new_usage || search.compare_usage(&all_usage).is_some());
        Self { changes: search.changes, is_complete }
    }
}

/// The pattern, field and value of each line that states a usage preference to the crawler.
fn usage_lines(rules: &AgentRules<'_>) -> BTreeSet<(String, Option<UsageField>, String)> {
    let records = rules.usage_patterns();
    let records =
        records.map(|(it, pattern)| (pattern, UsageField::of(it.key()), it.value().into()));
    let opt_out = rules.robots.training_opt_out();
    let opt_out = opt_out.iter().flat_map(AgentRules::page_rules).map(|rule| {
        (rule.pattern().to_owned(), Some(UsageField::TrainingOptOut), rule.to_string())
    });
    records.chain(opt_out).collect()
}

/// Each of its methods returns `None` once the budget is spent.
struct DiffSearch<'a, 'old, 'new> {
    old: &'a AgentRules<'old>,
    new: &'a AgentRules<'new>,
    examples: ExamplePaths,
    seen: HashSet<(Effect, String)>,
    changes: Vec<Change>,
}

type RuleKey<'r> = (bool, &'r str);

fn key<'r>(rule: &Rule<'r>) -> RuleKey<'r> {
    (rule.allows(), rule.pattern())
}

impl DiffSearch<'_, '_, '_> {
    fn compare_access(&mut self) -> Option<()> {
        let old: BTreeSet<RuleKey<'_>> = self.old.page_rules().map(|rule| key(&rule)).collect();
        let new: BTreeSet<RuleKey<'_>> = self.new.page_rules().map(|rule| key(&rule)).collect();
        let changed: BTreeSet<RuleKey<'_>> = old.symmetric_difference(&new).copied().collect();
        // No rule decides for a file that could not be reached.
        for pattern in std::iter::once("/").chain(changed.iter().map(|(_, pattern)| *pattern)) {
            self.try_access(pattern, &changed)?;
        }
        let mut pairs_left = examples::WORK_LIMIT;
        for &(allows, pattern) in &changed {
            let other_file = if old.contains(&(allows, pattern)) { &new } else { &old };
            let opposites = other_file.range((!allows, "")..).take_while(|rule| rule.0 != allows);
            for (_, opposite) in opposites {
                pairs_left = pairs_left.checked_sub(1)?;
                let overlaps = examples::overlaps(pattern, opposite);
                overlaps.iter().try_for_each(|overlap| self.try_access(overlap, &changed))?;
            }
        }
        Some(())
    }

    fn try_access(&mut self, pattern: &str, changed: &BTreeSet<RuleKey<'_>>) -> Option<()> {
        for example in self.examples.of(pattern) {
            self.spend(1)?;
            let (old, new) = (self.old.decide(&example), self.new.decide(&example));
            if old.is_allowed() != new.is_allowed() {
                let deciding = old.rule().into_iter().chain(new.rule()).map(|rule| key(&rule));
                let cause = deciding.filter(|it| changed.contains(it)).max_by_key(|it| it.1.len());
                let effect = if new.is_allowed() { Effect::Opened } else { Effect::Closed };
                let pattern = cause.map_or("/", |(_, pattern)| pattern).to_owned();
                let (old_line, new_line) = (old.line(), new.line());
                self.add(Change { effect, pattern, example, old_line, new_line });
            }
        }
        Some(())
    }

    /// Also tries overlaps, since a statement's own examples may be disallowed, or fall under a
    /// longer statement.
    fn compare_usage(&mut self, patterns: &BTreeSet<&str>) -> Option<()> {
        let allows = self.old.page_rules().chain(self.new.page_rules()).filter(Rule::allows);
        let allowed_patterns: BTreeSet<&str> = allows.map(|rule| rule.pattern()).collect();
        patterns.iter().try_for_each(|pattern| self.try_usage(pattern, patterns.len()))?;
        for pattern in patterns {
            for other in patterns.iter().chain(&allowed_patterns) {
                self.spend(1)?;
                let overlaps = examples::overlaps(pattern, other);
                overlaps.iter().try_for_each(|overlap| self.try_usage(overlap, patterns.len()))?;
            }
        }
        Some(())
    }

    fn try_usage(&mut self, pattern: &str, statements: usize) -> Option<()> {
        let is_allowed = |path: &String| {
            self.old.is_opt_out || self.old.is_allowed(path) && self.new.is_allowed(path)
        };
        for example in self.examples.of(pattern).filter(is_allowed) {
            self.spend(statements)?;
            let usages = [self.old.usage(&example), self.new.usage(&example)];
            for &kind in Use::ALL {
                let [old, new] = usages.each_ref().map(|usage| usage.preference(kind));
                if old != new {
                    let statements = usages.iter().flat_map(|usage| usage.statements());
                    let paths = statements.filter_map(|statement| statement.path.as_deref());
                    let pattern = paths.max_by_key(|path| path.len()).unwrap_or("/").to_owned();
                    let [old_line, new_line] =
                        usages.each_ref().map(|usage| usage.source(kind)?.line);
                    let (effect, example) = (Effect::Usage { kind, old, new }, example.clone());
                    self.add(Change { effect, pattern, example, old_line, new_line });
                }
            }
        }
        Some(())
    }

    fn spend(&mut self, cost: usize) -> Option<()> {
        self.examples.budget = self.examples.budget.checked_sub(cost)?;
        Some(())
    }

    fn add(&mut self, change: Change) {
        if self.seen.insert((change.effect, change.pattern.clone())) {
            self.changes.push(change);
        }
    }
}
