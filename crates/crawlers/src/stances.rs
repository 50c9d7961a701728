//! What one robots.txt means for every known crawler.

use std::collections::HashMap;

use gatepost_robots::{AgentRules, Robots, Stance};
use serde::{Serialize, Serializer};

use crate::{Crawler, Registry};

/// Serialised as a map from each token to `access` and `named`.
#[derive(Debug, Default)]
pub struct Stances(pub Vec<CrawlerStance>);

#[derive(Debug)]
pub struct CrawlerStance {
    pub crawler: Crawler,
    pub stance: Stance,
    /// The token and line of the first group that it obeys.
    pub group: Option<(String, usize)>,
}

impl Registry {
    pub fn stances(&self, robots: &Robots) -> Stances {
        let mut by_groups: HashMap<Vec<usize>, Stance> = HashMap::new();
        let describe = |crawler: &Crawler| {
            let rules = crawler.rules(robots);
            let mut stance =
                *by_groups.entry(group_lines(&rules)).or_insert_with(|| rules.stance());
            stance.is_named = rules.is_named();
            let group =
                rules.agent_lines().next().map(|agent| (agent.token().into_owned(), agent.line()));
            CrawlerStance { crawler: crawler.clone(), stance, group }
        };
        Stances(self.iter().map(describe).collect())
    }
}

/// Crawlers for which this is equal fare alike, and need working out only once.
pub fn group_lines(rules: &AgentRules<'_>) -> Vec<usize> {
    rules.groups().map(|group| group.line()).collect()
}

impl Serialize for Stances {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Entry {
            access: &'static str,
            named: bool,
        }
        let entry = |stance: Stance| Entry { access: stance.access.name(), named: stance.is_named };
        serializer.collect_map(self.0.iter().map(|row| (&*row.crawler.token, entry(row.stance))))
    }
}
