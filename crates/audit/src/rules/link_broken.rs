//! Reports links that are malformed, or certainly lead to no page.

use gatepost_llms::LinkForm;

use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    name: "link-broken",
    severity: Error,
    summary: "a link in llms.txt is dead",
    explanation: r"
Every link is checked, also in the indexes that llms.txt links to, such as `llms-api.txt`. On the
site itself, any answer that gives an agent no page is a fault. On another site only a sure sign
counts: 404 or 410, a name that does not exist, a refused connection or an invalid certificate; the
rest is `link-unconfirmed`.

Where another form of the URL works, such as `/docs/x.md` for `/docs/x/index.md`, the help names it.
A bare URL is often an API's address and not a page, so a dead one is a warning. So is a link to
`localhost` from a site that is elsewhere.
",
    check,
};

fn check(evidence: &Evidence<'_>, findings: &mut Findings) {
    for llms in evidence.indexes() {
        for (link, target) in llms.links() {
            let why = match target {
                Err(error) => format!("`{}` is not a valid URL: {error}", shorten(&link.url, 200)),
                Ok(_) if link.url.is_empty() => "this link has no URL".to_owned(),
                Ok(url) if url.scheme() == "file" => {
                    format!("{url} is a file on somebody's own disk")
                }
                Ok(url) if is_mistyped_http(url.scheme()) => format!("{url} has a mistyped scheme"),
                Ok(_) => continue,
            };
            let finding = findings.at_line(&llms.file, link.line, &why);
            finding.topic("invalid").help(MEND_OR_REMOVE).about(&link.url);
            if let Some((scheme, rest)) =
                link.url.split_once(':').filter(|(it, _)| is_mistyped_http(&it.to_lowercase()))
            {
                let meant =
                    format!("{}:{rest}", if scheme.contains('s') { "https" } else { "http" });
                finding.help(format!("link to {meant}")).fix(&llms.file, &link.url, &meant, false);
            }
        }
    }
    for link in evidence.links() {
        let severity = if link.written.form == LinkForm::Bare { Warning } else { Error };
        let (why, severity, help) = match &link.check.status {
            UrlStatus::Broken(why) => (why.as_str(), severity, help_for_dead(evidence, &link)),
            UrlStatus::Refused(why) => (why.as_str(), severity, ADMIT_CLIENTS.to_owned()),
            UrlStatus::Unconfirmed(_) | UrlStatus::NotChecked if is_leak(evidence, &link) => {
                ("leads to the reader's own machine", Warning, USE_PUBLIC_URL.to_owned())
            }
            _ => continue,
        };
        let finding =
            findings.at_link(&link, &format!("{} {why}", link.shown)).severity(severity).help(help);
        if let (UrlStatus::Broken(_), Some(working)) =
            (&link.check.status, &link.check.suggested_url)
        {
            finding.fix_link(&link, working);
        }
    }
}

fn is_mistyped_http(scheme: &str) -> bool {
    !matches!(scheme, "http" | "https")
        && ["http", "https"].iter().any(|usual| strsim::damerau_levenshtein(scheme, usual) == 1)
}

/// Whether a development build left a `localhost` link in a list. In prose, such a link is usually
/// intended.
pub(super) fn is_leak(evidence: &Evidence<'_>, link: &CheckedLink<'_>) -> bool {
    link.written.form == LinkForm::Item && evidence.site.leaks_localhost(&link.url)
}

const ADMIT_CLIENTS: &str = "let automated clients read the page, or stop listing it";
const USE_PUBLIC_URL: &str = "build the file with the site's public URL";
const MEND_OR_REMOVE: &str = "mend the link, or remove it";

pub(super) fn help_for_dead(evidence: &Evidence<'_>, link: &CheckedLink<'_>) -> String {
    link.check.suggested_url.as_ref().map_or(MEND_OR_REMOVE.to_owned(), |working| {
        format!("{} works; link to that", evidence.site.show(working))
    })
}
