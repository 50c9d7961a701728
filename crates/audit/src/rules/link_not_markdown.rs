//! Reports links to HTML, where Markdown would cost an agent fewer tokens.

use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    name: "link-not-markdown",
    severity: Warning,
    summary: "a link leads to HTML",
    explanation: r#"
Links should lead to Markdown, which costs an agent a fraction of the tokens. If the page has a
Markdown twin, announced by `rel="alternate"` or found at `page.html.md` or `page.md`, this is a
warning and the help names it. So is a `.md` URL of the site that serves HTML. Otherwise it is a note.

Links to plain text and other formats are fine, and so is HTML whose twin the file lists too,
and a page that answers `Accept: text/markdown` with Markdown and `Vary: Accept`.
"#,
    check,
};

fn check(evidence: &Evidence<'_>, findings: &mut Findings) {
    let listed: HashSet<Url> = evidence.links().map(|link| link.url).collect();
    let is_page = |it: &UrlCheck| it.is_working() && it.is_html() && it.card_problems.is_empty();
    let pages = evidence.links().filter(|link| is_page(link.check) && !link.check.needs_script);
    for link in
        pages.filter(|link| !evidence.negotiation.gives_markdown(link.check, &evidence.site))
    {
        let message = format!("{} is HTML", link.shown);
        let is_named_as_text = [".md", ".txt"].iter().any(|end| link.url.path().ends_with(end));
        match &link.check.suggested_url {
            Some(twin) if listed.contains(twin) => continue,
            Some(twin) => findings
                .at_link(&link, &format!("{message}, and has a Markdown twin"))
                .help(format!("link to {}", evidence.site.show(twin)))
                .fix_link(&link, twin),
            None if evidence.site.owns(&link.url) && is_named_as_text => findings
                .at_link(&link, &format!("{message}, though its name says otherwise"))
                .topic("misnamed")
                .help("serve the Markdown itself at this URL"),
            None if evidence.site.owns(&link.check.final_url) => {
                findings.at_link(&link, &message).severity(Note).help(
                    "publish a Markdown copy at the same URL with `.md` appended, and link to that",
                )
            }
            None => findings
                .at_link(&link, &message)
                .severity(Note)
                .topic("external")
                .help("link to a Markdown copy if that site has one"),
        };
    }
}
