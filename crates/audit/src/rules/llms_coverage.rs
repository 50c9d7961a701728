//! Reports that much of the site is in no index.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    name: "llms-coverage",
    severity: Note,
    summary: "much of the sitemap, or of the folder, is in no index",
    explanation: r"
An agent that starts from llms.txt never finds a page that neither that file nor an index below it
links to. The rule fires for ten such pages, or for two that are a twentieth of the site. It is a
note, since a short list may be meant. A live site with no sitemap is judged by the pages that its
twins link to.

These pages do not count: other languages and versions, tag and archive pages, redirects, error pages,
`noindex` pages, and those that robots.txt, `llms.exclude` or `--ignore-url` leaves out.
",
    check,
};

fn check(evidence: &Evidence<'_>, findings: &mut Findings) {
    let (Some(unlisted), Some(llms)) = (&evidence.unlisted, evidence.present_llms().next()) else {
        return;
    };
    let mut by_folder = BTreeMap::<&str, Vec<&str>>::new();
    for path in unlisted.missing.iter().map(Url::path) {
        let folder_end = path.trim_end_matches('/').rfind('/').map_or(1, |slash| slash + 1);
        by_folder.entry(&path[..folder_end]).or_default().push(path);
    }
    let mut by_folder = Vec::from_iter(by_folder);
    by_folder.sort_by_key(|(_, pages)| Reverse(pages.len()));
    let places = Vec::from_iter(by_folder.iter().map(|(folder, pages)| match pages[..] {
        [page] => page.to_owned(),
        _ => format!("{} in {folder} such as {}", grouped(pages.len()), pages[0]),
    }));
    let source = unlisted.source;
    let (missing, expected) = (grouped(unlisted.missing.len()), count(unlisted.expected, "page"));
    findings
        .in_file(
            &llms.file,
            &format!("no index has {missing} of {source} {expected}: {}", join_some(&places, 4)),
        )
        .about(&llms.file.url)
        .help(
            "link to them from llms.txt or from an index below it, or name them in `llms.exclude`",
        );
}
