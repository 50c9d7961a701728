//! Reports directives that lie beyond the size that crawlers read.

use gatepost_evidence::BodyEnd;
use gatepost_robots::{Options, Robots};

use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    name: "robots-too-large",
    severity: Error,
    summary: "robots.txt has rules past 500 KiB",
    explanation: r"
Crawlers need read only the first 500 KiB (512,000 bytes), and Google ignores the rest. What the
later rules close is open. Comments past the limit do no harm, and are not reported.

Replace long lists of pages with a directory or a wildcard, and drop rules for pages that are gone.
",
    check,
};

fn check(evidence: &Evidence<'_>, findings: &mut Findings) {
    let Some(RobotsFile { file, policy }) = evidence.present_robots() else { return };
    let Some(response) = file.exchange().success().filter(|_| policy.is_truncated()) else {
        return;
    };
    let whole = Robots::parse_with(&response.body, Options::new().max_bytes(usize::MAX));
    let mut ignored =
        whole.lines().skip(policy.lines().count()).filter(|line| line.field.is_some());
    if let Some(first) = ignored.next() {
        let at_least = if response.end == BodyEnd::Capped { "at least " } else { "" };
        let missed = format!("{at_least}{}", count(1 + ignored.count(), "line"));
        let message = format!("crawlers stop reading at 500 KiB, and miss {missed} from here on");
        findings
            .at_line(file, first.number, &message)
            .help("shorten the file: close directories or use `*` instead of listing pages");
    }
}
