//! Builds the report from the counts.

use std::cmp::Reverse;

use gatepost_crawlers::Crawler;
use gatepost_text::count;

use crate::counts::{CrawlerCounts, TrafficCounts, timestamp};
use crate::identity::Identity;
use crate::report::{
    CrawlerRow, Files, HostRow, LogFile, LogReport, PageRow, PathRow, PolicyUsed, ReferralRow,
    Statuses, Traffic,
};
use crate::{LogAnalyser, LogsError, RobotsPolicy, notices, warnings};

impl LogAnalyser<'_> {
    /// Builds the report. Fails if no line parsed as a request, and a file was unreadable or not a
    /// log.
    pub fn finish(self) -> Result<LogReport, LogsError> {
        let no_line_parsed = self.files.iter().all(|file| file.format.is_none());
        if no_line_parsed && let Some(problem) = self.files.iter().find_map(LogFile::problem) {
            return Err(LogsError::NothingRead(problem));
        }
        let mut hosts = Vec::new();
        for (host, &index) in self.hosts.iter().filter(|_| self.settings.by_host) {
            hosts.push(HostRow { host: host.clone(), traffic: self.traffic(&self.counts[index]) });
        }
        hosts.sort_by_key(|host| Reverse(host.traffic.requests));
        let traffic = self.traffic(&self.counts[0]);
        Ok(LogReport {
            lines: self.files.iter().map(|file| file.lines).sum(),
            unparsed: self.files.iter().map(|file| file.unparsed).sum(),
            // An empty log lacks no field, so it must not make the report incomplete.
            has_user_agents: no_line_parsed || self.files.iter().any(|file| file.has_user_agents),
            has_paths: no_line_parsed || self.files.iter().any(|file| file.has_paths),
            warnings: warnings::warnings(&self, &traffic),
            policy: self.settings.policy.as_ref().map(|policy| self.policy_used(policy)),
            traffic,
            hosts,
            sources: self.files,
            unparsed_samples: self.samples,
        })
    }

    /// Describes the robots.txt that requests were checked against ("judged" by), and from when.
    fn policy_used(&self, policy: &RobotsPolicy) -> PolicyUsed {
        let earlier = count(self.caveats.before_policy, "earlier request");
        let judged_from = policy.judged_from();
        let note = match judged_from {
            Some(from) => format!("Requests are judged from {from}, since crawlers may keep the old file for a day. That leaves out {earlier} of crawlers."),
            None => "The whole log is judged by today's file, which may not be the one that crawlers saw; --policy-since says when it was published.".to_owned(),
        };
        PolicyUsed {
            source: policy.source.clone(),
            since: policy.since,
            judged_from,
            note,
            gaps: self.gaps(),
        }
    }

    fn gaps(&self) -> Vec<String> {
        let sum = |count: fn(&LogFile) -> usize| self.files.iter().map(count).sum();
        let gaps = [
            (self.caveats.crawlers_without_path, "request", "by crawlers without a path"),
            (self.caveats.without_agent_field, "request", "whose user agent was not logged"),
            (
                if self.settings.hosts.is_empty() { 0 } else { self.caveats.without_host },
                "request",
                "left out by --host for lack of a logged host",
            ),
            (self.caveats.for_other_hosts, "request", "for other hosts"),
            (sum(|file| file.unparsed), "line", "that could not be parsed"),
            (sum(|file| file.error.is_some().into()), "file", "that could not be read to the end"),
        ];
        let gaps = gaps.into_iter().filter(|&(number, ..)| number > 0);
        gaps.map(|(number, noun, what)| format!("{} {what}", count(number, noun))).collect()
    }

    fn traffic(&self, counts: &TrafficCounts) -> Traffic {
        let top = self.settings.top;
        let row = |(&index, counts)| crawler_row(self.crawlers[index], counts, top);
        let mut crawlers: Vec<CrawlerRow> = counts.crawlers.iter().map(row).collect();
        crawlers.sort_by_key(|row| Reverse(row.requests));
        let mut llms_readers = Vec::from_iter(counts.llms_readers.values().cloned());
        llms_readers.sort_by_key(|row| row.first_seen);
        let mut referrals = Vec::new();
        for (&index, landings) in &counts.landings {
            let engine = self.referrals.engines[index].name.clone();
            let pages = landings.pages.top(top).map(|(path, visits)| PageRow { path, visits });
            referrals.push(ReferralRow {
                engine,
                visits: landings.visits,
                landing_pages: pages.collect(),
            });
        }
        referrals.sort_by_key(|row| Reverse(row.visits));
        Traffic {
            requests: counts.requests,
            first_seen: counts.seen.first.map(timestamp),
            last_seen: counts.seen.last.map(timestamp),
            files: files(&counts.files),
            crawlers,
            second_look: notices::notices(counts, &self.crawlers),
            llms_readers,
            referrals,
        }
    }
}

fn crawler_row(crawler: &Crawler, counts: &CrawlerCounts, top: usize) -> CrawlerRow {
    let mut violated_rules = Vec::from_iter(counts.violated_rules.values().cloned());
    violated_rules.sort_by_key(|row| Reverse(row.requests));
    let with_identity = |identity: Identity| counts.identities[identity as usize];
    let top_paths = counts.paths.top(top).map(|(path, requests)| PathRow { path, requests });
    CrawlerRow {
        token: crawler.token.to_string(),
        operator: crawler.operator.clone(),
        purpose: crawler.purpose,
        obeys: crawler.obeys,
        requests: counts.statuses.total(),
        bytes: counts.bytes,
        first_seen: counts.seen.first.map(timestamp),
        last_seen: counts.seen.last.map(timestamp),
        statuses: counts.statuses.clone(),
        files: files(&counts.files),
        violations: counts.violations,
        spoofed_violations: with_identity(Identity::Spoofed).violations,
        violated_rules,
        note: crawler.obeys.reservation(),
        verified: with_identity(Identity::Verified).requests,
        spoofed: with_identity(Identity::Spoofed).requests,
        no_method: with_identity(Identity::NoMethod).requests,
        not_checked: with_identity(Identity::NotChecked).requests,
        signed: counts.signed,
        top_paths: top_paths.collect(),
        days: counts.days.values().cloned().collect(),
    }
}

fn files(statuses: &[Statuses; 4]) -> Files {
    let [robots, llms, llms_full, markdown_twins] = statuses.clone();
    Files {
        robots_fetches: robots.total(),
        robots_statuses: robots,
        llms_fetches: llms.total(),
        llms_statuses: llms,
        llms_full_fetches: llms_full.total(),
        llms_full_statuses: llms_full,
        twin_fetches: markdown_twins.total(),
        twin_statuses: markdown_twins,
    }
}
