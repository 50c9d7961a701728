//! `check`, `generate` and `serve` must agree on which URLs are one page, and on its file.

use std::collections::BTreeSet;
use std::path::Path;

use gatepost_testweb::{Reply, Site};
use proptest::collection::{btree_set, vec};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use crate::harness::*;
use crate::server::*;

const PAID_PAGE: &str = "<html><title>Paid</title><h1>Paid</h1><p>The secret recipe.";

/// For each path, what `check` finds in `dist`: `None` for a broken link, and else the `N` of the
/// file that answers. Each file is an HTML page that announces the twin `/twin-N.md`, so
/// that `check` names the file in a finding about the link.
fn files_found_by_check(folder: &Path, paths: &[String]) -> Vec<Option<String>> {
    let links = Vec::from_iter(paths.iter().map(|path| format!("https://a.test{path}")));
    let llms_txt = listing(&Vec::from_iter(links.iter().map(String::as_str)));
    std::fs::write(folder.join("dist/llms.txt"), llms_txt).unwrap();
    let report =
        run_in(folder, &["check", "dist", "--base-url=a.test", "--format=json"], b"").json();
    let file_of_link = |index: usize| {
        let mut findings = report["findings"].as_array().unwrap().iter();
        let finding = findings.find(|it| {
            it["line"] == index + 4
                && (it["rule"] == "link-broken" || it["rule"] == "link-not-markdown")
        });
        let finding = finding.unwrap_or_else(|| panic!("{}: {report:#}", paths[index]));
        let is_found = finding["rule"] == "link-not-markdown";
        is_found.then(|| twin_number(&finding.to_string()))
    };
    (0..paths.len()).map(file_of_link).collect()
}

/// The same for `serve`, after a redirect if there is one.
fn files_found_by_serve(folder: &Path, paths: &[String]) -> Vec<Option<String>> {
    let server = Server::gatepost(folder, &["dist"]);
    let file = |path: &String| {
        let mut answer = server.get(path, &[]);
        if answer.status == 301 {
            answer = server.get(&answer.header("location"), &[]);
        }
        assert!([200, 404].contains(&answer.status), "{path}: {answer:?}");
        (answer.status == 200).then(|| twin_number(&answer.body))
    };
    paths.iter().map(file).collect()
}

fn twin_number(text: &str) -> String {
    let (_, rest) = text.split_once("/twin-").unwrap_or_else(|| panic!("{text}"));
    rest.split('.').next().unwrap().to_owned()
}

/// Asserts that the two commands agree, and returns the name of the file that answers each path.
fn agreed_files(names: &[String], paths: &[String]) -> Vec<Option<String>> {
    let site = folder(&[("dist/robots.txt", ROBOTS)]);
    let dist = site.path().join("dist");
    for (number, name) in names.iter().enumerate() {
        let page = format!("<html><link rel=alternate type=text/markdown href=/twin-{number}.md>");
        let (twin, path) = (dist.join(format!("twin-{number}.md")), dist.join(name));
        std::fs::write(twin, "# Twin").unwrap();
        // A name may already be taken by a directory, or its directory's name by a file.
        let _ = std::fs::create_dir_all(path.parent().unwrap());
        let _ = std::fs::write(path, page);
    }
    let by_check = files_found_by_check(site.path(), paths);
    for ((path, checked), served) in
        paths.iter().zip(&by_check).zip(files_found_by_serve(site.path(), paths))
    {
        assert_eq!(*checked, served, "{path} among {names:?}");
    }
    by_check
        .into_iter()
        .map(|number| Some(names[number?.parse::<usize>().unwrap()].clone()))
        .collect()
}

fn agreed_file(name: &str, path: &str) -> Option<String> {
    agreed_files(&[name.to_owned()], &[path.to_owned()]).remove(0)
}

#[test]
fn a_trailing_slash_does_not_find_an_html_file() {
    assert_eq!(agreed_file("tie.html", "/tie/"), None);
    assert_eq!(agreed_file("tie.html", "/tie").unwrap(), "tie.html");
}

#[test]
fn a_directory_finds_its_index_htm() {
    assert_eq!(agreed_file("guide/index.htm", "/guide/").unwrap(), "guide/index.htm");
    assert_eq!(agreed_file("guide/index.htm", "/guide").unwrap(), "guide/index.htm");
}

#[test]
fn no_dotfile_exists_but_those_in_well_known() {
    assert_eq!(agreed_file(".draft.html", "/.draft.html"), None);
    assert_eq!(agreed_file("a/.well-known/b.html", "/a/.well-known/b.html"), None);
    assert_eq!(agreed_file(".well-known/b.html", "/.well-known/b").unwrap(), ".well-known/b.html");
}

fn file_name() -> impl Strategy<Value = String> {
    let directories = vec(select(&["a/", "a/", "b c/", ".well-known/", ".git/"][..]), 0..3);
    let names =
        ["a", "a.html", "a.htm", "b c.html", "index.html", "index.htm", ".a.html", "é.html"];
    (directories, select(names.to_vec()))
        .prop_map(|(directories, name)| directories.concat() + name)
}

/// Ways to write the URL of the file `name`, of which some find it, some another file and some none.
fn paths_near(name: &str) -> Vec<String> {
    let path = format!("/{}", name.replace(' ', "%20").replace('é', "%C3%A9"));
    let stem = path.trim_end_matches(".html").trim_end_matches(".htm");
    let directory = stem.trim_end_matches("index");
    vec![
        format!("{stem}/"),
        format!("{path}/"),
        format!("{stem}.html?x"),
        format!("{stem}/index"),
        format!("/x/..%2F{}", &path[1..]),
        format!("/{}", directory.trim_matches('/')),
        path.replace('/', "//").replace('a', "%61"),
        format!("/{}", path[1..].replace('/', "%2F")),
        directory.to_owned(),
        stem.to_owned(),
        path.clone(),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(16), cases: 24, max_shrink_iters: 30, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn check_and_serve_give_the_same_file_for_each_url(names in btree_set(file_name(), 1..12)) {
        let paths = BTreeSet::from_iter(names.iter().flat_map(|name| paths_near(name)));
        let files = agreed_files(&Vec::from_iter(names), &Vec::from_iter(paths));
        for name in files.into_iter().flatten() {
            let has_dotfile = name.trim_start_matches(".well-known/").split('/').any(|it| it.starts_with('.'));
            prop_assert!(!has_dotfile, "{}", name);
        }
    }
}

/// Asserts that no spelling of the page `/paid` is served without a signature.
fn assert_paid_page_is_refused(server: &Server, pattern: &str) {
    for path in [
        "/paid",
        "/paid/",
        "/paid.html",
        "/paid/index",
        "/paid/index.html",
        "/p%61id%2Ehtml",
        "//paid//",
        "/x/../paid",
        "/x/%2E%2E%2Fpaid",
        "/paid?x=1",
        "/paid.md",
        "/paid.html.md",
        "/paid.html.m%64?x",
        "/paid/index.md",
        "/paid/index.html.md",
        "/som?url=/paid",
        "/som?url=%2F%2570aid.html%3Fx",
    ] {
        for accept in ["Accept: text/html", "Accept: text/markdown"] {
            assert_eq!(server.get(path, &[accept]).status, 403, "{path} under {pattern}");
        }
    }
    assert_eq!(server.get("/free", &[]).status, 200, "{pattern}");
}

fn policy_requiring(pattern: &str) -> String {
    format!("[policy]\nrequire-signature = ['{pattern}']\nsom.endpoint = '/som'")
}

#[test]
fn a_page_that_needs_a_signature_is_neither_served_nor_generated_under_any_spelling() {
    for file in ["paid.html", "paid/index.html"] {
        for pattern in ["/paid$", "/paid/$", "/paid.html$", "/paid/index.html"] {
            let site = folder(&[
                ("gatepost.toml", &policy_requiring(pattern)),
                (&format!("dist/{file}"), PAID_PAGE),
                ("dist/free.html", "<h1>Free</h1>"),
            ]);
            run_in(site.path(), &["generate", "dist", "--base-url=a.test"], b"")
                .assert_says(&format!("1 skipped as needs-signature: {file}"));
            let server = Server::gatepost(site.path(), &["dist"]);
            for path in ["/llms.txt", "/llms-full.txt"] {
                let text = server.get(path, &[]).body;
                assert!(text.contains("Free") && !text.contains("Paid"), "{pattern}: {text}");
            }
            // The owner's own twin is refused too.
            std::fs::write(site.path().join(format!("dist/{file}.md")), "Secret").unwrap();
            assert_paid_page_is_refused(&server, pattern);
        }
    }
}

#[test]
fn a_sidecar_passes_on_no_spelling_of_a_page_that_needs_a_signature() {
    let origin = Site::named("origin.test")
        .at("/robots.txt", Reply::text(ROBOTS))
        .otherwise(|_| Reply::typed("text/html", PAID_PAGE))
        .start();
    for pattern in ["/paid.html", "/paid$", "/paid/"] {
        let site = folder(&[("gatepost.toml", &policy_requiring(pattern))]);
        let server =
            Server::gatepost(site.path(), &[&format!("--origin=http://{}", origin.address)]);
        assert_paid_page_is_refused(&server, pattern);
    }
    assert!(!origin.requests().concat().contains("aid"));
}

#[test]
fn only_the_two_files_at_the_root_need_no_signature() {
    for pattern in ["/members/", "/"] {
        let site = folder(&[
            ("gatepost.toml", &policy_requiring(pattern)),
            ("dist/llms.txt", "# Public"),
            ("dist/members/llms.txt", "# Members"),
            ("dist/members/robots.txt", ROBOTS),
        ]);
        let server = Server::gatepost(site.path(), &["dist"]);
        let paths = ["/robots.txt", "/llms.txt", "/members/llms.txt", "/members/robots.txt"];
        assert_eq!(paths.map(|path| server.get(path, &[]).status), [200, 200, 403, 403]);
    }
}

#[test]
fn a_sidecar_does_not_follow_a_nested_llms_txt_to_a_url_that_needs_a_signature() {
    let origin = Site::named("origin.test")
        .at("/docs/llms.txt", Reply::redirect(302, "/members/llms.txt"))
        .at("/members/llms.txt", Reply::text("# Members"))
        .start();
    let site = folder(&[("gatepost.toml", &policy_requiring("/members/"))]);
    let server = Server::gatepost(site.path(), &[&format!("--origin=http://{}", origin.address)]);
    let paths = ["/docs/llms.txt", "/members/llms.txt"];
    assert_eq!(paths.map(|path| server.get(path, &[]).status), [302, 403]);
}

#[test]
fn negotiation_does_not_give_a_twin_that_needs_a_signature() {
    let site = folder(&[
        ("gatepost.toml", &policy_requiring("/*.md$")),
        ("dist/a.html", PAID_PAGE),
        ("dist/a.html.md", "# Twin"),
    ]);
    let server = Server::gatepost(site.path(), &["dist"]);
    assert_eq!(server.get("/a.html.md", &[]).status, 403);
    assert_eq!(server.get("/a.html", &["Accept: text/markdown"]).body, PAID_PAGE);
}

#[test]
#[cfg(unix)]
fn a_symbolic_link_is_another_spelling_and_never_leads_out_of_the_folder() {
    let site = folder(&[
        ("gatepost.toml", &policy_requiring("/paid$")),
        ("dist/paid.html", PAID_PAGE),
        ("dist/paid.html.md", "Secret"),
        ("outside.html", PAID_PAGE),
    ]);
    for (target, link) in [
        ("paid.html", "dist/alias.html"),
        ("paid.html.md", "dist/copy.md"),
        ("../outside.html", "dist/out.html"),
    ] {
        std::os::unix::fs::symlink(target, site.path().join(link)).unwrap();
    }
    let server = Server::gatepost(site.path(), &["dist"]);
    let paths = ["/alias", "/alias.md", "/copy.md", "/out.html"];
    assert_eq!(paths.map(|path| server.get(path, &[]).status), [403, 403, 403, 404]);
    assert_eq!(files_found_by_check(site.path(), &["/out.html".to_owned()]), [None]);
}
