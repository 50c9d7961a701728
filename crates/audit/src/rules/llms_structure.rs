//! Reports the parser's departures from the llms.txt format, each with its remedy.

use gatepost_llms::DepartureKind::{self, *};

use super::llms_title::is_unspaced_title;
use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    name: "llms-structure",
    severity: Warning,
    summary: "llms.txt departs from the format",
    explanation: r"
The format is an H1, an optional blockquote, optional details, and then H2 sections that each hold a
list of links with optional notes:

    ## Docs

    - [Getting started](https://acme.example/start.md): install and first steps

A model copes with most departures, but the parsers that tools use fail on them or lose links.
Departures that lose nothing are notes. Relative links, a `Base URL:` line, subheadings in the
details and a paragraph that introduces a section's list are accepted.
",
    check,
};

fn check(evidence: &Evidence<'_>, findings: &mut Findings) {
    for LlmsFile { file, document, .. } in evidence.present_llms() {
        for departure in &document.departures {
            let is_about_title =
                departure.kind == HeadingWithoutSpace && is_unspaced_title(file, departure.line);
            let Some((severity, help)) = advice(departure.kind).filter(|_| !is_about_title) else {
                continue;
            };
            // The owner cannot move a plugin's banner, and parsers pass over it.
            let is_banner = departure.kind == TextBeforeTitle
                && matches!(file.verdict.kind, Some("yoast" | "aioseo" | "rankmath"));
            let (severity, help) = match departure.kind {
                _ if is_banner => (Note, "the plugin writes this line, and agents pass over it"),
                MalformedLink if follows_html(file, departure.line) => (
                    severity,
                    "put a blank line below the HTML above it; Markdown takes every line up to one for HTML",
                ),
                _ => (severity, help),
            };
            let message = departure.kind.to_string();
            findings
                .at_line(file, departure.line, &message)
                .topic(message)
                .severity(severity)
                .help(help);
        }
    }
}

/// Whether a tag stands above `line` with no blank line between.
fn follows_html(file: &FetchedFile, line: usize) -> bool {
    const LOOK_BACK: usize = 500;
    let above = (1..line).rev().take(LOOK_BACK).map(|number| file.line(number).trim());
    above.take_while(|text| !text.is_empty()).any(|text| text.starts_with('<'))
}

fn advice(kind: DepartureKind) -> Option<(Severity, &'static str)> {
    const AS_ITEM: &str = "write it as `- [name](url): notes`";
    Some(match kind {
        NoTitle => return None,
        HeadingWithoutSpace => (Warning, "put a space after the `##`"),
        TextBeforeTitle => (Warning, "move it below the title and summary"),
        ExtraTitle => (Warning, "use `##` for a section; a `#` does not start a comment"),
        FencedFile => (Warning, "remove the first and last lines of backticks"),
        LinkOutsideSection => (
            Warning,
            "put a heading such as `## Docs` above the list; tools look for links only in sections",
        ),
        RepeatedSection => (
            Warning,
            "merge the two or rename one; the reference parser drops the first one's links",
        ),
        ProseInSection | ItemWithoutLink => {
            (Warning, "move it above the first `##`, or into a link's notes")
        }
        MalformedLink => (
            Warning,
            "write `- [name](url)` at the margin, with no gap before `(` and with `%20` for spaces",
        ),
        LinkOutsideList | TextBeforeLink | BareUrl | EmptyLinkText => (Warning, AS_ITEM),
        TooMuchMarkup => (Warning, "split the file by directory"),
        EmptySection => (Note, "give it links, or remove it"),
        Subheading => (Note, "make it a `##` section of its own"),
        _ => (Note, AS_ITEM),
    })
}
