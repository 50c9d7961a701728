//! Reports cache headers that keep an old file in use for too long.

use std::time::Duration;

use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    name: "cache-lifetime",
    severity: Warning,
    summary: "a file may be cached for more than a day",
    explanation: r"
RFC 9309 expects crawlers to see a change to robots.txt within 24 hours. A longer `max-age`,
`s-maxage` or `Expires` lets caches, and Google, keep old rules for longer. An old llms.txt sends
agents to pages that have moved.

    Cache-Control: max-age=3600, stale-while-revalidate=600, stale-if-error=86400
",
    check,
};

const DAY: Duration = Duration::from_secs(86_400);

fn check(evidence: &Evidence<'_>, findings: &mut Findings) {
    for (file, _) in evidence.served_files() {
        let headers = file.exchange().cache_headers();
        if headers.forbids_reuse() {
            continue;
        }
        // `max-age` overrides `Expires`.
        let in_clients = (headers.seconds("max-age").map(|age| (age, "max-age")))
            .or_else(|| headers.expires_in().map(|age| (age, "Expires")));
        let longest = in_clients.max(headers.seconds("s-maxage").map(|age| (age, "s-maxage")));
        if let Some((lifetime, source)) = longest.filter(|(lifetime, _)| *lifetime > DAY) {
            let hours = lifetime.as_secs().div_ceil(3600) as usize;
            let span = if hours < 72 { count(hours, "hour") } else { count(hours / 24, "day") };
            findings
                .in_file(file, &format!("{source} lets {} be cached for {span}", file.kind()))
                .help("keep it to a day at most, as with `Cache-Control: max-age=3600`");
        }
    }
}
