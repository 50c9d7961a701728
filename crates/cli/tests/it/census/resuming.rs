//! Stopping in every way, and carrying on.

use super::*;

/// Checks that what is stored now is still there, unchanged, when the same command has finished.
#[track_caller]
fn assert_carries_on(fixture: &Fixture, web: &Web) {
    let before = fixture.export().stdout;
    assert!(before.lines().count() < web.plan().domains);
    let summary = fixture.run(&["--format=json"]).json();
    assert_eq!(summary["probed_now"], web.plan().domains - before.lines().count());
    let after = fixture.export().stdout;
    assert!(before.lines().all(|line| after.contains(line)));
    fixture.assert_matches_truth(web);
}

fn under_way(web: &Web) -> (Fixture, Running) {
    let fixture = Fixture::of_web(web);
    let running = fixture.spawn(&["--rate=20"]);
    wait_until(|| !fixture.export().stdout.is_empty());
    (fixture, running)
}

#[test]
fn after_kill_9() {
    let web = Web::start(plain(400));
    let (fixture, running) = under_way(&web);
    drop(running);
    assert_carries_on(&fixture, &web);
    let requests = web.counters().requests.load(Relaxed);
    assert!(fixture.run(&[]).stdout.contains("400 of 400 domains probed; none in this session"));
    assert_eq!(web.counters().requests.load(Relaxed), requests);
}

#[test]
fn after_ctrl_c_or_sigterm() {
    for signal in ["INT", "TERM"] {
        let web = Web::start(plain(400));
        let (fixture, mut running) = under_way(&web);
        Command::new("sh")
            .args(["-c", &format!("kill -{signal} {}", running.0.id())])
            .status()
            .unwrap();
        running.wait_for_line("the same command carries on");
        assert_eq!(running.exit_code(), Some(2));
        assert_carries_on(&fixture, &web);
    }
}

#[test]
fn after_a_full_disk() {
    let web = Web::start(plain(600));
    let fixture = Fixture::of_web(&web);
    let run = fixture.run_after("ulimit -f 400", &["--rate=200"]);
    assert!(run.code == 2 && run.stderr.contains("the disk may be full"), "{}", run.stderr);
    assert_carries_on(&fixture, &web);
}

#[test]
fn a_second_process_is_refused() {
    let web = Web::start(plain(400));
    let (fixture, _running) = under_way(&web);
    let second = fixture.try_run(&[]);
    assert!(second.code == 2 && second.stderr.contains("in use by another"), "{}", second.stderr);
}

#[test]
fn another_list_or_plan_is_refused_and_other_pacing_is_not() {
    let fixture = Fixture::of_sites("a.test\nb.test", &[]);
    fixture.run(&["--list-id=X1"]);
    for (flag, cause) in [
        ("--full", "begun with no --full, but this command has --full"),
        ("--ignore-robots", "--ignore-robots"),
        ("--shard=1/2", "--shard 1/2"),
        ("--sample=1", "--sample 1 --seed 0"),
        ("--control=known=list", "--control known"),
        ("--list-id=X2", "begun with --list-id X1"),
    ] {
        let run = fixture.try_run(&[flag]);
        assert!(run.code == 2 && run.stderr.contains(cause), "{}", run.stderr);
    }
    fixture.run(&["--concurrency=3", "--timeout=9"]);
    std::fs::write(fixture.folder.path().join("list"), "a.test\nc.test").unwrap();
    let run = fixture.try_run(&[]);
    assert!(
        run.code == 2 && run.stderr.contains("was begun with a list of SHA-256"),
        "{}",
        run.stderr
    );
    assert_eq!(fixture.rows().len(), 2);
}
