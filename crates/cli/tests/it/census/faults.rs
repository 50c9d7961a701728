//! Our faults are never the site's.

use super::*;

#[test]
fn trap_1_concurrency_is_fitted_to_the_descriptor_limit() {
    let web = Web::start(WebPlan { latency: 30, ..WebPlan::of(1200) });
    let study = Study::of_web(&web);
    let run =
        study.run_after("ulimit -n 1024", &["--concurrency=2000", "--per-ip=2000", "--timeout=60"]);
    assert!(run.code == 0 && run.stderr.contains("cut to 496"), "{}", run.stderr);
    study.assert_matches_truth(&web);
}

#[test]
fn trap_1_a_shortage_of_descriptors_is_waited_out() {
    let web = Web::start(WebPlan { latency: 30, ..WebPlan::of(200) });
    let study = Study::of_web(&web);
    let crowd = "ulimit -n 256; for fd in $(seq 10 215); do eval \"exec $fd</dev/null\"; done";
    let run = study.run_after(crowd, &["--retries=0"]);
    assert!(run.code == 0 && run.stderr.contains("out of descriptors"), "{}", run.stderr);
    study.assert_matches_truth(&web);
}

#[test]
fn trap_3_a_saturated_resolver_slows_the_run_and_its_windows_are_redone() {
    let web = Web::start(WebPlan { resolver_capacity: Some(200), ..plain(400) });
    let study = Study::of_web(&web);
    let run = study.run(&["--retries=0"]);
    assert!(web.counters().lost_queries.load(Relaxed) > 100);
    assert!(run.stderr.contains("slowing down"), "{}", run.stderr);
    study.assert_matches_truth(&web);
}

#[test]
fn an_outage_pauses_the_run_and_blames_no_site() {
    let web = Web::start(plain(400));
    let study = Study::of_web(&web);
    let mut running = study.spawn(&["--retries=0", "--rate=200"]);
    wait_until(|| web.counters().requests.load(Relaxed) > 40);
    web.set_resolver_down(true);
    running.wait_for_line("our network is down");
    web.set_resolver_down(false);
    running.wait_for_line("the network is back");
    assert_eq!(running.exit_code(), Some(0));
    study.assert_matches_truth(&web);
    assert_eq!(study.ask::<i64>("SELECT count(*) FROM notices WHERE kind = 'resolver-down'"), 1);
}

#[test]
fn trap_2_when_no_connection_gets_out_nothing_is_stored() {
    let web = Web::start(plain(20));
    let closed = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let study = Study::of_web(&web);
    study
        .spawn(&["--retries=0", &format!("--proxy=http://{closed}")])
        .wait_for_line("no host accepts a connection");
    assert!(study.rows().is_empty());
    study.run(&[]);
    study.assert_matches_truth(&web);
}

#[test]
fn hosts_that_hang_are_their_own_fault() {
    let web = Web::start(WebPlan { hanging: 0.1, ..plain(100) });
    let study = Study::of_web(&web);
    let run = study.run(&["--retries=0", "--timeout=3"]);
    assert!(!run.stderr.contains("warning"), "{}", run.stderr);
    study.assert_matches_truth(&web);
}
