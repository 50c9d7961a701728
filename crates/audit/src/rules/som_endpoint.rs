use gatepost_evidence::{BodyEnd, BodyFormat, Content, Exchange};
use gatepost_robots::{Robots, SomFormat};
use url::Url;

use crate::visit::LinkCheck;

use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    name: "som-endpoint",
    severity: Severity::Error,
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
    let Some((RobotsFile { file, policy }, answer)) =
        evidence.present_robots().zip(evidence.som_answer.as_ref())
    else {
        return;
    };
    let Some((som, line)) =
        policy.som().zip(directive(policy, "SOM-Endpoint").map(|(line, _)| line))
    else {
        return;
    };
    let url = &answer.request.url;
    let page = url
        .query_pairs()
        .filter(|(name, _)| name == "url")
        .last()
        .map(|(_, page)| page.into_owned())
        .unwrap_or_default();
    let may_refuse = match answer.status() {
        Some(400..500) if !policy.is_allowed("*", &page) => true,
        Some(401 | 403) => directive(policy, "SOM-Auth")
            .is_some_and(|(_, auth)| !auth.eq_ignore_ascii_case("none")),
        _ => false,
    };
    // The owner chose the endpoint, so its errors count as the site's own wherever it is hosted.
    let (severity, why) = match LinkCheck::of(answer, None, true).outcome {
        _ if may_refuse => return,
        LinkStatus::NotChecked => return,
        LinkStatus::Unconfirmed(why) => (Severity::Note, why),
        LinkStatus::Refused(why) if !evidence.site.owns(url) => (Severity::Note, why),
        LinkStatus::Broken(why) | LinkStatus::SoftNotFound(why) | LinkStatus::Refused(why) => {
            (Severity::Error, why)
        }
        LinkStatus::Fine => match format_problem(answer, som.format.as_ref(), &page) {
            Some(why) => (Severity::Error, why),
            None => return,
        },
    };
    findings
        .at_line(file, line, format!("the SOM endpoint, asked for {page}, {why}"))
        .severity(severity)
        .about(url.as_str())
        .help(format!("make {url} answer in the declared format, or remove the directives"));
}

/// The line number and the value of the first record called `name`.
fn directive(policy: &Robots, name: &str) -> Option<(usize, String)> {
    policy
        .records()
        .find(|record| record.name().eq_ignore_ascii_case(name))
        .map(|record| (record.line(), record.value().into_owned()))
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
    Some(format!(
        "answers with {given} instead of {}",
        shorten(declared.map_or("the page", SomFormat::name), 40)
    ))
}

/// Says why `text` is not the SOM of `page`, if it is not.
fn som_problem(text: &str, page: &str) -> Option<String> {
    let Some(som) = gatepost_page::Som::read(text) else {
        return Some(
            "does not answer with SOM/1.0, which is JSON with `som_version`, `url` and `regions`"
                .to_owned(),
        );
    };
    // Only paths are compared, since a staging site's endpoint may give the public host's name.
    let path = |url: &str| Url::parse(url).ok().map(|url| gatepost_site::page_path(&url));
    let about = Some(som.url.as_str())
        .filter(|about| path(about).is_some_and(|about| Some(about) != path(page)))?;
    Some(format!("answers with the SOM of {}", shorten(about, 200)))
}
