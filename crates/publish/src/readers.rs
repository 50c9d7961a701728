//! Whether a URL is open to every crawler that may read the site at all.

use std::collections::HashSet;

use gatepost_crawlers::Registry;
use gatepost_robots::{Access, AgentRules, Robots};
use url::Url;

pub(crate) struct Readers<'r>(Vec<AgentRules<'r>>);

impl<'r> Readers<'r> {
    pub(crate) fn of(robots: &'r Robots, registry: &Registry, base: &Url) -> Self {
        let everyone = robots.for_agent("*");
        let mut seen = HashSet::new();
        let named = registry.iter().map(|crawler| crawler.rules(robots));
        let distinct = named
            .filter(|rules| seen.insert(Vec::from_iter(rules.groups().map(|group| group.line()))));
        // One that is let into a corner alone would keep all the rest out of the index.
        let mut readers = Vec::from_iter(distinct.filter(|rules| rules.is_allowed(base.as_str())));
        let strangers = robots
            .groups()
            .flat_map(|group| group.agents())
            .map(|agent| robots.for_agent(&agent.token()));
        if everyone.stance().access != Access::Blocked {
            readers.push(everyone);
        } else if readers.is_empty() {
            readers.extend(strangers.filter(|rules| rules.is_allowed(base.as_str())).take(1));
        }
        Self(readers)
    }

    pub(crate) fn may_all_read(&self, url: &Url) -> bool {
        !self.0.is_empty() && self.0.iter().all(|rules| rules.is_allowed(url.as_str()))
    }
}
