//! Bad windows that the report must neither miss nor call mended too soon.

use super::*;

const DOMAINS: usize = 400;

fn is_in_window(nth: usize) -> bool {
    (150..250).contains(&nth)
}

fn anomalies(fixture: &Fixture) -> Value {
    picked(&fixture.report()["quality"]["anomalies"], &["sign", "status"])
}

fn suggested(fixture: &Fixture) -> String {
    let report = fixture.report();
    let command = report["quality"]["anomalies"][0]["recheck"].as_str().unwrap();
    command.replace("gatepost census ", "").replace(" --db run.db", "") + " --retries=0"
}

#[test]
fn a_window_is_not_mended_by_failing_in_another_way_or_on_our_side() {
    let [phase, seen_phase] = phase();
    let fixture = Fixture::of_numbered(DOMAINS, move |nth, seen| {
        let status =
            if is_in_window(nth) { [500, 403, 200][seen_phase.load(Relaxed)] } else { 404 };
        serving(seen, with_status(status))
    });
    fixture.run(&["--retries=0", "--concurrency=8"]);
    let recheck = suggested(&fixture);
    let without_allow_net = fixture.read(&format!("{recheck} {}", fixture.flags[0]));
    without_allow_net.assert_says("domains for an address that is not public");
    assert_eq!(anomalies(&fixture), json!([["errors", "open"]]));

    phase.store(1, Relaxed);
    fixture.probe(&recheck);
    assert_eq!(anomalies(&fixture), json!([["errors", "persists"]]));
    assert!(fixture.report()["warnings"].to_string().contains("have not mended"));

    phase.store(2, Relaxed);
    fixture.probe(&suggested(&fixture));
    assert_eq!(anomalies(&fixture), json!([["errors", "mended"]]));
}

#[test]
fn trouble_with_only_the_control_or_robots_txt_is_flagged_and_mended() {
    for (sign, is_robots, status) in [("uncontrolled", false, 503), ("robots-unknown", true, 403)] {
        let [phase, seen_phase] = phase();
        let fixture = Fixture::of_numbered(DOMAINS, move |nth, seen| {
            let is_hit = seen.path != "/llms.txt" && (seen.path == "/robots.txt") == is_robots;
            match seen_phase.load(Relaxed) {
                0 if is_hit && is_in_window(nth) => Reply::empty(status),
                _ => serving(seen, llms_txt()),
            }
        });
        fixture.run(&["--retries=0", "--concurrency=8"]);
        assert_eq!(anomalies(&fixture), json!([[sign, "open"]]));
        phase.store(1, Relaxed);
        fixture.probe(&suggested(&fixture));
        assert_eq!(anomalies(&fixture), json!([[sign, "mended"]]));
        assert_eq!(fixture.report()["warnings"], json!([]));
    }
}

#[test]
fn slow_domains_that_are_redone_after_a_kill_make_no_window() {
    let [phase, seen_phase] = phase();
    let fixture = Fixture::of_numbered(DOMAINS, move |nth, seen| match nth % 10 {
        0 if seen_phase.load(Relaxed) == 0 => Reply::empty(500).after(Duration::from_secs(100)),
        0 => serving(seen, Reply::empty(500)),
        _ => serving(seen, Reply::empty(404)),
    });
    // At a higher rate a busy machine falls behind, and the run really does end without errors.
    let first = fixture.spawn(&["--rate=50", "--timeout=100"]);
    wait_until(|| fixture.rows().len() == DOMAINS / 10 * 9);
    drop(first);
    phase.store(1, Relaxed);
    fixture.run(&["--retries=0"]);
    assert_eq!((&fixture.report()["llms"]["error"], anomalies(&fixture)), (&json!(40), json!([])));
}

#[test]
fn a_run_that_the_guard_refuses_whole_says_so_while_it_goes() {
    let mut fixture = Fixture::of_numbered(150, |_, _| Reply::empty(404));
    fixture.flags.retain(|flag| !flag.starts_with("--allow-net"));
    assert!(fixture.run(&[]).stderr.contains("the guard has refused 100 domains in a row"));
}
