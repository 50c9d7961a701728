//! Warns of gaps in the input that could make the report misleading.

use std::collections::BTreeMap;

use gatepost_text::{count, join_some};
use jiff::SignedDuration;

use crate::format::LogFormat;
use crate::report::LogFile;
use crate::{CrawlerRow, LogAnalyser, RobotsPolicy, Traffic};

/// Operators change addresses so often that a list from another month marks genuine requests as spoofed.
const MAX_RANGES_AGE: SignedDuration = SignedDuration::from_hours(30 * 24);

pub(crate) fn warnings(analyser: &LogAnalyser<'_>, traffic: &Traffic) -> Vec<String> {
    let mut warnings = Vec::from_iter(analyser.files.iter().filter_map(LogFile::problem));
    let warn = &mut |warning| warnings.push(warning);
    warn_of_formats(analyser, warn);
    warn_of_missing_fields(analyser, traffic, warn);
    warn_of_scope(analyser, warn);
    warn_of_identity(analyser, traffic, warn);
    warnings
}

fn warn_of_formats(analyser: &LogAnalyser<'_>, warn: &mut impl FnMut(String)) {
    let LogAnalyser { settings, caveats, files, .. } = analyser;
    let mut without_agents = BTreeMap::<LogFormat, Vec<&str>>::new();
    for file in files.iter().filter(|file| !file.has_user_agents) {
        if let Some(format) = file.format {
            without_agents.entry(format).or_default().push(&file.file);
        }
    }
    for (format, files) in without_agents {
        let (files, remedy) = (join_some(&files, 3), format.user_agent_remedy());
        warn(format!(
            "{files}: this log cannot show crawlers, since it has no user agent; {remedy}"
        ));
    }
    if settings.log_format.is_some()
        && caveats.in_custom_format == 0
        && files.iter().any(|it| it.lines > 0)
    {
        warn(
            "no line fits --log-format, so the lines were read in the formats that gatepost knows"
                .to_owned(),
        );
    }
    if caveats.repeats > 0 {
        let lines = count(caveats.repeats, "line");
        warn(format!(
            "left out {lines} with the requestId of an earlier one, since Vercel logs a request once for each step"
        ));
    }
    let has_captures = |it: &LogFile| it.format == Some(LogFormat::Haproxy) && it.has_user_agents;
    if settings.captures.is_empty() && files.iter().any(has_captures) {
        warn("HAProxy does not name the headers that it captures, so they were guessed from their values; --captures states their order".to_owned());
    }
    if caveats.truncated_agents > 0 {
        let requests = count(caveats.truncated_agents, "request");
        warn(format!(
            "the user agent of {requests} looks cut off, which can hide a crawler's token; raise `len` to 256 in HAProxy's capture"
        ));
    }
    // The first counts are those of all hosts together.
    let total = &analyser.counts[0];
    let paths = total.crawlers.values().map(|counts| &counts.paths);
    if paths.chain(total.landings.values().map(|it| &it.pages)).any(|top| top.has_evicted) {
        warn("there were too many distinct paths to keep, so the counts of top paths may be too low; all others are exact".to_owned());
    }
}

/// Warns where a count of zero comes from the log's fields or from a filter, and not from the traffic.
fn warn_of_missing_fields(
    analyser: &LogAnalyser<'_>,
    traffic: &Traffic,
    warn: &mut impl FnMut(String),
) {
    let LogAnalyser { caveats, files, .. } = analyser;
    let parsed: usize = files.iter().map(|file| file.lines - file.unparsed).sum();
    if caveats.without_agent > parsed / 2 && files.iter().all(|file| file.has_user_agents) {
        let requests = count(caveats.without_agent, "request");
        warn(format!(
            "no user agent was logged for {requests}, so crawlers among them are not counted"
        ));
    }
    let pathless_format = files.iter().filter(|file| !file.has_paths).find_map(|file| file.format);
    if pathless_format.is_some() || caveats.without_path > parsed / 2 {
        let requests = count(caveats.without_path, "request");
        let remedy = pathless_format.unwrap_or(LogFormat::Json).path_remedy();
        warn(format!(
            "no path was logged for {requests}, so their fetches and violations are unknown; {remedy}"
        ));
    }
    if parsed > 0 && traffic.requests == 0 {
        warn(format!("--since, --until or --host left out all {}", count(parsed, "request")));
    }
}

fn warn_of_scope(analyser: &LogAnalyser<'_>, warn: &mut impl FnMut(String)) {
    let LogAnalyser { settings, caveats, hosts, .. } = analyser;
    let policy = settings.policy.as_ref();
    if let Some(RobotsPolicy { source, caveat: Some(caveat), .. }) = policy {
        warn(format!("{source}: {caveat}"));
    }
    if caveats.without_host > 0 && (settings.by_host || !settings.hosts.is_empty()) {
        let requests = count(caveats.without_host, "request");
        let effect = if settings.hosts.is_empty() { "" } else { ", and --host left them out" };
        warn(format!(
            "no host was logged for {requests}{effect}; log the host, as Apache's vhost_combined does"
        ));
    }
    match policy.map(|policy| &policy.host) {
        Some(Some(host)) if caveats.for_other_hosts > 0 => warn(format!(
            "the robots.txt of {host} was not applied to {} for other hosts; give a local file to apply it to every host",
            count(caveats.for_other_hosts, "request")
        )),
        Some(None) if hosts.len() > 1 => warn(format!(
            "one robots.txt was applied to {}; use --host to choose the host that it belongs to",
            count(hosts.len(), "host")
        )),
        _ => {}
    }
}

fn warn_of_identity(analyser: &LogAnalyser<'_>, traffic: &Traffic, warn: &mut impl FnMut(String)) {
    let remedy = "behind a proxy or a CDN, log the client's address and name it with --real-ip";
    let spoofed = || traffic.crawlers.iter().filter(|row| row.spoofed > 0);
    if analyser.caveats.from_proxy > 0 {
        let requests = count(analyser.caveats.from_proxy, "request");
        warn(format!(
            "{requests} came from a private address or a trusted proxy, and cannot be checked; {remedy}"
        ));
    } else if spoofed().next().is_some() && traffic.crawlers.iter().all(|row| row.verified == 0) {
        warn(format!(
            "no request at all was verified, so the logged addresses may be a proxy's; {remedy}"
        ));
    }
    if analyser.caveats.without_dns_answer > 0 {
        let requests = count(analyser.caveats.without_dns_answer, "request");
        warn(format!(
            "DNS gave no answer for {requests}, or there were too many addresses to ask about; they are not checked"
        ));
    }
    let Some(ranges) = &analyser.settings.ranges else { return };
    let age = |row: &CrawlerRow| {
        let index = analyser.crawlers.iter().position(|crawler| *crawler.token == row.token)?;
        Some(row.last_seen?.duration_since(ranges.of(index)?.dated?).abs())
    };
    let stale = spoofed().filter(|row| age(row) > Some(MAX_RANGES_AGE)).map(|row| &row.token);
    let stale = join_some(&Vec::from_iter(stale), 5);
    if !stale.is_empty() {
        warn(format!(
            "the ranges of {stale} are over 30 days older or newer than the log, so genuine requests may count as spoofed; `gatepost crawlers update` fetches today's"
        ));
    }
    if !ranges.unused.is_empty() {
        let unused = join_some(&ranges.unused, 3);
        warn(format!(
            "no known crawler has the ranges in {unused}; name each file after its crawler's token, like gptbot.json"
        ));
    }
}
