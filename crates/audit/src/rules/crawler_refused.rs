use gatepost_evidence::{Content, FileKind, Probe, Reason};
use gatepost_llms::LlmsTxt;
use gatepost_robots::Options;

use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    name: "crawler-refused",
    severity: Severity::Note,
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
                .in_file(file, format!("for {}, {} {treatment}", join_some(&tokens, usize::MAX), file.kind()))
                .topic(file.kind().file_name())
                .help("let every client read this file; if the site admits these crawlers by address, all is well");
        }
    }
}

/// Each way in which crawlers fare otherwise than we, with their tokens.
pub fn crawler_treatments<'e>(
    evidence: &'e Evidence<'_>,
    file: &crate::evidence::FetchedFile,
) -> Vec<(String, Vec<&'e str>)> {
    let ours = meaning(&file.probe);
    let mut by_treatment: Vec<(String, Vec<&str>)> = Vec::new();
    for (token, probe) in
        evidence.crawler_probes.iter().filter(|(_, probe)| probe.kind == file.kind())
    {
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

/// What a file says, apart from comments and prose, where a time of day may stand.
fn meaning(probe: &Probe) -> Vec<String> {
    match probe.kind {
        FileKind::Robots => {
            let robots = probe.crawl_policy(Options::new());
            robots
                .lines()
                .filter(|line| line.field.is_some())
                .map(|line| String::from_utf8_lossy(&line.text[line.content]).into_owned())
                .collect()
        }
        FileKind::Llms | FileKind::LlmsFull => {
            let document = probe
                .file
                .response
                .as_ref()
                .map(|response| LlmsTxt::parse(Content::of(response).text))
                .unwrap_or_default();
            document.title.iter().chain(document.links().map(|link| &link.url)).cloned().collect()
        }
    }
}
