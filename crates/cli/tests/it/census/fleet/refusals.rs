//! What cannot work says why, and loses nothing.

use gatepost_testweb::Authority;

use super::*;

#[test]
fn without_redis_nothing_is_begun() {
    let fixture = Fixture::of_sites("a.test", &[]);
    let closed = closed_port();
    for (queue, cause) in [
        (format!("redis://:hunter2@{closed}"), "cannot be reached"),
        ("https://:hunter2@a.test".to_owned(), "is no URL like"),
    ] {
        for command in ["run list --db=run.db", "worker", "status"] {
            let run = fixture.start(&format!("{command} --queue={queue}")).finish();
            run.assert_refused(cause);
            assert!(!run.stderr.contains("hunter2"));
        }
    }
    fixture.start("worker").finish().assert_refused("GATEPOST_QUEUE");
    assert!(!fixture.path().exists());
}

#[test]
#[ignore = "needs Redis"]
fn tls_and_a_password_come_from_the_environment_and_are_kept_nowhere() {
    let (fixture, authority) = (Fixture::of_sites("a.test", &[]), Authority::generate());
    let redis = Redis::secured(&authority, "hunter2");
    let cacert = format!("--cacert={}", authority.pem_file().display());
    let start = |line: &str, password: &str| {
        let mut command = command_in(
            fixture.folder.path(),
            &Vec::from_iter(["census"].into_iter().chain(line.split(' '))),
        );
        command
            .env("GATEPOST_QUEUE", format!("rediss://{}", redis.address))
            .env("GATEPOST_QUEUE_PASSWORD", password);
        Running(command.spawn().unwrap())
    };
    let run = format!("run list --db=run.db {cacert}");
    start("worker", "hunter2").finish().assert_refused("--cacert");
    for wrong in ["", "hunter3"] {
        start(&run, wrong).finish().assert_refused("wants another password");
    }
    assert!(!fixture.path().exists());

    let worker = fixture.start(&format!(
        "worker --queue=rediss://:hunter2@{} {cacert} {}",
        redis.address, fixture.flags[0]
    ));
    let runs = [start(&run, "hunter2").finish(), start("run --help", "hunter2").finish()];
    worker.signal("TERM");
    for run in runs.into_iter().chain([worker.finish()]).map(Run::succeeded) {
        assert!(!(run.stdout + &run.stderr).contains("hunter2"));
    }
    assert!(!String::from_utf8_lossy(&std::fs::read(fixture.path()).unwrap()).contains("hunter2"));
    assert_eq!(fixture.verdicts(), ["unreachable dns-nxdomain, unreachable dns-nxdomain"]);
}

#[test]
#[ignore = "needs Redis"]
fn a_worker_of_another_version_takes_no_work() {
    let (fixture, redis) = (Fixture::of_sites(&names(20), &[]), Redis::start());
    let coordinator = fixture.coordinator(&redis, "--lease=3600");
    let job = key(&redis, "job");
    ask::<usize>(&redis, &["HSET", &job, "format", "2"]);
    let refused = fixture.worker(&redis, "").finish();
    let cause = "has format version 2, and this gatepost reads version 1; use the same version";
    assert!(refused.code == 2 && refused.stderr.contains(cause), "{}", refused.stderr);
    ask::<usize>(&redis, &["HSET", &job, "format", "1"]);
    let _worker = fixture.worker(&redis, "");
    coordinator.finish().succeeded().assert_says("20 of 20");
}
