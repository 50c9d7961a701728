//! Reports files that caches would stop serving when the origin is down.

use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    name: "cache-stale",
    severity: Note,
    summary: "a file has neither stale-while-revalidate nor stale-if-error",
    explanation: r"
With these directives a cache goes on serving its copy while the origin is slow or down. Without
them an outage reaches crawlers as a 5xx, and for robots.txt that stops all crawling.

    Cache-Control: max-age=3600, stale-while-revalidate=600, stale-if-error=86400
",
    check,
};

fn check(evidence: &Evidence<'_>, findings: &mut Findings) {
    for (file, _) in evidence.served_files() {
        let headers = file.exchange().cache_headers();
        if headers
            .directive("stale-while-revalidate")
            .or(headers.directive("stale-if-error"))
            .is_none()
        {
            let kind = file.kind();
            findings
                .in_file(
                    file,
                    &format!("caches are not told to keep serving {kind} through an outage"),
                )
                .help("add `stale-while-revalidate=600, stale-if-error=86400` to Cache-Control");
        }
    }
}
