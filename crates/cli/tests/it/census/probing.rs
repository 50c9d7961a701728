//! What is asked of a domain, and the verdicts.

use gatepost_testweb::Raw;

use super::*;

/// Among the cases are traps 5, 6, 8 to 12 and 14.
#[test]
fn every_planted_case_gets_its_verdict() {
    let web = Web::start(WebPlan::of(400));
    let fixture = Fixture::of_web(&web);
    let summary = fixture.run(&["--format=json"]).json();
    fixture.assert_matches_truth(&web);
    let present = (0..400).filter(|&number| web.plan().truth(number).llms.starts_with("present"));
    assert_eq!([&summary["domains"], &summary["llms"]["present"]], [400, present.count()]);
}

#[test]
fn trap_16_a_domain_takes_one_connection_and_one_look_up() {
    let web = Web::start(plain(50));
    Fixture::of_web(&web).run(&[]);
    let counters = web.counters();
    assert_eq!(
        [&counters.connections, &counters.requests].map(|count| count.load(Relaxed)),
        [50, 100]
    );
    // One for each, a few before the start, and one more wherever a busy machine was slow.
    assert!(counters.queries.load(Relaxed) < 3 * 50);
}

#[test]
fn a_domain_whose_ipv4_address_is_dead_or_guarded_is_reached_over_ipv6() {
    let site = healthy().start();
    let live = std::net::Ipv4Addr::LOCALHOST.to_ipv6_mapped();
    for ipv4 in [[127, 0, 0, 2], [127, 0, 1, 2]] {
        let dns =
            Dns::start(&[("site.test", gatepost_testweb::Name::DualStack(ipv4.into(), live))]);
        let summary = Fixture::of_names("site.test", dns, &site).run(&["--format=json"]);
        assert_eq!(summary.json()["llms"]["present"], 1, "{ipv4:?}");
    }
}

#[test]
fn we_say_who_we_are_and_never_ask_for_markdown() {
    let site = healthy()
        .at("/llms-full.txt", Reply::text(listing(&["/a.md"]) + &"Words.\n\n".repeat(20_000)))
        .start();
    let fixture = Fixture::of_sites("site.test", &[&site]);
    fixture.run(&["--full"]);
    let requests = site.requests();
    assert_eq!(
        [0, 1, 3].map(|nth| requests[nth].as_str()),
        ["GET /robots.txt", "GET /llms.txt", "GET /llms-full.txt"]
    );
    for seen in site.seen() {
        assert_eq!(seen.header("accept"), "text/plain, */*;q=0.8");
        assert_eq!(
            seen.header("user-agent"),
            concat!("gatepost/", env!("CARGO_PKG_VERSION"), " (+me@census.test)")
        );
    }
    let full = &fixture.rows()[0]["llms_full"];
    assert_eq!(
        json!([full["state"], full["size"], full["whole"]]),
        json!(["present", 65_536, false])
    );
}

#[test]
fn what_the_files_say_is_exported() {
    let robots = "User-agent: GPTBot | Disallow: / | User-agent: * | Content-Signal: ai-train=no | Disallow: /cart | SOM-Endpoint: https://site.test/som";
    let site = with_robots(robots)
        .at("/llms.txt", Reply::text("# Acme\n\n## Docs\n- [A](/a.md)\n- words\n"))
        .start();
    let fixture = Fixture::of_sites("7,Site.test.", &[&site]);
    fixture.run(&[]);
    let row = &fixture.rows()[0];
    assert_eq!(
        json!([row["domain"], row["rank"], row["origin"]]),
        json!(["site.test", 7, "http://site.test"])
    );
    assert_eq!(
        row["llms"],
        json!({
            "state": "present", "reason": "ok", "status": 200, "error": null, "final_url": "http://site.test/llms.txt", "kind": null,
            "off_site": false, "address": "127.0.0.1", "kind_guessed": false, "suspect": false,
            "probed_at": row["probed_at"], "title": "Acme", "size": 37, "whole": true, "links": 1, "tokens": 10, "grade": "loose", "departures": ["item-without-link"], "controlled": true,
        })
    );
    assert_eq!(
        row["robots"]["usage"],
        json!({ "train-ai": "disallow", "ai-use": "unknown", "search": "unknown" })
    );
    assert_eq!(row["robots"]["usage_statements"][0]["text"], "ai-train=no");
    assert_eq!(row["robots"]["som"]["endpoint"], "https://site.test/som");
    assert_eq!(row["stances"], check(&[&site], &[]).json()["stances"]);
    assert_eq!(row["stances"]["GPTBot"], json!({ "access": "blocked", "named": true }));
}

#[test]
fn a_robots_txt_that_was_not_seen_gives_no_stances() {
    let site = healthy().at("/robots.txt", Reply::empty(503)).start();
    let fixture = Fixture::of_sites("site.test\nnone.test", &[&site]);
    fixture.run(&["--retries=0"]);
    assert_eq!(
        fixture.verdicts(),
        [
            "error server-error, skipped robots-unreachable",
            "unreachable dns-nxdomain, unreachable dns-nxdomain"
        ]
    );
    assert!(fixture.rows().iter().all(|row| row["stances"] == json!({})));
    assert_eq!(site.requests(), ["GET /robots.txt"]);
}

#[test]
fn robots_txt_is_obeyed_at_every_hop_unless_ignoring_it_is_recorded() {
    let other = Site::named("other.test")
        .at("/robots.txt", Reply::text("User-agent: *\nDisallow: /"))
        .at("/llms.txt", Reply::text("# Other"))
        .start();
    let site = healthy().at("/llms.txt", Reply::redirect(301, &other.url("/llms.txt"))).start();
    let fixture = Fixture::of_sites("site.test\nother.test", &[&site, &other]);
    fixture.run(&[]);
    assert_eq!(fixture.verdicts(), ["present ok, skipped disallowed"; 2]);
    assert_eq!(other.requests(), ["GET /robots.txt"; 2]);

    let fixture = Fixture::of_sites("site.test\nother.test", &[&site, &other]);
    fixture.run(&["--ignore-robots"]);
    assert_eq!(fixture.verdicts(), ["present ok, present ok"; 2]);
    assert!(fixture.ask::<bool>("SELECT ignore_robots FROM run"));
}

#[test]
fn traps_10_and_11_a_redirect_that_fails_keeps_its_error_beside_its_status() {
    let site = healthy().at("/llms.txt", Reply::redirect(301, "http://127.0.0.2/llms.txt")).start();
    let fixture = Fixture::of_sites("site.test", &[&site]);
    assert!(fixture.run(&[]).stdout.contains("The guard refused 1 domain"));
    let llms = &fixture.rows()[0]["llms"];
    assert_eq!(
        json!([llms["state"], llms["reason"], llms["status"]]),
        json!(["error", "guard", 301])
    );
    assert!(llms["error"].as_str().unwrap().contains("--allow-net"));
}

#[test]
fn trap_7_a_failed_handshake_is_recorded_beside_the_fallback_to_http() {
    let (no_cipher, site) = (Raw::answering(*b"\x15\x03\x03\0\x02\x02\x28"), healthy().start());
    let fixture = Fixture::of_sites("site.test\ntls-only.test", &[&site]);
    let routes = ["site.test", "tls-only.test"]
        .map(|name| format!("--connect-to={name}:443:{}", no_cipher.address));
    fixture.run(&[&routes[0], &routes[1], "--concurrency=1"]);
    assert_eq!(
        fixture.verdicts(),
        ["present ok, present ok", "unreachable tls-handshake, unreachable tls-handshake"]
    );
    let first = &fixture.exchanges()[0];
    assert_eq!(
        json!([first["role"], first["url"], first["error"]["cause"]]),
        json!(["unanswered", "https://site.test/robots.txt", "tls-handshake"])
    );
}

#[test]
fn trap_6_a_fetched_intermediate_must_still_lead_to_a_trusted_root() {
    let web = Web::start(WebPlan::of(100));
    let number = (0..100)
        .find(|&number| web.plan().truth(number).case.starts_with("MissingIntermediate"))
        .unwrap();
    let mut fixture = Fixture::of_web(&web);
    std::fs::write(fixture.folder.path().join("list"), format!("s{number}.web.test")).unwrap();
    fixture.flags.retain(|flag| !flag.starts_with("--cacert"));
    fixture.run(&[]);
    assert_eq!(fixture.exchanges()[0]["error"]["cause"], "tls-unknown-issuer");
    assert_eq!(fixture.rows()[0]["origin"], format!("http://s{number}.web.test"));
}

#[test]
fn trap_13_a_dripping_or_silent_file_is_an_error_of_a_live_site() {
    let drip = Raw::dripping("HTTP/1.1 200 OK\r\n\r\nUser-agent: *\n", "#");
    let site = healthy().at("/llms.txt", page().after(Duration::from_secs(30))).start();
    let fixture = Fixture::of_sites("drip.test\nsite.test", &[&site]);
    fixture.run(&[
        &format!("--connect-to=drip.test:80:{}", drip.address),
        "--timeout=2",
        "--retries=0",
    ]);
    assert_eq!(
        fixture.verdicts(),
        ["error timeout, skipped robots-unreachable", "present ok, error timeout"]
    );
}

#[test]
fn trap_3_the_ways_in_which_a_look_up_fails_stay_apart() {
    let dns = Dns::start(&[
        ("empty.test", Name::Addresses(vec![])),
        ("fail.test", Name::Servfail),
        ("mute.test", Name::Silent),
    ]);
    let flags = vec![format!("--dns={}", dns.address)];
    let fixture = Fixture {
        site: None,
        folder: folder(&[("list", "none.test\nempty.test\nfail.test\nmute.test")]),
        flags,
        _dns: Some(dns),
    };
    fixture.run(&["--timeout=1"]);
    let reasons: Value = fixture.rows().iter().map(|row| row["llms"]["reason"].clone()).collect();
    assert_eq!(reasons, json!(["dns-nxdomain", "dns-no-address", "dns-servfail", "dns-timeout"]));
}
