//! `census reanalyze`

use super::*;

#[test]
fn the_same_analyser_changes_nothing_and_asks_nothing() {
    let web = Web::start(WebPlan::of(120));
    let study = Study::of_web(&web);
    study.run(&["--retries=0", "--full"]);
    let (before, requests) = (study.export().stdout, web.counters().requests.load(Relaxed));
    study.read("reanalyze").assert_says("judged 120 observations again, and changed nothing");
    assert_eq!((study.export().stdout, web.counters().requests.load(Relaxed)), (before, requests));
}

#[test]
#[ignore = "needs ../shared"]
fn real_bodies_are_judged_again_as_they_were_judged_whole() {
    let files =
        std::fs::read_dir(shared("bodies/files")).unwrap().map(|entry| entry.unwrap().path());
    let bodies = Vec::from_iter(files.map(|path| std::fs::read(path).unwrap()));
    assert!(bodies.len() >= 892);
    let study = Study::of_numbered(bodies.len(), move |nth, seen| match seen.path.as_str() {
        "/robots.txt" | "/llms.txt" => Reply::typed("text/plain", bodies[nth].clone()),
        _ => Reply::empty(404),
    });
    study.run(&["--ignore-robots", "--timeout=120"]);
    let before = study.export().stdout;
    study.db().execute("UPDATE observations SET analyser = 0", []).unwrap();
    study.read("reanalyze").assert_says("changed nothing");
    assert!(study.export().stdout == before);

    let authors = &study.report()["authors"];
    let kinds = picked(&authors["clusters"], &["kind"]);
    for vendor in ["shopify-app", "wix", "godaddy-parked", "gitbook"] {
        assert!(kinds.as_array().unwrap().contains(&json!([vendor])), "{vendor}: {kinds}");
    }
}

#[test]
fn an_older_analysers_mistake_is_shown_then_mended_and_stays_on_record() {
    let converted = Reply::markdown("---\ntitle: Home\n---\n\nWelcome.\n");
    let study = Study::of_numbered(2, move |nth, seen| {
        serving(seen, [converted.clone(), llms_txt()][nth].clone())
    });
    study.run(&[]);
    let right = study.export().stdout;
    let mistake = "UPDATE files SET state = 'present', reason = 'ok', details = '{}' WHERE reason = 'converted';
        UPDATE observations SET analyser = 0; DELETE FROM revisions";
    study.db().execute_batch(mistake).unwrap();
    assert!(study.report()["warnings"][0].as_str().unwrap().contains("older analyser"));

    let bytes = std::fs::read(study.path()).unwrap();
    let dry_run = study.read("reanalyze --dry-run");
    dry_run.assert_says("would change 1 verdict");
    dry_run.assert_says("d0.test llms.txt present absent (converted)");
    assert!(std::fs::read(study.path()).unwrap() == bytes);

    let transitions = &study.read("reanalyze --format=json").json()["transitions"]["llms"];
    assert_eq!(
        picked(transitions, &["from", "to"]),
        json!([["present", "present"], ["present", "absent"]])
    );
    assert_eq!(study.export().stdout, right);
    study.read("show d0.test").assert_says("llms.txt was present.");
    study.db().execute("UPDATE observations SET analyser = 99", []).unwrap();
    study.try_read("reanalyze").assert_refused("upgrade gatepost");
}

#[test]
fn a_verdict_on_a_whole_body_is_not_overturned_by_one_on_its_start() {
    // The first 8 KiB have no text, and a CAPTCHA: a wall, were it all.
    let page = format!(
        "<div class=g-recaptcha></div><script>{}</script>{}",
        "a;".repeat(5000),
        "Words. ".repeat(900)
    );
    let study = Study::of_numbered(1, move |_, seen| serving(seen, Reply::html("Shop", &page)));
    study.run(&[]);
    study.db().execute("UPDATE observations SET analyser = 0", []).unwrap();
    study.read("reanalyze --doubtful=doubts").assert_says("Left standing: 1 verdict");
    assert_eq!(study.verdicts(), ["present ok, absent html"]);
    assert_eq!(std::fs::read_to_string(study.file("doubts")).unwrap(), "d0.test\n");
}

#[test]
fn a_crawler_that_is_added_later_gets_its_stances() {
    let rules = "User-agent: AcmeBot\nDisallow: /\n";
    let in_a_page = format!("<html>\n{}{rules}", "<p>Words.</p>\n".repeat(900));
    let study = Study::of_numbered(2, move |nth, _| Reply::text([rules, &in_a_page][nth]));
    study.run(&[]);
    std::fs::write(
        study.file("more.toml"),
        "[[crawler]]\ntoken = 'AcmeBot'\noperator = 'Acme'\npurpose = 'search'",
    )
    .unwrap();
    assert_eq!(
        study.read("reanalyze --crawlers=more.toml --format=json").json()["stances_changed"],
        2
    );
    assert_eq!(
        picked(&study.rows().into(), &["robots/state", "stances/AcmeBot/access"]),
        json!([["present", "blocked"], ["absent", "blocked"]])
    );
}
