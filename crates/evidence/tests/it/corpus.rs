//! Real responses, model-labelled.

use std::path::{Path, PathBuf};

use gatepost_evidence::{FileKind, State, Verdict, classify};

struct Case {
    name: String,
    label: String,
    kind: String,
    verdict: Verdict,
}

fn data(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/data/bodies").join(name)
}

fn cases(file: FileKind) -> Vec<Case> {
    let labels = std::fs::read_to_string(data("labels.tsv")).unwrap();
    let case = |row: &str| {
        let [name, label, kind] =
            std::array::from_fn(|nth| row.split('\t').nth(nth).unwrap().to_owned());
        Case {
            verdict: classify(file, &std::fs::read(data("files").join(&name)).unwrap()),
            name,
            label,
            kind,
        }
    };
    labels.lines().skip(1).map(case).collect()
}

/// Asserts that at least `floor` of the cases that `among` picks satisfy `holds`.
fn assert_share(
    what: &str,
    cases: &[Case],
    among: impl Fn(&Case) -> bool,
    holds: impl Fn(&Case) -> bool,
    floor: f64,
) {
    let picked: Vec<&Case> = cases.iter().filter(|case| among(case)).collect();
    let misses: Vec<String> = (picked.iter().filter(|case| !holds(case)))
        .map(|case| {
            format!(
                "{} ({} {}): {} {:?}",
                case.name, case.label, case.kind, case.verdict.reason, case.verdict.kind
            )
        })
        .collect();
    println!("{what}: {} of {}\n{}", picked.len() - misses.len(), picked.len(), misses.join("\n"));
    assert!(1.0 - misses.len() as f64 / picked.len() as f64 >= floor, "{what}");
}

#[test]
#[ignore = "reads ../shared"]
fn real_llms_txt_files_are_told_from_junk() {
    let cases = cases(FileKind::Llms);
    let (is_real, is_present) =
        (|case: &Case| case.label.starts_with("llms"), |case: &Case| case.verdict.is_present());
    assert_share(
        "kinds",
        &cases,
        is_real,
        |case| case.verdict.kind.unwrap_or("") == case.kind,
        0.95,
    );
    assert_share("recall", &cases, is_real, is_present, 0.995);
    assert_share("precision", &cases, is_present, is_real, 0.995);
}

#[test]
#[ignore = "reads ../shared"]
fn real_robots_txt_files_and_challenges_are_told_from_junk() {
    let cases = cases(FileKind::Robots);
    let (is_real, is_present) = (
        |case: &Case| case.label == "robots" && case.kind.is_empty(),
        |case: &Case| case.verdict.is_present(),
    );
    let (is_challenge, is_blocked) = (
        |case: &Case| case.label == "challenge",
        |case: &Case| case.verdict.state == State::Blocked,
    );
    assert_share("recall", &cases, is_real, is_present, 1.0);
    assert_share(
        "precision",
        &cases,
        |case| is_present(case) && !case.label.starts_with("llms"),
        is_real,
        1.0,
    );
    assert_share("walls found", &cases, is_challenge, is_blocked, 0.95);
    assert_share("walls real", &cases, is_blocked, is_challenge, 1.0);
}
