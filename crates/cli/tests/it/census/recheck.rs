//! `census recheck`

use super::*;

#[test]
fn each_file_follows_the_merge_rule_and_keeps_its_history() {
    const STATUSES: [[u16; 2]; 6] =
        [[200, 404], [404, 200], [200, 403], [404, 500], [500, 200], [500, 403]];
    let [phase, seen_phase] = phase();
    let fixture = Fixture::of_numbered(6, move |nth, seen| {
        serving(seen, with_status(STATUSES[nth][seen_phase.load(Relaxed)]))
    });
    fixture.run(&["--retries=0"]);
    phase.store(1, Relaxed);
    let recheck = fixture.probe("recheck --file=robots --state=present --retries=0");
    recheck.assert_says(
        "to present to absent to blocked from present 1 1 0 from absent 1 1 0 from error 1 0 1",
    );
    recheck.assert_says("say more: 1 blocked and 1 error");
    let states = "absent,present,present,absent,present,blocked";
    assert_eq!(
        Vec::from_iter(fixture.rows().iter().map(|row| row["llms"]["state"].as_str().unwrap()))
            .join(","),
        states
    );
    let current = "SELECT group_concat(state ORDER BY domain_id) FROM observations JOIN files ON observation_id = id WHERE is_current AND file = 'llms'";
    assert_eq!(fixture.ask::<String>(current), states);
    let history = &fixture.read("show d2.test --format=json").json()["history"];
    assert_eq!(
        picked(history, &["pass", "llms/state", "current"]),
        json!([["run", "present", ["llms"]], ["recheck", "blocked", ["robots"]]])
    );
    assert_eq!(fixture.run(&["--format=json"]).json()["llms"]["present"], 3);
}

#[test]
fn every_part_of_a_selection_must_hold() {
    let web = Web::start(WebPlan::of(80));
    let fixture = Fixture::of_web(&web);
    fixture.run(&["--retries=0", "--vantage=here"]);
    std::fs::write(
        fixture.file("some"),
        "Domain\r\nS0.web.test\r\ns0.web.test\r\ns17.web.test\r\nother.test\r\n",
    )
    .unwrap();
    let rows = fixture.rows();
    let count = |is_so: &dyn Fn(&Value) -> bool| rows.iter().filter(|row| is_so(row)).count();
    let middle = rows[40]["probed_at"].as_str().unwrap();
    for (flags, expected) in [
        (
            "--state=Error,blocked",
            count(&|row| ["error", "blocked"].iter().any(|state| row["llms"]["state"] == *state)),
        ),
        ("--file=robots.txt --reason=html", count(&|row| row["robots"]["reason"] == "html")),
        ("--kind=Shopify", count(&|row| row["llms"]["kind"] == "shopify")),
        ("--kind=shopify --state=absent", 0),
        (&format!("--since={middle}"), count(&|row| row["probed_at"].as_str() >= Some(middle))),
        (&format!("--until={middle}"), count(&|row| row["probed_at"].as_str() < Some(middle))),
        ("--worker=here", 80),
        ("--worker=there", 0),
        ("--list=some", 2),
        ("--list=some --state=present", 1),
    ] {
        assert_eq!(
            fixture.read(&format!("recheck {flags} --dry-run --format=json")).json()["selected"],
            expected,
            "{flags}"
        );
    }
    let listed = fixture.probe("recheck --list=some --format=json");
    assert!(
        listed.json()["probed"] == 2 && listed.stderr.contains("has not probed 1 domain"),
        "{}",
        listed.stderr
    );
    fixture.probe("recheck --worker=there").assert_says("No probed domain matches");
    assert_eq!(fixture.report()["rechecks"].as_array().unwrap().len(), 1);
    for (flags, cause) in [
        ("--dry-run", "--state"),
        ("--state=gone", "unreachable"),
        ("--reason=timout", "dns-timeout"),
        ("--since=noon", "like 2026-12-25"),
        ("--since=2026-02-01 --until=2026-01-01", "not before"),
        ("--file=llms-full --state=error", "--full"),
    ] {
        fixture.try_probe(&format!("recheck {flags}")).assert_refused(cause);
    }
}

#[test]
fn a_killed_recheck_carries_on_with_the_domains_that_it_selected() {
    let [phase, seen_phase] = phase();
    let fixture = Fixture::of_numbered(200, move |_, seen| {
        serving(seen, with_status([400, 403][seen_phase.load(Relaxed)]))
    });
    fixture.run(&[]);
    phase.store(1, Relaxed);
    let running = fixture.start(&format!(
        "recheck --db=run.db --state=error,blocked --rate=40 {}",
        fixture.flags.join(" ")
    ));
    let rechecked = || fixture.ask::<usize>("SELECT count(*) FROM observations WHERE pass_id > 0");
    wait_until(|| rechecked() > 0);
    fixture.try_probe("recheck --state=error").assert_refused("in use");
    drop(running);
    let before = rechecked();
    assert_eq!(
        fixture.report()["warnings"],
        json!(["A recheck is not finished; the same command carries on."])
    );
    let resumed = fixture.probe("recheck --state=blocked,error --format=json").json();
    assert_eq!((&resumed["probed_now"], rechecked()), (&json!(200 - before), 200));
    assert_eq!(
        resumed["llms"]["transitions"],
        json!([{"from": "error", "to": "blocked", "domains": 200}])
    );
}

#[test]
fn a_recheck_of_the_dead_alone_is_not_taken_for_an_outage() {
    let dns = Dns::answering(|name| at(&[if number_in(name) < 5 { 1 } else { 9 }]));
    let fixture = Fixture::of_numbered_with(125, dns, |_, seen| serving(seen, llms_txt()));
    fixture.run(&["--retries=0"]);
    let recheck = fixture.probe("recheck --state=unreachable --retries=0");
    recheck.assert_says("from unreachable 120");
    assert!(!recheck.stderr.contains("network is down"), "{}", recheck.stderr);
}
