//! What one robots.txt means for every known crawler.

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
        let describe = |(crawler, rules, stance, _): (&Crawler, AgentRules<'_>, Stance, _)| {
            let first = rules.agent_lines().next();
            let group = first.map(|agent| (agent.token().into_owned(), agent.line()));
            CrawlerStance { crawler: crawler.clone(), stance, group }
        };
        Stances(self.each_stance(robots).map(describe).collect())
    }

    /// Returns each crawler's stance and whether `/` is closed to it, in the registry's order.
    pub fn bare_stances(&self, robots: &Robots) -> Vec<(Stance, bool)> {
        self.each_stance(robots).map(|(.., stance, closes_root)| (stance, closes_root)).collect()
    }

    fn each_stance<'a>(
        &'a self,
        robots: &'a Robots,
    ) -> impl Iterator<Item = (&'a Crawler, AgentRules<'a>, Stance, bool)> {
        let mut known: Vec<(Vec<usize>, (Stance, bool))> = Vec::new();
        let stance_of = move |crawler: &'a Crawler| {
            let rules = crawler.rules(robots);
            let own = || rules.groups().map(|group| group.line());
            let judge = || (group_lines(&rules), (rules.stance(), !rules.is_allowed("/")));
            let (mut stance, closes_root) =
                match known.iter().find(|(lines, _)| own().eq(lines.iter().copied())) {
                    Some(&(_, judged)) => judged,
                    None => known.push_mut(judge()).1,
                };
            stance.is_named = rules.is_named();
            (crawler, rules, stance, closes_root)
        };
        self.iter().map(stance_of)
    }
}

/// Identifies a crawler's groups. Crawlers with the same groups get the same answers, which are computed once.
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
