//! The counts of a whole log, or of one host in it.

use std::collections::BTreeMap;

use gatepost_robots::Rule;
use gatepost_text::shorten;
use serde::Serialize;

use crate::entry::{Entry, Resource};
use crate::identity::Identity;
use crate::top::Top;

const MAX_TOOLS: usize = 1000;
const MAX_DAYS: usize = 4000;
const MAX_RULES: usize = 1000;
pub(crate) const DAY: i64 = 86_400;

/// How many requests got each status.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Statuses(pub BTreeMap<u16, usize>);

impl Statuses {
    fn add(&mut self, status: u16) {
        *self.0.entry(status).or_default() += 1;
    }

    pub fn total(&self) -> usize {
        self.0.values().sum()
    }

    /// Those that keep a crawler from a file that may well be there.
    pub(crate) fn refusals(&self) -> Self {
        let is_refusal = |status: u16| matches!(status, 401..=403 | 429 | 451 | 500..);
        Self(
            self.0
                .iter()
                .map(|(&status, &count)| (status, count))
                .filter(|&(status, _)| is_refusal(status))
                .collect(),
        )
    }
}

impl std::fmt::Display for Statuses {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let each = self
            .0
            .iter()
            .map(|(status, &count)| format!("{status} ×{}", gatepost_text::grouped(count)));
        f.write_str(&Vec::from_iter(each).join(", "))
    }
}

/// Seconds since 1970. Files come in any order.
#[derive(Clone, Copy, Default)]
pub(crate) struct Span(pub Option<(i64, i64)>);

impl Span {
    fn add(&mut self, time: i64) {
        self.0 =
            Some(self.0.map_or((time, time), |(first, last)| (first.min(time), last.max(time))));
    }
}

#[derive(Default)]
pub(crate) struct Tally {
    pub requests: usize,
    pub span: Span,
    /// By any client, in the order of [`Resource::ALL`].
    pub files: [Statuses; 4],
    /// By their places in the registry.
    pub crawlers: BTreeMap<usize, CrawlerTally>,
    pub landings: BTreeMap<usize, (usize, Top)>,
    pub llms_readers: BTreeMap<String, Reader>,
}

#[derive(Default)]
pub(crate) struct CrawlerTally {
    pub bytes: usize,
    pub statuses: Statuses,
    pub span: Span,
    /// Requests and bytes, by days since 1970.
    pub days: BTreeMap<i64, (usize, usize)>,
    pub paths: Top,
    pub files: [Statuses; 4],
    /// Answers of 200 that were HTML by their type.
    pub files_as_html: [usize; 4],
    pub signed: usize,
    pub violations: usize,
    /// By the rule's line.
    pub breaches: BTreeMap<usize, Breach>,
    /// Requests and violations, by [`Identity`].
    pub identities: [(usize, usize); 4],
}

pub(crate) struct Breach {
    pub rule: String,
    pub requests: usize,
    /// The earliest: its time, and what it asked for.
    pub first: (i64, String),
}

pub(crate) struct Reader {
    pub crawler: Option<usize>,
    pub requests: usize,
    /// The earliest: its time, status, path and agent.
    pub first: (i64, u16, String, String),
}

impl Tally {
    pub(crate) fn add_request(&mut self, entry: &Entry<'_>, resource: Option<Resource>) {
        self.requests += 1;
        self.span.add(entry.time);
        if let Some(resource) = resource {
            self.files[resource as usize].add(entry.status);
        }
    }

    pub(crate) fn add_llms_reader(
        &mut self,
        tool: &str,
        crawler: Option<usize>,
        entry: &Entry<'_>,
    ) {
        let tool = shorten(tool, 60);
        let is_over = crawler.is_none()
            && self.llms_readers.len() >= MAX_TOOLS
            && !self.llms_readers.contains_key(&*tool);
        let fetch = || {
            (
                entry.time,
                entry.status,
                shorten(&entry.target, 300).into(),
                shorten(&entry.agent, 300).into(),
            )
        };
        let reader = self.llms_readers.entry(if is_over { "(others)".into() } else { tool.into() });
        let reader = reader.or_insert_with(|| Reader { crawler, requests: 0, first: fetch() });
        reader.requests += 1;
        if entry.time < reader.first.0 {
            reader.first = fetch();
        }
    }

    /// Gives the bytes by which its tops grew.
    pub(crate) fn add_visit(&mut self, engine: usize, path: &str) -> usize {
        let (visits, pages) = self.landings.entry(engine).or_default();
        *visits += 1;
        pages.add(path)
    }

    pub(crate) fn tops(&mut self) -> impl Iterator<Item = &mut Top> {
        let paths = self.crawlers.values_mut().map(|crawler| &mut crawler.paths);
        paths.chain(self.landings.values_mut().map(|(_, pages)| pages))
    }
}

impl CrawlerTally {
    /// Gives the bytes by which its top grew.
    pub(crate) fn add(
        &mut self,
        entry: &Entry<'_>,
        path: &str,
        resource: Option<Resource>,
    ) -> usize {
        self.bytes = self.bytes.saturating_add(entry.bytes);
        self.statuses.add(entry.status);
        self.span.add(entry.time);
        self.signed += usize::from(!entry.signer.is_empty());
        let (requests, bytes) = self.days.entry(entry.time.div_euclid(DAY)).or_default();
        (*requests, *bytes) = (*requests + 1, bytes.saturating_add(entry.bytes));
        if self.days.len() > MAX_DAYS {
            self.days.pop_first();
        }
        if let Some(resource) = resource {
            self.files[resource as usize].add(entry.status);
            self.files_as_html[resource as usize] +=
                usize::from(entry.status == 200 && entry.content_type.starts_with("text/html"));
        }
        if path.is_empty() { 0 } else { self.paths.add(path) }
    }

    pub(crate) fn add_violation(&mut self, rule: &Rule<'_>, entry: &Entry<'_>) {
        self.violations += 1;
        if self.breaches.len() >= MAX_RULES && !self.breaches.contains_key(&rule.line()) {
            return;
        }
        let request = || (entry.time, shorten(&entry.target, 300).into_owned());
        let breach = self.breaches.entry(rule.line());
        let breach = breach.or_insert_with(|| Breach {
            rule: shorten(&rule.to_string(), 300).into(),
            requests: 0,
            first: request(),
        });
        breach.requests += 1;
        if entry.time < breach.first.0 {
            breach.first = request();
        }
    }

    pub(crate) fn add_identity(&mut self, identity: Identity, requests: usize, violations: usize) {
        let counts = &mut self.identities[identity as usize];
        *counts = (counts.0 + requests, counts.1 + violations);
    }
}
