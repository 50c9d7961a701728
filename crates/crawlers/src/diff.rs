//! Finds the crawlers whose rules differ between two robots.txt files.

use std::collections::{HashMap, HashSet};

use gatepost_robots::{Access, AgentRules, Diff, Robots, TRAINING_OPT_OUT};

use crate::{Registry, group_lines};

/// The most named crawlers to compare. The cost is quadratic, since each is looked up among all the others.
pub const MAX_NAMED: usize = 3000;

/// Trying the overlap of two patterns costs about as much as this many comparisons.
const PER_PAIR: usize = 100;

/// The changes that some crawlers have in common.
#[derive(Debug)]
pub struct GroupDiff {
    /// `*` stands for every crawler that neither file names.
    pub agents: Vec<String>,
    pub old: Access,
    pub new: Access,
    pub diff: Diff,
}

#[derive(Debug, Default)]
pub struct Differences {
    pub groups: Vec<GroupDiff>,
    /// How many crawlers were skipped, because of [`MAX_NAMED`] or the [`ComparisonBudget`].
    pub uncompared: usize,
}

impl Differences {
    pub fn is_empty(&self) -> bool {
        self.groups.is_empty() && self.uncompared == 0
    }
}

/// Limits the comparisons over all crawlers, since thousands of them can share thousands of rules.
pub struct ComparisonBudget(usize);

impl Default for ComparisonBudget {
    fn default() -> Self {
        Self(200_000_000)
    }
}

impl ComparisonBudget {
    /// Returns false if the budget is spent. Otherwise it subtracts the cost of comparing these rules.
    pub fn try_spend<'a, 'r: 'a>(
        &mut self,
        rule_sets: impl IntoIterator<Item = &'a AgentRules<'r>>,
    ) -> bool {
        /// Sorting a rule costs about as much as this many comparisons.
        const PER_RULE: usize = 100;
        if self.0 == 0 {
            return false;
        }
        let (mut count, mut wildcards) = (0_usize, 0);
        for rule in rule_sets.into_iter().flat_map(|rules| rules.rules()) {
            count += 1;
            wildcards += rule.pattern().matches('*').count();
        }
        self.0 = self.0.saturating_sub(count.saturating_mul(PER_RULE + wildcards));
        true
    }
}

impl Registry {
    /// Compares for `*`, every crawler that either file names, the major ones, and those with a
    /// fallback. Crawlers for which nothing changes are left out.
    pub fn diff(&self, old: &Robots, new: &Robots) -> Differences {
        let lines = old.groups().chain(new.groups()).flat_map(|group| group.agents());
        let named = lines
            .filter(|agent| {
                !agent.is_default() && !agent.token().eq_ignore_ascii_case(TRAINING_OPT_OUT)
            })
            .flat_map(|agent| [agent_name(&agent), agent.token().into_owned()]);
        let known = self.iter().filter(|crawler| crawler.major || crawler.fallback.is_some());
        let agents =
            ["*".to_owned()].into_iter().chain(named).chain(known.map(|it| it.token.to_string()));
        let (mut seen, mut by_groups) = (HashSet::new(), HashMap::new());
        let (mut diffs, mut uncompared) = (Vec::<GroupDiff>::new(), 0);
        let mut budget = ComparisonBudget::default();
        let opt_outs = [old, new].map(|robots| robots.for_agent(TRAINING_OPT_OUT));
        let [old_rules, new_rules] = opt_outs
            .each_ref()
            .map(|it| Vec::from_iter(it.rules().map(|rule| (rule.allows(), rule.pattern()))));
        // If the opt-out has changed, each crawler's comparison tries every pair of its rules.
        let pairs = if old_rules == new_rules {
            0
        } else {
            (old_rules.len() + new_rules.len()).saturating_pow(2)
        };
        let distinct =
            agents.filter(|agent| !agent.is_empty() && seen.insert(agent.to_lowercase()));
        for (nth, agent) in distinct.enumerate() {
            if nth > MAX_NAMED && self.get(&agent).is_none() {
                uncompared += 1;
                continue;
            }
            let [old, new] = [old, new].map(|robots| self.rules_for(&agent, robots));
            let groups = [&old, &new].map(group_lines);
            // Each crawler's comparison includes the rules of the training opt-out.
            let compared = [&old, &new].into_iter().chain(&opt_outs);
            if !by_groups.contains_key(&groups) && !budget.try_spend(compared) {
                uncompared += 1;
                continue;
            }
            let index = *by_groups.entry(groups).or_insert_with(|| {
                budget.0 = budget.0.saturating_sub(pairs.saturating_mul(PER_PAIR));
                diffs.push(GroupDiff {
                    agents: Vec::new(),
                    old: old.stance().access,
                    new: new.stance().access,
                    diff: Diff::between(&old, &new),
                });
                diffs.len() - 1
            });
            let name = self.get(&agent).map_or(agent, |crawler| crawler.token.to_string());
            diffs[index].agents.push(name);
        }
        diffs.push(opt_out_diff(&opt_outs, &diffs));
        diffs.retain(|group| !group.diff.changes.is_empty() || !group.diff.is_complete);
        Differences { groups: diffs, uncompared }
    }
}

/// The changes of the training opt-out that no crawler's diff shows, because another signal says the same
/// or the paths are closed. They matter, since some operators read only the opt-out.
fn opt_out_diff([old, new]: &[AgentRules<'_>; 2], of_crawlers: &[GroupDiff]) -> GroupDiff {
    let shown = of_crawlers.iter().flat_map(|group| &group.diff.changes);
    let shown: HashSet<_> = shown.map(|change| (change.effect, &change.pattern)).collect();
    let mut diff = Diff::between(old, new);
    diff.changes.retain(|change| !shown.contains(&(change.effect, &change.pattern)));
    let agents = vec![TRAINING_OPT_OUT.to_owned()];
    GroupDiff { agents, old: Access::Allowed, new: Access::Allowed, diff }
}

/// The crawler's name on a `User-agent` line, without a version or stray punctuation.
pub fn agent_name(agent: &gatepost_robots::AgentLine<'_>) -> String {
    let value = agent.value();
    let name = value.split('/').next().unwrap_or_default().trim();
    if name.contains(['*', ':', ',']) { agent.token().into_owned() } else { name.to_owned() }
}
