//! Reports a bot wall or a refusal in the place of either file.

use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    name: "challenge",
    severity: Error,
    summary: "a bot wall answers for robots.txt or llms.txt",
    explanation: r"
Both files exist for automated clients, which cannot pass a challenge page. A crawler that gets one
for robots.txt may take the site to be open or closed, depending on its parser and the status.

Exempt both paths from bot management. A plain refusal (401, 402, 403, 451, or a 429 for llms.txt)
is a warning; for robots.txt, RFC 9309 then allows everything.
",
    check,
};

fn check(evidence: &Evidence<'_>, findings: &mut Findings) {
    let is_blocked = |it: &&FetchedFile| it.verdict.state == State::Blocked && !it.is_missing();
    for file in evidence.files().filter(is_blocked) {
        let (kind, answer) = (file.kind(), file.answer());
        let (severity, message) = match (kind, file.verdict.reason) {
            (_, Reason::Challenge) => {
                let vendor = file.verdict.kind.filter(|&vendor| vendor != "other-wall");
                let vendor = vendor.map(|vendor| format!(" ({vendor})")).unwrap_or_default();
                let served = if evidence.site.is_live { answer + " with" } else { "holds".into() };
                (Error, format!("{kind} {served} a bot wall{vendor} instead of the file"))
            }
            (FileKind::Robots, Reason::RateLimited) => continue,
            (FileKind::Robots, _) => {
                (Warning, format!("robots.txt {answer}, which crawlers read as \"no rules\""))
            }
            _ => (Warning, format!("llms.txt {answer}, so agents cannot read it")),
        };
        findings
            .in_file(file, &message)
            .severity(severity)
            .topic(kind.file_name())
            .help(format!("exempt /{kind} from bot management, rate limits and sign-in"));
    }
}
