//! Counts llms.txt files that link to pages which the same site's robots.txt disallows.

use gatepost_crawlers::{Purpose, Registry, group_lines};
use gatepost_evidence::State;
use gatepost_llms::LlmsTxt;
use gatepost_robots::{AgentRules, Robots};
use gatepost_text::shorten;
use serde::Serialize;
use url::Url;

use super::counts::{Count, CountAndShare, Outcomes};
use crate::model::{ObservedFile, Weights};

/// Only this many links of each file are checked.
const MAX_LINKS: usize = 1000;
const EXAMPLES: usize = 5;

/// Shares of the present llms.txt files. A file counts once, in the first field that applies.
#[derive(Debug, Serialize)]
pub struct ClosedLinks {
    /// A link is disallowed for `*`, and so for every crawler that is not named.
    pub to_everyone: CountAndShare,
    /// A link is disallowed for a major crawler that searches, or that fetches for a user.
    pub to_answer_engines: CountAndShare,
    pub to_training_only: CountAndShare,
    /// The first few links in each of the three groups.
    pub examples: Vec<ClosedLink>,
}

#[derive(Debug, Serialize)]
pub struct ClosedLink {
    pub domain: String,
    pub url: String,
    pub agent: String,
    /// The line of the disallowing rule in robots.txt.
    pub line: Option<usize>,
}

/// A domain that has both robots.txt and llms.txt.
pub(super) struct SiteFiles<'a> {
    pub name: &'a str,
    pub robots: ObservedFile<'a>,
    pub llms: ObservedFile<'a>,
    pub file: &'a LlmsTxt,
}

#[derive(Default)]
pub(super) struct Counter {
    counts: [Count; 3],
    examples: [Vec<ClosedLink>; 3],
}

impl Counter {
    pub(super) fn add(
        &mut self,
        one: Count,
        site: &SiteFiles<'_>,
        robots_txt: &[u8],
        registry: &Registry,
    ) {
        let (links, robots) = (site.own_links(), Robots::parse(robots_txt));
        let crawlers = |trains: bool| {
            let for_ai = registry.major().filter(|crawler| crawler.fetches_for_ai());
            let matching = for_ai.filter(|it| (it.purpose == Purpose::Training) == trains);
            matching.map(|crawler| (&*crawler.token, crawler.rules(&robots))).collect()
        };
        let audiences: [Vec<(&str, AgentRules<'_>)>; 3] =
            [vec![("*", robots.for_agent("*"))], crawlers(false), crawlers(true)];
        let mut tried = Vec::new();
        for (nth, audience) in audiences.into_iter().enumerate() {
            for (agent, rules) in audience {
                if tried.contains(&group_lines(&rules)) {
                    continue;
                }
                tried.push(group_lines(&rules));
                let Some(url) = links.iter().find(|url| !rules.is_allowed(url.as_str())) else {
                    continue;
                };
                self.counts[nth] += one;
                if self.examples[nth].len() < EXAMPLES {
                    self.examples[nth].push(ClosedLink {
                        domain: site.name.to_owned(),
                        url: shorten(url.as_str(), 300).into_owned(),
                        agent: agent.to_owned(),
                        line: rules.decide(url.as_str()).line(),
                    });
                }
                return;
            }
        }
    }

    pub(super) fn finish(self, llms: &Outcomes, weights: &Weights) -> ClosedLinks {
        let [to_everyone, to_answer_engines, to_training_only] =
            self.counts.map(|count| count.of(llms.of(State::Present), weights));
        let examples = self.examples.into_iter().flatten().collect();
        ClosedLinks { to_everyone, to_answer_engines, to_training_only, examples }
    }
}

impl SiteFiles<'_> {
    /// Returns the links that this robots.txt governs: on its host, or the host it redirects to.
    fn own_links(&self) -> Vec<Url> {
        let url = |text: &Option<String>| Url::parse(text.as_ref()?).ok();
        let answered = url(&self.robots.result.final_url).filter(|url| url.path() == "/robots.txt");
        let ruled = [url(&self.robots.observation.origin), answered];
        let location = url(&self.llms.result.final_url);
        let is_ruled = |link: &Url| {
            ruled.iter().flatten().any(|url| (url.host(), url.port()) == (link.host(), link.port()))
        };
        let resolve = |link| self.file.resolve(link, location.as_ref()?).ok();
        self.file.links().take(MAX_LINKS).filter_map(resolve).filter(is_ruled).collect()
    }
}
