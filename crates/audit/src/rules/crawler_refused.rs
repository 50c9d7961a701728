//! Reports files that are served differently when the User-Agent has a crawler's token.

use gatepost_evidence::{Content, Probe};
use gatepost_llms::LlmsTxt;
use gatepost_robots::Options;

use super::prelude::*;
use crate::evidence::describe_answer;

pub(crate) static RULE: Rule = Rule {
    name: "crawler-refused",
    severity: Note,
    summary: "a request that carries an AI crawler's token is refused, or given something else",
    explanation: r"
gatepost asks for both files again with the token of each major AI crawler beside its own name. A
different answer shows a firewall or CDN rule that robots.txt does not mention. A crawler that
cannot read robots.txt cannot obey it.

This is a note because the site may admit the crawler's real addresses and refuse only those who
borrow its name. With `--ignore crawler-refused` these requests are not sent.
",
    check,
};

fn check(evidence: &Evidence<'_>, findings: &mut Findings) {
    for (file, _) in evidence.served_files() {
        for (treatment, tokens) in crawler_treatments(evidence, file) {
            findings
                .in_file(file, &format!("for {}, {} {treatment}", join_all(&tokens), file.kind()))
                .topic(file.kind().file_name())
                .help("let every client read this file; if the site admits these crawlers by address, all is well");
        }
    }
}

/// Describes each way in which crawlers got another response than we did, with their tokens.
pub fn crawler_treatments<'e>(
    evidence: &'e Evidence<'_>,
    file: &FetchedFile,
) -> Vec<(String, Vec<&'e str>)> {
    let ours = meaning(&file.probe);
    let mut by_treatment: Vec<(String, Vec<&str>)> = Vec::new();
    for (token, probe) in evidence.crawler_probes.iter().filter(|(_, it)| it.kind == file.kind()) {
        let treatment = match probe.verdict().reason {
            Reason::Ok if meaning(probe) == ours => continue,
            Reason::Ok => "has other content".to_owned(),
            reason if probe.file.success().is_some() || reason == Reason::Challenge => {
                format!("is {}", reason.describe())
            }
            _ => describe_answer(&probe.file),
        };
        group_under(&mut by_treatment, treatment, token);
    }
    by_treatment
}

/// A file's directives or links. Comments and prose are left out, since they may hold a timestamp.
fn meaning(probe: &Probe) -> Vec<String> {
    if probe.kind == FileKind::Robots {
        let robots = probe.crawl_policy(Options::new());
        let lines = robots.lines().filter(|line| line.field.is_some());
        return lines
            .map(|line| String::from_utf8_lossy(&line.text[line.content]).into())
            .collect();
    }
    let Some(response) = &probe.file.response else { return Vec::new() };
    let document = LlmsTxt::parse(Content::of(response).text);
    document.title.iter().chain(document.links().map(|link| &link.url)).cloned().collect()
}
