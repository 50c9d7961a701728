//! A check's result. Serialised, it is the output of `--format json`.

use std::collections::HashMap;

use gatepost_crawlers::Stances;
use gatepost_evidence::{Failure, Reason, State, Verdict};
use gatepost_text::{count, shorten};
use serde::Serialize;
use url::Url;

use crate::evidence::{Evidence, FetchedFile, LlmsFile, RobotsFile};
use crate::url_check::UrlStatus;
use crate::uses::{UseSummary, summarize_uses};
use crate::{Deny, Finding};

#[derive(Debug, Serialize)]
pub struct Report {
    /// Errors come first, and the findings of one rule are in file order.
    pub findings: Vec<Finding>,
    pub robots: FileSummary,
    pub llms: FileSummary,
    /// The other llms.txt files of a folder.
    pub more_llms: Vec<FileSummary>,
    pub links: LinkCounts,
    /// Each crawler's stance: what robots.txt lets it do. It is empty if robots.txt was not seen.
    pub stances: Stances,
    /// What the site says of training, AI answers and search. It is empty if robots.txt was not seen.
    pub uses: Vec<UseSummary>,
    /// How many twins were compared with their pages.
    pub twins_compared: usize,
    /// Says, for each step that reached a limit, how much of the site it looked at.
    pub sampled: Vec<String>,
    /// How many findings are not listed because the baseline has them.
    pub in_baseline: usize,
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
    /// What the file holds, in a few words.
    #[serde(skip)]
    pub contents: String,
}

/// How many distinct URLs the llms.txt files, and the indexes below them, link to.
#[derive(Debug, Default, Serialize)]
pub struct LinkCounts {
    pub total: usize,
    pub checked: usize,
    /// How many of them gave no clear answer.
    pub unconfirmed: usize,
    /// How many more were passed over, because they match `--ignore-url`.
    pub ignored: usize,
    /// How many linked indexes, such as `llms-api.txt`, were read for their links.
    pub indexes: usize,
    /// Why the others were not checked, or which flag would check them.
    #[serde(skip)]
    pub remedy: &'static str,
}

impl Report {
    pub(crate) fn new(evidence: &Evidence<'_>, findings: Vec<Finding>) -> Self {
        let not_asked = || FileSummary::judged(Verdict::new(State::Skipped, Reason::NotAsked));
        let of_robots = |it: &RobotsFile| FileSummary::of(evidence, &it.file, robots_contents(it));
        let of_llms = |it: &LlmsFile| FileSummary::of(evidence, &it.file, llms_contents(it));
        let mut llms = evidence.llms.iter().map(of_llms);
        let known_robots = evidence.robots.as_ref().filter(|robots| robots.is_policy_known());
        let stances = known_robots.map(|robots| evidence.registry.stances(&robots.policy));
        Self {
            findings,
            robots: evidence.robots.as_ref().map_or_else(not_asked, of_robots),
            llms: llms.next().unwrap_or_else(not_asked),
            more_llms: llms.collect(),
            links: LinkCounts::of(evidence),
            stances: stances.unwrap_or_default(),
            uses: summarize_uses(evidence),
            twins_compared: evidence.twin_comparisons.len(),
            sampled: evidence.sampled.clone(),
            in_baseline: 0,
        }
    }

    pub fn passes(&self, deny: Deny) -> bool {
        !self.findings.iter().any(|finding| deny.fails(finding.severity))
    }
}

impl FileSummary {
    fn judged(Verdict { state, reason, kind, .. }: Verdict) -> Self {
        Self { state: state.into(), reason: reason.name(), kind, ..Self::default() }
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
    // The text is parsed again, since `robots.policy` is empty after too many redirects.
    let policy = gatepost_robots::Robots::parse(&robots.file.decoded.text);
    let rules = policy.groups().map(|group| group.rules().count()).sum();
    let (groups, sitemaps) = (policy.groups().len(), policy.sitemaps().count());
    [count(groups, "group"), count(rules, "rule"), count(sitemaps, "sitemap")].join(", ")
}

fn llms_contents(llms: &LlmsFile) -> String {
    let document = &llms.document;
    let title = document.title.as_ref().map(|title| format!("\"{}\"", shorten(title, 50)));
    let (sections, links) = (document.sections.len(), document.links().count());
    [title.unwrap_or("no title".into()), count(sections, "section"), count(links, "link")]
        .join(", ")
}

impl LinkCounts {
    fn of(evidence: &Evidence<'_>) -> Self {
        let by_url: HashMap<Url, _> =
            evidence.links().map(|it| (it.url, &it.check.status)).collect();
        let unconfirmed =
            by_url.values().filter(|it| matches!(it, UrlStatus::Unconfirmed(_))).count();
        let not_checked = by_url.values().filter(|it| matches!(it, UrlStatus::NotChecked)).count();
        let remedy = match &evidence.site {
            site if site.is_live => "they are on other hosts",
            site if site.has_address() => "--external requests them",
            _ => "--base-url says which are this site's, and --external requests the rest",
        };
        let total = by_url.len();
        let (ignored, indexes) = (evidence.ignored_urls.len(), evidence.linked_indexes.len());
        Self {
            total,
            checked: total - unconfirmed - not_checked,
            unconfirmed,
            ignored,
            indexes,
            remedy,
        }
    }
}
