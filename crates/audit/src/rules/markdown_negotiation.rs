//! Reports a server that answers `Accept: text/markdown` in a way that misleads caches or agents.

use super::prelude::*;
use crate::negotiation::Negotiated;

pub(crate) static RULE: Rule = Rule {
    name: "markdown-negotiation",
    severity: Warning,
    summary: "Markdown by `Accept` comes without `Vary`, or turns an error into a 200",
    explanation: r"
A page that gives Markdown to `Accept: text/markdown` must send `Vary: Accept`. Without it, a cache
gives the Markdown to browsers, or the HTML to agents.

A URL that is a 404 must also be one for Markdown, or an agent takes the error's text for the page.
A server that does not negotiate at all is fine.
",
    check,
};

fn check(evidence: &Evidence<'_>, findings: &mut Findings) {
    for (page, _) in
        evidence.negotiation.pages.iter().filter(|(_, it)| **it == Negotiated::MarkdownWithoutVary)
    {
        findings
            .at_url(
                page.as_str(),
                &format!("{page} gives Markdown by `Accept`, but without `Vary: Accept`"),
            )
            .topic("vary")
            .help("send `Vary: Accept` with both the Markdown and the HTML")
            .about(page.as_str());
    }
    if let Some((url, status)) = &evidence.negotiation.masked_error {
        let site = evidence.site.base.as_str();
        findings
            .at_url(
                site,
                &format!(
                    "the made-up URL {url} answers {status}, but 200 to `Accept: text/markdown`"
                ),
            )
            .topic("status")
            .help("keep a page's status when you give it as Markdown")
            .about(site);
    }
}
