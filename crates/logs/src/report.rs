//! The report's types. Serialised, they are the output of `--format json`.

use std::collections::BTreeMap;
use std::fmt;

use gatepost_crawlers::{Obedience, Purpose};
use gatepost_text::grouped;
use jiff::{Timestamp, civil::Date};
use serde::Serialize;

use crate::format::LogFormat;

#[derive(Debug, Serialize)]
pub struct LogReport {
    /// Blank lines and directives are not counted.
    pub lines: usize,
    pub unparsed: usize,
    /// False if requests were logged but none has a user agent, so that crawlers cannot be
    /// identified.
    pub has_user_agents: bool,
    /// False if requests were logged but none has a path.
    pub has_paths: bool,
    pub warnings: Vec<String>,
    pub policy: Option<PolicyUsed>,
    #[serde(flatten)]
    pub traffic: Traffic,
    /// This is empty without `--by-host`.
    pub hosts: Vec<HostRow>,
    pub sources: Vec<LogFile>,
    pub unparsed_samples: Vec<BadLine>,
}

#[derive(Debug, Serialize)]
pub struct PolicyUsed {
    pub source: String,
    pub since: Option<Timestamp>,
    /// Earlier requests are not checked for violations. This is `since` plus a day for caching.
    pub judged_from: Option<Timestamp>,
    /// Says which requests the file was applied to.
    pub note: String,
    /// What the logs lack, and so may hide violations. If this is empty, every crawler's request was judged.
    pub gaps: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct HostRow {
    pub host: String,
    #[serde(flatten)]
    pub traffic: Traffic,
}

#[derive(Debug, Serialize)]
pub struct Traffic {
    /// Requests by any client, within the times and hosts asked for.
    pub requests: usize,
    pub first_seen: Option<Timestamp>,
    pub last_seen: Option<Timestamp>,
    #[serde(flatten)]
    pub files: Files,
    /// The busiest crawler comes first.
    pub crawlers: Vec<CrawlerRow>,
    /// Notices about traffic that the owner should look into, such as a refused robots.txt.
    pub second_look: Vec<Notice>,
    /// The earliest reader comes first.
    pub llms_readers: Vec<ReaderRow>,
    pub referrals: Vec<ReferralRow>,
}

#[derive(Debug, Serialize)]
pub struct Files {
    pub robots_fetches: usize,
    pub robots_statuses: Statuses,
    pub llms_fetches: usize,
    pub llms_statuses: Statuses,
    pub llms_full_fetches: usize,
    pub llms_full_statuses: Statuses,
    /// Fetches of Markdown twins: the `.md` versions of pages.
    pub twin_fetches: usize,
    pub twin_statuses: Statuses,
}

#[derive(Debug, Serialize)]
pub struct CrawlerRow {
    pub token: String,
    pub operator: String,
    pub purpose: Purpose,
    pub obeys: Obedience,
    pub requests: usize,
    pub bytes: usize,
    pub first_seen: Option<Timestamp>,
    pub last_seen: Option<Timestamp>,
    pub statuses: Statuses,
    #[serde(flatten)]
    pub files: Files,
    pub violations: usize,
    /// The violations by clients that only claimed to be this crawler.
    pub spoofed_violations: usize,
    pub violated_rules: Vec<RuleRow>,
    /// Any exception that its operator states to following robots.txt.
    pub note: Option<&'static str>,
    pub verified: usize,
    pub spoofed: usize,
    /// Requests that cannot be verified, since the operator publishes no IP ranges or DNS names.
    pub no_method: usize,
    /// Requests for which a verification method exists, but was not used or was inconclusive.
    pub not_checked: usize,
    /// Requests with a signature that `gatepost serve` verified.
    pub signed: usize,
    pub top_paths: Vec<PathRow>,
    pub days: Vec<DayRow>,
}

#[derive(Clone, Debug, Serialize)]
pub struct RuleRow {
    pub line: usize,
    pub rule: String,
    pub requests: usize,
    pub first_seen: Timestamp,
    pub example: String,
}

#[derive(Debug, Serialize)]
pub struct PathRow {
    pub path: String,
    pub requests: usize,
}

#[derive(Clone, Debug, Serialize)]
pub struct DayRow {
    pub day: Date,
    pub requests: usize,
    pub bytes: usize,
}

#[derive(Clone, Debug, Serialize)]
pub struct ReaderRow {
    pub tool: String,
    /// This is `None` for a tool that is not in the registry.
    pub operator: Option<String>,
    pub requests: usize,
    pub first_seen: Timestamp,
    /// The status, path and user agent are those of the tool's first request.
    pub status: u16,
    pub path: String,
    pub user_agent: String,
}

#[derive(Debug, Serialize)]
pub struct ReferralRow {
    pub engine: String,
    pub visits: usize,
    pub landing_pages: Vec<PageRow>,
}

#[derive(Debug, Serialize)]
pub struct PageRow {
    pub path: String,
    pub visits: usize,
}

#[derive(Debug, Default, Serialize)]
pub struct LogFile {
    pub file: String,
    /// The format of most of its lines.
    pub format: Option<LogFormat>,
    pub lines: usize,
    pub unparsed: usize,
    pub has_user_agents: bool,
    pub has_paths: bool,
    /// Why the file was not read to its end.
    pub error: Option<String>,
    /// Why its first line is not a request, if more can be said than that its format is unknown.
    #[serde(skip)]
    pub(crate) why_unparsed: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct BadLine {
    pub file: String,
    pub line: usize,
    pub text: String,
}

#[derive(Debug, Serialize)]
pub struct Notice {
    pub kind: NoticeKind,
    pub token: String,
    pub message: String,
}

/// The most serious kind comes first.
#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum NoticeKind {
    FileRefused,
    FileIsHtml,
    ControlToken,
    NoRobotsFetch,
}

/// How many requests got each status.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Statuses(pub BTreeMap<u16, usize>);

impl Statuses {
    pub(crate) fn add(&mut self, status: u16) {
        *self.0.entry(status).or_default() += 1;
    }

    pub fn total(&self) -> usize {
        self.0.values().sum()
    }

    /// Keeps the statuses that deny a crawler a file which may well exist.
    pub(crate) fn refusals(&self) -> Self {
        let mut counts = self.0.clone();
        counts.retain(|status, _| matches!(status, 401..=403 | 429 | 451 | 500..));
        Self(counts)
    }
}

impl fmt::Display for Statuses {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let each = self.0.iter().map(|(status, &count)| format!("{status} ×{}", grouped(count)));
        f.write_str(&Vec::from_iter(each).join(", "))
    }
}

impl LogReport {
    /// Whether every file was read to its end, and the logs have the fields that the report needs.
    pub fn is_complete(&self) -> bool {
        self.has_user_agents
            && (self.has_paths || self.policy.is_none())
            && self.sources.iter().all(|source| source.error.is_none())
    }
}

impl LogFile {
    /// Returns the read error, or says that none of the file's lines is a request.
    pub(crate) fn problem(&self) -> Option<String> {
        let is_not_a_log = self.lines > 0 && self.format.is_none();
        self.error.clone().or_else(|| is_not_a_log.then(|| self.not_a_log()))
    }

    pub(crate) fn not_a_log(&self) -> String {
        let why = self.why_unparsed.as_deref().unwrap_or(
            "name an access log, or describe its format with --log-format or --json-field",
        );
        format!("no line of {} is a request in a format that gatepost knows; {why}", self.file)
    }
}
