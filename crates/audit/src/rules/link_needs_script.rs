//! Reports links to pages that are empty until a script runs.

use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    name: "link-needs-script",
    severity: Warning,
    summary: "a linked page has no content until a script runs",
    explanation: r#"
The page is a shell, such as an empty `<div id="root">` or the word "Loading". Most agents run no
scripts, so they get nothing from it. On another site this is a note.
"#,
    check,
};

fn check(evidence: &Evidence<'_>, findings: &mut Findings) {
    for link in evidence.links().filter(|link| link.check.is_working() && link.check.needs_script) {
        let finding =
            findings.at_link(&link, &format!("{} has no content until a script runs", link.shown));
        match &link.check.suggested_url {
            Some(twin) => {
                finding.help(format!("link to {}", evidence.site.show(twin))).fix_link(&link, twin)
            }
            None if evidence.site.owns(&link.check.final_url) => finding
                .help("render the page on the server, or publish a Markdown copy and link to that"),
            None => finding
                .severity(Note)
                .help("link to a page that agents can read, if that site has one"),
        };
    }
}
