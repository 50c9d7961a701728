//! Reports files that are served with a media type that clients may discard.

use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    name: "content-type",
    severity: Warning,
    summary: "a file is served with the wrong Content-Type",
    explanation: r"
robots.txt must be `text/plain`; llms.txt may also be `text/markdown`. Some clients discard a file
of another type unread, and proxies that convert HTML to Markdown garble one labelled `text/html`.

    Content-Type: text/plain; charset=utf-8
",
    check,
};

fn check(evidence: &Evidence<'_>, findings: &mut Findings) {
    for (file, headers) in evidence.served_files() {
        let served_as = match (file.kind(), headers.media_type().as_deref()) {
            (_, Some("text/plain")) | (FileKind::Llms, Some("text/markdown")) => continue,
            (_, Some(other)) => format!("as {}", shorten(other, 60)),
            (_, None) => "with no Content-Type".to_owned(),
        };
        findings
            .in_file(file, &format!("{} is served {served_as}", file.kind()))
            .help("send `Content-Type: text/plain; charset=utf-8`");
    }
}
