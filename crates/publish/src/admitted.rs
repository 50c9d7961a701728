//! The crawlers that robots.txt lets into a site. llms.txt links only to what all of them may fetch.

use std::collections::HashSet;

use gatepost_crawlers::{Registry, group_lines};
use gatepost_robots::{Access, AgentRules, Robots};
use url::Url;

/// The rules of each admitted crawler. Crawlers that obey the same groups count as one.
pub(crate) struct AdmittedCrawlers<'r>(Vec<AgentRules<'r>>);

impl<'r> AdmittedCrawlers<'r> {
    /// A known crawler counts only if it may fetch `home`. Otherwise a crawler that is allowed only
    /// a small part of the site would keep the rest out of llms.txt.
    pub(crate) fn new(robots: &'r Robots, registry: &Registry, home: &Url) -> Self {
        let may_fetch_home = |rules: &AgentRules<'_>| rules.is_allowed(home.as_str());
        let mut seen = HashSet::new();
        let mut admitted: Vec<_> = registry
            .iter()
            .map(|crawler| crawler.rules(robots))
            .filter(|rules| seen.insert(group_lines(rules)))
            .filter(may_fetch_home)
            .collect();
        let default_rules = robots.for_agent("*");
        if default_rules.stance().access != Access::Blocked {
            admitted.push(default_rules);
        } else if admitted.is_empty() {
            // The site may be open only to a crawler that the registry does not know.
            let agents =
                robots.groups().flat_map(|group| group.agents()).filter(|it| !it.is_usage_token());
            admitted.extend(agents.map(|it| robots.for_agent(&it.token())).find(may_fetch_home));
        }
        Self(admitted)
    }

    /// This is false if no crawler is admitted.
    pub(crate) fn may_all_fetch(&self, url: &Url) -> bool {
        !self.0.is_empty() && self.0.iter().all(|rules| rules.is_allowed(url.as_str()))
    }
}
