//! Reports an llms.txt that would take too much of a model's context.

use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    name: "llms-too-long",
    severity: Warning,
    summary: "outside Optional, llms.txt has over 200 links or 50,000 characters",
    explanation: r"
The file is meant to fit in a model's context beside the user's question. One that lists the whole
site is a sitemap in the wrong format.

Move the long tail under `## Optional`, or into an llms.txt of its own directory. `--max-links` and
`--max-chars` set the limits.
",
    check,
};

fn check(evidence: &Evidence<'_>, findings: &mut Findings) {
    for LlmsFile { file, document, .. } in evidence.present_llms() {
        let is_essential = |line: usize| {
            let started = document.sections.partition_point(|section| section.line <= line);
            !document.sections[..started].last().is_some_and(|section| section.is_optional)
        };
        let lines = file.decoded.text.split_inclusive('\n').zip(1..);
        let essential = lines.filter(|(_, line)| is_essential(*line));
        let chars = essential.map(|(text, _)| text.chars().count()).sum();
        let measures = [
            (document.essential_links().count(), evidence.max_links, "link"),
            (chars, evidence.max_chars, "character"),
        ];
        let mut excesses = Vec::new();
        for (found, limit, noun) in measures.into_iter().filter(|(found, limit, _)| found > limit) {
            excesses.push(format!("{} (the limit is {})", count(found, noun), grouped(limit)));
        }
        if !excesses.is_empty() {
            findings
                .in_file(
                    file,
                    &format!("outside Optional, llms.txt has {}", excesses.join(" and ")),
                )
                .help("keep the pages that matter most, and move the rest under `## Optional`");
        }
    }
}
