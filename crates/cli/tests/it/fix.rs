//! `gatepost check --fix`

use gatepost_testweb::{Reply, Site};

use crate::harness::*;

const LLMS: &str = "# Café\n\n## Docs\n\n- [/a.html](/a.html#top): é, and [é](https://a.test/B.md)\n- [C](htps://a.test/b.md#c)\n";
const MENDED: &str = "# Café\n\n## Docs\n\n- [/a.html](/a.html.md#top): é, and [é](https://a.test/b.md)\n- [C](https://a.test/b.md#c)\n";

fn site() -> tempfile::TempDir {
    folder(&[
        ("a.html", "<!doctype html><h1>A</h1>"),
        ("a.html.md", "# A\n"),
        ("b.md", "# B\n"),
        ("llms.txt", LLMS),
    ])
}

fn fix(folder: &std::path::Path, flags: &[&str]) -> Run {
    run_in(folder, &[&["check", ".", "--base-url=a.test", "--fix"], flags].concat(), b"")
}

#[test]
fn links_are_mended_in_any_encoding_and_with_any_line_ends() {
    let encodings: [fn(&str) -> Vec<u8>; 5] = [
        |text| text.into(),
        |text| format!("\u{feff}{}", text.replace('\n', "\r\n")).into(),
        |text| text.replace('\n', "\r").chars().map(|c| c as u8).collect(),
        |text| {
            format!("\u{feff}{}", text.replace('\n', "\r\n"))
                .encode_utf16()
                .flat_map(u16::to_le_bytes)
                .collect()
        },
        |text| {
            format!("\u{feff}{}", text.trim_end())
                .encode_utf16()
                .flat_map(u16::to_be_bytes)
                .collect()
        },
    ];
    for encode in encodings {
        let site = site();
        let file = site.path().join("llms.txt");
        std::fs::write(&file, encode(LLMS)).unwrap();
        let run = fix(site.path(), &[]);
        assert!(
            run.stderr.contains("3 findings mended") && !run.stdout.contains("[link-broken]"),
            "{}{}",
            run.stderr,
            run.stdout
        );
        assert_eq!(std::fs::read(&file).unwrap(), encode(MENDED));
    }
}

#[test]
fn diff_shows_the_mends_and_writes_nothing() {
    let site = site();
    let run = fix(site.path(), &["--diff"]);
    assert!(
        run.stdout.ends_with(
            "@@ -6 +6 @@\n-- [C](htps://a.test/b.md#c)\n+- [C](https://a.test/b.md#c)\n"
        ),
        "{}",
        run.stdout
    );
    assert_eq!(
        (run.code, &*std::fs::read_to_string(site.path().join("llms.txt")).unwrap()),
        (1, LLMS)
    );
    fix(site.path(), &[]);
    assert_eq!(fix(site.path(), &["--diff"]).succeeded().stdout, "");
}

#[test]
fn what_a_crawler_may_do_changes_only_with_unsafe_fixes() {
    let robots = "User-agent: *\nDisalow: /a # old\nAllow /a/b\nSitmap: https://a.test/map.xml\n";
    let site = folder(&[("robots.txt", robots), ("map.xml", "<urlset/>")]);
    let read = || std::fs::read_to_string(site.path().join("robots.txt")).unwrap();
    assert!(
        fix(site.path(), &[]).stderr.contains("2 more mends could change what a crawler may do")
    );
    assert_eq!(read(), robots.replace("Sitmap", "Sitemap"));
    fix(site.path(), &["--unsafe-fixes", "--deny=warnings"]).succeeded();
    assert_eq!(
        read(),
        "User-agent: *\nDisallow: /a # old\nAllow: /a/b\nSitemap: https://a.test/map.xml\n"
    );
}

#[test]
fn only_a_permanent_redirect_is_mended_and_only_in_a_file() {
    let other = Site::named("other.test")
        .at("/old.md", Reply::redirect(301, "/new.md"))
        .at("/today.md", Reply::redirect(302, "/new.md"))
        .at("/new.md", page())
        .start();
    let site = folder(&[("llms.txt", &listing(&[&other.url("/old.md"), &other.url("/today.md")]))]);
    let file = site.path().join("llms.txt");
    run_against(
        &[&other],
        &["check", file.to_str().unwrap(), "--fix", "--external", "--allow-net=127.0.0.1"],
    )
    .succeeded();
    assert_eq!(
        std::fs::read_to_string(file).unwrap(),
        listing(&[&other.url("/new.md"), &other.url("/today.md")])
    );
    run_against(&[&other], &["check", &other.url("/"), "--fix"])
        .assert_refused("--fix changes files on disk");
}

#[test]
fn a_link_that_is_relative_to_its_file_stays_so() {
    let site = site();
    std::fs::write(site.path().join("llms.txt"), listing(&["a.html#top"])).unwrap();
    fix(site.path(), &[]).succeeded();
    assert_eq!(
        std::fs::read_to_string(site.path().join("llms.txt")).unwrap(),
        listing(&["a.html.md#top"])
    );
}
