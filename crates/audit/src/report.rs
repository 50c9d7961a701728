//! A check's result. Serialised, it is the output of `--format json`.

use std::collections::HashMap;

use gatepost_crawlers::Stances;
use gatepost_evidence::{Failure, Reason, State, Verdict};
use gatepost_text::{count, shorten};
use serde::Serialize;
use url::Url;

use crate::evidence::{Evidence, FetchedFile, LlmsFile, RobotsFile};
use crate::url_check::UrlStatus;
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
    pub stances: Stances,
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
    /// Asked for, or given up on, with no clear answer.
    pub unconfirmed: usize,
    /// What would get the others checked.
    #[serde(skip)]
    pub remedy: &'static str,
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
                .map(|robots| evidence.registry.stances(&robots.policy))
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

    fn of(evidence: &Evidence<'_>, file: &FetchedFile, contents: String) -> Self {
        let exchange = file.exchange();
        let served = exchange.response.as_ref().filter(|_| evidence.site.is_live);
        Self {
            status: served.map(|response| response.status),
            error: exchange.failure.as_ref().map(Failure::with_cause),
            final_url: served.map(|response| response.url.to_string()),
            url: Some(file.url.clone()),
            path: file.path.clone(),
            contents: if file.verdict.is_present() { contents } else { String::new() },
            ..Self::judged(file.verdict.of_a_live_site())
        }
    }
}

fn robots_contents(robots: &RobotsFile) -> String {
    // Not the policy, which is empty for a file behind too many redirects.
    let policy = gatepost_robots::Robots::parse(&robots.file.decoded.text);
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
        let outcomes: HashMap<Url, &UrlStatus> =
            evidence.links().map(|link| (link.url, &link.check.status)).collect();
        let unconfirmed = outcomes
            .values()
            .filter(|outcome| matches!(outcome, UrlStatus::Unconfirmed(_)))
            .count();
        let not_checked =
            outcomes.values().filter(|outcome| matches!(outcome, UrlStatus::NotChecked)).count();
        let remedy = match &evidence.site {
            site if site.is_live => "they are on other hosts",
            site if site.has_address() => "--external requests them",
            _ => "--base-url says which are this site's, and --external requests the rest",
        };
        Self {
            total: outcomes.len(),
            checked: outcomes.len() - unconfirmed - not_checked,
            unconfirmed,
            remedy,
        }
    }
}
