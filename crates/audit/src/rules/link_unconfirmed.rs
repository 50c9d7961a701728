//! Reports links of which the response does not show whether they work.

use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    name: "link-unconfirmed",
    severity: Note,
    summary: "a link could not be checked, because another site refused us",
    explanation: r#"
Another site's bot wall, rate limit, outage or robots.txt says nothing about whether the page is
there, and must not fail your build. The same goes for an address that the guard refuses, an
endpoint that does not take GET, another site's empty page, and a long page whose title says "not found".
Open the link yourself if it matters.
"#,
    check,
};

fn check(evidence: &Evidence<'_>, findings: &mut Findings) {
    for link in evidence.links().filter(|link| !super::link_broken::is_leak(evidence, link)) {
        if let UrlStatus::Unconfirmed(why) = &link.check.status {
            findings
                .at_link(&link, &format!("could not confirm {}: it {why}", link.shown))
                .help("open it in a browser to be sure");
        }
    }
}
