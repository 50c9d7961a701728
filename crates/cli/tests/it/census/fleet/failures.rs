//! Whatever dies on the way, the states are those of the known truth.

use super::*;

/// A run of the slow web that two workers have got well into.
fn under_way(flags: &str) -> (Web, Redis, Fixture, Running, [Running; 2]) {
    let (web, redis) = (slow_web(), Redis::start());
    let fixture = Fixture::of_web(&web);
    let (coordinator, workers) = (fixture.coordinator(&redis, flags), fixture.workers(&redis));
    wait_until(|| fixture.stored_by("w0") > 20 && fixture.stored_by("w1") > 0);
    (web, redis, fixture, coordinator, workers)
}

#[test]
#[ignore = "needs Redis"]
fn a_worker_is_killed() {
    let (web, _redis, fixture, coordinator, [killed, _other]) = under_way("--lease=2");
    drop(killed);
    assert!(coordinator.finish().succeeded().stderr.contains("has gone silent"));
    fixture.assert_matches_truth(&web);
}

#[test]
#[ignore = "needs Redis"]
fn a_worker_is_frozen_past_its_lease_and_its_timeouts_and_then_woken() {
    let (web, _redis, fixture, mut coordinator, mut workers) =
        under_way("--lease=2 --timeout=4 --retries=0");
    // With the other frozen too, none of its results can be pre-empted by a right one.
    workers.iter().for_each(|worker| worker.signal("STOP"));
    coordinator.wait_for_line("has gone silent");
    std::thread::sleep(Duration::from_secs(3));
    workers.iter().for_each(|worker| worker.signal("CONT"));
    workers[0].wait_for_line("stood still");
    coordinator.finish().succeeded();
    fixture.assert_matches_truth(&web);
}

#[test]
#[ignore = "needs Redis"]
fn the_coordinator_is_killed() {
    let (web, redis, fixture, coordinator, _workers) = under_way("");
    drop(coordinator);
    wait_until(|| ask::<usize>(&redis, &["XLEN", &key(&redis, "results")]) > 4);
    assert!(fixture.stored_by("*") < 400);
    fixture.coordinator(&redis, "").finish().succeeded();
    fixture.assert_matches_truth(&web);
}

#[test]
#[ignore = "needs Redis"]
fn redis_is_restarted_empty() {
    let (web, mut redis, fixture, mut coordinator, mut workers) = under_way("");
    redis.stop();
    coordinator.wait_for_line("cannot be reached");
    workers[0].wait_for_line("cannot be reached");
    redis.restart_empty();
    assert!(coordinator.finish().succeeded().stderr.contains("has lost this run's streams"));
    fixture.assert_matches_truth(&web);
}

#[test]
#[ignore = "needs Redis"]
fn sigterm_drains_a_worker_and_its_lease_need_not_run_out() {
    let (web, _redis, fixture, coordinator, [drained, _other]) = under_way("--lease=3600");
    drained.signal("TERM");
    let summary = drained.finish().succeeded();
    coordinator.finish().succeeded();
    summary.assert_says(&format!("{} domains delivered", fixture.stored_by("w0")));
    fixture.assert_matches_truth(&web);
}

#[test]
#[ignore = "needs Redis"]
fn a_lease_is_kept_for_as_long_as_a_worker_works() {
    let (fixture, redis) = (
        Fixture::of_numbered(1, |_, _| Reply::empty(404).after(Duration::from_secs(4))),
        Redis::start(),
    );
    let _workers = fixture.workers::<2>(&redis);
    assert!(
        !fixture.coordinator(&redis, "--lease=3").finish().succeeded().stderr.contains("silent")
    );
    assert_eq!(fixture.requests(), 2);
}

#[test]
#[ignore = "needs Redis"]
fn results_that_come_twice_change_nothing_and_damaged_ones_are_asked_for_again() {
    let (web, redis, fixture, coordinator, _workers) = under_way("");
    coordinator.signal("STOP");
    let results = key(&redis, "results");
    let entries = || ask::<Vec<(String, Vec<Vec<u8>>)>>(&redis, &["XREVRANGE", &results, "+", "-"]);
    let before = entries().len();
    wait_until(|| entries().len() >= before + 2);
    let (mut connection, entries) =
        (redis::Client::open(redis.url()).unwrap().get_connection().unwrap(), entries());
    let (id, mut damaged) = entries[0].clone();
    *damaged.iter_mut().max_by_key(|field| field.len()).unwrap().last_mut().unwrap() ^= 1;
    ask::<usize>(&redis, &["XDEL", &results, &id]);
    for fields in [&entries[1].1, &entries[1].1, &damaged] {
        redis::cmd("XADD").arg(&results).arg("*").arg(fields).exec(&mut connection).unwrap();
    }
    coordinator.signal("CONT");
    assert!(coordinator.finish().succeeded().stderr.contains("does not match its checksum"));
    fixture.assert_matches_truth(&web);
}

#[test]
#[ignore = "needs Redis"]
fn a_domain_that_keeps_killing_workers_is_set_aside_alone() {
    let [asked, seen_asked] = phase();
    let fixture = Fixture::of_numbered(40, move |nth, _| {
        let is_deadly = nth == 13 && seen_asked.fetch_add(1, Relaxed) < 4;
        Reply::empty(404).after(Duration::from_secs(if is_deadly { 60 } else { 0 }))
    });
    let redis = Redis::start();
    let coordinator = fixture.coordinator(&redis, "--lease=2");
    for deaths in 0..4 {
        let _worker = fixture.worker(&redis, "");
        wait_until(|| asked.load(Relaxed) > deaths);
    }
    let _worker = fixture.worker(&redis, "");
    let run = coordinator.finish();
    assert!(run.code == 2 && run.stderr.contains("1 domain set aside"), "{}", run.stderr);
    fixture.read("status").assert_says("workers kept dying on d13.test, so");
    assert_eq!(fixture.stored_by("*"), 39);
    fixture.coordinator(&redis, "").finish().succeeded();
}

#[test]
#[ignore = "needs Redis"]
fn a_worker_whose_resolver_is_down_gives_its_work_back_and_blames_no_site() {
    let (web, redis, broken) =
        (Web::start(plain(200)), Redis::start(), Dns::answering(|_| Some(Name::Servfail)));
    let fixture = Fixture::of_web(&web);
    let _broken =
        fixture.start(&format!("worker --queue={} --dns={}", redis.url(), broken.address));
    let mut coordinator = fixture.coordinator(&redis, "--lease=3600");
    coordinator.wait_for_line("our network is down");
    let _healthy = fixture.worker(&redis, "");
    coordinator.finish().succeeded();
    fixture.assert_matches_truth(&web);
}

#[test]
#[ignore = "needs Redis"]
fn a_full_redis_is_relieved_of_its_results() {
    let (web, redis, fixture, coordinator, _workers) = under_way("");
    let waiting = || ask::<usize>(&redis, &["XLEN", &key(&redis, "results")]);
    coordinator.signal("STOP");
    wait_until(|| waiting() > 2);
    ask::<()>(&redis, &["CONFIG", "SET", "maxmemory", "1"]);
    coordinator.signal("CONT");
    wait_until(|| waiting() == 0);
    ask::<()>(&redis, &["CONFIG", "SET", "maxmemory", "0"]);
    coordinator.finish().succeeded();
    fixture.assert_matches_truth(&web);
}
