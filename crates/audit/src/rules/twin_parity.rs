//! Reports twins that lack a part of their page.

use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    name: "twin-parity",
    severity: Warning,
    summary: "a Markdown twin lacks headings, code or much text of its page",
    explanation: r"
An agent reads the twin and never sees the page, so it cannot tell that something is missing. Each
linked twin is compared with the main content of its HTML page. The rule fires for any missing heading
or code block, and for 15% of the words. Markup, links, images and the page's title do not count.

The usual causes are a twin that is older than its page, and a source whose components or included
files were never expanded. `llms.exclude-selectors` names the parts of a page that its twin need not
have.
",
    check,
};

fn check(evidence: &Evidence<'_>, findings: &mut Findings) {
    for comparison in &evidence.twin_comparisons {
        let Some(twin) = evidence.check_of(&comparison.twin) else { continue };
        let quoted = |examples: &[String]| {
            Vec::from_iter(examples.iter().map(|it| format!("\"{it}\""))).join(", ")
        };
        let lacking = [
            (comparison.headings.count > 0).then_some((&comparison.headings, "heading")),
            (comparison.code_blocks.count > 0).then_some((&comparison.code_blocks, "code block")),
            comparison.lacks_much_text().then_some((&comparison.text, "word")),
        ];
        let parts = Vec::from_iter(lacking.into_iter().flatten().map(|(missing, noun)| {
            format!(
                "{} of {} ({})",
                grouped(missing.count),
                count(missing.of, noun),
                quoted(&missing.examples)
            )
        }));
        if !parts.is_empty() {
            let shown = evidence.site.show(&comparison.twin);
            findings
                .at_checked(
                    twin,
                    &evidence.site,
                    &format!("{shown} lacks {} of its page", join_all(&parts)),
                )
                .help("make the twin again from the page as it is now")
                .about(&shown);
        }
    }
}
