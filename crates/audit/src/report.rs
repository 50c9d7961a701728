//! A check's result. Serialised, it is the output of `--format json`.

use std::collections::HashSet;

use gatepost_crawlers::Crawler;
use gatepost_evidence::{Reason, State, Verdict};
use gatepost_robots::Stance;
use gatepost_text::{count, shorten};
use serde::{Serialize, Serializer};
use url::Url;

use crate::evidence::{Evidence, File, LlmsFile, RobotsFile};
use crate::visit::Outcome;
use crate::{Deny, Finding};

#[derive(Debug, Serialize)]
pub struct Report {
    /// Errors first; within a rule, in file order.
    pub findings: Vec<Finding>,
    pub robots: FileSummary,
    pub llms: FileSummary,
    /// A folder's other llms.txt files.
    pub more_llms: Vec<FileSummary>,
    pub links: LinkCounts,
    /// Empty if robots.txt was not seen.
    #[serde(serialize_with = "by_token")]
    pub stances: Vec<CrawlerStance>,
}

#[derive(Debug, Default, Serialize)]
pub struct FileSummary {
    pub state: &'static str,
    pub reason: &'static str,
    pub status: Option<u16>,
    pub error: Option<String>,
    pub final_url: Option<String>,
    pub kind: Option<&'static str>,
    pub url: Option<String>,
    pub path: Option<String>,
    /// What it holds, in a few words.
    #[serde(skip)]
    pub contents: String,
}

/// Distinct URLs.
#[derive(Debug, Default, Serialize)]
pub struct LinkCounts {
    pub total: usize,
    pub checked: usize,
    /// What would get the others checked.
    #[serde(skip)]
    pub remedy: &'static str,
}

#[derive(Debug)]
pub struct CrawlerStance {
    pub crawler: Crawler,
    pub stance: Stance,
    /// The token and line of the first group that it obeys.
    pub group: Option<(String, usize)>,
}

impl CrawlerStance {
    pub fn all(
        registry: &gatepost_crawlers::Registry,
        robots: &gatepost_robots::Robots,
    ) -> Vec<Self> {
        let describe = |(crawler, stance): (&Crawler, Stance)| {
            let group = crawler
                .rules(robots)
                .agent_lines()
                .next()
                .map(|agent| (agent.token().into_owned(), agent.line()));
            Self { crawler: crawler.clone(), stance, group }
        };
        registry.stances(robots).into_iter().map(describe).collect()
    }
}

fn by_token<S: Serializer>(stances: &[CrawlerStance], serializer: S) -> Result<S::Ok, S::Error> {
    let entry = |stance: Stance| serde_json::json!({ "access": stance.access.name(), "named": stance.is_named });
    serializer.collect_map(stances.iter().map(|row| (&*row.crawler.token, entry(row.stance))))
}

impl Report {
    pub(crate) fn new(evidence: &Evidence<'_>, findings: Vec<Finding>) -> Self {
        let not_asked = || FileSummary::judged(Verdict::new(State::Skipped, Reason::NotAsked));
        let mut llms = evidence
            .llms
            .iter()
            .map(|llms| FileSummary::of(evidence, &llms.file, llms_contents(llms)));
        let known_robots = evidence.robots.as_ref().filter(|robots| robots.is_policy_known());
        Self {
            findings,
            robots: evidence.robots.as_ref().map_or_else(not_asked, |robots| {
                FileSummary::of(evidence, &robots.file, robots_contents(robots))
            }),
            llms: llms.next().unwrap_or_else(not_asked),
            more_llms: llms.collect(),
            links: LinkCounts::of(evidence),
            stances: known_robots
                .map(|robots| CrawlerStance::all(evidence.registry, &robots.policy))
                .unwrap_or_default(),
        }
    }

    pub fn passes(&self, deny: Deny) -> bool {
        !self.findings.iter().any(|finding| deny.fails(finding.severity))
    }
}

impl FileSummary {
    fn judged(verdict: Verdict) -> Self {
        Self {
            state: verdict.state.into(),
            reason: verdict.reason.name(),
            kind: verdict.kind,
            ..Self::default()
        }
    }

    fn of(evidence: &Evidence<'_>, file: &File, contents: String) -> Self {
        let exchange = file.exchange();
        let served = exchange.response.as_ref().filter(|_| evidence.site.is_live);
        Self {
            status: served.map(|response| response.status),
            error: exchange
                .failure
                .as_ref()
                .map(|failure| format!("{}: {failure}", failure.cause.name())),
            final_url: served.map(|response| response.url.to_string()),
            url: Some(file.url.clone()),
            path: file.path.clone(),
            contents: if file.verdict.is_present() { contents } else { String::new() },
            ..Self::judged(file.verdict)
        }
    }
}

fn robots_contents(robots: &RobotsFile) -> String {
    let policy = &robots.policy;
    let rules = policy.groups().map(|group| group.rules().count()).sum();
    [
        count(policy.groups().len(), "group"),
        count(rules, "rule"),
        count(policy.sitemaps().count(), "sitemap"),
    ]
    .join(", ")
}

fn llms_contents(llms: &LlmsFile) -> String {
    let document = &llms.document;
    let title = document
        .title
        .as_ref()
        .map_or("no title".to_owned(), |title| format!("\"{}\"", shorten(title, 50)));
    [title, count(document.sections.len(), "section"), count(document.links().count(), "link")]
        .join(", ")
}

impl LinkCounts {
    fn of(evidence: &Evidence<'_>) -> Self {
        let urls: HashSet<(Url, bool)> = evidence
            .links()
            .map(|linked| (linked.url, linked.visit.outcome != Outcome::NotChecked))
            .collect();
        let remedy = match &evidence.site {
            site if site.is_live => "they are on other hosts",
            site if site.has_address() => "--external requests them",
            _ => "--base-url says which are this site's, and --external requests the rest",
        };
        Self {
            total: urls.len(),
            checked: urls.iter().filter(|(_, is_checked)| *is_checked).count(),
            remedy,
        }
    }
}
