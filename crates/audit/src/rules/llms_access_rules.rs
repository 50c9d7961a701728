//! Reports robots.txt directives that were put into llms.txt.

use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    name: "llms-access-rules",
    severity: Warning,
    summary: "llms.txt holds robots.txt directives",
    explanation: r"
llms.txt is a reading list. It grants and forbids nothing, and no crawler looks there for
`User-agent`, `Allow`, `Disallow` or `Crawl-delay`. Move them to robots.txt. Examples in a code
fence are not reported.
",
    check,
};

fn check(evidence: &Evidence<'_>, findings: &mut Findings) {
    for LlmsFile { file, .. } in evidence.present_llms() {
        let mut in_fence = false;
        for (line, text) in file.lines() {
            in_fence ^= ["```", "~~~"].iter().any(|fence| text.trim_start().starts_with(fence));
            if !in_fence && is_directive(text) {
                findings
                    .at_line(file, line, "no crawler reads access rules from llms.txt")
                    .help("move this to robots.txt");
            }
        }
    }
}

/// The value must fit the key too, since "Allow: refunds within 30 days" is prose.
fn is_directive(line: &str) -> bool {
    let Some((key, value)) = line.trim_start_matches([' ', '\t', '-', '*']).split_once(':') else {
        return false;
    };
    let value = value.split('#').next().unwrap_or_default().trim();
    match key.trim_end().to_ascii_lowercase().as_str() {
        "user-agent" => !value.is_empty() && value.split_whitespace().count() <= 2,
        "allow" | "disallow" => {
            value.starts_with('/') || value.starts_with('*') && !value.contains(' ')
        }
        "crawl-delay" => value.parse::<f64>().is_ok(),
        "content-usage" | "content-signal" => value.contains('='),
        _ => false,
    }
}
