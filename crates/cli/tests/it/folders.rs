//! Checks of folders and single files.

use gatepost_testweb::Site;

use crate::harness::*;

fn check_folder(files: &[(&str, &str)], flags: &[&str]) -> Run {
    run_in(folder(files).path(), &[&["check", ".", "--format=json"], flags].concat(), b"")
}

#[test]
fn links_are_resolved_against_the_files_as_a_static_host_would() {
    let llms = listing(&[
        "a b.md",
        "/docs/",
        "/docs",
        "https://site.test/page?x=1#y",
        "/gone.md",
        "/docs/x/index.md",
        "/..%2F..%2Fetc/passwd",
    ]);
    let html = "<html><title>A</title>";
    let files = [
        ("llms.txt", &*llms.replace("a b", "a%20b")),
        ("robots.txt", ROBOTS),
        ("a b.md", "# A"),
        ("docs/index.html", html),
        ("page.html", html),
        ("docs/x.md", "# X"),
    ];
    let run = check_folder(&files, &["--base-url=site.test", "--ignore=link-not-markdown"]);
    assert_eq!(run.findings(), [8, 9, 10].map(|line| format!("error link-broken:{line}")));
    assert_eq!(run.text(1, "help"), "https://site.test/docs/x.md works; link to that");
}

#[test]
fn without_a_base_url_absolute_links_are_counted_as_not_checked() {
    let run = check_folder(
        &[("llms.txt", &listing(&["/gone.md", "https://site.test/a.md"])), ("robots.txt", ROBOTS)],
        &[],
    );
    assert_eq!(
        (run.text(0, "message"), run.json()["links"].to_string()),
        (
            "/gone.md has no file in the folder".to_owned(),
            r#"{"total":2,"checked":1,"unconfirmed":0,"ignored":0,"indexes":0}"#.to_owned()
        )
    );
}

#[test]
fn a_folder_may_be_published_under_a_path_and_hold_several_files() {
    let files = [
        ("llms.txt", &*listing(&["/docs/a.md", "/blog/"])),
        ("a.md", "# A"),
        ("api/llms.txt", &listing(&["../a.md", "a.md"])),
    ];
    let run = check_folder(&files, &["--base-url=https://site.test/docs"]);
    assert_eq!(run.findings(), ["error link-broken:5", "note robots-missing"]);
    assert_eq!(run.text(0, "url"), "https://site.test/docs/api/llms.txt");
}

#[test]
fn a_folders_two_files_are_checked_against_each_other() {
    let files =
        [("llms.txt", &*listing(&["/cart.md"])), ("robots.txt", ROBOTS), ("cart.md", "# Cart")];
    assert_eq!(check_folder(&files, &[]).findings(), ["error link-disallowed:4"]);
}

#[test]
fn nothing_is_requested_unless_asked() {
    let (site, other) = (healthy().start(), Site::named("other.test").start());
    let files =
        folder(&[("llms.txt", &listing(&[&other.url("/gone.md"), "/a.md"])), ("a.md", "# A")]);
    let (whole, single) = (files.path().to_str().unwrap(), files.path().join("llms.txt"));
    let check = |target: &str, flags: &[&str]| {
        let args = [
            &[
                "check",
                target,
                "--format=json",
                "--base-url=http://site.test",
                "--allow-net=127.0.0.1",
                "--ignore=robots-missing",
            ],
            flags,
        ]
        .concat();
        run_against(&[&site, &other], &args).findings()
    };
    assert_eq!([check(whole, &[]), check(single.to_str().unwrap(), &[])], [[""; 0]; 2]);
    assert_eq!(site.connections() + other.connections(), 0);

    assert_eq!(check(whole, &["--external"]), ["error link-broken:4"]);
    assert_eq!(site.connections(), 0);
    assert_eq!(check(single.to_str().unwrap(), &["--external"]), ["error link-broken:4"]);
    assert!(site.requests().contains(&"GET /a.md".to_owned()));
}

#[test]
fn a_single_file_is_known_by_its_name_its_content_or_a_flag() {
    let files = folder(&[
        ("llms.txt", ROBOTS),
        ("saved-llms.txt", ROBOTS),
        ("robotshop.test.txt", "# Acme\n\n> Robots."),
    ]);
    let states = |args: &[&str]| {
        let report =
            run_in(files.path(), &[&["check", "--format=json"], args].concat(), ROBOTS.as_bytes())
                .json();
        format!("{} {}", report["robots"]["reason"], report["llms"]["reason"]).replace('"', "")
    };
    assert_eq!(states(&["llms.txt"]), "not-asked other-file");
    assert_eq!(states(&["saved-llms.txt"]), "ok not-asked");
    assert_eq!(states(&["robotshop.test.txt"]), "not-asked ok");
    assert_eq!(states(&["-"]), "ok not-asked");
    assert_eq!(states(&["-", "--as=llms"]), "not-asked other-file");
}

#[test]
fn gatepost_toml_sets_what_the_flags_set_and_flags_outrank_it() {
    let config = "\u{feff}crawlers = ['more.toml']\r\n[check]\r\nformat = 'github'\r\nignore = ['llms-missing']\r\ndeny = 'warnings'\r\n";
    let more = "[[crawler]]\ntoken = 'AcmeBot'\noperator = 'Acme'\npurpose = 'search'\nfallback = 'FooBot'";
    let files = folder(&[
        ("gatepost.toml", config),
        ("more.toml", more),
        ("robots.txt", "User-agent: FooBot\nDisalow: /"),
    ]);
    let run = run_in(files.path(), &["check", "."], b"");
    assert_eq!((run.code, run.stdout.lines().count()), (1, 1));
    assert!(run.stdout.starts_with("::warning file=robots.txt,line=2,title=robots-syntax::"));

    let run = run_in(files.path(), &["check", ".", "--deny=errors", "--format=json"], b"");
    assert_eq!(
        (run.code, run.json()["stances"]["AcmeBot"].to_string()),
        (0, r#"{"access":"blocked","named":false}"#.to_owned())
    );
}

#[test]
fn several_targets_are_checked_in_turn_and_the_worst_counts() {
    let site = folder(&[
        ("robots.txt", "User-agent: *\nDisallow:\n"),
        ("llms.txt", "## No title\n- [a](https://a.test/a.md)\n"),
    ]);
    let check =
        |args: &[&str]| run_in(site.path(), &[&["check", "--deny=warnings"], args].concat(), b"");
    assert_eq!([check(&["robots.txt"]).code, check(&["llms.txt", "robots.txt"]).code], [0, 1]);
    let with_a_gap = check(&["./gone", "llms.txt"]);
    assert_eq!((with_a_gap.code, with_a_gap.stdout.contains("llms.txt:")), (2, true));
    check(&["llms.txt", "robots.txt", "--format=json"]).assert_refused("one target");
}
