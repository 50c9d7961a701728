//! Finds what two robots.txt files tell crawlers differently, apart from access and usage.

use std::collections::{BTreeMap, BTreeSet};

use gatepost_robots::{AgentRules, Key, Robots};
use gatepost_text::{join_some, shorten};

use crate::MAX_NAMED;

const NAMES_SHOWN: usize = 3;
const MAX_VALUE_CHARS: usize = 200;

type Read = fn(&AgentRules<'_>) -> Option<String>;

/// The records that hold for one crawler, each with its value as that crawler reads it.
const OF_A_CRAWLER: [(Key, &str, Read); 3] = [
    (Key::CrawlDelay, "Crawl-delay", |it| {
        it.crawl_delay().filter(|it| !it.is_zero()).map(|it| format!("{} s", it.as_secs_f64()))
    }),
    (Key::RequestRate, "Request-rate", |it| {
        it.request_rate().map(|it| format!("{} in {} s", it.requests, it.per.as_secs()))
    }),
    (Key::License, "License", |it| Some(it.licenses().join(" ")).filter(|it| !it.is_empty())),
];

/// Describes each change of pace, licence, sitemaps or SOM endpoint, as in `GPTBot: Crawl-delay none to 10 s`.
pub fn record_changes(old: &Robots, new: &Robots) -> Vec<String> {
    let lines = old.groups().chain(new.groups()).flat_map(|group| group.agents());
    let named = lines.map(|agent| agent.token()).take(MAX_NAMED).chain(["*".into()]);
    let agents = BTreeMap::from_iter(named.map(|token| (token.to_lowercase(), token)));
    let mut changes = Vec::new();
    for (key, name, read) in OF_A_CRAWLER {
        if old.records().chain(new.records()).all(|record| record.key() != key) {
            continue;
        }
        let mut by_change = BTreeMap::<_, Vec<&str>>::new();
        for agent in agents.values().filter(|agent| !agent.is_empty()) {
            let label = if agent == "*" { "any crawler not named" } else { agent };
            let values = [old, new].map(|robots| read(&robots.for_agent(agent)));
            by_change.entry(describe(name, values)).or_default().push(label);
        }
        let described =
            by_change.into_iter().filter_map(|(change, agents)| Some((change?, agents)));
        changes.extend(
            described
                .map(|(change, agents)| format!("{}: {change}", join_some(&agents, NAMES_SHOWN))),
        );
    }
    let [before, after] = [old, new].map(|robots| BTreeSet::from_iter(robots.sitemaps()));
    for (what, urls) in
        [("removed", before.difference(&after)), ("added", after.difference(&before))]
    {
        let urls = Vec::from_iter(urls.map(|url| shorten(url, MAX_VALUE_CHARS)));
        changes.extend(
            (!urls.is_empty())
                .then(|| format!("Sitemap {what}: {}", join_some(&urls, NAMES_SHOWN))),
        );
    }
    changes.extend(describe("SOM endpoint", [old, new].map(|it| it.som().map(|som| som.endpoint))));
    changes
}

fn describe(name: &str, [old, new]: [Option<String>; 2]) -> Option<String> {
    let shown = |value: &Option<String>| {
        shorten(value.as_deref().unwrap_or("none"), MAX_VALUE_CHARS).into_owned()
    };
    (old != new).then(|| format!("{name} {} to {}", shown(&old), shown(&new)))
}

#[test]
fn only_a_record_that_a_crawler_would_read_differently_is_a_change() {
    let old = "User-agent: *\nCrawl-delay: 2\nDisallow: /a\nSitemap: https://a.test/1.xml\nSitemap: https://a.test/2.xml";
    let changes = |new: &str| record_changes(&Robots::parse(old), &Robots::parse(new)).join("; ");
    assert_eq!(
        changes(&format!("sitemap: https://a.test/2.xml\n{}", old.replace(": 2\n", ": 2.0\n"))),
        ""
    );
    assert_eq!(
        changes(&old.replace(": 2\n", ": 86400\n")),
        "any crawler not named: Crawl-delay 2 s to 86400 s"
    );
    assert_eq!(
        changes(&format!("{old}\nUser-agent: CCBot\nDisallow: /a")),
        "CCBot: Crawl-delay 2 s to none"
    );
    assert_eq!(changes(&old.replace("1.xml", "2.xml")), "Sitemap removed: https://a.test/1.xml");
}
