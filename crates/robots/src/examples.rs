//! Generates example paths, which show what rules do.
//!
//! Fill a pattern's wildcards with a byte that no rule mentions, and the path is matched only by
//! patterns that match everything that this one does. Asking about that one path therefore
//! settles whether the rule ever decides anything, with no reasoning about patterns.

use crate::{AgentRules, Rule, glob};

/// Bytes that no dialect escapes, with the most readable first.
const FILLERS: &str = "xzq~_XZQ!,;+@";

/// How many pattern comparisons one question about a whole file may take. A long pattern counts as
/// several.
pub(crate) const WORK_LIMIT: usize = 20_000_000;

pub(crate) struct ExamplePaths {
    filler: char,
    /// How many paths may be tried within [`WORK_LIMIT`].
    pub budget: usize,
}

impl ExamplePaths {
    pub(crate) fn among<'p>(patterns: impl Iterator<Item = &'p str>) -> Self {
        let mut is_used = [false; 256];
        let mut unindexed = 1;
        for pattern in patterns {
            pattern.bytes().for_each(|byte| is_used[usize::from(byte)] = true);
            if pattern.trim_end_matches('*').contains(['*', '?']) {
                unindexed += 1 + pattern.len() / 64 + pattern.matches('*').count() / 2;
            }
        }
        let filler = FILLERS.chars().find(|&filler| !is_used[filler as usize]).unwrap_or('~');
        Self { filler, budget: WORK_LIMIT / unindexed }
    }

    /// Returns the shortest and the most general path that `pattern` matches, if it matches any.
    /// The more realistic one comes first.
    pub(crate) fn of(&self, pattern: &str) -> impl Iterator<Item = String> + use<> {
        let filler = self.filler.to_string();
        let unanchored = pattern.strip_suffix('$');
        let body = unanchored.unwrap_or(pattern);
        let paths = body.starts_with(['/', '*']).then(|| {
            let rooted =
                |path: String| if path.starts_with('/') { path } else { format!("/{path}") };
            let general =
                body.replace('*', &filler) + if unanchored.is_some() { "" } else { &filler };
            let mut paths = [rooted(body.replace('*', "")), rooted(general)];
            if paths[0].contains("//") {
                paths.reverse();
            }
            paths
        });
        paths.into_iter().flatten().filter(|path| path != "/robots.txt")
    }
}

/// The most general patterns that match only paths which both `one` and `other` match.
pub(crate) fn overlaps(one: &str, other: &str) -> Vec<String> {
    let orders = [(one, other), (other, one)];
    if let Some((exact, rest)) = orders.into_iter().find(|(it, _)| Glob::of(it).is_none()) {
        let is_shared = glob::matches(rest.as_bytes(), exact.trim_end_matches('$').as_bytes());
        return Vec::from_iter(is_shared.then(|| exact.to_owned()));
    }
    let overlap = || {
        let (one, other) = (Glob::of(one)?, Glob::of(other)?);
        let start = longer(one.start, other.start, |long, short| long.starts_with(short))?;
        let end = longer(one.end, other.end, |long, short| long.ends_with(short))?;
        let orders = [[one.middle, other.middle], [other.middle, one.middle]];
        Some(orders.map(|[first, second]| format!("{start}*{first}*{second}*{end}")))
    };
    let mut overlaps = overlap().map_or(Vec::new(), Vec::from);
    overlaps.dedup();
    overlaps
}

/// A pattern as `start*middle*end`, where `end` is empty or closes with `$`.
struct Glob<'p> {
    start: &'p str,
    middle: &'p str,
    end: &'p str,
}

impl<'p> Glob<'p> {
    /// `None` for a pattern that matches one path alone.
    fn of(pattern: &'p str) -> Option<Self> {
        let is_anchored = pattern.ends_with('$');
        let (start, rest) = pattern.split_once('*').or((!is_anchored).then_some((pattern, "")))?;
        let (middle, end) =
            if is_anchored { rest.rsplit_once('*').unwrap_or(("", rest)) } else { (rest, "") };
        Some(Self { start, middle, end })
    }
}

fn longer<'p>(one: &'p str, other: &'p str, extends: fn(&str, &str) -> bool) -> Option<&'p str> {
    let (long, short) = if one.len() >= other.len() { (one, other) } else { (other, one) };
    extends(long, short).then_some(long)
}

impl<'r> AgentRules<'r> {
    /// The rules that can decide a page. Empty rules and rules about robots.txt itself cannot.
    pub(crate) fn page_rules(&self) -> impl Iterator<Item = Rule<'r>> + Clone {
        self.groups()
            .flat_map(|group| group.rules_with_implied())
            .filter(|rule| !matches!(rule.pattern(), "" | "/robots.txt" | "/robots.txt$"))
    }
}

impl Rule<'_> {
    /// A short path that the rule matches, or `None` if it can match none.
    pub fn example_path(&self) -> Option<String> {
        ExamplePaths { filler: 'x', budget: 1 }.of(self.pattern()).next()
    }
}
