//! GitHub Actions workflow commands, which annotate the files of a pull request.

use gatepost_audit::{Finding, Severity};
use gatepost_text::printable;

pub(crate) fn annotation(finding: &Finding) -> String {
    let command = match finding.severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Note => "notice",
    };
    let line =
        |prefix: &str| finding.line.map(|line| format!("{prefix}{line}")).unwrap_or_default();
    // A URL is not a file of the repository, so it goes into the message.
    let (mut properties, mut message) = (String::new(), finding.message.clone());
    match finding.path.as_ref().map(|path| property(path.trim_start_matches("./"))) {
        Some(path) => properties = format!("file={path}{},", line(",line=")),
        None => message = format!("{}{}: {message}", finding.url, line(":")),
    }
    let (message, help) = (data(&message), data(&finding.help));
    format!("::{command} {properties}title={}::{message}%0Ahelp: {help}", finding.rule)
}

fn data(text: &str) -> String {
    printable(text).replace('%', "%25")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
