//! Input far past real use gets an answer, or a refusal that names the limit.

use crate::harness::*;

/// Elsewhere the file would take its size on disk.
#[cfg(unix)]
#[test]
fn eight_gibibytes_with_no_line_end() {
    let work = folder(&[("small.txt", ROBOTS), ("ranges/gptbot.json", "")]);
    for name in ["huge", "ranges/gptbot.json"] {
        std::fs::File::create(work.path().join(name)).unwrap().set_len(8 << 30).unwrap();
    }
    let run = |line: &str| run_in(work.path(), &Vec::from_iter(line.split(' ')), b"");
    for (line, cause) in [
        ("check huge", "64 MiB"),
        ("check small.txt --config=huge", "1 MiB"),
        ("check small.txt --crawlers=huge", "1 MiB"),
        ("check small.txt --cacert=huge", "16 MiB"),
        ("llms parse huge", "64 MiB"),
        ("llms context huge --no-cache", "64 MiB"),
        ("keys directory huge", "1 MiB"),
        ("logs huge", "huge"),
        ("logs small.txt --ranges=ranges", "16 MiB"),
        ("census run huge --db=run.db --contact=me@census.test --dns=127.0.0.1:9", "1 MiB"),
        ("census report --db=huge", "huge"),
    ] {
        run(line).assert_refused(cause);
    }
    for line in ["robots test huge --agent=A /", "robots show huge", "init --from=huge"] {
        assert!(run(line).succeeded().stderr.contains("only the first 512,000 bytes"), "{line}");
    }
    run("classify --as=llms huge").succeeded().assert_says("absent");
}

#[test]
fn a_long_base_that_many_links_repeat() {
    let file = format!(
        "# A\nBase URL: https://a.test/{}\n## B\n{}",
        "b".repeat(2000),
        "- [c](d)\n".repeat(17_000)
    );
    run_in(folder(&[("llms.txt", &file)]).path(), &["check", "llms.txt"], b"")
        .assert_refused("32 MiB");
}

#[cfg(unix)]
#[test]
fn many_large_files_in_one_folder() {
    let names = ["a/llms.txt", "b/llms.txt", "c/llms.txt"];
    let work = folder(&names.map(|name| (name, "")));
    for name in names {
        std::fs::File::create(work.path().join(name)).unwrap().set_len(50 << 20).unwrap();
    }
    run_in(work.path(), &["check", "."], b"").assert_refused("128 MiB");
}

#[test]
fn thousands_of_agents_are_not_all_compared() {
    let agents = String::from_iter((0..3100).map(|nth| format!("User-agent: bot{nth}x\n")));
    let work = folder(&[("old", ""), ("new", &(agents + "Disallow: /"))]);
    let diff = run_in(work.path(), &["robots", "diff", "old", "new", "--format=json"], b"");
    assert_eq!(diff.json()["uncompared"], 100);
    assert!(run_in(work.path(), &["init", "--from=new"], b"").stderr.contains("too many crawlers"));
}
