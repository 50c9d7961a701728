//! Example paths that show what rules do.
//!
//! Fill a pattern's wildcards with a byte that no rule mentions, and the path is matched only by
//! patterns that match everything that this one does. Asking about that one path therefore
//! settles whether the rule ever decides anything, with no reasoning about patterns.

use crate::{AgentRules, Rule};

/// Bytes that stand for themselves in every dialect, the most readable first.
const FILLERS: &str = "xzq~_XZQ!,;+@";

/// How many pattern comparisons one question about a whole file may take.
const WORK_LIMIT: usize = 20_000_000;

pub(crate) struct Witnesses {
    filler: char,
    /// How many paths may be tried within [`WORK_LIMIT`].
    pub budget: usize,
}

impl Witnesses {
    pub(crate) fn among<'p>(patterns: impl Iterator<Item = &'p str>) -> Self {
        let mut is_used = [false; 256];
        let mut unindexed = 1;
        for pattern in patterns {
            pattern.bytes().for_each(|byte| is_used[usize::from(byte)] = true);
            unindexed += usize::from(pattern.trim_end_matches('*').contains(['*', '?']));
        }
        let filler = FILLERS.chars().find(|&filler| !is_used[filler as usize]).unwrap_or('~');
        Self { filler, budget: WORK_LIMIT / unindexed }
    }

    /// Paths that `pattern` matches: the shortest, then the most general. Empty if it matches none.
    pub(crate) fn of(&self, pattern: &str) -> impl Iterator<Item = String> + use<> {
        let filler = self.filler.to_string();
        let unanchored = pattern.strip_suffix('$');
        let body = unanchored.unwrap_or(pattern);
        let paths = body.starts_with(['/', '*']).then(|| {
            let rooted =
                |path: String| if path.starts_with('/') { path } else { format!("/{path}") };
            let general =
                body.replace('*', &filler) + if unanchored.is_some() { "" } else { &filler };
            [rooted(body.replace('*', "")), rooted(general)]
        });
        paths.into_iter().flatten().filter(|path| path != "/robots.txt")
    }
}

impl<'r> AgentRules<'r> {
    /// The rules that can decide a page. One about robots.txt alone opens or closes none.
    pub(crate) fn page_rules(&self) -> impl Iterator<Item = Rule<'r>> + Clone {
        self.groups()
            .flat_map(|group| group.rules_with_implied())
            .filter(|rule| !matches!(rule.pattern(), "" | "/robots.txt" | "/robots.txt$"))
    }
}

impl Rule<'_> {
    /// The shortest path that the rule matches, or `None` if it can match none.
    pub fn example_path(&self) -> Option<String> {
        Witnesses { filler: 'x', budget: 1 }.of(self.pattern()).next()
    }
}
