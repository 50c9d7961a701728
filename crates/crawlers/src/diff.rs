//! Which crawlers fare differently under two files.

use std::collections::{HashMap, HashSet};

use gatepost_robots::{Access, Diff, Robots};

use crate::{Registry, group_lines};

/// The changes that some crawlers have in common.
#[derive(Debug)]
pub struct GroupDiff {
    /// `*` stands for every crawler that neither file names.
    pub agents: Vec<String>,
    pub old: Access,
    pub new: Access,
    pub diff: Diff,
}

impl Registry {
    /// Compares for `*`, every crawler that either file names, the major ones, and those with a
    /// fallback. Crawlers for which nothing changes are left out.
    pub fn diff(&self, old: &Robots, new: &Robots) -> Vec<GroupDiff> {
        let named =
            [old, new].into_iter().flat_map(Robots::groups).flat_map(|group| group.agents());
        let named = named.filter(|agent| !agent.is_default()).map(|agent| agent_name(&agent));
        let known = self
            .iter()
            .filter(|crawler| crawler.major || crawler.fallback.is_some())
            .map(|crawler| crawler.token.to_string());
        let (mut seen, mut by_groups) = (HashSet::new(), HashMap::new());
        let mut diffs: Vec<GroupDiff> = Vec::new();
        for agent in ["*".to_owned()]
            .into_iter()
            .chain(named)
            .chain(known)
            .filter(|agent| !agent.is_empty() && seen.insert(agent.to_lowercase()))
        {
            let [old, new] = [old, new].map(|robots| self.rules_for(&agent, robots));
            let place = *by_groups.entry([&old, &new].map(group_lines)).or_insert_with(|| {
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
        diffs
    }
}

/// The name that a crawler addressed by this line goes by: without a version or stray marks.
pub fn agent_name(agent: &gatepost_robots::AgentLine<'_>) -> String {
    let value = agent.value();
    let name = value.split('/').next().unwrap_or_default().trim();
    if name.contains(['*', ':', ',']) { agent.token().into_owned() } else { name.to_owned() }
}
