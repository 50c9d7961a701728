//! Finds the rules that never take effect because they tie with another.

use std::collections::HashMap;

use crate::examples::ExamplePaths;
use crate::{AgentRules, Rule};

/// A `Disallow` that closes nothing, because `Allow` wins a tie.
#[derive(Clone, Copy, Debug)]
pub struct CancelledRule<'r> {
    /// The rule that never takes effect.
    pub disallow: Rule<'r>,
    /// The rule that cancels it.
    pub allow: Rule<'r>,
}

impl<'r> AgentRules<'r> {
    /// The `Disallow` rules all of whose paths an `Allow` of the same length or scope matches too. A
    /// file with thousands of wildcard rules is searched only in part.
    #[doc(hidden)]
    pub fn cancelled_rules(&self) -> Vec<CancelledRule<'r>> {
        let examples = ExamplePaths::among(self.page_rules().map(|rule| rule.pattern()));
        // A final `*` adds length, and no path.
        let scope = |rule: &Rule<'r>| rule.pattern().trim_end_matches('*');
        let allows = self.page_rules().filter(Rule::allows);
        let by_scope: HashMap<_, _> = allows.map(|rule| (scope(&rule), rule)).collect();
        if by_scope.is_empty() {
            return Vec::new();
        }
        let cancelled = |disallow: Rule<'r>| {
            // Each example is decided by some rule, since `disallow` itself matches it.
            let winners = examples.of(disallow.pattern()).map(|path| self.decide(&path).rule());
            let winners = winners.map(|rule| rule.filter(Rule::allows));
            let winners = winners.collect::<Option<Vec<_>>>().filter(|it| !it.is_empty())?;
            let has_same_length =
                |rule: &&Rule<'r>| rule.pattern().len() == disallow.pattern().len();
            let allow = *by_scope.get(scope(&disallow)).or(winners.iter().find(has_same_length))?;
            Some(CancelledRule { disallow, allow })
        };
        let disallows = self.page_rules().filter(|rule| !rule.allows());
        disallows.take(examples.budget / 2).filter_map(cancelled).collect()
    }
}
