use gatepost_evidence::Reason;

use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    name: "robots-missing",
    severity: Severity::Note,
    summary: "there is no robots.txt, or it says nothing",
    explanation: r"
With no robots.txt, or one that is empty or holds only comments, every crawler may fetch
everything. That is legal, and may be what you want.

Crawlers read the file only at the root of a host. One in a folder that is published under a path
has no effect.
",
    check,
};

fn check(evidence: &Evidence<'_>, findings: &mut Findings) {
    let Some(file) = evidence.robots.as_ref().map(|robots| &robots.file) else { return };
    let what = match file.verdict.reason {
        Reason::Ok | Reason::NotFound if evidence.site.base.path() != "/" => {
            findings
                .in_file(
                    file,
                    format!(
                        "crawlers do not look for robots.txt under {}",
                        evidence.site.base.path()
                    ),
                )
                .help(format!(
                    "they read only {}; check the live site to see that file",
                    file.kind().at_root_of(&evidence.site.base)
                ));
            return;
        }
        _ if file.is_missing() => "there is no robots.txt",
        Reason::Empty => "robots.txt is empty",
        Reason::CommentsOnly => "robots.txt holds only comments",
        Reason::Status => &format!("robots.txt {}", file.answer()),
        _ => return,
    };
    if evidence.robots.as_ref().is_some_and(|robots| !robots.policy.is_unreachable()) {
        findings
            .in_file(file, format!("{what}, so every crawler may fetch everything"))
            .help("if that is not what you want, publish `User-agent:` groups with `Disallow:` rules at /robots.txt");
    }
}
