//! Windows in which a Wi-Fi portal answers for the sites.

use super::*;

const DOMAINS: usize = 240;

fn with_portal() -> (Web, Fixture) {
    let web = Web::start(WebPlan { portal: 0.34, ..WebPlan::of(DOMAINS) });
    let fixture = Fixture::of_web(&web);
    (web, fixture)
}

fn bursts(fixture: &Fixture, keys: &[&str]) -> Value {
    let mut anomalies = fixture.report()["quality"]["anomalies"].take();
    anomalies.as_array_mut().unwrap().retain(|anomaly| anomaly["shared"] != json!([]));
    picked(&anomalies, keys)
}

fn printed_recheck(run: &Run) -> String {
    let command = run.stdout.lines().find_map(|line| line.trim().strip_prefix("gatepost census "));
    command.unwrap().replace(" --db run.db", "") + " --retries=0"
}

#[test]
fn a_portal_is_flagged_and_the_printed_recheck_mends_every_domain() {
    let (web, fixture) = with_portal();
    web.set_portal_up(true);
    let run = fixture.run(&["--retries=0"]);
    run.assert_says("82 domains of the run answered from the address 127.1.0.2, with one body and only over plain HTTP");
    assert_eq!(bursts(&fixture, &["sign", "status"]), json!([["one-address", "open"]]));
    assert!(fixture.report()["warnings"].to_string().contains("not yet rechecked"));
    assert_eq!(fixture.rows().iter().filter(|row| row["llms"]["suspect"] == true).count(), 82);

    fixture.probe(&printed_recheck(&run)).assert_says("add --trust-bursts");
    assert_eq!(
        bursts(&fixture, &["pass", "status"]),
        json!([["run", "persists"], ["recheck", "open"]])
    );

    web.set_portal_up(false);
    fixture.probe(&printed_recheck(&run));
    fixture.assert_matches_truth(&web);
    assert_eq!(bursts(&fixture, &["status"]), json!([["mended"], ["mended"]]));
    let reachable = (0..DOMAINS).filter(|&number| web.plan().truth(number).origin.is_some());
    assert_eq!(fixture.report()["reachable"], reachable.count());
}

#[test]
fn a_portal_that_answers_for_the_whole_run_is_flagged_too() {
    let portal = Fixture::of_numbered(60, |_, _| Reply::html("Hotel Wi-Fi", "Welcome."));
    portal.run(&[]).assert_says("60 domains of the run answered");
    assert_eq!(bursts(&portal, &["status"]), json!([["open"]]));
    let empty_sites = Fixture::of_numbered(60, |_, _| Reply::empty(404));
    empty_sites.run(&[]);
    assert_eq!(bursts(&empty_sites, &["status"]), json!([]));
}

#[test]
fn a_portal_in_a_recheck_replaces_nothing_unless_it_is_trusted() {
    let (web, fixture) = with_portal();
    fixture.run(&["--retries=0"]);
    assert_eq!(bursts(&fixture, &["sign"]), json!([]));
    let present = "SELECT count(*) FROM files WHERE is_current AND state = 'present'";
    let before = fixture.ask::<usize>(present);

    web.set_portal_up(true);
    let behind_portal = String::from_iter((80..160).map(|number| format!("s{number}.web.test\n")));
    std::fs::write(fixture.file("some"), behind_portal).unwrap();
    for selection in ["--worker=local", "--list=some"] {
        fixture
            .probe(&format!("recheck {selection} --retries=0"))
            .assert_says("These answers replace nothing");
        fixture.assert_matches_truth(&web);
        assert_eq!(fixture.ask::<usize>(present), before);
    }
    fixture.probe("recheck --list=some --trust-bursts");
    assert_eq!(fixture.rows()[100]["llms"]["address"], "127.1.0.2");
}

#[test]
fn a_parking_service_that_is_spread_through_the_list_is_no_burst() {
    let is_parked = |number: usize| fastrand::Rng::with_seed(number as u64).f64() < 0.4;
    let fixture = Fixture::of_numbered(400, move |number, seen| match is_parked(number) {
        true => Reply::html("For sale", "This domain is for sale"),
        false => serving(seen, llms_txt()),
    });
    fixture.run(&["--retries=0"]);
    fixture.probe("recheck --kind=parked --retries=0");
    assert!(fixture.report()["authors"]["parked_domains"].as_u64() > Some(130));
    assert_eq!(fixture.report()["warnings"], json!([]));
}

#[test]
fn the_rest_of_a_run_is_not_abnormal_for_failing_more_than_the_portal() {
    let (web, fixture) = with_portal();
    // The made-up web starts with domains that all answer, so those outside the portal are mixed.
    let outside = Vec::from_iter((0..79).chain(161..DOMAINS));
    let mut order = Vec::from_iter((0..outside.len()).map(|nth| outside[nth * 61 % outside.len()]));
    order.splice(79..79, 79..161);
    let list = String::from_iter(order.iter().map(|number| format!("s{number}.web.test\n")));
    std::fs::write(fixture.file("list"), list).unwrap();
    web.set_portal_up(true);
    fixture.run(&["--retries=0"]);
    let quality = &fixture.report()["quality"];
    assert!(quality["anomalies"].as_array().unwrap().iter().all(|it| it["sign"] != "unreachable"));
    // The portal answered for 82 domains, and the 19 after them are left out too.
    assert_eq!(quality["workers"]["local"]["unreachable"]["domains"], DOMAINS - 82 - 19);
}
