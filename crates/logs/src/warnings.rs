//! What the reader must know of the input before trusting the report.

use gatepost_text::{count, join_some};
use jiff::SignedDuration;

use crate::format::Format;
use crate::{Reading, Traffic};

/// Operators add addresses often enough that an older list accuses them wrongly.
const RANGES_LIFE: SignedDuration = SignedDuration::from_hours(30 * 24);

pub(crate) fn warnings(reading: &Reading<'_>, traffic: &Traffic) -> Vec<String> {
    [
        of_sources(reading),
        of_gaps(reading, traffic),
        of_scope(reading),
        of_identity(reading, traffic),
    ]
    .concat()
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

/// A zero that the log could not have made anything else.
fn of_gaps(reading: &Reading<'_>, traffic: &Traffic) -> Vec<String> {
    let (Reading { settings, doubts, sources, .. }, mut warnings) = (reading, Vec::new());
    let parsed: usize = sources.iter().map(|source| source.lines - source.unparsed).sum();
    if doubts.without_agent > parsed / 2 && sources.iter().all(|source| source.has_user_agents) {
        warnings.push(format!(
            "no user agent was logged for {}, so crawlers among them are not counted",
            count(doubts.without_agent, "request")
        ));
    }
    if doubts.without_path > parsed / 2 {
        warnings.push(format!("no path was logged for {}, so their fetches and violations are unknown; log the whole URI, which for Cloudflare is ClientRequestURI", count(doubts.without_path, "request")));
    }
    if parsed > 0 && traffic.requests == 0 {
        warnings
            .push(format!("--since, --until or --host left out all {}", count(parsed, "request")));
    }
    warnings.extend(
        settings
            .policy
            .iter()
            .filter_map(|policy| Some(format!("{}: {}", policy.source, policy.caveat.as_ref()?))),
    );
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
            "{} came from a private address or a trusted proxy, and cannot be checked; {REAL_IP}",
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
