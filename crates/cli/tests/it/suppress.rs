//! Baselines and `--ignore-url`, which keep findings out of a check's report.

use gatepost_testweb::Site;

use crate::harness::*;

#[test]
fn a_baseline_hides_the_known_findings_wherever_their_lines_move() {
    let site = folder(&[
        ("llms.txt", &listing(&["/old.md"])),
        ("gatepost.toml", "[check]\nbaseline = 'known.json'"),
    ]);
    let check = |flags: &[&str]| {
        run_in(site.path(), &[&["check", ".", "--format=json"], flags].concat(), b"")
    };
    check(&[]).assert_refused("--update-baseline writes it");
    check(&["--update-baseline", "--baseline=llms.txt"]).assert_refused("is no baseline");
    assert_eq!(check(&["--update-baseline"]).succeeded().json()["in_baseline"], 2);
    std::fs::write(site.path().join("llms.txt"), listing(&["/new.md", "/old.md"])).unwrap();
    assert_eq!(check(&[]).findings(), ["error link-broken:4"]);
    std::fs::write(site.path().join("known.json"), r#"{"version": 2, "findings": []}"#).unwrap();
    check(&[]).assert_refused("reads version 1");
}

#[test]
fn ignored_urls_are_neither_requested_nor_reported() {
    let other = Site::named("other.test").start();
    let site = with_links(&["/drafts/a.md", "/b.md", "http://other.test/drafts/c.md"]).start();
    let run = check(&[&site, &other], &["--ignore-url=/drafts/"]);
    assert_eq!(run.findings(), ["error link-broken:5", "error link-broken:6"]);
    assert!(!site.requests().concat().contains("/drafts/"));
    for pattern in ["other.test", "https://OTHER.test/drafts/", "*.test/*c.md$"] {
        let run = check(&[&site, &other], &["--ignore-url", pattern]);
        assert_eq!(run.findings(), ["error link-broken:4", "error link-broken:5"], "{pattern}");
    }
    assert_eq!(check(&[&site, &other], &["--ignore-url=other.te"]).json()["links"]["ignored"], 0);
}
