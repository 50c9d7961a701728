use std::collections::HashMap;

use gatepost_robots::{Key, Record, SomFormat, SomScope};
use url::Url;

use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    name: "som-directive",
    severity: Severity::Warning,
    summary: "a SOM directive is missing, invalid or contradicts another",
    explanation: r"
SOM directives tell agents where to get a structured form of each page. They hold for the whole
file, and the first of a repeated one counts. The first two are required:

    SOM-Endpoint: https://acme.example/som
    SOM-Format: SOM/1.0
    SOM-Scope: main-content
    SOM-Freshness: 3600
    SOM-Token-Budget: 3000

The formats are `SOM/1.0`, `markdown` and `accessibility-tree`; another, like an unknown `SOM-` key,
is a note. The scopes are `full-page`, `main-content` and `article-body`.
",
    check,
};

const ADVISORY: [&str; 6] =
    ["rate-limit", "concurrent", "attribution", "attribution-format", "contact", "paywall"];

fn check(evidence: &Evidence<'_>, findings: &mut Findings) {
    let Some(RobotsFile { file, policy }) = evidence.present_robots() else { return };
    let mut firsts: HashMap<String, Record<'_>> = HashMap::new();
    for record in policy.records().filter(|record| record.key() == Key::Som) {
        let (name, value) = (record.name(), record.value());
        let directive = name.to_lowercase().split_off("som-".len());
        let first = firsts.entry(directive.clone()).or_insert(record);
        if first.value().is_empty() {
            *first = record;
        }
        if !first.value().eq_ignore_ascii_case(&value) && directive != "paywall" {
            findings
                .at_line(
                    file,
                    record.line(),
                    format!(
                        "`{name}` was already given on line {}, and only the first counts",
                        first.line()
                    ),
                )
                .citing(file, first.line(), "this one counts")
                .topic("repeated")
                .help("keep one; the directives hold for the whole site, not for a group");
        } else if let Some((severity, expected)) = objection(&directive, &value) {
            let message =
                format!("`{}: {}` is not understood", shorten(&name, 40), shorten(&value, 80));
            findings
                .at_line(file, record.line(), message)
                .topic(directive)
                .severity(severity)
                .help(expected);
        }
    }
    let Some(line) = firsts.values().map(Record::line).min() else { return };
    for (required, example) in
        [("endpoint", "SOM-Endpoint: https://…"), ("format", "SOM-Format: SOM/1.0")]
    {
        if !firsts.contains_key(required) {
            findings
                .at_line(
                    file,
                    line,
                    format!("the SOM directives name no {required}, which is required"),
                )
                .topic("missing")
                .help(format!("add `{example}`"));
        }
    }
}

fn objection(directive: &str, value: &str) -> Option<(Severity, &'static str)> {
    let (is_valid, expected) = match directive {
        "endpoint" => (
            Url::parse(value).is_ok_and(|url| matches!(url.scheme(), "http" | "https")),
            "give a whole URL, starting with https://",
        ),
        "format" if !value.is_empty() && matches!(SomFormat::named(value), SomFormat::Other(_)) => {
            return Some((Severity::Note, FORMATS));
        }
        "format" => (!value.is_empty(), FORMATS),
        "scope" => (
            SomScope::named(value).is_some(),
            "the scopes are full-page, main-content and article-body",
        ),
        "freshness" => (value.parse::<u64>().is_ok(), "give a whole number of seconds"),
        "token-budget" => (
            value.parse::<u64>().is_ok_and(|tokens| tokens > 0),
            "give a whole number of tokens, above 0",
        ),
        "auth" => (
            ["none", "api-key", "bearer"].contains(&value.to_lowercase().as_str()),
            "the choices are none, api-key and bearer",
        ),
        _ if ADVISORY.contains(&directive) => return None,
        _ => return Some((Severity::Note, "no SOM directive has this name; check its spelling")),
    };
    (!is_valid).then_some((Severity::Warning, expected))
}

const FORMATS: &str = "agents know the formats SOM/1.0, markdown and accessibility-tree";
