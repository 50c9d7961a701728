//! Reports links that only reach their page through redirects.

use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    name: "link-redirects",
    severity: Warning,
    summary: "a link redirects",
    explanation: r"
Each redirect is a wasted request, and some tools, the reference one among them, follow none.

For a permanent redirect (301, 308) the help gives the URL to write instead. A temporary one (302,
303, 307) may lead elsewhere tomorrow, so it gets no replacement, and is a note.
",
    check,
};

fn check(evidence: &Evidence<'_>, findings: &mut Findings) {
    for link in evidence.links().filter(|link| link.check.is_working()) {
        let hops = &link.check.hops;
        let Some(end) = hops.last().and_then(|hop| hop.target.as_ref()) else { continue };
        let statuses: Vec<String> = hops.iter().map(|hop| hop.status.to_string()).collect();
        let (number, statuses) = (count(hops.len(), "hop"), statuses.join(", "));
        let message = format!("{} takes {number} ({statuses}) to reach {end}", link.shown);
        let finding = findings.at_link(&link, &message);
        match hops.iter().take_while(|hop| hop.is_permanent()).last().and_then(|hop| hop.target.clone()) {
            Some(mut settled) => {
                settled.set_fragment(link.written.url.split_once('#').map(|(_, fragment)| fragment));
                finding.help(format!("link to {settled}")).fix_link(&link, &settled)
            }
            None => finding.severity(Note).help("the redirect is temporary, so the link may stay; make it permanent if the page has moved"),
        };
    }
}
