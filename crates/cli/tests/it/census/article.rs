//! What went wrong in a published census of a million sites, replayed.

use super::*;

#[test]
fn a_resolver_that_fails_in_the_first_half_is_flagged_and_mended_by_the_suggested_recheck() {
    const DOMAINS: usize = 4000;
    let [phase, seen_phase] = phase();
    let dns = Dns::answering(move |name| match name.split('-').next() {
        Some("gone") => None,
        Some("cdn") if number_in(name) < DOMAINS / 2 && seen_phase.load(Relaxed) == 0 => {
            Some(Name::Servfail)
        }
        _ => at(&[1]),
    });
    // 0.6% redirect to a name that does not exist, and 1.8% to one that does.
    let fixture = Fixture::of_numbered_with(DOMAINS, dns, |nth, seen| {
        let to = |host: &str| Reply::redirect(301, &format!("http://{host}-{nth}.test/llms.txt"));
        serving(
            seen,
            match nth * 24 % 1000 / 8 * 8 + nth / 125 % 8 {
                _ if seen.header("host").starts_with("cdn") => llms_txt(),
                ..6 => to("gone"),
                6..24 => to("cdn"),
                _ => Reply::empty(404),
            },
        )
    });
    fixture.run(&[]);
    let report = fixture.report();
    assert_eq!((&report["llms"]["error"], &report["llms"]["present"]), (&json!(60), &json!(36)));
    assert_eq!(
        picked(&report["quality"]["anomalies"], &["sign", "status"]),
        json!([["lost-redirects", "open"]])
    );
    let [share, usual] = ["share", "usual_share"]
        .map(|key| report["quality"]["anomalies"][0][key].as_f64().unwrap());
    assert!((0.02..0.03).contains(&share) && (0.003..0.008).contains(&usual), "{share} {usual}");

    let text = fixture.read("report").stdout;
    let command = text.lines().find_map(|line| line.strip_prefix("  gatepost census ")).unwrap();
    phase.store(1, Relaxed);
    fixture
        .probe(&command.replace(" --db run.db", ""))
        .assert_says("to present to error from error 36");
    let report = fixture.report();
    assert_eq!((&report["llms"]["error"], &report["llms"]["present"]), (&json!(24), &json!(72)));
    assert_eq!(report["llms"]["before_rechecks"]["present"], 36);
    assert_eq!(
        picked(&report["quality"]["anomalies"], &["status", "recheck"]),
        json!([["mended", null]])
    );
    assert_eq!(report["warnings"], json!([]));
}

#[test]
fn a_burst_of_429s_loses_no_state() {
    let [phase, seen_phase] = phase();
    let fixture = Fixture::of_numbered(20, move |nth, seen| match seen_phase.load(Relaxed) {
        0 => serving(seen, with_status([200, 404][nth % 2])),
        _ => Reply::empty(429).header("retry-after", "3600"),
    });
    fixture.run(&[]);
    let before = fixture.export().stdout;
    phase.store(1, Relaxed);
    let recheck = fixture.probe("recheck --state=present,absent --retries=0 --format=json").json();
    assert_eq!(recheck["robots"]["turned_down"], json!({"blocked": 20}));
    assert_eq!(
        picked(&recheck["llms"]["transitions"], &["from", "to", "domains"]),
        json!([["present", "present", 10], ["absent", "absent", 10]])
    );
    assert_eq!(fixture.export().stdout, before);
    assert_eq!(
        fixture.ask::<i64>(
            "SELECT count(*) FROM files WHERE reason = 'rate-limited' AND NOT is_current"
        ),
        20
    );
}

#[test]
#[ignore = "needs curl"]
fn a_crosscheck_exposes_a_server_that_answers_the_two_clients_differently() {
    let dns = Dns::answering(|name| at(&[1]).filter(|_| number_in(name) < 8));
    let fixture = Fixture::of_numbered_with(10, dns, |nth, seen| {
        serving(
            seen,
            match (
                nth,
                seen.header("accept") == "*/*",
                seen.header("user-agent").starts_with("curl/"),
            ) {
                (0, true, _) => Reply::html("Home", "Only a page."),
                (1, _, true) => Reply::empty(403),
                (2, _, true) => Reply::empty(500),
                (0..5, ..) => llms_txt(),
                _ => Reply::empty(404),
            },
        )
    });
    fixture.run(&[]);
    let before = fixture.export().stdout;
    let checked = fixture.probe("crosscheck --sample=50 --retries=0 --format=json").json();
    assert_eq!(
        checked["llms"]["present"],
        json!({"sampled": 5, "agreed": 2, "disagreed": 1, "refused": 1, "unanswered": 1, "agreement": 2.0 / 3.0})
    );
    assert_eq!(
        (&checked["llms"]["absent"]["agreed"], &checked["unreachable"]["estimated_alive"]),
        (&json!(3), &json!(0))
    );
    assert_eq!(
        picked(&checked["disagreements"], &["domain", "ours/state", "theirs/reason"]),
        json!([["d0.test", "present", "html"]])
    );
    assert_eq!(fixture.export().stdout, before);
    let report = fixture.read("report");
    report.assert_says("d0.test/llms.txt, to gatepost: present, status 200 | # Acme");
    report.assert_says("Only a page.");
}

#[test]
fn adoption_is_given_over_both_denominators() {
    let fixture = Fixture::of_sites("gone.test", &[]);
    fixture.run(&[]);
    let counts = "
        WITH RECURSIVE numbers (id) AS (SELECT 2 UNION ALL SELECT id + 1 FROM numbers LIMIT 92631 + 603639 + 77579 + 24691)
        INSERT INTO observations SELECT id, id, 0, 1, 0, 0, 0, 'local', 1, 1, 'https://a.test', NULL, x'' FROM numbers;
        INSERT INTO domains SELECT id, format('%07d.test', id), NULL, TRUE FROM observations WHERE id > 1;
        INSERT INTO files (observation_id, file, is_current, state, reason)
        SELECT id, 'llms', TRUE, CASE
            WHEN id - 1 <= 92631 THEN 'present' WHEN id - 1 <= 92631 + 603639 THEN 'absent'
            WHEN id - 1 <= 92631 + 603639 + 77579 THEN 'blocked' ELSE 'error' END, 'ok'
        FROM observations WHERE id > 1;";
    fixture.db().execute_batch(&format!("PRAGMA foreign_keys = off; {counts}")).unwrap();
    let report = fixture.read("report");
    report
        .assert_says("13.3% of domains with a definite answer have an llms.txt: 92,631 of 696,270");
    report.assert_says("11.6% of reachable domains have an llms.txt: 92,631 of 798,540");
}
