//! What runs and workers share.

use std::sync::Mutex;
use std::time::Instant;

use super::*;

#[test]
#[ignore = "needs Redis"]
fn one_worker_waits_and_then_serves_two_runs_each_in_its_own_way() {
    let (fixture, redis) = (
        Fixture::of_numbered(60, |_, seen| {
            serving(seen, with_status(if seen.header("user-agent") == "A" { 200 } else { 404 }))
        }),
        Redis::start(),
    );
    let mut worker = fixture.worker(&redis, "");
    worker.wait_for_line("is connected");
    let runs = ["A", "B"].map(|name| {
        fixture.start(&format!(
            "run list --db={name}.db --user-agent={name} --format=json --queue={}",
            redis.url()
        ))
    });
    let [a, b] = runs.map(|run| run.finish().succeeded().json());
    assert_eq!((&a["llms"]["present"], &b["llms"]["absent"]), (&json!(60), &json!(60)));
}

#[test]
#[ignore = "needs Redis"]
fn one_workers_429_pauses_the_address_for_all() {
    const PAUSE: Duration = Duration::from_secs(6);
    let times = Arc::new(Mutex::new(Vec::new()));
    let seen_times = Arc::clone(&times);
    let fixture = Fixture::of_numbered(200, move |_, _| {
        let mut times = seen_times.lock().unwrap();
        times.push(Instant::now());
        let reply = if times.len() == 150 {
            Reply::empty(429).header("retry-after", "6")
        } else {
            Reply::empty(404)
        };
        reply.after(Duration::from_millis(100))
    });
    let redis = Redis::start();
    let _workers = fixture.workers::<3>(&redis);
    fixture.coordinator(&redis, "--per-ip=2").finish().succeeded();
    let times = times.lock().unwrap();
    let longest_gap = times[149..].windows(2).map(|pair| pair[1] - pair[0]).max().unwrap();
    assert!(longest_gap > PAUSE / 2, "{longest_gap:?}");
    assert!(["w0", "w1", "w2"].iter().filter(|worker| fixture.stored_by(worker) > 0).count() > 1);
}
