//! Reports a failing robots.txt, which makes compliant crawlers avoid the whole site.

use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    name: "robots-unreachable",
    severity: Error,
    summary: "robots.txt answers 5xx or 429, or times out",
    explanation: r"
RFC 9309 tells a crawler that cannot reach robots.txt to assume that everything is disallowed, and
Google reads a 429 the same way. One broken backend can so stop every compliant crawler, with no
other sign.

Serve the file from a cache or from the edge. If the site has no rules, answer 404.
",
    check,
};

fn check(evidence: &Evidence<'_>, findings: &mut Findings) {
    let Some(robots) = evidence.robots.as_ref().filter(|it| it.is_policy_known()) else { return };
    if robots.policy.is_unreachable() {
        findings
            .in_file(&robots.file, &format!("robots.txt {}, so compliant crawlers stop crawling the whole site", robots.file.answer()))
            .help("make it answer 200, or 404 if there are no rules; `stale-if-error` at the edge rides out an outage");
    }
}
