//! Reports an llms.txt that lacks the one part that the format requires.

use gatepost_llms::DepartureKind;

use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    name: "llms-title",
    severity: Error,
    summary: "llms.txt has no H1",
    explanation: r"
The H1 with the site's name is the one part that the format requires, and the reference parser
fails without it. It needs a space after the `#`.

    # Acme
",
    check,
};

fn check(evidence: &Evidence<'_>, findings: &mut Findings) {
    for LlmsFile { file, document, .. } in evidence.present_llms() {
        for departure in &document.departures {
            let message = match departure.kind {
                DepartureKind::NoTitle => "llms.txt has no H1 title",
                DepartureKind::HeadingWithoutSpace if is_unspaced_title(file, departure.line) => {
                    "the title is no H1 without a space after the `#`"
                }
                _ => continue,
            };
            findings
                .at_line(file, departure.line, message)
                .help("start the file with `# ` and the site's name");
        }
    }
}

pub(super) fn is_unspaced_title(file: &FetchedFile, line: usize) -> bool {
    !file.line(line).trim_start().starts_with("##")
}
