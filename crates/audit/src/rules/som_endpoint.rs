//! Reports a SOM endpoint that does not serve the target page as robots.txt promises.

use gatepost_evidence::{BodyEnd, BodyFormat, Content, Exchange};
use gatepost_robots::SomFormat;

use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    name: "som-endpoint",
    severity: Error,
    summary: "the SOM endpoint is dead, or does not answer in the declared format",
    explanation: r"
On a live site, gatepost asks the endpoint for the target page, as an agent would:
`GET {endpoint}?url={page}`. For `SOM/1.0` the answer must be JSON with `som_version` and `regions`,
and be about that page. For `markdown` it must be text. No format may be an HTML page.

An endpoint may refuse a page that robots.txt disallows, and may want the credentials that
`SOM-Auth` announces. Where another host refuses us, this is a note.
",
    check,
};

fn check(evidence: &Evidence<'_>, findings: &mut Findings) {
    use UrlStatus::*;
    let Some(RobotsFile { file, policy }) = evidence.present_robots() else { return };
    let Some(answer) = &evidence.som_answer else { return };
    let directive = |name| policy.records().find(|record| record.name().eq_ignore_ascii_case(name));
    let Some((som, endpoint)) = policy.som().zip(directive("SOM-Endpoint")) else { return };
    let url = &answer.request.url;
    let (_, page) = url.query_pairs().filter(|(name, _)| name == "url").last().unwrap_or_default();
    let needs_auth =
        directive("SOM-Auth").is_some_and(|it| !it.value().eq_ignore_ascii_case("none"));
    let may_refuse = match answer.status() {
        Some(400..500) if !policy.is_allowed("*", &page) => true,
        Some(401 | 403) => needs_auth,
        _ => false,
    };
    // The owner chose the endpoint, so its errors count as the site's own wherever it is hosted.
    let (severity, why) = match UrlCheck::of(answer, None, true).status {
        _ if may_refuse => return,
        NotChecked => return,
        Unconfirmed(why) => (Note, why),
        Refused(why) if !evidence.site.owns(url) => (Note, why),
        Broken(why) | SoftNotFound(why) | Refused(why) => (Error, why),
        Working => match format_problem(answer, som.format.as_ref(), &page) {
            Some(why) => (Error, why),
            None => return,
        },
    };
    findings
        .at_line(file, endpoint.line(), &format!("the SOM endpoint, asked for {page}, {why}"))
        .severity(severity)
        .about(url.as_str())
        .help(format!("make {url} answer in the declared format, or remove the directives"));
}

/// Says how the endpoint's answer differs from the declared format, if it does.
fn format_problem(answer: &Exchange, declared: Option<&SomFormat>, page: &str) -> Option<String> {
    let response = answer.success()?;
    let content = Content::of(response);
    let given = match (declared, content.format) {
        (_, BodyFormat::Html) => "HTML",
        (_, BodyFormat::Empty) => "nothing",
        (Some(SomFormat::Som), BodyFormat::Json) if response.end == BodyEnd::Capped => return None,
        (Some(SomFormat::Som), _) => return som_problem(&content.text, page),
        (Some(SomFormat::Markdown), BodyFormat::Json) => "JSON",
        (Some(SomFormat::Markdown), BodyFormat::Xml | BodyFormat::Binary) => {
            "something that is not text"
        }
        _ => return None,
    };
    let wanted = shorten(declared.map_or("the page", SomFormat::name), 40);
    Some(format!("answers with {given} instead of {wanted}"))
}

/// Says why `text` is not the SOM of `page`, if it is not.
fn som_problem(text: &str, page: &str) -> Option<String> {
    let Some(som) = gatepost_page::Som::read(text) else {
        let expected = "SOM/1.0, which is JSON with `som_version`, `url` and `regions`";
        return Some(format!("does not answer with {expected}"));
    };
    // Only paths are compared, since a staging site's endpoint may give the public host's name.
    let path = |url: &str| Url::parse(url).ok().map(|url| gatepost_site::page_path(&url));
    let is_of_another = path(&som.url).is_some_and(|about| Some(about) != path(page));
    is_of_another.then(|| format!("answers with the SOM of {}", shorten(&som.url, 200)))
}
