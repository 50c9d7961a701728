use gatepost_evidence::FileKind;

use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    name: "charset",
    severity: Severity::Warning,
    summary: "a file has non-ASCII text, and is not UTF-8 or is not declared so",
    explanation: r"
Without `charset=utf-8`, browsers and many HTTP libraries read `text/plain` as Latin-1, and every
letter outside ASCII comes out garbled. A byte-order mark helps only some of them.

A file that is saved in another encoding is reported too. A robots.txt in UTF-16 is an error:
Google finds no rules in it. Where only the comments of a robots.txt are affected, this is a note.
",
    check,
};

fn check(evidence: &Evidence<'_>, findings: &mut Findings) {
    for file in evidence.files().filter(|file| file.verdict.is_present()) {
        let (kind, encoding) = (file.kind(), file.decoded.encoding());
        if file.decoded.is_utf16() {
            findings
                .in_file(
                    file,
                    format!("{kind} is saved as {encoding}, which most crawlers cannot read"),
                )
                .severity(if kind == FileKind::Robots {
                    Severity::Error
                } else {
                    Severity::Warning
                })
                .help("save it as UTF-8");
            continue;
        }
        let declared =
            file.exchange().response.as_ref().and_then(|response| response.headers.charset());
        let (message, help) = match declared {
            _ if !file.decoded.is_utf8() => {
                (format!("{kind} is not UTF-8; it looks like {encoding}"), "save it as UTF-8")
            }
            _ if !evidence.site.is_live => continue,
            Some(label)
                if label.eq_ignore_ascii_case("utf-8") || label.eq_ignore_ascii_case("utf8") =>
            {
                continue;
            }
            Some(label) => (
                format!("{kind} is UTF-8, but is served as charset={}", shorten(label, 40)),
                DECLARE,
            ),
            None => {
                (format!("{kind} has non-ASCII text, but is served without charset=utf-8"), DECLARE)
            }
        };
        let in_content = |line: &str| {
            kind == FileKind::Llms || !line.split('#').next().unwrap_or_default().is_ascii()
        };
        let affected = || file.lines().filter(|(_, line)| !line.is_ascii());
        let worst = affected()
            .find(|(_, line)| in_content(line))
            .map(|(line, _)| (line, Severity::Warning));
        if let Some((line, severity)) =
            worst.or_else(|| affected().next().map(|(line, _)| (line, Severity::Note)))
        {
            findings.at_line(file, line, message).severity(severity).help(help);
        }
    }
}

const DECLARE: &str = "send `Content-Type: text/plain; charset=utf-8`";
