use gatepost_evidence::{FileKind, Reason, State};

use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    name: "not-the-file",
    severity: Severity::Error,
    summary: "the answer is a 2xx, but not the file",
    explanation: r"
Many sites answer every unknown path with status 200: the home page, an app's shell, an error text,
or one of those converted to Markdown. A crawler that gets this for robots.txt finds no rules and
takes everything. An agent that gets it for llms.txt reads it as the site's guide.

gatepost judges by the body and never by the Content-Type. When an llms.txt looks present it also
asks for a made-up name beside it; the same answer there shows a catch-all.
",
    check,
};

fn check(evidence: &Evidence<'_>, findings: &mut Findings) {
    for file in evidence.files().filter(|file| file.verdict.state == State::Absent) {
        let (kind, exchange) = (file.kind(), file.exchange());
        let what = match (kind, file.verdict.reason) {
            (_, Reason::NotFound) | (FileKind::Robots, Reason::Empty | Reason::CommentsOnly) => {
                continue;
            }
            (FileKind::Robots, Reason::OtherFile) => "an llms.txt",
            (FileKind::Llms, Reason::OtherFile) => "a robots.txt",
            (_, reason) => reason.describe(),
        };
        let (message, help) = match exchange.status().filter(|_| evidence.site.is_live) {
            Some(status) => {
                let moved = if exchange.hops.is_empty() {
                    String::new()
                } else {
                    format!(" at {}", exchange.final_url())
                };
                (
                    format!("{kind} answers {status}{moved}, but the body is {what}"),
                    format!("serve the real {kind} ahead of any catch-all route, or answer 404"),
                )
            }
            None => (
                format!("this is {what}, not a usable {kind}"),
                format!("replace it with the real {kind} as plain text, or remove it"),
            ),
        };
        let help = match (kind, file.verdict.reason) {
            (FileKind::Llms, Reason::OtherFile) => {
                "access rules belong in robots.txt; llms.txt is a title and lists of links"
                    .to_owned()
            }
            (FileKind::Llms, Reason::Empty) => "give it at least a title, or remove it".to_owned(),
            _ => help,
        };
        let first_line = file
            .lines()
            .find(|(_, line)| !line.trim().is_empty())
            .filter(|_| file.verdict.reason != Reason::Binary);
        match first_line {
            Some((line, _)) => findings.at_line(file, line, message),
            None => findings.in_file(file, message),
        }
        .topic(kind.file_name())
        .help(help);
    }
}
