//! Renders a check's findings as SARIF 2.1.0, for code scanning.

use std::collections::HashMap;
use std::path::Path;

use gatepost_audit::{Finding, Fix, RULES, Report};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};
use url::{Position, Url};
use xxhash_rust::xxh3::xxh3_64;

pub(crate) fn log(report: &Report) -> Value {
    let rules = RULES.iter().map(|rule| {
        json!({
            "id": rule.name,
            "shortDescription": { "text": rule.summary },
            "help": { "text": rule.explanation.trim(), "markdown": rule.explanation.trim() },
            "defaultConfiguration": { "level": rule.severity },
        })
    });
    let mut occurrences = HashMap::new();
    let results = report.findings.iter().map(|finding| {
        let hash = xxh3_64(finding.identity().as_bytes());
        let nth = occurrences.entry(hash).and_modify(|count| *count += 1).or_insert(1);
        result(finding, &format!("{hash:016x}:{nth}"))
    });
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": { "name": "gatepost", "version": env!("CARGO_PKG_VERSION"), "rules": Value::from_iter(rules) } },
            "columnKind": "utf16CodeUnits",
            "results": Value::from_iter(results),
        }],
    })
}

fn result(finding: &Finding, fingerprint: &str) -> Value {
    let (artifact, line) = (json!({ "uri": uri(finding) }), finding.line.unwrap_or(1));
    let place = if finding.path.is_none() { format!("{}: ", finding.url) } else { String::new() };
    let mut result = json!({
        "ruleId": finding.rule,
        "ruleIndex": RULES.iter().position(|rule| rule.name == finding.rule),
        "level": finding.severity,
        "message": message(&format!("{place}{}. Help: {}", finding.message, finding.help)),
        "locations": [{ "physicalLocation": { "artifactLocation": artifact, "region": { "startLine": line } } }],
        "partialFingerprints": { "gatepost/v1": fingerprint },
    });
    if finding.path.is_none() {
        // GitHub reads only this key. Its upload action computes it, but only for a file that it can open.
        result["partialFingerprints"]["primaryLocationLineHash"] = fingerprint.into();
    }
    // Viewers apply a fix at a click, so one that may change what a crawler may do is left out.
    if let Some(fix) = finding.fix.as_ref().filter(|fix| !fix.is_unsafe) {
        result["fixes"] = json!([fix_of(fix, &artifact, line)]);
    }
    result
}

fn fix_of(Fix { utf16_column, old, new, .. }: &Fix, artifact: &Value, line: usize) -> Value {
    let (start, len) = (utf16_column + 1, old.encode_utf16().count());
    let region = json!({ "startLine": line, "startColumn": start, "endColumn": start + len });
    json!({
        "description": message(&format!("Write `{new}` for `{old}`")),
        "artifactChanges": [{
            "artifactLocation": artifact,
            "replacements": [{ "deletedRegion": region, "insertedContent": { "text": new } }],
        }],
    })
}

/// Viewers read `[text](target)` in a message as a link.
fn message(text: &str) -> Value {
    json!({ "text": text.replace('\\', "\\\\").replace('[', "\\[").replace(']', "\\]") })
}

/// Code scanning rejects a whole log for one URI with another scheme than `file`, so a URL becomes
/// the relative path `host/path`.
fn uri(finding: &Finding) -> String {
    const NOT_IN_PATH: &AsciiSet =
        &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');
    let encoded = |path: &str| utf8_percent_encode(path, NOT_IN_PATH).to_string();
    let Some(path) = finding.path.as_ref().map(Path::new) else {
        let Some(url) = Url::parse(&finding.url).ok().filter(Url::has_host) else {
            return encoded(finding.url.trim_start_matches('/'));
        };
        let index = if url.path().ends_with('/') { "index.html" } else { "" };
        let path = percent_encoding::percent_decode_str(url.path()).decode_utf8_lossy();
        return encoded(&format!(
            "{}{path}{index}",
            &url[Position::BeforeHost..Position::AfterPort]
        ));
    };
    let path =
        std::env::current_dir().ok().and_then(|it| path.strip_prefix(it).ok()).unwrap_or(path);
    let relative = path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    Url::from_file_path(path)
        .map_or_else(|()| encoded(relative.trim_start_matches("./")), String::from)
}
