//! `census reanalyze`

use super::*;

#[test]
fn the_same_analyser_changes_nothing_and_asks_nothing() {
    let web = Web::start(WebPlan::of(120));
    let fixture = Fixture::of_web(&web);
    fixture.run(&["--retries=0", "--full"]);
    let (before, requests) = (fixture.export().stdout, web.counters().requests.load(Relaxed));
    fixture.read("reanalyze").assert_says("judged 120 observations again, and changed nothing");
    assert_eq!(
        (fixture.export().stdout, web.counters().requests.load(Relaxed)),
        (before, requests)
    );
}

#[test]
#[ignore = "needs ../shared"]
fn real_bodies_are_judged_again_as_they_were_judged_whole() {
    let files =
        std::fs::read_dir(shared("bodies/files")).unwrap().map(|entry| entry.unwrap().path());
    let bodies = Vec::from_iter(files.map(|path| std::fs::read(path).unwrap()));
    assert!(bodies.len() >= 892);
    let fixture = Fixture::of_numbered(bodies.len(), move |nth, seen| match seen.path.as_str() {
        "/robots.txt" | "/llms.txt" => Reply::typed("text/plain", bodies[nth].clone()),
        _ => Reply::empty(404),
    });
    fixture.run(&["--ignore-robots", "--timeout=120"]);
    let before = fixture.export().stdout;
    fixture.db().execute("UPDATE observations SET analyser = 0", []).unwrap();
    fixture.read("reanalyze").assert_says("changed nothing");
    assert!(fixture.export().stdout == before);

    let authors = &fixture.report()["authors"];
    let kinds = picked(&authors["clusters"], &["kind"]);
    for vendor in ["shopify-app", "wix", "godaddy-parked", "gitbook"] {
        assert!(kinds.as_array().unwrap().contains(&json!([vendor])), "{vendor}: {kinds}");
    }
}

#[test]
fn an_older_analysers_mistake_is_shown_then_mended_and_stays_on_record() {
    let converted = Reply::markdown("---\ntitle: Home\n---\n\nWelcome.\n");
    let fixture = Fixture::of_numbered(2, move |nth, seen| {
        serving(seen, [converted.clone(), llms_txt()][nth].clone())
    });
    fixture.run(&[]);
    let right = fixture.export().stdout;
    let mistake = "UPDATE files SET state = 'present', reason = 'ok', details = '{}' WHERE reason = 'converted';
        UPDATE observations SET analyser = 0; DELETE FROM revisions";
    fixture.db().execute_batch(mistake).unwrap();
    assert!(fixture.report()["warnings"][0].as_str().unwrap().contains("older analyser"));

    let bytes = std::fs::read(fixture.path()).unwrap();
    let dry_run = fixture.read("reanalyze --dry-run");
    dry_run.assert_says("would change 1 verdict");
    dry_run.assert_says("d0.test llms.txt present absent (converted)");
    assert!(std::fs::read(fixture.path()).unwrap() == bytes);

    let transitions = &fixture.read("reanalyze --format=json").json()["transitions"]["llms"];
    assert_eq!(
        picked(transitions, &["from", "to"]),
        json!([["present", "present"], ["present", "absent"]])
    );
    assert_eq!(fixture.export().stdout, right);
    fixture.read("show d0.test").assert_says("llms.txt was present.");
    fixture.db().execute("UPDATE observations SET analyser = 99", []).unwrap();
    fixture.try_read("reanalyze").assert_refused("upgrade gatepost");
}

#[test]
fn a_verdict_on_a_whole_body_is_not_overturned_by_one_on_its_start() {
    // The first 8 KiB have no text, and a CAPTCHA: a wall, were it all.
    let page = format!(
        "<div class=g-recaptcha></div><script>{}</script>{}",
        "a;".repeat(5000),
        "Words. ".repeat(900)
    );
    let fixture = Fixture::of_numbered(1, move |_, seen| serving(seen, Reply::html("Shop", &page)));
    fixture.run(&[]);
    fixture.db().execute("UPDATE observations SET analyser = 0", []).unwrap();
    fixture.read("reanalyze --doubtful=doubts").assert_says("Left standing: 1 verdict");
    assert_eq!(fixture.verdicts(), ["present ok, absent html"]);
    assert_eq!(std::fs::read_to_string(fixture.file("doubts")).unwrap(), "d0.test\n");
}

#[test]
fn a_crawler_that_is_added_later_gets_its_stances() {
    let rules = "User-agent: AcmeBot\nDisallow: /\n";
    let in_a_page = format!("<html>\n{}{rules}", "<p>Words.</p>\n".repeat(900));
    let fixture = Fixture::of_numbered(2, move |nth, _| Reply::text([rules, &in_a_page][nth]));
    fixture.run(&[]);
    std::fs::write(
        fixture.file("more.toml"),
        "[[crawler]]\ntoken = 'AcmeBot'\noperator = 'Acme'\npurpose = 'search'",
    )
    .unwrap();
    assert_eq!(
        fixture.read("reanalyze --crawlers=more.toml --format=json").json()["stances_changed"],
        2
    );
    assert_eq!(
        picked(&fixture.rows().into(), &["robots/state", "stances/AcmeBot/access"]),
        json!([["present", "blocked"], ["absent", "blocked"]])
    );
}

#[test]
fn the_training_opt_out_comes_to_a_stored_run() {
    let rules = ["Disallow: /", "Disallow: /paid"]
        .map(|rule| format!("User-agent: __usage_ai-training\n{rule}\n"));
    let fixture = Fixture::of_numbered(3, move |nth, seen| match seen.path.as_str() {
        "/robots.txt" => Reply::text(rules.get(nth).map_or(ROBOTS, |it| it)),
        _ => Reply::empty(404),
    });
    fixture.run(&[]);
    let counts = || {
        let usage = &fixture.report()["usage"];
        let opt_out = &usage["training_opt_out"];
        [&opt_out["named"], &opt_out["disallow"], &usage["preferences"]["train-ai"]["disallow"]]
            .map(|it| it["count"].clone())
    };
    assert_eq!(counts(), [2, 1, 1]);
    let as_first_release = "UPDATE observations SET analyser = 1; UPDATE files SET details = json_set(
        json_remove(details, '$.training_opt_out', '$.usage_statements'), '$.usage.train-ai', 'unknown') WHERE details NOT NULL";
    fixture.db().execute_batch(as_first_release).unwrap();
    assert_eq!(counts(), [0, 0, 0]);
    fixture.read("reanalyze");
    assert_eq!(counts(), [2, 1, 1]);
    fixture.read("report").assert_says("has the group __usage_ai-training 2");
}
