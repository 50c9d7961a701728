//! `census diff`

use super::*;

#[test]
fn an_unknown_is_never_a_gain_or_a_loss() {
    const STATUSES: [[u16; 2]; 9] = [
        [200, 0],
        [404, 200],
        [404, 200],
        [200, 404],
        [200, 200],
        [200, 403],
        [500, 200],
        [404, 404],
        [0, 200],
    ];
    let [phase, seen_phase] = phase();
    let fixture = Fixture::of_numbered(8, move |nth, seen| {
        match (nth, seen_phase.load(Relaxed), seen.path.as_str()) {
            (4, 1, "/robots.txt") => {
                Reply::text(format!("{ROBOTS}\nUser-agent: GPTBot\nDisallow: /\n"))
            }
            (_, phase, _) => serving(seen, with_status(STATUSES[nth][phase].max(200))),
        }
    });
    fixture.run(&["--retries=0"]);
    std::fs::rename(fixture.path(), fixture.file("old.db")).unwrap();
    std::fs::write(
        fixture.file("list"),
        String::from_iter((1..9).rev().map(|nth| format!("d{nth}.test\n"))),
    )
    .unwrap();
    phase.store(1, Relaxed);
    fixture.run(&["--retries=0"]);

    let compare = |line: &str| {
        run_in(
            fixture.folder.path(),
            &Vec::from_iter(["census", "diff"].into_iter().chain(line.split(' '))),
            b"",
        )
    };
    let diff = compare("old.db run.db --format=json").json();
    let keys = [
        "in_both",
        "only_in_a",
        "only_in_b",
        "llms/gained",
        "llms/lost",
        "llms/unknown",
        "llms/shares_present",
        "stances",
    ];
    assert_eq!(
        picked(&json!([diff]), &keys),
        json!([[7, 1, 1, 2, 1, 2, [0.4, 0.6], {"GPTBot": {"tightened": 1, "loosened": 0}}]])
    );
    assert_eq!(
        picked(&compare("old.db run.db --format=jsonl").json_lines().into(), &["domain", "change"]),
        json!([
            ["d6.test", "unknown"],
            ["d5.test", "unknown"],
            ["d3.test", "lost"],
            ["d2.test", "gained"],
            ["d1.test", "gained"]
        ])
    );
    compare("--db old.db run.db").assert_says("2 gained, 1 lost, 1 kept");
    compare("run.db old.db").assert_says("read backwards");
    compare("run.db").assert_refused("two census files");
}
