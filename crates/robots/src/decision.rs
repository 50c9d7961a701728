//! Finds the rule that decides a path, and reports the reason.

use std::cmp::Reverse;
use std::fmt;

use crate::glob::{self, PairFilter};
use crate::path::Path;
use crate::table::{ANY_PATH, ANY_QUERY, Shape};
use crate::{Group, Robots, Rule, index, scan};

/// Whether a crawler may fetch a URL, and why.
#[derive(Clone, Copy)]
#[must_use]
pub struct Decision<'r> {
    pub(crate) robots: &'r Robots,
    pub(crate) basis: Basis,
    pub(crate) group: Option<u32>,
    pub(crate) rule: Option<u32>,
}

/// The reason for a [`Decision`].
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
#[non_exhaustive]
pub enum Basis {
    /// Allowed or disallowed by the longest rule that matches.
    Rule,
    /// Allowed: no rule of the crawler's groups matches.
    NoRule,
    /// Allowed: the file has no group for the crawler, and none for `*`.
    NoGroup,
    /// Allowed: `/robots.txt` itself always is.
    RobotsTxt,
    /// Allowed: the site has no robots.txt, as when it answers 404.
    Unavailable,
    /// Disallowed: the site's robots.txt could not be reached.
    Unreachable,
}

impl<'r> Decision<'r> {
    /// Whether the URL may be fetched.
    #[inline]
    pub fn is_allowed(&self) -> bool {
        self.rule().map_or(self.basis != Basis::Unreachable, |rule| rule.allows())
    }

    /// The reason for the decision.
    pub fn basis(&self) -> Basis {
        self.basis
    }

    /// The rule that decided, if one did.
    #[inline]
    pub fn rule(&self) -> Option<Rule<'r>> {
        self.rule.map(|rule| Rule::new(self.robots, rule as usize))
    }

    /// The line of the rule that decided, from 1.
    pub fn line(&self) -> Option<usize> {
        self.rule().map(|rule| rule.line())
    }

    /// The group of the rule that decided or, if none did, the crawler's first group.
    pub fn group(&self) -> Option<Group<'r>> {
        self.group.map(|group| Group::new(self.robots, group as usize))
    }
}

impl fmt::Debug for Decision<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Decision")
            .field("is_allowed", &self.is_allowed())
            .field("basis", &self.basis)
            .field("rule", &self.rule())
            .finish()
    }
}

/// After this many patterns, building a filter over the path saves more time than it costs.
const GLOBS_BEFORE_FILTER: u32 = 32;

/// The search for the best rule over a crawler's groups.
pub(crate) struct RuleSearch<'a> {
    robots: &'a Robots,
    path: &'a Path<'a>,
    /// The longer rule wins, then `Allow`, then the earlier line. An empty rule never beats the initial value.
    best: (u32, bool, Reverse<u32>),
    best_group: Option<u32>,
    globs_tried: u32,
    filter: Option<Box<PairFilter>>,
}

impl<'a> RuleSearch<'a> {
    #[inline]
    pub(crate) fn new(robots: &'a Robots, path: &'a Path<'a>) -> Self {
        let best = (0, true, Reverse(0));
        Self { robots, path, best, best_group: None, globs_tried: 0, filter: None }
    }

    /// The group and number of the best rule so far.
    #[inline]
    pub(crate) fn best(&self) -> Option<(u32, u32)> {
        self.best_group.map(|group| (group, self.best.2.0))
    }

    #[inline(always)]
    pub(crate) fn look_in(&mut self, group: u32) {
        let (tables, path) = (&self.robots.tables, self.path.bytes());
        let rules = tables.rules_of(group as usize);
        if rules.len() >= index::MIN_RULES
            && let Some(trie) = self.robots.index.trie(tables, group as usize)
        {
            return trie
                .for_each_candidate(&tables.text, path, |rule| self.try_rule(group, rule, true));
        }
        let second = path.get(1).copied().unwrap_or(ANY_PATH);
        let wanted =
            [second, ANY_PATH, if self.path.may_have_query { ANY_QUERY } else { ANY_PATH }];
        let tags = tables.first_tag();
        scan::for_each_of(
            &tables.text[..tags + rules.end],
            tags + rules.start,
            wanted,
            #[inline(always)]
            |at| self.try_rule(group, at - tags, false),
        );
    }

    #[inline(always)]
    fn try_rule(&mut self, group: u32, rule: usize, start_matches: bool) {
        let tables = &self.robots.tables;
        let slot = &tables.rules[rule];
        let rank = (slot.pattern.len, slot.allows, Reverse(rule as u32));
        if rank <= self.best {
            return;
        }
        let pattern = slot.pattern.of(&tables.text);
        let matches = match slot.shape {
            Shape::Prefix => start_matches || glob::has_prefix(self.path.bytes(), pattern),
            Shape::Glob | Shape::QueryGlob => self.glob_matches(pattern, self.path.bytes()),
            Shape::QuerySeparators => self.glob_matches(pattern, self.path.with_decoded_query()),
        };
        if matches {
            (self.best, self.best_group) = (rank, Some(group));
        }
    }

    fn glob_matches(&mut self, pattern: &[u8], path: &[u8]) -> bool {
        self.globs_tried += 1;
        if self.globs_tried > GLOBS_BEFORE_FILTER {
            let forms = [self.path.bytes(), self.path.with_decoded_query()];
            let filter = self.filter.get_or_insert_with(|| Box::new(PairFilter::of(forms)));
            if filter.rules_out(pattern) {
                return false;
            }
        }
        glob::matches(pattern, path)
    }
}
