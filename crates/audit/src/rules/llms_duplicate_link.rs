//! Reports URLs that llms.txt lists more than once.

use gatepost_llms::LinkForm;

use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    name: "llms-duplicate-link",
    severity: Warning,
    summary: "llms.txt lists one URL twice",
    explanation: r"
A tool that expands the file fetches the page twice, and spends its context on it twice. Links to
different fragments of one page, and a page mentioned again in prose, are not reported.
",
    check,
};

fn check(evidence: &Evidence<'_>, findings: &mut Findings) {
    for llms in evidence.indexes() {
        let mut first_lines = HashMap::new();
        for (link, target) in llms.links().filter(|(link, _)| link.form == LinkForm::Item) {
            let Ok(url) = target else { continue };
            let first = *first_lines.entry(url).or_insert(link.line);
            if first != link.line {
                let shown = evidence.site.show(url);
                let message = format!("{shown} is already listed on line {first}");
                let finding = findings.at_line(&llms.file, link.line, &message).about(&shown);
                finding.help("keep one of the two").cite(&llms.file, first, "first listed here");
            }
        }
    }
}
