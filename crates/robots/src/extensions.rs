//! Reads the records that RFC 9309 does not define, such as `Crawl-delay`. None of them changes a decision.

use std::borrow::Cow;
use std::time::Duration;

use crate::{AgentRules, Key, Record, Robots};

/// A `Request-rate`, such as `1/5` or `10/1m`.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
#[non_exhaustive]
pub struct RequestRate {
    /// The number of requests allowed in each period. It is never 0.
    pub requests: u32,
    /// The length of the period.
    pub per: Duration,
}

impl RequestRate {
    /// A time of day after the rate, as in `1/5 0600-0845`, is ignored.
    fn parse(value: &str) -> Option<Self> {
        let (requests, period) = value.split_once('/')?;
        let period = period.split_whitespace().next()?.to_ascii_lowercase();
        let unit = period.trim_start_matches(|c: char| c.is_ascii_digit());
        let count: u32 = period.strip_suffix(unit)?.parse().ok()?;
        let units = [("", 1), ("s", 1), ("m", 60), ("h", 3600), ("d", 86_400)];
        let (_, seconds) = units.into_iter().find(|(name, _)| *name == unit)?;
        let requests = requests.trim().parse().ok().filter(|&requests| requests > 0)?;
        Some(Self { requests, per: Duration::from_secs(u64::from(count) * seconds) })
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
        let records = self.records().filter(move |record| record.key() == key);
        records.map(|record| record.value()).filter(|value| !value.is_empty())
    }
}

impl<'r> AgentRules<'r> {
    /// The pause between requests that `Crawl-delay` asks for. It has no upper limit, so the caller
    /// should set one.
    pub fn crawl_delay(&self) -> Option<Duration> {
        self.own_value(Key::CrawlDelay, |value| {
            Duration::try_from_secs_f64(value.replace(',', ".").parse().ok()?).ok()
        })
    }

    /// The pace that `Request-rate` asks for.
    pub fn request_rate(&self) -> Option<RequestRate> {
        self.own_value(Key::RequestRate, RequestRate::parse)
    }

    /// The URLs of the Really Simple Licensing (RSL) licences for this crawler: those in its groups
    /// or, if there are none, those outside any group.
    pub fn licenses(&self) -> Vec<Cow<'r, str>> {
        let is_license = |record: &Record<'_>| record.key() == Key::License;
        let mut found = Vec::from_iter(self.records().filter(is_license));
        if found.is_empty() {
            found.extend(self.robots.records().filter(|it| is_license(it) && it.group().is_none()));
        }
        found.iter().map(|record| record.value()).collect()
    }

    /// The first readable value for `key`. Where groups were merged by accident, the value that
    /// follows the crawler's own line comes before its neighbour's.
    fn own_value<T>(&self, key: Key, read: impl Fn(&str) -> Option<T>) -> Option<T> {
        let below_own_line = self.agent_lines().flat_map(|agent| {
            agent.group().records().filter(move |record| record.line() > agent.line())
        });
        let records = below_own_line.chain(self.records());
        records.filter(|record| record.key() == key).find_map(|record| read(&record.value()))
    }
}
