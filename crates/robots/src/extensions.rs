//! Records that RFC 9309 leaves to others. None of them changes a crawl decision.

use std::borrow::Cow;
use std::time::Duration;

use crate::{AgentRules, Key, Robots};

/// A `Request-rate`, such as `1/5` or `10/1m`.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
#[non_exhaustive]
pub struct RequestRate {
    /// How many requests; never 0.
    pub requests: u32,
    /// In how long.
    pub per: Duration,
}

impl RequestRate {
    /// A time of day after the rate, as in `1/5 0600-0845`, is passed over.
    fn parse(value: &str) -> Option<Self> {
        let (requests, period) = value.split_once('/')?;
        let period = period.split_whitespace().next()?.to_ascii_lowercase();
        let (count, unit) =
            period.split_at(period.find(|c: char| !c.is_ascii_digit()).unwrap_or(period.len()));
        let unit_seconds = [("", 1), ("s", 1), ("m", 60), ("h", 3600), ("d", 86_400)]
            .into_iter()
            .find(|(name, _)| *name == unit)?
            .1;
        let requests = requests.trim().parse().ok().filter(|&requests| requests > 0)?;
        Some(Self {
            requests,
            per: Duration::from_secs(u64::from(count.parse::<u32>().ok()?) * unit_seconds),
        })
    }
}

impl Robots {
    /// The values of the `Sitemap` records, as written.
    pub fn sitemaps(&self) -> impl Iterator<Item = Cow<'_, str>> {
        self.values(Key::Sitemap)
    }

    /// The first `Host`: the name that the site prefers, for Yandex.
    pub fn host(&self) -> Option<Cow<'_, str>> {
        self.values(Key::Host).next()
    }

    /// The values of the `Clean-param` records, as written.
    pub fn clean_params(&self) -> impl Iterator<Item = Cow<'_, str>> {
        self.values(Key::CleanParam)
    }

    fn values(&self, key: Key) -> impl Iterator<Item = Cow<'_, str>> {
        self.records()
            .filter(move |record| record.key() == key)
            .map(|record| record.value())
            .filter(|value| !value.is_empty())
    }
}

impl<'r> AgentRules<'r> {
    /// The pause between requests that `Crawl-delay` asks for. It is not capped: that is policy.
    pub fn crawl_delay(&self) -> Option<Duration> {
        self.own_value(Key::CrawlDelay, |value| {
            Duration::try_from_secs_f64(value.replace(',', ".").parse().ok()?).ok()
        })
    }

    /// The pace that `Request-rate` asks for.
    pub fn request_rate(&self) -> Option<RequestRate> {
        self.own_value(Key::RequestRate, RequestRate::parse)
    }

    /// The URLs of the RSL licences for this crawler: those in its groups or, if there are none,
    /// those that stand outside any group.
    pub fn licenses(&self) -> Vec<Cow<'r, str>> {
        let own: Vec<_> = self.records().filter(|record| record.key() == Key::License).collect();
        let global = || {
            self.robots
                .records()
                .filter(|record| record.key() == Key::License && record.group().is_none())
                .collect()
        };
        if own.is_empty() { global() } else { own }.iter().map(|record| record.value()).collect()
    }

    /// The first readable value for `key`. Where groups were merged by accident, the value that
    /// follows the crawler's own line comes before its neighbour's.
    fn own_value<T>(&self, key: Key, read: impl Fn(&str) -> Option<T>) -> Option<T> {
        let below_own_line = self.agent_lines().flat_map(|agent| {
            agent.group().records().filter(move |record| record.line() > agent.line())
        });
        below_own_line
            .chain(self.records())
            .filter(|record| record.key() == key)
            .find_map(|record| read(&record.value()))
    }
}
