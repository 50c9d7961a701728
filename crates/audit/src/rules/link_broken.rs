use gatepost_llms::LinkForm;

use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    name: "link-broken",
    severity: Severity::Error,
    summary: "a link in llms.txt is dead",
    explanation: r"
Every link is checked. On the site itself, any answer that gives an agent no page is a fault. On
another site only a sure sign counts: 404 or 410, a name that does not exist, a refused connection
or an invalid certificate; the rest is `link-unconfirmed`.

Where another form of the URL works, such as `/docs/x.md` for `/docs/x/index.md`, the help names it.
A bare URL is often an API's address and not a page, so a dead one is a warning.
",
    check,
};

fn check(evidence: &Evidence<'_>, findings: &mut Findings) {
    for llms in evidence.present_llms() {
        for (link, target) in llms.links() {
            let why = match target {
                Err(error) => format!("`{}` is not a valid URL: {error}", shorten(&link.url, 200)),
                Ok(_) if link.url.is_empty() => "this link has no URL".to_owned(),
                Ok(_) => continue,
            };
            findings
                .at_line(&llms.file, link.line, why)
                .topic("invalid")
                .help(MEND_OR_REMOVE)
                .about(&link.url);
        }
    }
    for linked in evidence.links() {
        if let Outcome::Broken(why) = &linked.visit.outcome {
            findings
                .at_link(&linked, format!("{} {why}", linked.shown))
                .severity(if linked.link.form == LinkForm::Bare {
                    Severity::Warning
                } else {
                    Severity::Error
                })
                .help(help_for_dead(evidence, &linked));
        }
    }
}

const MEND_OR_REMOVE: &str = "mend the link, or remove it";

pub(super) fn help_for_dead(evidence: &Evidence<'_>, linked: &Linked<'_>) -> String {
    linked.visit.alternative.as_ref().map_or(MEND_OR_REMOVE.to_owned(), |working| {
        format!("{} works; link to that", evidence.site.show(working))
    })
}
