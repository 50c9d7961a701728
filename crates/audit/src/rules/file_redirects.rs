//! Reports redirects of either file that a crawler would not follow to the end.

use gatepost_evidence::Cause;
use gatepost_robots::MAX_REDIRECTS;

use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    name: "file-redirects",
    severity: Error,
    summary: "robots.txt or llms.txt needs more than five redirects, or one of them fails",
    explanation: r"
RFC 9309 asks crawlers to follow five redirects. After that they may act as if there were no
robots.txt, as Google does, and fetch everything. A redirect that loops, or leads to a host that
does not answer, hides the file as well.

This is a note where gatepost itself stopped at another host, because of `--no-external` or that
host's robots.txt.
",
    check,
};

fn check(evidence: &Evidence<'_>, findings: &mut Findings) {
    for file in evidence.files() {
        let (kind, exchange) = (file.kind(), file.exchange());
        let direct = format!("serve {kind} at its own URL, or redirect straight to where it is");
        match &exchange.failure {
            Some(failure) if exchange.failed_on_a_hop() => {
                let is_ours = failure.cause.is_our_choice();
                let help = if is_ours || failure.cause == Cause::Guard { "what crawlers find there was not checked" } else { &direct };
                findings
                    .in_file(file, &format!("a redirect of {kind} {} be followed: {failure}", if is_ours { "may not" } else { "cannot" }))
                    .severity(if is_ours { Note } else { Error })
                    .help(help)
            }
            _ if exchange.hops.len() > MAX_REDIRECTS => findings
                .in_file(file, &format!("{kind} takes {} redirects to reach {}, and crawlers may give up after five", exchange.hops.len(), exchange.final_url()))
                .help(direct),
            _ => continue,
        }
        .topic(kind.file_name());
    }
}
