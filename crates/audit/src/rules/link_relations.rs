//! Reports missing or dead `alternate` and `describedby` link relations.

use std::collections::{BTreeMap, BTreeSet};

use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    name: "link-relations",
    severity: Warning,
    summary: "the target page announces no Markdown twin or llms.txt, or a page announces a dead one",
    explanation: r#"
An agent that lands on a page finds its Markdown copy and the llms.txt that covers it by link
relations, given as `<link>` elements or in a header:

    Link: </start.md>; rel="alternate"; type="text/markdown", </llms.txt>; rel="describedby"

A target page that announces neither gets a note. Any page of the site that announces a dead one
gets a warning.
"#,
    check,
};

fn check(evidence: &Evidence<'_>, findings: &mut Findings) {
    note_silent_target(evidence, findings);
    // Pages are grouped by the URL that they link to, so that one dead llms.txt is only one
    // finding.
    let mut announcers: BTreeMap<(&Url, &str), BTreeSet<&Url>> = BTreeMap::new();
    for UrlCheck { relations, final_url, .. } in evidence.own_pages() {
        let twins = relations.twins.iter().map(|url| (url, "alternate"));
        for announced in twins.chain(relations.llms_txt.iter().map(|url| (url, "describedby"))) {
            announcers.entry(announced).or_default().insert(final_url);
        }
    }
    for ((target, relation), pages) in announcers {
        let Some(checked) = evidence.check_of(target) else { continue };
        let is_html = checked.is_html() && !pages.contains(target);
        let Some(why) = checked.why_dead().or(is_html.then_some("is an HTML page")) else {
            continue;
        };
        let pages = Vec::from_iter(pages.into_iter().map(|page| evidence.site.show(page)));
        let target = evidence.site.show(target);
        let message = format!("{target}, the `{relation}` of {}, {why}", join_some(&pages, 1));
        findings
            .at_url(&pages[0], &message)
            .help("publish it, or stop announcing it")
            .about(&target);
    }
}

/// Notes a target page that has no link relations, or that could not be read.
fn note_silent_target(evidence: &Evidence<'_>, findings: &mut Findings) {
    use UrlStatus::*;
    let Some(page) = &evidence.page else { return };
    let Some(UrlCheck { status, relations, format, .. }) = evidence.checked_urls.get(page) else {
        return;
    };
    let path = evidence.page_path.clone().filter(|_| !evidence.site.has_address());
    let page = path.unwrap_or_else(|| page.to_string());
    let (message, help) = match status {
        Working
            if relations.twins.is_empty() && relations.llms_txt.is_empty() && format.is_some() =>
        {
            let message = format!("{page} announces neither a Markdown twin nor an llms.txt");
            (message, how_to_announce(evidence.present_llms().next()))
        }
        Working | NotChecked => return,
        Broken(why) | SoftNotFound(why) | Refused(why) | Unconfirmed(why) => (
            format!("the target page {page} {why}"),
            "check the URL; what the page announces could not be read".to_owned(),
        ),
    };
    findings.at_url(&page, &message).severity(Note).help(help).path.clone_from(&evidence.page_path);
}

fn how_to_announce(llms: Option<&LlmsFile>) -> String {
    let Some(llms) = llms else {
        return "once there is either, announce it with a `<link>`".into();
    };
    let link =
        format!(r#"<link rel="describedby" href="{}">"#, llms.file.exchange().request.url.path());
    format!("add `{link}` to the page, or the same as a Link header")
}
