//! For each rule, sites that have the fault and sites that only come near it. A case lists every
//! finding of the whole check, so a false alarm from another rule fails it too.

mod directives;
mod links;
mod llms;
mod opt_out;
mod robots;
mod serving;
mod twins;

use std::time::Duration;

use gatepost_testweb::{Reply, SiteBuilder};

use crate::harness::*;

#[track_caller]
fn expect(site: SiteBuilder, findings: &[&str]) -> Run {
    let run = check(&[&site.start()], &["--timeout=3"]);
    assert_eq!(run.findings(), findings, "{}", run.stdout.split("\"robots\":").next().unwrap());
    assert_eq!(run.code, i32::from(findings.iter().any(|finding| finding.starts_with("error"))));
    run
}

/// The home page of [`healthy`] announces the llms.txt, which is a fault once there is none.
fn with_llms_reply(reply: Reply) -> SiteBuilder {
    healthy()
        .at("/llms.txt", reply)
        .at("/", Reply::html("Acme", "<link rel=alternate type=text/markdown href=/a.md>"))
}

fn with_robots_header(name: &str, value: &str) -> SiteBuilder {
    healthy().at("/robots.txt", Reply::text(ROBOTS).header(name, value))
}

#[test]
fn every_rule_has_a_test_of_its_name() {
    let files = std::fs::read_dir(project().join("crates/cli/tests/it/rules")).unwrap();
    let tests: String =
        files.map(|file| std::fs::read_to_string(file.unwrap().path()).unwrap()).collect();
    for rule in gatepost_audit::RULES {
        assert!(tests.contains(&format!("fn {}()", rule.name.replace('-', "_"))), "{}", rule.name);
    }
}
