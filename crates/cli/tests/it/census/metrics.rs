//! `--metrics`

use std::io::Write;
use std::process::Stdio;

use gatepost_testweb::Redis;

use super::*;
use crate::server::get;

fn address_of(running: &mut Running) -> String {
    running.wait_for_line("metrics are at").split('/').nth(2).unwrap().to_owned()
}

fn series(address: &str) -> Vec<String> {
    let samples = get(address, "/metrics").1;
    samples
        .lines()
        .filter(|line| !line.starts_with('#'))
        .map(|line| line.rsplit_once(' ').unwrap().0.to_owned())
        .collect()
}

fn has(address: &str, sample: &str) -> bool {
    get(address, "/metrics").1.contains(&format!("\ngatepost_census_{sample}\n"))
}

#[test]
fn a_local_run_serves_its_counts_and_its_health() {
    let fixture = Fixture::of_numbered(4, |nth, seen| {
        serving(seen, llms_txt().after(Duration::from_secs(if nth == 0 { 600 } else { 0 })))
    });
    let mut running = fixture.spawn(&["--metrics=127.0.0.1:0", "--timeout=600"]);
    let address = address_of(&mut running);
    wait_until(|| has(&address, r#"files_total{file="llms",state="present"} 3"#));
    assert!(has(&address, "in_flight 1") && has(&address, "domains_left 1"));
    assert_eq!(["/healthz", "/readyz", "/"].map(|path| get(&address, path).0), [200, 200, 404]);
    fixture.try_run(&["--metrics", &address]).assert_refused("name a free port");
}

#[test]
#[ignore = "needs Redis and promtool"]
fn there_are_as_many_series_after_10_000_hosts_as_after_100_and_promtool_accepts_them() {
    let (fixture, mut redis) = (
        Fixture::of_numbered(0, |nth, _| Reply::empty([404, 404, 403, 400][nth % 4])),
        Redis::start(),
    );
    let mut worker = fixture.worker(&redis, "--metrics=127.0.0.1:0");
    let address = address_of(&mut worker);
    let after = |hosts: usize, in_all: usize| {
        std::fs::write(fixture.file("list"), names(hosts)).unwrap();
        let _ = std::fs::remove_file(fixture.path());
        let mut coordinator = fixture.coordinator(&redis, "--per-ip=64 --metrics=127.0.0.1:0");
        let at_start = series(&address_of(&mut coordinator));
        coordinator.finish().succeeded();
        wait_until(|| has(&address, &format!("probed_total {in_all}")));
        [at_start, series(&address)]
    };
    let ([coordinators, few], [_, many]) = (after(100, 100), after(10_000, 10_100));
    assert!(few == many && few == coordinators && few.len() < 120, "{few:?}");

    let mut promtool =
        Command::new("promtool").args(["check", "metrics"]).stdin(Stdio::piped()).spawn().unwrap();
    promtool.stdin.take().unwrap().write_all(get(&address, "/metrics").1.as_bytes()).unwrap();
    assert!(promtool.wait().unwrap().success());

    redis.stop();
    wait_until(|| get(&address, "/readyz") == (503, "Redis does not answer\n".to_owned()));
    assert_eq!(get(&address, "/healthz").0, 200);
}
