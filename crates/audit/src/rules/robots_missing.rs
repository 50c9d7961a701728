//! Reports a site for which crawlers find no rules at all.

use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    name: "robots-missing",
    severity: Note,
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
    let Some(RobotsFile { file, policy }) = &evidence.robots else { return };
    let base = &evidence.site.base;
    let what = match file.verdict.reason {
        Reason::Ok | Reason::NotFound if base.path() != "/" => {
            let (path, root) = (base.path(), file.kind().at_root_of(base));
            findings
                .in_file(file, &format!("crawlers do not look for robots.txt under {path}"))
                .help(format!("they read only {root}; check the live site to see that file"));
            return;
        }
        _ if file.is_missing() => "there is no robots.txt",
        Reason::Empty => "robots.txt is empty",
        Reason::CommentsOnly => "robots.txt holds only comments",
        Reason::Status => &format!("robots.txt {}", file.answer()),
        _ => return,
    };
    if !policy.is_unreachable() {
        findings
            .in_file(file, &format!("{what}, so every crawler may fetch everything"))
            .help("if that is not what you want, publish `User-agent:` groups with `Disallow:` rules at /robots.txt");
    }
}
