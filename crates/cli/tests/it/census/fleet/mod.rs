//! The census across machines, against a real Redis.

mod failures;
mod refusals;
mod sharing;

use gatepost_testweb::Redis;

use super::*;

impl Fixture {
    pub(super) fn coordinator(&self, redis: &Redis, flags: &str) -> Running {
        self.start(&format!(
            "run list --db=run.db --contact=me@census.test --queue={} {flags}",
            redis.url()
        ))
    }

    pub(super) fn worker(&self, redis: &Redis, flags: &str) -> Running {
        let own = Vec::from_iter(
            self.flags.iter().map(String::as_str).filter(|flag| !flag.starts_with("--per-ip")),
        );
        self.start(&format!("worker --queue={} {} {flags}", redis.url(), own.join(" ")))
    }

    fn workers<const N: usize>(&self, redis: &Redis) -> [Running; N] {
        std::array::from_fn(|nth| self.worker(redis, &format!("--vantage=w{nth} --concurrency=8")))
    }

    /// Counts the domains that these workers stored, which is 0 before the file exists.
    fn stored_by(&self, workers: &str) -> usize {
        let query = "SELECT count(*) FROM observations WHERE worker GLOB ?";
        self.path()
            .exists()
            .then(|| self.db().query_row(query, [workers], |row| row.get(0)).ok())
            .flatten()
            .unwrap_or(0)
    }
}

fn ask<T: redis::FromRedisValue>(redis: &Redis, command: &[&str]) -> T {
    let mut connection = redis::Client::open(redis.url()).unwrap().get_connection().unwrap();
    redis::cmd(command[0]).arg(&command[1..]).query(&mut connection).unwrap()
}

/// The only run's key with this last part.
fn key(redis: &Redis, name: &str) -> String {
    let keys = || ask::<Vec<String>>(redis, &["KEYS", &format!("gatepost:*:{name}")]);
    wait_until(|| !keys().is_empty());
    keys().remove(0)
}

/// Returns a web that is slow enough for a test to interrupt the run.
fn slow_web() -> Web {
    Web::start(WebPlan { latency: 100, addresses: 50, ..WebPlan::of(400) })
}

#[test]
#[ignore = "needs Redis"]
fn three_workers_give_what_a_local_run_gives_and_leave_nothing_behind() {
    let (web, redis) = (slow_web(), Redis::start());
    let (local, fixture) = (Fixture::of_web(&web), Fixture::of_web(&web));
    local.run(&["--full"]);
    let workers = fixture.workers::<3>(&redis);
    fixture
        .coordinator(&redis, "--full")
        .finish()
        .succeeded()
        .assert_says("400 of 400 domains probed");
    let contents = |fixture: &Fixture| {
        let keys = [
            "domain",
            "origin",
            "stances",
            "robots/state",
            "robots/body",
            "llms/reason",
            "llms/kind",
            "llms/links",
            "llms_full/state",
        ];
        picked(&fixture.read("export --bodies").json_lines().into(), &keys)
    };
    assert!(contents(&fixture) == contents(&local));
    fixture.read("reanalyze").assert_says("changed nothing");
    let status = fixture.read("status --format=json").json();
    assert_eq!(
        (&status["complete"], picked(&status["workers"], &["worker"])),
        (&json!(true), json!([["w0"], ["w1"], ["w2"]]))
    );
    let errors = status["workers"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| it["error_share"].as_f64().unwrap() * it["probed"].as_f64().unwrap());
    assert_eq!(errors.sum::<f64>().round(), fixture.report()["llms"]["error"]);

    let recheck = fixture
        .start(&format!(
            "recheck --db=run.db --state=blocked --format=json --queue={}",
            redis.url()
        ))
        .finish()
        .succeeded();
    assert_eq!(recheck.json()["probed"], local.report()["llms"]["blocked"]);
    fixture.assert_matches_truth(&web);
    for worker in workers {
        worker.signal("TERM");
        worker.finish().succeeded();
    }
    assert_eq!(ask::<usize>(&redis, &["DBSIZE"]), 0);
}

#[test]
#[ignore = "needs Redis"]
fn settings_travel_with_the_work() {
    let (fixture, redis) = (
        Fixture::of_numbered(1, |_, _| Reply::text("User-agent: *\nDisallow: /\n")),
        Redis::start(),
    );
    std::fs::write(
        fixture.file("more.toml"),
        "[[crawler]]\ntoken = 'AcmeBot'\noperator = 'Acme'\npurpose = 'search'",
    )
    .unwrap();
    let mut worker = fixture.worker(&redis, "--user-agent=Own");
    worker.wait_for_line("--user-agent will have no effect");
    let run = fixture
        .coordinator(
            &redis,
            "--user-agent=Study/1 --ignore-robots --crawlers=more.toml --allow-net=127.0.0.9",
        )
        .finish()
        .succeeded();
    assert!(run.stderr.contains("--allow-net will have no effect"), "{}", run.stderr);
    let seen = fixture.site.as_ref().unwrap().seen();
    assert_eq!(
        (seen[1].path.as_str(), seen[1].header("user-agent")),
        ("/llms.txt", "Study/1 (+me@census.test)")
    );
    assert_eq!(fixture.rows()[0]["stances"]["AcmeBot"]["access"], "blocked");
}

#[test]
#[ignore = "needs Redis"]
fn neither_stream_grows_with_the_list() {
    let (fixture, redis) = (Fixture::of_sites(&names(50_000), &[]), Redis::start());
    let mut coordinator = fixture.coordinator(&redis, "--rate=200");
    coordinator.wait_for_line("no worker is taking work");
    assert_eq!(ask::<usize>(&redis, &["XLEN", &key(&redis, "work")]), 64);
    fixture.read(&format!("status --queue={}", redis.url())).assert_says("0 64 0 0");

    coordinator.signal("STOP");
    let (work, results) = (key(&redis, "work"), key(&redis, "results"));
    for _ in 0..254 {
        ask::<String>(&redis, &["XADD", &results, "*", "a", "b"]);
    }
    let _worker = fixture.worker(&redis, "");
    wait_until(|| ask::<usize>(&redis, &["XLEN", &results]) == 256);
    std::thread::sleep(Duration::from_secs(2));
    assert!(
        ask::<usize>(&redis, &["XLEN", &results]) == 256
            && ask::<usize>(&redis, &["XLEN", &work]) > 50
    );
}
