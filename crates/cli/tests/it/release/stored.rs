//! The files of `tests/stored` were each written by the first release of their format, and must never be changed.

use gatepost_testweb::{Dns, Reply};
use serde_json::Value;

use super::*;
use crate::server::Server;

/// Later versions may add keys.
#[track_caller]
fn assert_holds(now: &Value, then: &Value) {
    match (now, then) {
        (_, Value::Object(then)) => {
            then.iter().for_each(|(key, then)| assert_holds(&now[key], then))
        }
        (Value::Array(now), Value::Array(then)) if now.len() == then.len() => {
            now.iter().zip(then).for_each(|(now, then)| assert_holds(now, then));
        }
        _ => assert_eq!(now, then),
    }
}

#[test]
fn a_census_opens_whole() {
    let work = restored();
    let census =
        |line: &str| run_line(&work, &format!("census {line} --db=census-1.db")).succeeded();
    let then = std::fs::read_to_string(work.path().join("census-1.jsonl")).unwrap();
    let then = Value::from_iter(then.lines().map(|line| line.parse::<Value>().unwrap()));
    assert_holds(&census("export --bodies").json_lines().into(), &then);

    let report = census("report --format=json").json();
    for later_work in ["rechecks", "crosschecks", "labels"] {
        assert_eq!(report[later_work].as_array().unwrap().len(), 1, "{later_work}");
    }
    let version = || -> i32 {
        let file = rusqlite::Connection::open(work.path().join("census-1.db")).unwrap();
        file.pragma_query_value(None, "user_version", |row| row.get(0)).unwrap()
    };
    assert_eq!(version(), 1);
    // It reads every stored exchange, and writes to the file.
    census("reanalyze");
    assert_eq!(version(), 2);
    let now = census("export --bodies").json_lines();
    let evidence = |rows| {
        crate::census::picked(rows, &["domain", "origin", "llms/state", "llms/body", "robots/body"])
    };
    assert_eq!(evidence(&now.clone().into()), evidence(&then));
    assert!(now.iter().any(|row| row["robots"]["closes_root"] == true && row["robots"]["address"].is_string()));
}

#[test]
fn an_import_opens_whole_and_takes_the_record_that_it_lacked() {
    let work = restored();
    let target =
        gatepost_testweb::WarcRecord::response("https://cups.test/robots.txt", "200 OK", ROBOTS);
    std::fs::write(work.path().join("later.warc"), target.plain()).unwrap();
    let import = run_line(&work, "census import later.warc --db=import-2.db --format=json").json();
    assert_eq!(
        (&import["robots"]["present"], &import["archives"]["files"]),
        (&3.into(), &2.into())
    );
}

#[test]
fn a_watch_goes_on_from_its_state() {
    let (work, dns) = (restored(), Dns::start(&[]));
    let site = with_robots("User-agent: * | Disallow: /cart | User-agent: GPTBot | Disallow: /")
        .at("/hook", Reply::text(""))
        .start();
    let network = format!(
        "--dns={} --connect-to={} --webhook={}",
        dns.address,
        site.connect_to(),
        site.url("/hook")
    );
    let run = run_line(
        &work,
        &format!("watch http://site.test --once --confirm-after=0 --state-dir=watch-1 {network}"),
    );
    run.assert_says("robots.txt is served again");
    run.assert_says("GPTBot: allowed to blocked at /");
    let undelivered = site.seen().into_iter().find(|seen| seen.path == "/hook").unwrap();
    assert!(str::from_utf8(&undelivered.body).unwrap().contains("robots.txt answers 503"));
}

#[test]
fn an_upgrade_alone_raises_no_alert() {
    // Since the first release, gatepost has learnt the opt-out, fallbacks, ties and more crawlers.
    let robots = "User-agent: *\nContent-Signal: ai-train=no\nDisallow: /cart\nAllow: /cart\n\
        User-agent: Googlebot\nUser-agent: Yandex\nUser-agent: Timpibot\nDisallow: /x\n";
    let served = format!("{robots}User-agent: __usage_ai-training\nDisallow: /\n");
    let (work, dns, site) = (restored(), Dns::start(&[]), with_robots(&served).start());
    let path = work.path().join("watch-1/site.test-3903f58a14a8e5fc.json");
    let mut state: Value = std::fs::read_to_string(&path).unwrap().parse().unwrap();
    (state["policy"], state["outbox"]) = (served.into(), serde_json::json!([]));
    // A release that knew fewer signals may have found no effect in a difference that has one.
    let known =
        serde_json::json!({"expected": {"robots.txt": {"class": "differs", "message": ""}}});
    std::fs::write(work.path().join("robots.txt"), robots).unwrap();
    for (problems, flag, code) in
        [(serde_json::json!({}), "", 0), (known, "--expect=robots.txt", 1)]
    {
        state["problems"] = problems;
        std::fs::write(&path, state.to_string()).unwrap();
        let network = format!("--dns={} --connect-to={}", dns.address, site.connect_to());
        let run = run_line(
            &work,
            &format!(
                "watch http://site.test --once --confirm-after=0 --state-dir=watch-1 {network} {flag}"
            ),
        );
        assert_eq!((run.code, &*run.stdout), (code, ""), "{}", run.stderr);
    }
}

#[test]
fn a_sidecar_serves_its_last_good_copy() {
    let (work, down) = (restored(), healthy().at("/robots.txt", Reply::empty(503)).start());
    std::fs::rename(work.path().join("serve-1"), work.path().join(".state")).unwrap();
    let flags = ["--origin=http://site.test", "--connect-to", &down.connect_to()];
    assert_eq!(Server::gatepost(work.path(), &flags).get("/robots.txt", &[]).body, ROBOTS);
}

#[test]
fn generated_files_are_still_known_as_ours_under_their_policy() {
    let work = restored();
    std::fs::write(work.path().join("generate-1/index.html"), "<title>New</title><p>Other words")
        .unwrap();
    run_line(&work, "generate generate-1 --base-url=https://site.test").succeeded();
    assert!(
        std::fs::read_to_string(work.path().join("generate-1/llms.txt"))
            .unwrap()
            .starts_with("# New")
    );
    assert_eq!(run_line(&work, "robots test generate-1 --agent=GPTBot /").code, 1);
}

#[test]
fn ranges_still_verify() {
    let work = restored();
    let line = r#"127.0.0.9 - - [01/Dec/2026:08:00:02 +0000] "GET / HTTP/1.1" 200 1 "-" "GPTBot""#;
    let report =
        run_in(work.path(), &["logs", "--ranges=ranges-1", "--format=json"], line.as_bytes());
    assert_eq!(report.json()["crawlers"][0]["verified"], 1);
}

#[test]
fn a_crawl_is_searched_exported_and_refreshed() {
    let work = restored();
    run_line(&work, "search crawl-1.db hash_mem").assert_says("Source: http://site.test/a#memory");
    let pages = run_line(&work, "crawl --db=crawl-1.db --offline --format=jsonl --chunk-tokens=50")
        .json_lines();
    assert_eq!(
        (pages.len(), &pages[2]["anchor"], &pages[2]["usage"]["train-ai"]),
        (3, &"memory".into(), &"disallow".into())
    );
    let site =
        with_robots("User-agent: * | Content-Usage: train-ai=n").at("/llms.txt", Reply::empty(404));
    let site = site.at("/", Reply::empty(304)).at("/a", Reply::empty(304)).start();
    let network = format!("--no-cache --allow-net=127.0.0.1 --connect-to={}", site.connect_to());
    run_line(&work, &format!("crawl http://site.test --db=crawl-1.db {network}"))
        .succeeded()
        .assert_says("0 changed, 2 same");
}
