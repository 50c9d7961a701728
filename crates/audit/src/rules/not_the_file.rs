//! Reports a 2xx response that holds something other than the file.

use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    name: "not-the-file",
    severity: Error,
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
            (_, Reason::NotFound) => continue,
            (FileKind::Robots, Reason::Empty | Reason::CommentsOnly) => continue,
            (FileKind::Robots, Reason::OtherFile) => "an llms.txt",
            (FileKind::Llms, Reason::OtherFile) => "a robots.txt",
            (_, reason) => reason.describe(),
        };
        let status = exchange.status().filter(|_| evidence.site.is_live);
        let moved = exchange.hops.first().map(|_| format!(" at {}", exchange.final_url()));
        let moved = moved.unwrap_or_default();
        let message = match status {
            Some(status) => format!("{kind} answers {status}{moved}, but the body is {what}"),
            None => format!("this is {what}, not a usable {kind}"),
        };
        let help = match (kind, file.verdict.reason) {
            (FileKind::Llms, Reason::OtherFile) => {
                "access rules belong in robots.txt; llms.txt is a title and lists of links"
            }
            (FileKind::Llms, Reason::Empty) => "give it at least a title, or remove it",
            _ if status.is_some() => {
                &format!("serve the real {kind} ahead of any catch-all route, or answer 404")
            }
            _ => &format!("replace it with the real {kind} as plain text, or remove it"),
        };
        let first_line = file.lines().find(|(_, line)| !line.trim().is_empty());
        let finding = match first_line.filter(|_| file.verdict.reason != Reason::Binary) {
            Some((line, _)) => findings.at_line(file, line, &message),
            None => findings.in_file(file, &message),
        };
        finding.topic(kind.file_name()).help(help);
    }
}
