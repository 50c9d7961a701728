//! What one robots.txt means for every known crawler.

use gatepost_robots::{AgentRules, Dialect, Robots, Stance};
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
        let describe = |(crawler, (stance, _)): (&Crawler, _)| {
            let first = crawler.rules(robots).agent_lines().next();
            let group = first.map(|agent| (agent.token().into_owned(), agent.line()));
            CrawlerStance { crawler: crawler.clone(), stance, group }
        };
        Stances(self.iter().zip(self.bare_stances(robots)).map(describe).collect())
    }

    /// Returns each crawler's stance and whether `/` is closed to it, in the registry's order.
    pub fn bare_stances(&self, robots: &Robots) -> Vec<(Stance, bool)> {
        let mut known: Vec<(Vec<usize>, (Stance, bool))> = Vec::new();
        let mut judge_crawler = |crawler: &Crawler| {
            let rules = crawler.rules(robots);
            let own = || rules.groups().map(|group| group.line());
            let judge = || (group_lines(&rules), (rules.stance(), !rules.is_allowed("/")));
            let (mut stance, closes_root) =
                match known.iter().find(|(lines, _)| own().eq(lines.iter().copied())) {
                    Some(&(_, judged)) => judged,
                    None => known.push_mut(judge()).1,
                };
            stance.is_named = rules.is_named();
            (stance, closes_root)
        };
        let (prefixes, mut unnamed) = (NamedPrefixes::of(robots), None);
        let stance_of = |crawler: &Crawler| {
            let may_name = |token: &str| prefixes.may_name(token);
            if may_name(&crawler.token) || crawler.fallback.as_deref().is_some_and(may_name) {
                judge_crawler(crawler)
            } else {
                *unnamed.get_or_insert_with(|| judge_crawler(crawler))
            }
        };
        self.iter().map(stance_of).collect()
    }
}

/// The first two letters of a file's agents, as a bit set. They show at once that most crawlers are not named.
struct NamedPrefixes([u32; 32]);

impl NamedPrefixes {
    fn of(robots: &Robots) -> Self {
        // The dialect of 1994 matches any part of a name.
        let mut bits = [if robots.dialect() == Dialect::Original1994 { u32::MAX } else { 0 }; 32];
        for agent in robots.groups().flat_map(|group| group.agents()) {
            if let Some((row, bit)) = Self::place(&agent.token()) {
                bits[row] |= bit;
            }
        }
        Self(bits)
    }

    fn may_name(&self, token: &str) -> bool {
        Self::place(token).is_none_or(|(row, bit)| self.0[row] & bit != 0)
    }

    fn place(token: &str) -> Option<(usize, u32)> {
        let [first, second] = *token.as_bytes().first_chunk()?;
        (first.is_ascii_alphabetic() && second.is_ascii_alphabetic())
            .then(|| (usize::from(first & 31), 1 << (second & 31)))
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
