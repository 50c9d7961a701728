use gatepost_evidence::BodyFormat;
use gatepost_robots::Key;
use url::Url;

use crate::evidence::without_fragment;

use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    name: "sitemap-broken",
    severity: Severity::Error,
    summary: "a Sitemap URL is relative or dead",
    explanation: r"
A `Sitemap` line needs a whole URL that leads to a sitemap. Google ignores a relative one.

    Sitemap: https://acme.example/sitemap.xml
",
    check,
};

fn check(evidence: &Evidence<'_>, findings: &mut Findings) {
    let Some(RobotsFile { file, policy }) = evidence.present_robots() else { return };
    for record in policy.records().filter(|record| record.key() == Key::Sitemap) {
        let value = record.value();
        let shown = shorten(&value, 200);
        let Some(url) =
            Url::parse(&value).ok().filter(|url| matches!(url.scheme(), "http" | "https"))
        else {
            let whole = evidence
                .site
                .base
                .join(&value)
                .ok()
                .filter(|_| evidence.site.has_address() && value.starts_with('/'));
            findings
                .at_line(
                    file,
                    record.line(),
                    format!("the sitemap `{shown}` is not an absolute URL"),
                )
                .topic("relative")
                .help(
                    whole.map_or("give the whole URL, starting with https://".to_owned(), |url| {
                        format!("write `Sitemap: {url}`")
                    }),
                );
            continue;
        };
        let Some(visit) = evidence.visits.get(&without_fragment(&url)) else { continue };
        let not_a_sitemap = match visit.format {
            Some(BodyFormat::Html) => Some("is an HTML page"),
            Some(BodyFormat::Json) => Some("is JSON"),
            Some(BodyFormat::Empty) => Some("is empty"),
            _ => None,
        };
        if let Some(why) = visit.why_dead().or(not_a_sitemap) {
            findings
                .at_line(file, record.line(), format!("the sitemap {shown} {why}"))
                .help("publish the sitemap there, or mend or remove the line")
                .about(url.as_str());
        }
    }
}
