//! Reports `SOM-` lines of robots.txt that agents cannot use.

use std::num::NonZeroU64;

use gatepost_robots::{Key, Record, SomFormat, SomScope};

use super::prelude::*;
use crate::evidence::parse_http_url;

pub(crate) static RULE: Rule = Rule {
    name: "som-directive",
    severity: Warning,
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
            let line = first.line();
            let message =
                format!("`{name}` was already given on line {line}, and only the first counts");
            findings
                .at_line(file, record.line(), &message)
                .topic("repeated")
                .help("keep one; the directives hold for the whole site, not for a group")
                .cite(file, line, "this one counts");
        } else if let Some((severity, help)) = objection(&directive, &value) {
            let (name, value) = (shorten(&name, 40), shorten(&value, 80));
            let message = format!("`{name}: {value}` is not understood");
            findings
                .at_line(file, record.line(), &message)
                .topic(directive)
                .severity(severity)
                .help(help);
        }
    }
    let Some(line) = firsts.values().map(Record::line).min() else { return };
    let required = [("endpoint", "SOM-Endpoint: https://…"), ("format", "SOM-Format: SOM/1.0")];
    for (name, example) in required {
        if !firsts.contains_key(name) {
            let message = format!("the SOM directives name no {name}, which is required");
            findings
                .at_line(file, line, &message)
                .topic("missing")
                .help(format!("add `{example}`"));
        }
    }
}

fn objection(directive: &str, value: &str) -> Option<(Severity, &'static str)> {
    let (is_valid, expected) = match directive {
        "endpoint" => (parse_http_url(value).is_some(), "give a whole URL, starting with https://"),
        "format" if !value.is_empty() && matches!(SomFormat::named(value), SomFormat::Other(_)) => {
            return Some((Note, FORMATS));
        }
        "format" => (!value.is_empty(), FORMATS),
        "scope" => (SomScope::named(value).is_some(), SCOPES),
        "freshness" => (value.parse::<u64>().is_ok(), "give a whole number of seconds"),
        "token-budget" => {
            (value.parse::<NonZeroU64>().is_ok(), "give a whole number of tokens, above 0")
        }
        "auth" => (
            ["none", "api-key", "bearer"].contains(&value.to_lowercase().as_str()),
            "the choices are none, api-key and bearer",
        ),
        _ if ADVISORY.contains(&directive) => return None,
        _ => return Some((Note, "no SOM directive has this name; check its spelling")),
    };
    (!is_valid).then_some((Warning, expected))
}

const SCOPES: &str = "the scopes are full-page, main-content and article-body";
const FORMATS: &str = "agents know the formats SOM/1.0, markdown and accessibility-tree";
