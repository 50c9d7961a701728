//! What the logs come to. Serialised, it is the output of `--format json`.

use std::cmp::Reverse;

use gatepost_crawlers::{Crawler, Obedience, Purpose};
use jiff::{Timestamp, civil::Date, tz::Offset};
use serde::Serialize;

use crate::Reading;
use crate::format::Format;
use crate::identity::Identity;
use crate::notices::{self, Notice};
use crate::tally::{CrawlerTally, DAY, Span, Statuses, Tally};

#[derive(Debug, Serialize)]
pub struct Report {
    /// Not counting blank ones and directives.
    pub lines: usize,
    pub unparsed: usize,
    /// If not, nothing can be said of crawlers.
    pub has_user_agents: bool,
    pub warnings: Vec<String>,
    pub policy: Option<PolicyUsed>,
    #[serde(flatten)]
    pub traffic: Traffic,
    /// Empty unless a split is asked for.
    pub hosts: Vec<HostRow>,
    pub sources: Vec<Source>,
    pub unparsed_samples: Vec<BadLine>,
}

#[derive(Debug, Serialize)]
pub struct PolicyUsed {
    pub source: String,
    pub since: Option<Timestamp>,
    pub judged_from: Option<Timestamp>,
    /// Which requests it was applied to.
    pub note: String,
}

#[derive(Debug, Serialize)]
pub struct HostRow {
    pub host: String,
    #[serde(flatten)]
    pub traffic: Traffic,
}

#[derive(Debug, Serialize)]
pub struct Traffic {
    /// By any client, within the times and hosts asked for.
    pub requests: usize,
    pub first_seen: Option<Timestamp>,
    pub last_seen: Option<Timestamp>,
    #[serde(flatten)]
    pub files: Files,
    /// The busiest first.
    pub crawlers: Vec<CrawlerRow>,
    pub second_look: Vec<Notice>,
    /// The earliest first.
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
    /// Those of them that were not the operator's.
    pub spoofed_violations: usize,
    pub violated_rules: Vec<RuleRow>,
    /// What its operator says against following robots.txt.
    pub note: Option<&'static str>,
    pub verified: usize,
    pub spoofed: usize,
    pub no_method: usize,
    pub not_checked: usize,
    /// With a signature that `gatepost serve` verified.
    pub signed: usize,
    pub top_paths: Vec<PathRow>,
    pub days: Vec<DayRow>,
}

#[derive(Debug, Serialize)]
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

#[derive(Debug, Serialize)]
pub struct DayRow {
    pub day: Date,
    pub requests: usize,
    pub bytes: usize,
}

#[derive(Debug, Serialize)]
pub struct ReaderRow {
    pub tool: String,
    /// If the registry knows it.
    pub operator: Option<String>,
    pub requests: usize,
    pub first_seen: Timestamp,
    /// This and the rest are of its first request.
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
pub struct Source {
    pub file: String,
    /// Of most of its lines.
    pub format: Option<Format>,
    pub lines: usize,
    pub unparsed: usize,
    pub has_user_agents: bool,
    /// Why it was not read to its end.
    pub error: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct BadLine {
    pub file: String,
    pub line: usize,
    pub text: String,
}

impl Report {
    pub(crate) fn of(reading: Reading<'_>) -> Self {
        let split = reading.hosts.iter().filter(|_| reading.settings.by_host);
        let mut hosts = Vec::from_iter(split.map(|(host, &place)| HostRow {
            host: host.clone(),
            traffic: Traffic::of(&reading.tallies[place], &reading),
        }));
        hosts.sort_by_key(|host| Reverse(host.traffic.requests));
        let (traffic, sources) = (Traffic::of(&reading.tallies[0], &reading), &reading.sources);
        let policy = reading.settings.policy.as_ref().map(|policy| PolicyUsed {
            source: policy.source.clone(),
            since: policy.since,
            judged_from: policy.judged_from(),
            note: notices::scope_of(policy, &reading.doubts),
        });
        Self {
            lines: sources.iter().map(|source| source.lines).sum(),
            unparsed: sources.iter().map(|source| source.unparsed).sum(),
            has_user_agents: sources.iter().any(|source| source.has_user_agents)
                || sources.iter().all(|source| source.format.is_none()),
            warnings: crate::warnings::warnings(&reading, &traffic),
            policy,
            traffic,
            hosts,
            sources: reading.sources,
            unparsed_samples: reading.samples,
        }
    }

    /// Whether every file was read to its end, and they could show crawlers.
    pub fn is_complete(&self) -> bool {
        self.has_user_agents && self.sources.iter().all(|source| source.error.is_none())
    }
}

impl Traffic {
    fn of(tally: &Tally, reading: &Reading<'_>) -> Self {
        let (top, [first_seen, last_seen]) = (reading.settings.top, ends(tally.span));
        let mut crawlers = Vec::from_iter(
            tally
                .crawlers
                .iter()
                .map(|(&nth, counts)| CrawlerRow::of(reading.crawlers[nth], counts, top)),
        );
        crawlers.sort_by_key(|row| Reverse(row.requests));
        let mut llms_readers = Vec::from_iter(tally.llms_readers.iter().map(|(tool, reader)| {
            let (time, status, path, user_agent) = reader.first.clone();
            let operator = reader.crawler.map(|nth| reading.crawlers[nth].operator.clone());
            ReaderRow {
                tool: tool.clone(),
                operator,
                requests: reader.requests,
                first_seen: moment(time),
                status,
                path,
                user_agent,
            }
        }));
        llms_readers.sort_by_key(|row| row.first_seen);
        let mut referrals = Vec::from_iter(tally.landings.iter().map(|(&nth, (visits, pages))| {
            ReferralRow {
                engine: reading.referrals.engines[nth].name.clone(),
                visits: *visits,
                landing_pages: pages
                    .most(top)
                    .into_iter()
                    .map(|(path, visits)| PageRow { path: path.into(), visits })
                    .collect(),
            }
        }));
        referrals.sort_by_key(|row| Reverse(row.visits));
        Self {
            requests: tally.requests,
            first_seen,
            last_seen,
            files: Files::of(&tally.files),
            crawlers,
            second_look: notices::second_look(tally, &reading.crawlers),
            llms_readers,
            referrals,
        }
    }
}

impl Files {
    fn of(statuses: &[Statuses; 4]) -> Self {
        let [robots, llms, llms_full, twins] = statuses.clone();
        Self {
            robots_fetches: robots.total(),
            robots_statuses: robots,
            llms_fetches: llms.total(),
            llms_statuses: llms,
            llms_full_fetches: llms_full.total(),
            llms_full_statuses: llms_full,
            twin_fetches: twins.total(),
            twin_statuses: twins,
        }
    }
}

impl CrawlerRow {
    fn of(crawler: &Crawler, counts: &CrawlerTally, top: usize) -> Self {
        let [first_seen, last_seen] = ends(counts.span);
        let mut violated_rules =
            Vec::from_iter(counts.breaches.iter().map(|(&line, breach)| RuleRow {
                line,
                rule: breach.rule.clone(),
                requests: breach.requests,
                first_seen: moment(breach.first.0),
                example: breach.first.1.clone(),
            }));
        violated_rules.sort_by_key(|row| Reverse(row.requests));
        let day = |(&day, &(requests, bytes)): (&i64, _)| DayRow {
            day: Offset::UTC.to_datetime(moment(day * DAY)).date(),
            requests,
            bytes,
        };
        let found = |identity: Identity| counts.identities[identity as usize];
        Self {
            token: crawler.token.to_string(),
            operator: crawler.operator.clone(),
            purpose: crawler.purpose,
            obeys: crawler.obeys,
            requests: counts.statuses.total(),
            bytes: counts.bytes,
            first_seen,
            last_seen,
            statuses: counts.statuses.clone(),
            files: Files::of(&counts.files),
            violations: counts.violations,
            spoofed_violations: found(Identity::Spoofed).1,
            violated_rules,
            note: crawler.obeys.reservation(),
            verified: found(Identity::Verified).0,
            spoofed: found(Identity::Spoofed).0,
            no_method: found(Identity::NoMethod).0,
            not_checked: found(Identity::NotChecked).0,
            signed: counts.signed,
            top_paths: counts
                .paths
                .most(top)
                .into_iter()
                .map(|(path, requests)| PathRow { path: path.into(), requests })
                .collect(),
            days: counts.days.iter().map(day).collect(),
        }
    }
}

impl Source {
    pub(crate) fn named(file: String) -> Self {
        Self { file, ..Self::default() }
    }

    pub(crate) fn not_a_log(&self) -> String {
        format!(
            "no line of {} is a request in a format that gatepost knows; name an access log, and see `gatepost logs --help` for the formats",
            self.file
        )
    }
}

fn moment(second: i64) -> Timestamp {
    Timestamp::from_second(second).unwrap_or_default()
}

fn ends(span: Span) -> [Option<Timestamp>; 2] {
    <[_; 2]>::from(span.0.unzip()).map(|end| end.map(moment))
}
