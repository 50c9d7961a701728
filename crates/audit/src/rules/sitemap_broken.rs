//! Reports `Sitemap` lines that do not lead to a sitemap.

use gatepost_evidence::BodyFormat;
use gatepost_robots::Key;

use super::prelude::*;
use crate::evidence::parse_http_url;

pub(crate) static RULE: Rule = Rule {
    name: "sitemap-broken",
    severity: Error,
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
        let Some(url) = parse_http_url(&value) else {
            let is_path = evidence.site.has_address() && value.starts_with('/');
            let whole = evidence.site.base.join(&value).ok().filter(|_| is_path);
            let message = format!("the sitemap `{shown}` is not an absolute URL");
            let finding = findings.at_line(file, record.line(), &message).topic("relative");
            match whole {
                Some(whole) => finding.help(format!("write `Sitemap: {whole}`")).fix(
                    file,
                    &value,
                    whole.as_str(),
                    false,
                ),
                None => finding.help("give the whole URL, starting with https://"),
            };
            continue;
        };
        let Some(checked) = evidence.check_of(&url) else { continue };
        let not_a_sitemap = match checked.format {
            Some(BodyFormat::Html) => Some("is an HTML page"),
            Some(BodyFormat::Json) => Some("is JSON"),
            Some(BodyFormat::Empty) => Some("is empty"),
            _ => None,
        };
        if let Some(why) = checked.why_dead().or(not_a_sitemap) {
            findings
                .at_line(file, record.line(), &format!("the sitemap {shown} {why}"))
                .help("publish the sitemap there, or mend or remove the line")
                .about(url.as_str());
        }
    }
}
