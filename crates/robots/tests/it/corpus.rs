//! Agreement with Google's matcher, and with the RFC, on published cases and real files.

use std::collections::HashMap;
use std::path::PathBuf;

use base64::prelude::{BASE64_STANDARD, Engine};
use gatepost_robots::{Dialect, Options, Robots};
use serde_json::Value;

fn data(name: &str) -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../../../shared/data/robots").join(name)
}

fn cases(name: &str) -> Vec<Value> {
    std::fs::read_to_string(data(name))
        .unwrap()
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

fn answer(robots: &Robots, case: &Value) -> bool {
    robots.is_allowed(case["agent"].as_str().unwrap(), case["url"].as_str().unwrap())
}

fn answer_inline(case: &Value, dialect: Dialect) -> bool {
    let bytes = BASE64_STANDARD.decode(case["robots_b64"].as_str().unwrap()).unwrap();
    answer(&Robots::parse_with(bytes, Options::new().dialect(dialect)), case)
}

/// How many cases have an answer under `expected`, and the lines of those that we get wrong.
fn score(name: &str, expected: &str, dialect: Dialect) -> (usize, Vec<usize>) {
    let cases: Vec<_> =
        (1..).zip(cases(name)).filter(|(_, case)| case[expected].is_boolean()).collect();
    let wrong = cases.iter().filter(|(_, case)| case[expected] != answer_inline(case, dialect));
    (cases.len(), wrong.map(|(line, _)| *line).collect())
}

#[test]
#[ignore = "reads ../shared"]
fn google_passes_its_conformance_suite() {
    assert_eq!(score("spec-test.jsonl", "allowed", Dialect::Google), (400, vec![]));
}

#[test]
#[ignore = "reads ../shared"]
fn google_gives_googles_answer_to_every_probe() {
    assert_eq!(score("probes.jsonl", "google", Dialect::Google), (71, vec![]));
}

#[test]
#[ignore = "reads ../shared"]
fn rfc9309_gives_the_rfcs_answer_to_every_probe_that_has_one() {
    assert_eq!(score("probes.jsonl", "rfc_reading", Dialect::Rfc9309), (48, vec![]));
}

#[test]
#[ignore = "reads ../shared"]
fn rfc9309_departs_from_googles_suite_only_where_the_suite_departs_from_the_rfc() {
    let (_, wrong) = score("spec-test.jsonl", "allowed", Dialect::Rfc9309);
    let notes = std::fs::read_to_string(data("spec-test-notes.tsv")).unwrap();
    let is_noted = |line: &usize| notes.contains(&format!("\n{line}\t"));
    assert!(wrong.iter().all(is_noted), "{wrong:?}");
    assert_eq!(wrong.len(), 12);
}

#[test]
#[ignore = "reads ../shared"]
fn google_gives_googles_answer_on_real_files() {
    let options = Options::new().dialect(Dialect::Google).max_bytes(usize::MAX);
    let mut files = HashMap::new();
    let queries = cases("queries.jsonl");
    for query in &queries {
        let name = query["file"].as_str().unwrap();
        let robots = files.entry(name).or_insert_with(|| {
            Robots::parse_with(std::fs::read(data("files").join(name)).unwrap(), options)
        });
        assert_eq!(query["allowed"], answer(robots, query), "{query}");
    }
    assert_eq!(queries.len(), 34_410);
}
