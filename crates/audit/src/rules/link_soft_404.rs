//! Reports links whose response has a 2xx status and is not the page.

use super::link_broken::help_for_dead;
use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    name: "link-soft-404",
    severity: Error,
    summary: "a link answers 200, but the page is not there",
    explanation: r#"
The status says that all is well, so an agent takes the answer for the page. gatepost reports a short
page whose title says "not found", a deep link that redirects to the home page or an error page, and
an answer that is the same as the site gives for a made-up name.

An app that draws its pages with scripts gives every URL the same shell. An agent runs no scripts,
so for it those pages are not there either.
"#,
    check,
};

fn check(evidence: &Evidence<'_>, findings: &mut Findings) {
    for link in evidence.links() {
        if let UrlStatus::SoftNotFound(why) = &link.check.status {
            let finding = findings.at_link(&link, &format!("{} {why}", link.shown));
            finding.help(help_for_dead(evidence, &link));
            if let Some(working) = &link.check.suggested_url {
                finding.fix_link(&link, working);
            }
        }
    }
}
