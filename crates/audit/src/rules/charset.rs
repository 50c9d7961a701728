//! Reports files whose non-ASCII text clients would decode wrongly.

use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    name: "charset",
    severity: Warning,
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
            let message = format!("{kind} is saved as {encoding}, which most crawlers cannot read");
            let severity = if kind == FileKind::Robots { Error } else { Warning };
            findings.in_file(file, &message).severity(severity).help(SAVE_AS_UTF8);
            continue;
        }
        let declared = file.exchange().response.as_ref().and_then(|it| it.headers.charset());
        let message = match declared {
            _ if !file.decoded.is_utf8() => {
                format!("{kind} is not UTF-8; it looks like {encoding}")
            }
            _ if !evidence.site.is_live => continue,
            Some(label) if matches!(&*label.to_ascii_lowercase(), "utf-8" | "utf8") => continue,
            Some(label) => {
                format!("{kind} is UTF-8, but is served as charset={}", shorten(label, 40))
            }
            None => format!("{kind} has non-ASCII text, but is served without charset=utf-8"),
        };
        let help = if file.decoded.is_utf8() { DECLARE } else { SAVE_AS_UTF8 };
        let in_content = |line: &str| {
            kind == FileKind::Llms || !line.split('#').next().unwrap_or_default().is_ascii()
        };
        let affected = || file.lines().filter(|(_, line)| !line.is_ascii());
        if let Some((line, _)) = affected().find(|(_, line)| in_content(line)) {
            findings.at_line(file, line, &message).help(help);
        } else if let Some((line, _)) = affected().next() {
            findings.at_line(file, line, &message).severity(Note).help(help);
        }
    }
}

const SAVE_AS_UTF8: &str = "save it as UTF-8";
const DECLARE: &str = "send `Content-Type: text/plain; charset=utf-8`";
