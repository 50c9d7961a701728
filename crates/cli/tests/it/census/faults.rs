//! Our faults are never the site's.

use super::*;

#[test]
fn trap_1_concurrency_is_fitted_to_the_descriptor_limit() {
    let web = Web::start(WebPlan { latency: 30, ..WebPlan::of(1200) });
    let fixture = Fixture::of_web(&web);
    let run = fixture
        .run_after("ulimit -n 1024", &["--concurrency=2000", "--per-ip=2000", "--timeout=60"]);
    assert!(run.code == 0 && run.stderr.contains("cut to 496"), "{}", run.stderr);
    fixture.assert_matches_truth(&web);
}

#[test]
fn trap_1_a_shortage_of_descriptors_is_waited_out() {
    let web = Web::start(WebPlan { latency: 30, ..WebPlan::of(200) });
    let fixture = Fixture::of_web(&web);
    let crowd = "ulimit -n 256; for fd in $(seq 10 215); do eval \"exec $fd</dev/null\"; done";
    let run = fixture.run_after(crowd, &["--retries=0"]);
    assert!(run.code == 0 && run.stderr.contains("out of descriptors"), "{}", run.stderr);
    fixture.assert_matches_truth(&web);
}

#[test]
fn trap_3_a_saturated_resolver_slows_the_run_and_its_windows_are_redone() {
    let web = Web::start(WebPlan { resolver_capacity: Some(60), ..plain(200) });
    let fixture = Fixture::of_web(&web);
    let run = fixture.run(&["--retries=0"]);
    assert!(web.counters().lost_queries.load(Relaxed) > 100);
    assert!(run.stderr.contains("slowing down"), "{}", run.stderr);
    fixture.assert_matches_truth(&web);
}

#[test]
fn an_outage_pauses_the_run_and_blames_no_site() {
    let web = Web::start(plain(400));
    let fixture = Fixture::of_web(&web);
    let mut running = fixture.spawn(&["--retries=0", "--rate=200"]);
    wait_until(|| web.counters().requests.load(Relaxed) > 40);
    web.set_resolver_down(true);
    running.wait_for_line("our network is down");
    web.set_resolver_down(false);
    running.wait_for_line("the network is back");
    assert_eq!(running.exit_code(), Some(0));
    fixture.assert_matches_truth(&web);
    assert_eq!(fixture.ask::<i64>("SELECT count(*) FROM notices WHERE kind = 'resolver-down'"), 1);
}

#[test]
fn trap_2_when_no_connection_gets_out_nothing_is_stored() {
    let web = Web::start(plain(20));
    let closed = closed_port();
    let fixture = Fixture::of_web(&web);
    fixture
        .spawn(&["--retries=0", &format!("--proxy=http://{closed}")])
        .wait_for_line("no host can be reached through --proxy");
    assert!(fixture.rows().is_empty());
    fixture.run(&[]);
    fixture.assert_matches_truth(&web);
}

#[test]
fn hosts_that_hang_are_their_own_fault() {
    let web = Web::start(WebPlan { hanging: 0.1, ..plain(100) });
    let fixture = Fixture::of_web(&web);
    let run = fixture.run(&["--retries=0", "--timeout=3"]);
    assert!(!run.stderr.contains("warning"), "{}", run.stderr);
    fixture.assert_matches_truth(&web);
}

#[test]
fn an_outage_is_seen_through_a_resolver_that_answers_from_its_cache() {
    let (mut cache, site) = (std::collections::HashSet::new(), healthy().start());
    let dns = Dns::answering(move |name| {
        cache.extend((cache.len() < 30).then(|| name.to_owned()));
        if cache.contains(name) { at(&[1]) } else { Some(Name::Servfail) }
    });
    let fixture = Fixture::of_names(&names(90), dns, &site);
    fixture.spawn(&["--rate=20"]).wait_for_line("the resolver does not answer");
    assert!(fixture.verdicts().iter().all(|verdict| verdict == "present ok, present ok"));
}

#[test]
fn trap_2_a_burst_of_refused_connections_is_redone() {
    let fixture = Fixture::of_names(&names(40), Dns::answering(|_| at(&[9])), &healthy().start());
    assert!(fixture.run(&["--retries=0", "--per-ip=40"]).stderr.contains("redoing that window"));
    assert_eq!(
        fixture.ask::<String>("SELECT DISTINCT attempts || ' ' || reason FROM observations, files"),
        "2 connect-refused"
    );
}

#[test]
fn a_fallback_does_not_stand_in_for_https_that_failed_once() {
    let (authority, asked) =
        (gatepost_testweb::Authority::generate(), std::sync::atomic::AtomicBool::new(false));
    let slow_once = move |_: &_| {
        Reply::text(ROBOTS).after(Duration::from_secs(if asked.swap(true, Relaxed) {
            0
        } else {
            60
        }))
    };
    let (secure, default_host) = (
        healthy().handle("/robots.txt", slow_once).https(&authority).start(),
        Site::named("site.test").start(),
    );
    let fixture = Fixture::of_sites("site.test", &[&secure, &default_host]);
    fixture.run(&["--timeout=3", "--cacert", authority.pem_file().to_str().unwrap()]);
    assert_eq!(fixture.verdicts(), ["present ok, present ok"]);
}

#[test]
fn rust_log_chooses_the_diagnostics() {
    let web = Web::start(plain(3));
    let stderr = |set_up| Fixture::of_web(&web).run_after(set_up, &[]).stderr;
    let [default, debug, errors] =
        ["unset RUST_LOG", "export RUST_LOG=gatepost=debug", "export RUST_LOG=error"].map(stderr);
    let session = "DEBUG gatepost_census::jobs::session: starting a session pass=0 kind=run\n";
    assert!(
        default.contains(": 3 domains, 0 duplicates") && !default.contains("DEBUG"),
        "{default}"
    );
    assert!(debug.contains(": 3 domains, 0 duplicates") && debug.contains(session), "{debug}");
    assert_eq!(errors, "");
}
