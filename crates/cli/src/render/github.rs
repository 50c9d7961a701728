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
    // A URL is no file of the repository, so it goes into the text.
    let (properties, place) = match &finding.path {
        Some(path) => (
            format!("file={}{},", property(path.trim_start_matches("./")), line(",line=")),
            String::new(),
        ),
        None => (String::new(), format!("{}{}: ", finding.url, line(":"))),
    };
    format!(
        "::{command} {properties}title={}::{}%0Ahelp: {}",
        finding.rule,
        data(&(place + &finding.message)),
        data(&finding.help)
    )
}

fn data(text: &str) -> String {
    printable(text).replace('%', "%25")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
