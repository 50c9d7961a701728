//! Finds the shared training opt-out in a file.

use crate::usage_token::{TRAINING_OPT_OUT, is_usage_token};
use crate::{AgentLine, AgentRules, Robots, Statement};

impl AgentLine<'_> {
    /// Whether the line names a use, such as [`TRAINING_OPT_OUT`], and not a crawler.
    pub fn is_usage_token(&self) -> bool {
        is_usage_token(&self.value())
    }
}

impl Robots {
    /// The groups of [`TRAINING_OPT_OUT`], if the file has any.
    pub fn training_opt_out(&self) -> Option<AgentRules<'_>> {
        Some(self.for_agent(TRAINING_OPT_OUT)).filter(AgentRules::is_named)
    }

    /// Every usage statement of the file, whatever its crawler or path. The rules of the training
    /// opt-out come first.
    pub fn usage_statements(&self) -> impl Iterator<Item = Statement> {
        let rules = Vec::from_iter(self.training_opt_out().iter().flat_map(AgentRules::rules));
        let rules = rules.into_iter().filter(|rule| !rule.pattern().is_empty());
        let records = self.records().filter_map(|record| record.statement());
        rules.map(Statement::of_opt_out_rule).chain(records)
    }
}
