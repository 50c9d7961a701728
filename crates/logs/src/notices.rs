//! What is worth a second look in the traffic, and what the reader should know of the reading.

use gatepost_crawlers::{Crawler, Purpose};
use gatepost_text::{count, join_some};
use jiff::SignedDuration;
use serde::Serialize;

use crate::entry::Resource;
use crate::format::Format;
use crate::reading::Doubts;
use crate::tally::{CrawlerTally, Tally};
use crate::{Policy, Reading, Traffic};

/// Operators add addresses often enough that an older list accuses them wrongly.
const RANGES_LIFE: SignedDuration = SignedDuration::from_hours(30 * 24);

#[derive(Debug, Serialize)]
pub struct Notice {
    pub kind: Kind,
    pub token: String,
    pub message: String,
}

/// The gravest first.
#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd, Serialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Kind {
    FileRefused,
    FileIsHtml,
    ControlToken,
    NoRobotsFetch,
}

pub(crate) fn second_look(tally: &Tally, crawlers: &[&Crawler]) -> Vec<Notice> {
    let mut notices = Vec::new();
    let read_robots = |counts: &CrawlerTally| counts.files[Resource::Robots as usize].total() > 0;
    for (&nth, counts) in &tally.crawlers {
        let Crawler { token, operator, .. } = crawlers[nth];
        let mut add = |kind, what: String| {
            notices.push(Notice {
                kind,
                token: token.to_string(),
                message: format!("{} {what}", &**token),
            })
        };
        for (resource, (statuses, as_html)) in
            Resource::ALL.into_iter().zip(counts.files.iter().zip(counts.files_as_html))
        {
            let refusals = statuses.refusals();
            if refusals.total() > 0 {
                let stops = resource == Resource::Robots
                    && refusals.0.keys().any(|&status| status >= 500 || status == 429);
                let effect = if stops { ", which stops a compliant crawler" } else { "" };
                add(
                    Kind::FileRefused,
                    format!(
                        "got {refusals} in {} for {resource}{effect}",
                        count(statuses.total(), "request")
                    ),
                );
            }
            if as_html > 0 {
                add(
                    Kind::FileIsHtml,
                    format!(
                        "got HTML with a 200 in {} for {resource}: a challenge or a catch-all, perhaps",
                        count(as_html, "request")
                    ),
                );
            }
        }
        let requests = count(counts.statuses.total(), "request");
        if crawlers[nth].purpose == Purpose::ControlToken {
            add(
                Kind::ControlToken,
                format!(
                    "is a name for robots.txt alone, which {operator} never sends; somebody borrowed it for {requests}"
                ),
            );
        } else if !read_robots(counts) {
            let sibling = tally.crawlers.iter().find(|&(&other, counts)| {
                crawlers[other].operator == *operator && read_robots(counts)
            });
            let shared =
                sibling.map(|(&other, _)| format!("{operator}'s {} did", &*crawlers[other].token));
            let excuse = crawlers[nth]
                .obeys
                .reservation()
                .map(str::to_owned)
                .or(shared)
                .map(|excuse| format!("; {excuse}"));
            add(
                Kind::NoRobotsFetch,
                format!(
                    "made {requests} and never fetched robots.txt{}",
                    excuse.unwrap_or_default()
                ),
            );
        }
    }
    notices.sort_by_key(|notice| notice.kind);
    notices
}

pub(crate) fn scope_of(policy: &Policy, doubts: &Doubts) -> String {
    match policy.judged_from() {
        Some(from) => format!(
            "Requests are judged from {from}, since crawlers may keep the old file for a day. That leaves out {} of crawlers.",
            count(doubts.before_policy, "earlier request")
        ),
        None => "The whole log is judged by today's file, which may not be the one that crawlers saw; --policy-since says when it was published.".to_owned(),
    }
}

pub(crate) fn warnings(reading: &Reading<'_>, traffic: &Traffic) -> Vec<String> {
    [of_sources(reading), of_scope(reading), of_identity(reading, traffic)].concat()
}

fn of_sources(reading: &Reading<'_>) -> Vec<String> {
    let mut warnings = Vec::new();
    let mut blind = std::collections::BTreeMap::<Format, Vec<&str>>::new();
    for source in &reading.sources {
        match (&source.error, source.format) {
            (Some(error), _) => warnings.push(error.clone()),
            (None, None) if source.lines > 0 => warnings.push(source.not_a_log()),
            _ => {}
        }
        if let Some(format) = source.format.filter(|_| !source.has_user_agents) {
            blind.entry(format).or_default().push(&source.file);
        }
    }
    warnings.extend(blind.into_iter().map(|(format, files)| {
        format!(
            "{}: this log cannot show crawlers, since it has no user agent; {}",
            join_some(&files, 3),
            format.remedy()
        )
    }));
    let is_guessed = |source: &crate::report::Source| {
        source.format == Some(Format::Haproxy) && source.has_user_agents
    };
    if reading.settings.captures.is_empty() && reading.sources.iter().any(is_guessed) {
        warnings.push("HAProxy does not name the headers that it captures, so they were told by their shapes; --captures states their order".to_owned());
    }
    if reading.doubts.cut_agents > 0 {
        warnings.push(format!(
            "the user agent of {} looks cut off, which can hide a crawler's token; raise `len` to 256 in HAProxy's capture",
            count(reading.doubts.cut_agents, "request")
        ));
    }
    let whole = &reading.tallies[0];
    let pages = whole.landings.values().map(|(_, pages)| pages);
    if !whole
        .crawlers
        .values()
        .map(|counts| &counts.paths)
        .chain(pages)
        .all(crate::top::Top::is_exact)
    {
        warnings.push("there were too many distinct paths to keep, so the counts of top paths may be too low; all others are exact".to_owned());
    }
    warnings
}

fn of_scope(reading: &Reading<'_>) -> Vec<String> {
    let (Reading { settings, doubts, .. }, mut warnings) = (reading, Vec::new());
    if doubts.without_host > 0 && (settings.by_host || !settings.hosts.is_empty()) {
        let fate = if settings.hosts.is_empty() { "" } else { ", and --host left them out" };
        warnings.push(format!(
            "no host was logged for {}{fate}; log the host, as Apache's vhost_combined does",
            count(doubts.without_host, "request")
        ));
    }
    match settings.policy.as_ref().map(|policy| &policy.host) {
        Some(Some(host)) if doubts.for_other_hosts > 0 => warnings.push(format!(
            "the robots.txt of {host} was not applied to {} for other hosts; a saved copy is applied to all",
            count(doubts.for_other_hosts, "request")
        )),
        Some(None) if reading.hosts.len() > 1 => {
            warnings.push(format!("one robots.txt was applied to {}; --host names the one that it is for", count(reading.hosts.len(), "host")));
        }
        _ => {}
    }
    warnings
}

fn of_identity(reading: &Reading<'_>, traffic: &Traffic) -> Vec<String> {
    const REAL_IP: &str =
        "behind a proxy or a CDN, log the client's address and name it with --real-ip";
    let (Reading { settings, doubts, .. }, mut warnings) = (reading, Vec::new());
    let accused = || traffic.crawlers.iter().filter(|row| row.spoofed > 0);
    if doubts.from_inside > 0 {
        warnings.push(format!(
            "{} came from a private address and cannot be checked; {REAL_IP}",
            count(doubts.from_inside, "request")
        ));
    } else if accused().next().is_some() && traffic.crawlers.iter().all(|row| row.verified == 0) {
        warnings.push(format!(
            "no request at all was verified, so the logged addresses may be a proxy's; {REAL_IP}"
        ));
    }
    if doubts.unanswered > 0 {
        warnings.push(format!("DNS gave no answer for {}, or there were too many addresses to ask about; they are not checked", count(doubts.unanswered, "request")));
    }
    let Some(ranges) = &settings.ranges else { return warnings };
    let is_stale = |row: &&crate::CrawlerRow| {
        let nth = reading.crawlers.iter().position(|crawler| *crawler.token == row.token);
        let dated = nth.and_then(|nth| ranges.of(nth)?.dated);
        dated
            .zip(row.last_seen)
            .is_some_and(|(dated, seen)| seen.duration_since(dated).abs() > RANGES_LIFE)
    };
    let stale = Vec::from_iter(accused().filter(is_stale).map(|row| &row.token));
    if !stale.is_empty() {
        warnings.push(format!(
            "the ranges of {} are dated over 30 days from the log, so true requests may count as spoofed; `gatepost crawlers update` fetches today's",
            join_some(&stale, 5)
        ));
    }
    if !ranges.unused.is_empty() {
        warnings.push(format!(
            "no known crawler has the ranges in {}; a file is named for a token, like gptbot.json",
            join_some(&ranges.unused, 3)
        ));
    }
    warnings
}
