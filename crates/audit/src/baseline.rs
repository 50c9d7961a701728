//! A baseline: a file of known findings, so that a check reports only the new ones.

use std::collections::HashMap;
use std::path::Path;

use gatepost_files::{AtomicFile, Input, MAX_INPUT_BYTES, Version};
use gatepost_text::decode;
use serde::{Deserialize, Serialize};
use url::{Position, Url};

use crate::error::CheckError;
use crate::finding::Finding;

/// A stored format: later releases must still read it.
#[derive(Deserialize)]
struct BaselineFile {
    #[serde(rename = "version")]
    _version: Version,
    findings: Vec<KnownFinding>,
}

/// It has no line number and no host, so that it still matches after lines are added above it, and
/// on a preview.
#[derive(Deserialize, Eq, Hash, Ord, PartialEq, PartialOrd, Serialize)]
struct KnownFinding {
    rule: String,
    severity: String,
    file: String,
    /// The link, or else the text of the line, or else the message without its numbers.
    subject: String,
}

impl KnownFinding {
    fn of(finding: &Finding) -> Self {
        let own = Url::parse(&finding.url).ok().filter(Url::has_host);
        let origin = own.as_ref().map_or("", |url| &url[..Position::BeforePath]);
        let subject = (finding.link.clone())
            .or_else(|| Some(finding.excerpts.first()?.text.trim().to_owned()))
            .unwrap_or_else(|| {
                finding.message.replace(origin, "").replace(|c: char| c.is_ascii_digit(), "")
            });
        let without_origin = |text: &str| text.strip_prefix(origin).unwrap_or(text).to_owned();
        Self {
            rule: finding.rule.to_owned(),
            severity: finding.severity.to_string(),
            file: without_origin(&finding.url),
            subject: without_origin(&subject),
        }
    }
}

impl Finding {
    /// Tells a finding from others as a baseline does, so it stays the same when lines move.
    pub fn identity(&self) -> String {
        let KnownFinding { rule, file, subject, .. } = KnownFinding::of(self);
        [rule, file, subject].join("\n")
    }
}

pub(crate) fn write(path: &Path, findings: &[Finding]) -> Result<(), CheckError> {
    // A mistyped path must not replace some other file.
    if path.metadata().is_ok_and(|found| found.len() > 0) {
        read(path)?;
    }
    let mut known = Vec::from_iter(findings.iter().map(KnownFinding::of));
    known.sort_unstable();
    let json = serde_json::json!({ "version": 1, "findings": known });
    Ok(AtomicFile::with_contents(path, format!("{json:#}\n"))?.commit()?)
}

/// Removes the findings that the baseline has. Each of its entries covers one finding.
pub(crate) fn remove_known(path: &Path, findings: &mut Vec<Finding>) -> Result<(), CheckError> {
    let mut left = HashMap::<KnownFinding, usize>::new();
    read(path)?.into_iter().for_each(|known| *left.entry(known).or_default() += 1);
    findings.retain(|finding| {
        let times = left.get_mut(&KnownFinding::of(finding)).filter(|times| **times > 0);
        times.map(|times| *times -= 1).is_none()
    });
    Ok(())
}

fn read(path: &Path) -> Result<Vec<KnownFinding>, CheckError> {
    if !path.exists() {
        return Err(CheckError::NoBaseline(path.to_owned()));
    }
    let text = decode(&Input::File(path.to_owned()).read(MAX_INPUT_BYTES)?, None).text;
    let file = serde_json::from_str::<BaselineFile>(&text);
    file.map(|file| file.findings)
        .map_err(|source| CheckError::BadBaseline { path: path.to_owned(), source })
}
