//! Which domains a run takes. Every name here is unknown to the resolver.

use std::collections::BTreeSet;

use super::*;

fn ranked(ranks: impl Iterator<Item = usize>) -> String {
    ranks.map(|rank| format!("{rank},d{rank}.test\n")).collect()
}

fn probed_names(list: &str, flags: &[&str]) -> BTreeSet<String> {
    let fixture = Fixture::of_sites(list, &[]);
    fixture.run(flags);
    fixture.rows().iter().map(|row| row["domain"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn a_list_on_standard_input_is_hashed_and_its_bad_rows_are_shown() {
    let fixture = Fixture::of_sites("", &[]);
    let mut args = fixture.args(&["--list-id=N3X7W"]);
    args[2] = "-";
    let run = run_in(
        fixture.folder.path(),
        &args,
        b"9,https://B.test/\n\n2,\x1B[2J\n3,b.test.\n4,m\xC3\xBC.test\n",
    );
    assert!(
        run.stderr.contains("2 domains, 1 duplicate, 1 bad row")
            && run.stderr.contains("line 3: not a domain name: 2,\\u{1b}[2J"),
        "{}",
        run.stderr
    );
    let rows: Value =
        fixture.rows().iter().map(|row| json!([row["domain"], row["rank"]])).collect();
    assert_eq!(rows, json!([["b.test", 3], ["xn--m-eha.test", 4]]));
    assert_eq!(
        fixture.ask::<String>("SELECT list_id || ' ' || sha256 FROM run, lists"),
        "N3X7W 56c5b5c569b57df437bd186be55615b1b59bff262f0dbdbbb480fbbf906fbb0b"
    );
}

#[test]
fn a_list_that_is_refused_leaves_no_file() {
    let fixture = Fixture::of_sites("Dear diary", &[]);
    let run = fixture.try_run(&[]);
    assert_eq!((run.code, run.stderr.lines().count()), (2, 1));
    assert_eq!(std::fs::read_dir(fixture.folder.path()).unwrap().count(), 1);
}

#[test]
fn shards_make_up_the_list() {
    let list = ranked(1..=60);
    let shards = ["1/3", "2/3", "3/3"].map(|shard| probed_names(&list, &["--shard", shard]));
    assert!(shards.iter().all(|shard| (10..30).contains(&shard.len())));
    assert_eq!(shards.iter().map(BTreeSet::len).sum::<usize>(), 60);
    assert_eq!(shards.into_iter().flatten().collect::<BTreeSet<_>>(), probed_names(&list, &[]));
}

#[test]
fn a_sample_follows_from_its_seed_and_is_stratified_by_rank() {
    let fixture = Fixture::of_sites(&ranked(1..=12_000), &[]);
    fixture.run(&["--sample=30", "--seed=7"]);
    let strata = "SELECT group_concat(band || ':' || population || ':' || drawn, ' ') FROM strata";
    assert_eq!(
        fixture.ask::<String>(strata),
        "1-1000:1000:10 1001-10000:9000:10 10001-100000:2000:10"
    );
    assert_eq!(fixture.rows().iter().filter(|row| row["rank"].as_u64() <= Some(1000)).count(), 10);

    let drawn = probed_names(&ranked(1..=2000), &["--sample=30", "--seed=7"]);
    assert_eq!(drawn, probed_names(&ranked((1..=2000).rev()), &["--sample=30", "--seed=7"]));
    assert_ne!(drawn, probed_names(&ranked(1..=2000), &["--sample=30", "--seed=8"]));
}

#[test]
fn control_groups_are_probed_once_and_counted_apart() {
    let site = healthy().start();
    let fixture = Fixture::of_sites("a.test\nb.test", &[&site]);
    std::fs::write(fixture.folder.path().join("known"), "site.test\nb.test").unwrap();
    let summary = fixture.run(&["--control=known=known", "--format=json"]).json();
    let counts = |tally: &Value| {
        json!([tally["domains"], tally["llms"]["present"], tally["llms"]["unreachable"]])
    };
    assert_eq!(
        [counts(&summary), counts(&summary["controls"]["known"])],
        [json!([2, 0, 2]), json!([2, 1, 1])]
    );
    let rows: Value =
        fixture.rows().iter().map(|row| json!([row["listed"], row["controls"]])).collect();
    assert_eq!(rows, json!([[true, []], [true, ["known"]], [false, ["known"]]]));
}
