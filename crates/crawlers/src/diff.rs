//! Which crawlers fare differently under two files.

use std::collections::{HashMap, HashSet};

use gatepost_robots::{Access, AgentRules, Diff, Robots};

use crate::{Registry, group_lines};

/// Each is looked for among all the others.
pub const MAX_NAMED: usize = 3000;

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
    /// How many crawlers were left past [`MAX_NAMED`], or when the [`Allowance`] ran out.
    pub uncompared: usize,
}

impl Differences {
    pub fn is_empty(&self) -> bool {
        self.groups.is_empty() && self.uncompared == 0
    }
}

/// Bounds the comparisons over all crawlers: thousands of them can share thousands of rules.
pub struct Allowance(usize);

impl Default for Allowance {
    fn default() -> Self {
        Self(200_000_000)
    }
}

impl Allowance {
    /// Whether any is left. If so, the cost of comparing the two is taken from it.
    pub fn spend_on(&mut self, readings: [&AgentRules<'_>; 2]) -> bool {
        /// Sorting a rule costs about as much as this many comparisons.
        const PER_RULE: usize = 100;
        if self.0 == 0 {
            return false;
        }
        let rules =
            readings.iter().flat_map(|rules| rules.groups()).flat_map(|group| group.rules());
        let (count, wildcards) = rules.fold((0_usize, 0), |(count, wildcards), rule| {
            (count + 1, wildcards + rule.pattern().matches('*').count())
        });
        self.0 = self.0.saturating_sub(count.saturating_mul(PER_RULE + wildcards));
        true
    }
}

impl Registry {
    /// Compares for `*`, every crawler that either file names, the major ones, and those with a
    /// fallback. Crawlers for which nothing changes are left out.
    pub fn diff(&self, old: &Robots, new: &Robots) -> Differences {
        let named =
            [old, new].into_iter().flat_map(Robots::groups).flat_map(|group| group.agents());
        let named = named
            .filter(|agent| !agent.is_default())
            .flat_map(|agent| [agent_name(&agent), agent.token().into_owned()]);
        let known = self
            .iter()
            .filter(|crawler| crawler.major || crawler.fallback.is_some())
            .map(|crawler| crawler.token.to_string());
        let (mut seen, mut by_groups) = (HashSet::new(), HashMap::new());
        let (mut diffs, mut uncompared) = (Vec::<GroupDiff>::new(), 0);
        let mut allowance = Allowance::default();
        for (nth, agent) in ["*".to_owned()]
            .into_iter()
            .chain(named)
            .chain(known)
            .filter(|agent| !agent.is_empty() && seen.insert(agent.to_lowercase()))
            .enumerate()
        {
            if nth > MAX_NAMED && self.get(&agent).is_none() {
                uncompared += 1;
                continue;
            }
            let [old, new] = [old, new].map(|robots| self.rules_for(&agent, robots));
            let groups = [&old, &new].map(group_lines);
            if !by_groups.contains_key(&groups) && !allowance.spend_on([&old, &new]) {
                uncompared += 1;
                continue;
            }
            let place = *by_groups.entry(groups).or_insert_with(|| {
                diffs.push(GroupDiff {
                    agents: Vec::new(),
                    old: old.stance().access,
                    new: new.stance().access,
                    diff: Diff::between(&old, &new),
                });
                diffs.len() - 1
            });
            diffs[place]
                .agents
                .push(self.get(&agent).map_or(agent, |crawler| crawler.token.to_string()));
        }
        diffs.retain(|group| !group.diff.changes.is_empty() || !group.diff.is_complete);
        Differences { groups: diffs, uncompared }
    }
}

/// The name that a crawler addressed by this line goes by: without a version or stray marks.
pub fn agent_name(agent: &gatepost_robots::AgentLine<'_>) -> String {
    let value = agent.value();
    let name = value.split('/').next().unwrap_or_default().trim();
    if name.contains(['*', ':', ',']) { agent.token().into_owned() } else { name.to_owned() }
}
