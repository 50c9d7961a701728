//! What differs between two files, by effect.
//!
//! A path that two files treat differently is decided by some rule in each, and at least one of
//! the two is not in the other file. So it is enough to try example paths of each changed rule,
//! alone and where it overlaps a rule of the opposite kind.

use std::collections::{BTreeSet, HashSet};

use crate::witness::{self, Witnesses};
use crate::{AgentRules, Preference, Rule, Use};

/// How one crawler's lot differs between two files.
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
    /// One for each pattern and effect. Order, comments and rules that decide nothing make none.
    pub changes: Vec<Change>,
    /// False if thousands of wildcard rules outlasted the search, so that there may be more.
    pub is_complete: bool,
}

/// One difference, with a path that shows it.
#[derive(Clone, Debug, Eq, PartialEq)]
#[non_exhaustive]
pub struct Change {
    /// What is different.
    pub effect: Effect,
    /// The pattern that came or went. Not every path that it matches need be affected.
    pub pattern: String,
    /// A path that is affected.
    pub example: String,
    /// The line that decides the example in the old file, if one does.
    pub old_line: Option<usize>,
    /// The same in the new file.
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
    /// It may fetch it under both files, but the preference for one use is another.
    #[non_exhaustive]
    Usage {
        /// The use.
        kind: Use,
        /// The preference in the old file.
        old: Preference,
        /// The preference in the new file.
        new: Preference,
    },
}

impl Diff {
    /// The two may be read in different dialects, which shows where those differ on one file.
    pub fn between(old: &AgentRules<'_>, new: &AgentRules<'_>) -> Self {
        let usage_patterns = [old, new].map(|rules| {
            rules
                .usage_patterns()
                .map(|(record, pattern)| (pattern, record.key().name(), record.value()))
                .collect::<BTreeSet<_>>()
        });
        let all_usage: BTreeSet<&str> = usage_patterns
            .iter()
            .flatten()
            .map(|(pattern, ..)| if pattern.is_empty() { "/" } else { pattern })
            .collect();
        let witnesses = Witnesses::among(
            old.page_rules()
                .chain(new.page_rules())
                .map(|rule| rule.pattern())
                .chain(all_usage.iter().copied()),
        );
        let mut search = Search {
            old,
            new,
            budget: witnesses.budget,
            witnesses,
            seen: HashSet::new(),
            changes: Vec::new(),
        };
        let is_complete = search
            .compare_access()
            .and_then(|()| {
                if usage_patterns[0] == usage_patterns[1] {
                    Some(())
                } else {
                    search.compare_usage(&all_usage)
                }
            })
            .is_some();
        Self { changes: search.changes, is_complete }
    }
}

/// Its steps give `None` once the budget is spent.
struct Search<'a, 'old, 'new> {
    old: &'a AgentRules<'old>,
    new: &'a AgentRules<'new>,
    witnesses: Witnesses,
    budget: usize,
    seen: HashSet<(Effect, String)>,
    changes: Vec<Change>,
}

type RuleKey<'r> = (bool, &'r str);

fn key<'r>(rule: &Rule<'r>) -> RuleKey<'r> {
    (rule.allows(), rule.pattern())
}

impl Search<'_, '_, '_> {
    fn compare_access(&mut self) -> Option<()> {
        let old: BTreeSet<RuleKey<'_>> = self.old.page_rules().map(|rule| key(&rule)).collect();
        let new: BTreeSet<RuleKey<'_>> = self.new.page_rules().map(|rule| key(&rule)).collect();
        let changed: BTreeSet<RuleKey<'_>> = old.symmetric_difference(&new).copied().collect();
        // No rule decides for a file that could not be reached.
        for pattern in std::iter::once("/").chain(changed.iter().map(|(_, pattern)| *pattern)) {
            self.try_access(pattern, &changed)?;
        }
        let mut pairs_left = witness::WORK_LIMIT;
        for &(allows, pattern) in &changed {
            let other_file = if old.contains(&(allows, pattern)) { &new } else { &old };
            for (_, opposite) in
                other_file.range((!allows, "")..).take_while(|rule| rule.0 != allows)
            {
                pairs_left = pairs_left.checked_sub(1)?;
                witness::overlaps(pattern, opposite)
                    .iter()
                    .try_for_each(|overlap| self.try_access(overlap, &changed))?;
            }
        }
        Some(())
    }

    fn try_access(&mut self, pattern: &str, changed: &BTreeSet<RuleKey<'_>>) -> Option<()> {
        for example in self.witnesses.of(pattern) {
            self.budget = self.budget.checked_sub(1)?;
            let (old, new) = (self.old.decide(&example), self.new.decide(&example));
            if old.is_allowed() != new.is_allowed() {
                let deciding =
                    [old.rule().map(|rule| key(&rule)), new.rule().map(|rule| key(&rule))];
                let culprit = deciding
                    .into_iter()
                    .flatten()
                    .filter(|rule| changed.contains(rule))
                    .max_by_key(|(_, pattern)| pattern.len());
                let effect = if new.is_allowed() { Effect::Opened } else { Effect::Closed };
                let pattern = culprit.map_or("/", |(_, pattern)| pattern).to_owned();
                self.add(Change {
                    effect,
                    pattern,
                    example,
                    old_line: old.line(),
                    new_line: new.line(),
                });
            }
        }
        Some(())
    }

    /// A statement's own examples may be closed to the crawler, or fall under a longer statement.
    fn compare_usage(&mut self, patterns: &BTreeSet<&str>) -> Option<()> {
        let openings: BTreeSet<&str> = self
            .old
            .page_rules()
            .chain(self.new.page_rules())
            .filter(Rule::allows)
            .map(|rule| rule.pattern())
            .collect();
        patterns.iter().try_for_each(|pattern| self.try_usage(pattern, patterns.len()))?;
        for pattern in patterns {
            for other in patterns.iter().chain(&openings) {
                self.budget = self.budget.checked_sub(1)?;
                witness::overlaps(pattern, other)
                    .iter()
                    .try_for_each(|overlap| self.try_usage(overlap, patterns.len()))?;
            }
        }
        Some(())
    }

    fn try_usage(&mut self, pattern: &str, statements: usize) -> Option<()> {
        for example in self
            .witnesses
            .of(pattern)
            .filter(|path| self.old.is_allowed(path) && self.new.is_allowed(path))
        {
            self.budget = self.budget.checked_sub(statements)?;
            let usages = [self.old.usage(&example), self.new.usage(&example)];
            for &kind in Use::ALL {
                let [old, new] = usages.each_ref().map(|usage| usage.preference(kind));
                if old != new {
                    let paths = usages
                        .iter()
                        .flat_map(|usage| usage.statements())
                        .filter_map(|statement| statement.path.as_deref());
                    let pattern = paths.max_by_key(|path| path.len()).unwrap_or("/").to_owned();
                    let [old_line, new_line] =
                        usages.each_ref().map(|usage| usage.source(kind)?.line);
                    self.add(Change {
                        effect: Effect::Usage { kind, old, new },
                        pattern,
                        example: example.clone(),
                        old_line,
                        new_line,
                    });
                }
            }
        }
        Some(())
    }

    fn add(&mut self, change: Change) {
        if self.seen.insert((change.effect, change.pattern.clone())) {
            self.changes.push(change);
        }
    }
}
