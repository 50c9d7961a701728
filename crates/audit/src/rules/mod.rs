//! The rules, one to a file. Each is a pure function of the evidence, with its own documentation.

mod agent_card;
mod cache_lifetime;
mod cache_stale;
mod challenge;
mod charset;
mod content_type;
pub(crate) mod crawler_refused;
mod file_redirects;
mod link_broken;
mod link_disallowed;
mod link_needs_script;
pub(crate) mod link_not_markdown;
mod link_redirects;
mod link_relations;
mod link_soft_404;
mod link_unconfirmed;
mod llms_access_rules;
pub(crate) mod llms_coverage;
mod llms_duplicate_link;
mod llms_missing;
mod llms_structure;
mod llms_title;
mod llms_too_long;
pub(crate) mod markdown_negotiation;
mod not_the_file;
mod prelude;
mod robots_agent_token;
mod robots_dialects_differ;
mod robots_group_drops_default;
mod robots_group_merge;
mod robots_missing;
mod robots_reveals_path;
mod robots_rule_cancelled;
mod robots_syntax;
mod robots_too_large;
mod robots_unreachable;
mod sitemap_broken;
mod som_directive;
mod som_endpoint;
#[cfg(test)]
mod tests;
mod training_opt_out_grounding;
mod training_opt_out_missing;
mod training_opt_out_syntax;
pub(crate) mod twin_broken;
pub(crate) mod twin_parity;
mod usage_conflict;
mod usage_syntax;

pub use self::crawler_refused::crawler_treatments;
use crate::evidence::Evidence;
use crate::finding::{Finding, Findings, Severity};

/// Every rule, in the order in which findings of one severity are shown.
pub static RULES: &[&Rule] = &[
    &robots_unreachable::RULE,
    &robots_missing::RULE,
    &llms_missing::RULE,
    &not_the_file::RULE,
    &challenge::RULE,
    &crawler_refused::RULE,
    &file_redirects::RULE,
    &content_type::RULE,
    &charset::RULE,
    &cache_lifetime::RULE,
    &cache_stale::RULE,
    &robots_too_large::RULE,
    &robots_syntax::RULE,
    &robots_rule_cancelled::RULE,
    &robots_group_merge::RULE,
    &robots_group_drops_default::RULE,
    &robots_agent_token::RULE,
    &robots_dialects_differ::RULE,
    &robots_reveals_path::RULE,
    &sitemap_broken::RULE,
    &training_opt_out_syntax::RULE,
    &training_opt_out_missing::RULE,
    &training_opt_out_grounding::RULE,
    &usage_syntax::RULE,
    &usage_conflict::RULE,
    &som_directive::RULE,
    &som_endpoint::RULE,
    &llms_title::RULE,
    &llms_structure::RULE,
    &llms_too_long::RULE,
    &llms_access_rules::RULE,
    &llms_duplicate_link::RULE,
    &llms_coverage::RULE,
    &link_broken::RULE,
    &link_soft_404::RULE,
    &link_redirects::RULE,
    &link_disallowed::RULE,
    &link_needs_script::RULE,
    &link_not_markdown::RULE,
    &link_unconfirmed::RULE,
    &link_relations::RULE,
    &twin_broken::RULE,
    &twin_parity::RULE,
    &markdown_negotiation::RULE,
    &agent_card::RULE,
];

#[derive(Debug)]
pub struct Rule {
    /// The name is part of the public contract.
    pub name: &'static str,
    /// The usual severity. The explanation says where a finding has another.
    pub severity: Severity,
    /// A clause that says when the rule fires.
    pub summary: &'static str,
    /// Why the fault matters and how to fix it, in Markdown.
    pub explanation: &'static str,
    check: fn(&Evidence<'_>, &mut Findings),
}

#[derive(Clone, Debug, thiserror::Error)]
#[error("there is no rule {name:?}; {}", nearest.map_or("`gatepost explain` lists them".to_owned(), |nearest| format!("did you mean {nearest}?")))]
pub struct UnknownRule {
    name: String,
    nearest: Option<&'static str>,
}

impl Rule {
    pub fn is_in(&self, rules: &[&Self]) -> bool {
        rules.iter().any(|rule| rule.name == self.name)
    }

    pub fn named(name: &str) -> Result<&'static Self, UnknownRule> {
        let wanted = name.trim().to_lowercase().replace('_', "-");
        RULES.iter().copied().find(|rule| rule.name == wanted).ok_or_else(|| {
            let distance = |name| strsim::damerau_levenshtein(&wanted, name);
            let nearest =
                RULES.iter().map(|rule| rule.name).min_by_key(|&name| (distance(name), name));
            UnknownRule {
                name: name.to_owned(),
                nearest: nearest.filter(|name| distance(name) <= 3),
            }
        })
    }
}

/// Applies the rules that `is_wanted` picks. Errors come first, then warnings, then notes.
pub fn apply_rules(evidence: &Evidence<'_>, is_wanted: impl Fn(&Rule) -> bool) -> Vec<Finding> {
    let mut all = Vec::new();
    for rule in RULES.iter().filter(|rule| is_wanted(rule)) {
        let mut findings = Findings::new(rule.name, rule.severity);
        (rule.check)(evidence, &mut findings);
        all.extend(findings.finish());
    }
    all.sort_by_key(|finding| finding.severity);
    all
}
