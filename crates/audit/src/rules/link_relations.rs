use std::collections::BTreeMap;

use url::Url;

use crate::evidence::without_fragment;
use crate::url_check::UrlCheck;

use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    name: "link-relations",
    severity: Severity::Warning,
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
    if let Some((page, checked)) =
        evidence.page.as_ref().and_then(|page| evidence.checked_urls.get_key_value(page))
    {
        note_silent_target(evidence, page, checked, findings);
    }
    // By target, so that one dead llms.txt is one finding however many pages announce it.
    let mut announcers: BTreeMap<(&Url, &str), Vec<&Url>> = BTreeMap::new();
    for checked in evidence
        .checked_urls
        .values()
        .filter(|checked| checked.is_working() && evidence.site.owns(&checked.final_url))
    {
        let twins = checked.relations.twins.iter().map(|url| (url, "alternate"));
        for announced in
            twins.chain(checked.relations.llms_txt.iter().map(|url| (url, "describedby")))
        {
            announcers.entry(announced).or_default().push(&checked.final_url);
        }
    }
    for ((target, relation), mut pages) in announcers {
        let Some(checked) = evidence.checked_urls.get(&without_fragment(target)) else { continue };
        let Some(why) = checked
            .why_dead()
            .or((checked.is_html() && !pages.contains(&target)).then_some("is an HTML page"))
        else {
            continue;
        };
        pages.sort();
        pages.dedup();
        let (pages, target): (Vec<String>, _) = (
            pages.into_iter().map(|page| evidence.site.show(page)).collect(),
            evidence.site.show(target),
        );
        findings
            .at_url(
                &pages[0],
                format!("{target}, the `{relation}` of {}, {why}", join_some(&pages, 1)),
            )
            .help("publish it, or stop announcing it")
            .about(&target);
    }
}

fn note_silent_target(
    evidence: &Evidence<'_>,
    page: &Url,
    checked: &UrlCheck,
    findings: &mut Findings,
) {
    let page = evidence
        .page_path
        .clone()
        .filter(|_| !evidence.site.has_address())
        .unwrap_or_else(|| page.to_string());
    let (message, help) = match (&checked.status, evidence.present_llms().next()) {
        (UrlStatus::Working, llms)
            if checked.relations.twins.is_empty()
                && checked.relations.llms_txt.is_empty()
                && checked.format.is_some() =>
        {
            let announce = |llms: &LlmsFile| {
                format!(
                    r#"add `<link rel="describedby" href="{}">` to the page, or the same as a Link header"#,
                    llms.file.exchange().request.url.path()
                )
            };
            (
                format!("{page} announces neither a Markdown twin nor an llms.txt"),
                llms.map_or(
                    "once there is either, announce it with a `<link>`".to_owned(),
                    announce,
                ),
            )
        }
        (UrlStatus::Working | UrlStatus::NotChecked, _) => return,
        (
            UrlStatus::Broken(why)
            | UrlStatus::SoftNotFound(why)
            | UrlStatus::Refused(why)
            | UrlStatus::Unconfirmed(why),
            _,
        ) => (
            format!("the target page {page} {why}"),
            "check the URL; what the page announces could not be read".to_owned(),
        ),
    };
    findings
        .at_url(page, message)
        .severity(Severity::Note)
        .help(help)
        .path
        .clone_from(&evidence.page_path);
}
