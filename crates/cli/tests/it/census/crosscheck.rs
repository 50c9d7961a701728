//! `census crosscheck --sample`

use gatepost_testweb::Raw;

use super::*;

/// Leaves a program named `client` in the fixture's folder.
fn write_client(fixture: &Fixture, script: &str) {
    // Not written by this process, whose other threads' children could still hold it open.
    let write = "printf '#!/bin/bash\\n%s\\n' \"$1\" > client; chmod +x client";
    assert!(
        Command::new("bash")
            .args(["-c", write, "-", script])
            .current_dir(fixture.folder.path())
            .status()
            .unwrap()
            .success()
    );
}

#[test]
#[ignore = "needs curl"]
fn curl_reaches_the_same_states_on_every_kind_of_site() {
    let web = Web::start(WebPlan::of(75));
    let fixture = Fixture::of_web(&web);
    fixture.run(&["--retries=0"]);
    let checked =
        fixture.probe("crosscheck --sample=75 --retries=0 --timeout=60 --format=json").json();
    let transitions = checked["transitions"]["llms"].as_array().unwrap();
    let agreed: u64 = transitions
        .iter()
        .filter(|it| it["from"] == it["to"])
        .map(|it| it["domains"].as_u64().unwrap())
        .sum();
    // curl fetches no missing certificate, and its builds differ over broken headers and TLS endings.
    assert!(agreed >= 71, "{transitions:?}");
    let theirs = |reason: &str| {
        fixture.ask::<i64>(&format!(
        "SELECT count(*) FROM observations JOIN files ON observation_id = id WHERE pass_id > 0 AND file = 'llms' AND reason = '{reason}'"))
    };
    for reason in ["guard", "redirect-loop", "truncated", "catch-all", "disallowed", "challenge"] {
        assert!(theirs(reason) > 0, "{reason}");
    }
}

#[test]
#[ignore = "needs curl"]
fn unreachable_domains_that_answer_the_other_client_are_scaled_to_all() {
    let [phase, seen_phase] = phase();
    let dns = Dns::answering(move |name| {
        at(&[1]).filter(|_| seen_phase.load(Relaxed) == 1 && number_in(name).is_multiple_of(2))
    });
    let fixture = Fixture::of_numbered_with(60, dns, |_, _| Reply::empty(403));
    fixture.run(&[]);
    phase.store(1, Relaxed);
    let alive = &fixture.probe("crosscheck --sample=20 --format=json").json()["unreachable"];
    let answered = alive["answered"].as_u64().unwrap();
    assert_eq!(
        (&alive["population"], &alive["sampled"], &alive["estimated_alive"]),
        (&json!(60), &json!(20), &json!(3 * answered))
    );
    let [low, high] = [0, 1].map(|nth| alive["share"]["interval"][nth].as_f64().unwrap());
    assert!(low < 0.5 && 0.5 < high && high - low < 0.4, "{alive}");
    assert_eq!(
        (&fixture.report()["reachable"], &fixture.report()["llms"]["unreachable"]),
        (&json!(0), &json!(60))
    );
}

#[test]
#[ignore = "needs curl"]
fn a_proxy_is_given_the_checked_address_and_its_password_is_kept_nowhere() {
    let fixture = Fixture::of_numbered(1, |_, seen| serving(seen, llms_txt()));
    fixture.run(&[]);
    write_client(&fixture, "echo \"$@\" >> calls; exec curl \"$@\"");
    let site = fixture.site.as_ref().unwrap().address;
    let present_through = |proxy: String| {
        let checked = fixture.try_probe(&format!(
            "crosscheck --sample=1 --client=./client --retries=0 --format=json --proxy={proxy}"
        ));
        checked.json()["llms"]["present"]["agreed"] == 1
    };
    // Each of these proxies lets through only a request that has the text.
    for (text, is_sent) in
        [("CONNECT 127.0.0.1:", true), ("bWU6aHVudGVyMg==", true), ("d0.test", false)]
    {
        let proxy = Raw::tunnelling(site, text);
        assert_eq!(
            present_through(format!("http://me:hunter2@{}", proxy.address)),
            is_sent,
            "{text}"
        );
    }
    for file in ["calls", "run.db"] {
        assert!(
            !String::from_utf8_lossy(&std::fs::read(fixture.file(file)).unwrap())
                .contains("hunter2")
        );
    }
}

#[test]
fn the_sample_is_seeded_and_has_equal_shares_of_each_state() {
    let fixture = Fixture::of_numbered(90, |nth, seen| {
        serving(seen, with_status([200, 403, 404, 404, 404, 404][nth % 6]))
    });
    fixture.run(&[]);
    write_client(&fixture, "printf 'HTTP/2 404\\r\\n\\r\\n'");
    let draw = |seed: u64| {
        let checked = fixture
            .probe(&format!("crosscheck --sample=9 --seed={seed} --client=./client --format=json"))
            .json();
        assert_eq!(
            ["present", "absent", "blocked"].map(|state| checked["llms"][state]["sampled"].clone()),
            [3; 3].map(Value::from)
        );
        fixture.ask::<String>("SELECT group_concat(domain_id) FROM selected WHERE pass_id = (SELECT max(id) FROM passes)")
    };
    let [first, again, other] = [1, 1, 2].map(draw);
    assert!(first == again && first != other, "{first} {again} {other}");
}

#[test]
fn the_other_client_is_never_sent_past_the_guard() {
    let dns = Dns::answering(|name| {
        Some(Name::Addresses(vec![[127, 0, name.starts_with("inner").into(), 1].into()]))
    });
    let fixture = Fixture::of_numbered_with(1, dns, |_, seen| serving(seen, llms_txt()));
    fixture.run(&[]);
    write_client(
        &fixture,
        "echo \"$@\" >> calls; printf 'HTTP/1.1 302 Go\\nLocation: http://inner.test/robots.txt\\n\\n'",
    );
    let requests = fixture.requests();
    fixture.probe("crosscheck --sample=1 --client=./client");
    let calls = std::fs::read_to_string(fixture.file("calls")).unwrap();
    let [version, request] = Vec::from_iter(calls.lines())[..] else { panic!("{calls}") };
    assert!(
        version.ends_with("--version")
            && request.contains("--no-location")
            && request.contains("--connect-to ::127.0.0.1:"),
        "{calls}"
    );
    assert_eq!(
        (
            fixture.ask::<i64>("SELECT count(*) FROM files WHERE reason = 'guard'"),
            fixture.requests()
        ),
        (1, requests)
    );
}

#[test]
fn a_client_that_is_missing_or_unlike_curl_is_refused_before_anything_is_stored() {
    let fixture = Fixture::of_sites("a.test", &[]);
    fixture.run(&[]);
    write_client(&fixture, "echo 'unknown option' >&2; exit 2");
    let before = std::fs::read(fixture.path()).unwrap();
    fixture.try_probe("crosscheck --sample=1 --client=./gone").assert_refused("install curl");
    fixture
        .try_probe("crosscheck --sample=1 --client=./client")
        .assert_refused("does not take curl's flags (unknown option)");
    fixture.try_probe("crosscheck").assert_refused("--sample");
    assert!(std::fs::read(fixture.path()).unwrap() == before);
}

#[test]
fn a_client_that_gets_through_to_nothing_estimates_nothing() {
    let dns = Dns::answering(|name| at(&[1]).filter(|_| number_in(name) < 4));
    let fixture = Fixture::of_numbered_with(6, dns, |_, seen| serving(seen, llms_txt()));
    fixture.run(&[]);
    write_client(
        &fixture,
        "[[ $* == *--version ]] && exec echo 1; echo 'tunnel: 407' >&2; exit 56",
    );
    let checked = fixture.try_probe("crosscheck --sample=6 --client=./client --retries=0");
    assert_eq!(checked.code, 2);
    checked.assert_says(
        "no response from 4 of the 4 domains that answered gatepost (reset: tunnel: 407)",
    );
    let report = fixture.report();
    assert_eq!(report["crosschecks"][0]["unreachable"], json!(null));
    assert!(report["warnings"].to_string().contains("did not get through"));
}
