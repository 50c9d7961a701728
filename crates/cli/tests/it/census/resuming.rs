//! Stopping in every way, and carrying on.

use super::*;

/// Checks that what is stored now is still there, unchanged, when the same command has finished.
#[track_caller]
fn assert_carries_on(study: &Study, web: &Web) {
    let before = study.export().stdout;
    assert!(before.lines().count() < web.plan().domains);
    let summary = study.run(&["--format=json"]).json();
    assert_eq!(summary["probed_now"], web.plan().domains - before.lines().count());
    let after = study.export().stdout;
    assert!(before.lines().all(|line| after.contains(line)));
    study.assert_matches_truth(web);
}

fn under_way(web: &Web) -> (Study, Running) {
    let study = Study::of_web(web);
    let running = study.spawn(&["--rate=20"]);
    wait_until(|| !study.export().stdout.is_empty());
    (study, running)
}

#[test]
fn after_kill_9() {
    let web = Web::start(plain(400));
    let (study, running) = under_way(&web);
    drop(running);
    assert_carries_on(&study, &web);
    let requests = web.counters().requests.load(Relaxed);
    assert!(study.run(&[]).stdout.contains("400 of 400 domains probed; none in this session"));
    assert_eq!(web.counters().requests.load(Relaxed), requests);
}

#[test]
fn after_ctrl_c_or_sigterm() {
    for signal in ["INT", "TERM"] {
        let web = Web::start(plain(400));
        let (study, mut running) = under_way(&web);
        Command::new("sh")
            .args(["-c", &format!("kill -{signal} {}", running.0.id())])
            .status()
            .unwrap();
        running.wait_for_line("the same command carries on");
        assert_eq!(running.exit_code(), Some(2));
        assert_carries_on(&study, &web);
    }
}

#[test]
fn after_a_full_disk() {
    let web = Web::start(plain(600));
    let study = Study::of_web(&web);
    let run = study.run_after("ulimit -f 400", &["--rate=200"]);
    assert!(run.code == 2 && run.stderr.contains("the disk may be full"), "{}", run.stderr);
    assert_carries_on(&study, &web);
}

#[test]
fn a_second_process_is_refused() {
    let web = Web::start(plain(400));
    let (study, _running) = under_way(&web);
    let second = study.try_run(&[]);
    assert!(second.code == 2 && second.stderr.contains("in use by another"), "{}", second.stderr);
}

#[test]
fn another_list_or_plan_is_refused_and_other_pacing_is_not() {
    let study = Study::of_sites("a.test\nb.test", &[]);
    study.run(&["--list-id=X1"]);
    for (flag, cause) in [
        ("--full", "begun with no --full, but this command has --full"),
        ("--ignore-robots", "--ignore-robots"),
        ("--shard=1/2", "--shard 1/2"),
        ("--sample=1", "--sample 1 --seed 0"),
        ("--control=known=list", "--control known"),
        ("--list-id=X2", "begun with --list-id X1"),
    ] {
        let run = study.try_run(&[flag]);
        assert!(run.code == 2 && run.stderr.contains(cause), "{}", run.stderr);
    }
    study.run(&["--concurrency=3", "--timeout=9"]);
    std::fs::write(study.folder.path().join("list"), "a.test\nc.test").unwrap();
    let run = study.try_run(&[]);
    assert!(
        run.code == 2 && run.stderr.contains("was begun with a list of SHA-256"),
        "{}",
        run.stderr
    );
    assert_eq!(study.rows().len(), 2);
}
