//! Renders a check's findings as SARIF 2.1.0, for code scanning.

use gatepost_audit::{Finding, RULES, Report};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

pub(crate) fn log(report: &Report) -> Value {
    let rules = RULES.iter().map(|rule| {
        json!({
            "id": rule.name,
            "shortDescription": { "text": rule.summary },
            "help": { "text": rule.explanation.trim(), "markdown": rule.explanation.trim() },
            "defaultConfiguration": { "level": rule.severity },
        })
    });
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": { "name": "gatepost", "version": env!("CARGO_PKG_VERSION"), "rules": Value::from_iter(rules) } },
            "results": Value::from_iter(report.findings.iter().map(result)),
        }],
    })
}

fn result(finding: &Finding) -> Value {
    let mut location = json!({ "artifactLocation": { "uri": uri(finding) } });
    if let Some(line) = finding.line {
        location["region"] = json!({ "startLine": line });
    }
    // Viewers read `[text](target)` in a message as a link.
    let text = format!("{}. Help: {}", finding.message, finding.help)
        .replace('\\', "\\\\")
        .replace('[', "\\[")
        .replace(']', "\\]");
    json!({
        "ruleId": finding.rule,
        "ruleIndex": RULES.iter().position(|rule| rule.name == finding.rule),
        "level": finding.severity,
        "message": { "text": text },
        "locations": [{ "physicalLocation": location }],
    })
}

fn uri(finding: &Finding) -> String {
    const NOT_IN_PATH: &AsciiSet =
        &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');
    let Some(path) = &finding.path else { return finding.url.clone() };
    let relative = path.trim_start_matches("./").replace(std::path::MAIN_SEPARATOR, "/");
    let encoded = utf8_percent_encode(&relative, NOT_IN_PATH).to_string();
    url::Url::from_file_path(path).map_or(encoded, String::from)
}
