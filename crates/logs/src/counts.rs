//! The running counts of a whole log, or of one host in it.

use std::collections::BTreeMap;

use gatepost_crawlers::Crawler;
use gatepost_robots::Rule;
use gatepost_text::shorten;
use jiff::{Timestamp, tz::Offset};

use crate::agents::tool_name;
use crate::entry::{LogEntry, TrackedFile};
use crate::identity::RequestCounts;
use crate::report::{DayRow, ReaderRow, RuleRow, Statuses};
use crate::top::TopCounter;

const MAX_TOOLS: usize = 1000;
const MAX_DAYS: usize = 4000;
const MAX_RULES: usize = 1000;
const SECONDS_PER_DAY: i64 = 86_400;

/// The earliest and the latest time, in seconds since 1970. Files may come in any order.
#[derive(Default)]
pub(crate) struct TimeRange {
    pub first: Option<i64>,
    pub last: Option<i64>,
}

impl TimeRange {
    fn add(&mut self, time: i64) {
        self.first = Some(self.first.map_or(time, |first| first.min(time)));
        self.last = self.last.max(Some(time));
    }
}

#[derive(Default)]
pub(crate) struct TrafficCounts {
    pub requests: usize,
    pub seen: TimeRange,
    /// Fetches by any client, indexed by [`TrackedFile`].
    pub files: [Statuses; 4],
    /// Keyed by the crawler's index in the registry.
    pub crawlers: BTreeMap<usize, CrawlerCounts>,
    /// Referred visits, keyed by the answer engine's index.
    pub landings: BTreeMap<usize, Landings>,
    pub llms_readers: BTreeMap<String, ReaderRow>,
}

#[derive(Default)]
pub(crate) struct Landings {
    pub visits: usize,
    pub pages: TopCounter,
}

#[derive(Default)]
pub(crate) struct CrawlerCounts {
    pub without_path: usize,
    pub bytes: usize,
    pub statuses: Statuses,
    pub seen: TimeRange,
    /// Keyed by the number of days since 1970.
    pub days: BTreeMap<i64, DayRow>,
    pub paths: TopCounter,
    pub files: [Statuses; 4],
    /// Responses with status 200 and an HTML Content-Type.
    pub files_as_html: [usize; 4],
    pub signed: usize,
    pub violations: usize,
    /// Keyed by the rule's line.
    pub violated_rules: BTreeMap<usize, RuleRow>,
    /// Indexed by `Identity`.
    pub identities: [RequestCounts; 4],
}

impl TrafficCounts {
    pub(crate) fn add_request(&mut self, entry: &LogEntry<'_>, file: Option<TrackedFile>) {
        self.requests += 1;
        self.seen.add(entry.time);
        if let Some(file) = file {
            self.files[file as usize].add(entry.status);
        }
    }

    pub(crate) fn add_llms_reader(&mut self, crawler: Option<&Crawler>, entry: &LogEntry<'_>) {
        let mut tool = shorten(crawler.map_or_else(|| tool_name(&entry.agent), |it| &it.token), 60);
        let is_full = self.llms_readers.len() >= MAX_TOOLS;
        if is_full && crawler.is_none() && !self.llms_readers.contains_key(&*tool) {
            tool = "(others)".into();
        }
        let new_row = || ReaderRow {
            tool: tool.to_string(),
            operator: crawler.map(|crawler| crawler.operator.clone()),
            requests: 0,
            first_seen: timestamp(entry.time),
            status: entry.status,
            path: shorten(&entry.target, 300).into(),
            user_agent: shorten(&entry.agent, 300).into(),
        };
        let row = self.llms_readers.entry(tool.to_string()).or_insert_with(new_row);
        row.requests += 1;
        if entry.time < row.first_seen.as_second() {
            *row = ReaderRow { requests: row.requests, operator: row.operator.take(), ..new_row() };
        }
    }

    /// Returns the bytes of memory that the landing page added.
    pub(crate) fn add_visit(&mut self, engine: usize, path: &str) -> usize {
        let landings = self.landings.entry(engine).or_default();
        landings.visits += 1;
        landings.pages.add(path)
    }

    pub(crate) fn tops(&mut self) -> impl Iterator<Item = &mut TopCounter> {
        let paths = self.crawlers.values_mut().map(|crawler| &mut crawler.paths);
        paths.chain(self.landings.values_mut().map(|landings| &mut landings.pages))
    }
}

impl CrawlerCounts {
    /// Returns the bytes of memory that the path added.
    pub(crate) fn add(&mut self, entry: &LogEntry<'_>) -> usize {
        let (path, _) = entry.path_and_query();
        self.bytes = self.bytes.saturating_add(entry.bytes);
        self.statuses.add(entry.status);
        self.seen.add(entry.time);
        self.without_path += usize::from(entry.target.is_empty());
        self.signed += usize::from(!entry.signer.is_empty());
        let day = self.days.entry(entry.time.div_euclid(SECONDS_PER_DAY)).or_insert_with(|| {
            let day = Offset::UTC.to_datetime(timestamp(entry.time)).date();
            DayRow { day, requests: 0, bytes: 0 }
        });
        day.requests += 1;
        day.bytes = day.bytes.saturating_add(entry.bytes);
        if self.days.len() > MAX_DAYS {
            self.days.pop_first();
        }
        if let Some(file) = TrackedFile::at(path) {
            self.files[file as usize].add(entry.status);
            self.files_as_html[file as usize] +=
                usize::from(entry.status == 200 && entry.content_type.starts_with("text/html"));
        }
        if path.is_empty() { 0 } else { self.paths.add(path) }
    }

    pub(crate) fn add_violation(&mut self, rule: &Rule<'_>, entry: &LogEntry<'_>) {
        self.violations += 1;
        let line = rule.line();
        if self.violated_rules.len() >= MAX_RULES && !self.violated_rules.contains_key(&line) {
            return;
        }
        let row = self.violated_rules.entry(line).or_insert_with(|| RuleRow {
            line,
            rule: shorten(&rule.to_string(), 300).into(),
            requests: 0,
            first_seen: timestamp(entry.time),
            example: shorten(&entry.target, 300).into(),
        });
        row.requests += 1;
        if entry.time < row.first_seen.as_second() {
            (row.first_seen, row.example) =
                (timestamp(entry.time), shorten(&entry.target, 300).into());
        }
    }
}

pub(crate) fn timestamp(second: i64) -> Timestamp {
    Timestamp::from_second(second).unwrap_or_default()
}
