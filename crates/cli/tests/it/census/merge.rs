//! `census merge`

use super::*;

fn shard(fixture: &Fixture, name: &str, flags: &[&str]) {
    fixture.run(flags);
    std::fs::rename(fixture.path(), fixture.file(name)).unwrap();
}

#[test]
fn shards_merge_into_the_census_that_one_run_gives() {
    let web = Web::start(WebPlan::of(150));
    let fixture = Fixture::of_web(&web);
    std::fs::write(
        fixture.file("known"),
        "s1.web.test\ns900.web.test\ns901.web.test\ns902.web.test\ns903.web.test",
    )
    .unwrap();
    let flags = ["--retries=0", "--control=known=known"];
    let contents = || {
        let mut rows = fixture.read("export --bodies").json_lines();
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
    fixture.run(&flags);
    let whole = contents();
    std::fs::remove_file(fixture.path()).unwrap();
    for (nth, name) in ["1.db", "2.db", "3.db"].into_iter().enumerate() {
        fixture.run(&[flags[0], flags[1], &format!("--shard={}/3", nth + 1)]);
        fixture.probe("recheck --state=blocked");
        std::fs::rename(fixture.path(), fixture.file(name)).unwrap();
    }

    assert!(fixture.read("merge 3.db 1.db").stderr.contains("some shards are missing"));
    assert_eq!(fixture.report()["method"]["shard"], "1,3/3");
    std::fs::rename(fixture.path(), fixture.file("13.db")).unwrap();
    fixture.read("merge 2.db 13.db").assert_says("All shards merged; 150 of 150 domains probed");
    assert!(contents() == whole);
    let report = fixture.report();
    let rechecked: u64 = report["rechecks"]
        .as_array()
        .unwrap()
        .iter()
        .map(|recheck| recheck["probed"].as_u64().unwrap())
        .sum();
    assert_eq!((rechecked, &report["warnings"]), (fixture.ask("SELECT count(*) FROM files WHERE is_current AND file = 'llms' AND state = 'blocked'"), &json!([])));
    assert_eq!(
        Vec::from_iter(report["quality"]["workers"].as_object().unwrap().keys()),
        ["shard-1-of-3", "shard-2-of-3", "shard-3-of-3"]
    );
    assert_eq!(fixture.ask::<i64>("SELECT count(*) FROM pragma_foreign_key_check"), 0);
    fixture.read("reanalyze").assert_says("changed nothing");
    fixture.run(&flags).assert_says("none in this session");
}

#[test]
fn a_worker_that_fared_worse_is_flagged_with_the_recheck_of_its_domains() {
    let fixture = Fixture::of_numbered(200, |_, seen| {
        serving(
            seen,
            with_status(if seen.header("user-agent").starts_with("Shunned") { 403 } else { 404 }),
        )
    });
    shard(&fixture, "1.db", &["--shard=1/2", "--vantage=home"]);
    shard(&fixture, "2.db", &["--shard=2/2", "--vantage=cloud", "--user-agent=Shunned"]);
    fixture.read("merge 1.db 2.db");
    let command = "gatepost census recheck --db run.db --state blocked,skipped --worker cloud";
    fixture.read("report").assert_says(&format!(
        "against 0% in the rest of the run. This probes them again: {command}"
    ));
    fixture.probe("recheck --state blocked,skipped --worker cloud");
    let report = fixture.report();
    assert_eq!((&report["llms"]["absent"], &report["warnings"]), (&json!(200), &json!([])));
}

#[test]
fn only_distinct_shards_of_one_run_are_merged_and_only_into_a_new_file() {
    let fixture = Fixture::of_sites(&names(9), &[]);
    shard(&fixture, "1.db", &["--shard=1/2"]);
    shard(&fixture, "full.db", &["--shard=2/2", "--full"]);
    shard(&fixture, "third.db", &["--shard=2/3"]);
    shard(&fixture, "whole.db", &[]);
    for (other, cause) in [
        ("1.db", "both hold shard 1"),
        ("full.db", "1.db has no --full, but full.db has --full"),
        ("third.db", "one of 3 shards"),
        ("whole.db", "is no shard"),
        ("list", "not a gatepost census"),
        ("gone.db", "does not exist"),
    ] {
        fixture.try_read(&format!("merge 1.db {other}")).assert_refused(cause);
    }
    assert_eq!(std::fs::read_dir(fixture.folder.path()).unwrap().count(), 5);
    fixture.read("merge 1.db");
    fixture.try_read("merge 1.db").assert_refused("run.db exists");
}
