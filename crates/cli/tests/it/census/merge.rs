//! `census merge`

use super::*;

fn shard(study: &Study, name: &str, flags: &[&str]) {
    study.run(flags);
    std::fs::rename(study.path(), study.file(name)).unwrap();
}

#[test]
fn shards_merge_into_the_census_that_one_run_gives() {
    let web = Web::start(WebPlan::of(150));
    let study = Study::of_web(&web);
    std::fs::write(
        study.file("known"),
        "s1.web.test\ns900.web.test\ns901.web.test\ns902.web.test\ns903.web.test",
    )
    .unwrap();
    let flags = ["--retries=0", "--control=known=known"];
    let contents = || {
        let mut rows = study.read("export --bodies").json_lines();
        rows[150..].sort_by_key(|row| row["domain"].to_string());
        picked(
            &rows.into(),
            &[
                "domain",
                "rank",
                "listed",
                "controls",
                "stances",
                "robots/body",
                "llms/state",
                "llms/reason",
                "llms/links",
            ],
        )
    };
    study.run(&flags);
    let whole = contents();
    std::fs::remove_file(study.path()).unwrap();
    for (nth, name) in ["1.db", "2.db", "3.db"].into_iter().enumerate() {
        study.run(&[flags[0], flags[1], &format!("--shard={}/3", nth + 1)]);
        study.probe("recheck --state=blocked");
        std::fs::rename(study.path(), study.file(name)).unwrap();
    }

    assert!(study.read("merge 3.db 1.db").stderr.contains("some shards are missing"));
    assert_eq!(study.report()["method"]["shard"], "1,3/3");
    std::fs::rename(study.path(), study.file("13.db")).unwrap();
    study.read("merge 2.db 13.db").assert_says("All shards merged; 150 of 150 domains probed");
    assert!(contents() == whole);
    let report = study.report();
    let rechecked: u64 = report["rechecks"]
        .as_array()
        .unwrap()
        .iter()
        .map(|recheck| recheck["probed"].as_u64().unwrap())
        .sum();
    assert_eq!((rechecked, &report["warnings"]), (study.ask("SELECT count(*) FROM files WHERE is_current AND file = 'llms' AND state = 'blocked'"), &json!([])));
    assert_eq!(
        Vec::from_iter(report["quality"]["workers"].as_object().unwrap().keys()),
        ["shard-1-of-3", "shard-2-of-3", "shard-3-of-3"]
    );
    assert_eq!(study.ask::<i64>("SELECT count(*) FROM pragma_foreign_key_check"), 0);
    study.read("reanalyze").assert_says("changed nothing");
    study.run(&flags).assert_says("none in this session");
}

#[test]
fn a_worker_that_fared_worse_is_flagged_with_the_recheck_of_its_domains() {
    let study = Study::of_numbered(200, |_, seen| {
        serving(
            seen,
            with_status(if seen.header("user-agent").starts_with("Shunned") { 403 } else { 404 }),
        )
    });
    shard(&study, "1.db", &["--shard=1/2", "--vantage=home"]);
    shard(&study, "2.db", &["--shard=2/2", "--vantage=cloud", "--user-agent=Shunned"]);
    study.read("merge 1.db 2.db");
    let command = "gatepost census recheck --db run.db --state blocked,skipped --worker cloud";
    study.read("report").assert_says(&format!(
        "against 0% in the rest of the run. This probes them again: {command}"
    ));
    study.probe("recheck --state blocked,skipped --worker cloud");
    let report = study.report();
    assert_eq!((&report["llms"]["absent"], &report["warnings"]), (&json!(200), &json!([])));
}

#[test]
fn only_distinct_shards_of_one_run_are_merged_and_only_into_a_new_file() {
    let study = Study::of_sites(&names(9), &[]);
    shard(&study, "1.db", &["--shard=1/2"]);
    shard(&study, "full.db", &["--shard=2/2", "--full"]);
    shard(&study, "third.db", &["--shard=2/3"]);
    shard(&study, "whole.db", &[]);
    for (other, cause) in [
        ("1.db", "both hold shard 1"),
        ("full.db", "1.db has no --full, but full.db has --full"),
        ("third.db", "one of 3 shards"),
        ("whole.db", "is no shard"),
        ("list", "not a gatepost census"),
        ("gone.db", "does not exist"),
    ] {
        study.try_read(&format!("merge 1.db {other}")).assert_refused(cause);
    }
    assert_eq!(std::fs::read_dir(study.folder.path()).unwrap().count(), 5);
    study.read("merge 1.db");
    study.try_read("merge 1.db").assert_refused("run.db exists");
}
