//! `--header`, and the body of an API's error.

use gatepost_testweb::{Reply, Site};

use crate::harness::*;

fn private_site() -> Site {
    let site = Site::named("site.test").otherwise(|seen| match &*seen.path {
        _ if seen.header("authorization") != "Bearer s3cret" => {
            Reply::typed("application/json", "{\n  \"error\": \"token expired\u{1b}[2J\"\n}")
                .status(401)
        }
        "/" => {
            Reply::html("Home", "<p>Private words. <a href=/away>Away</a> <a href=/echo>Echo</a>")
        }
        "/away" => Reply::redirect(302, "http://other.test/"),
        "/echo" => Reply::text("Bearer s3cret is not enough").status(403),
        "/llms.txt" => Reply::text(listing(&["/", "/confidential-plan"])),
        _ => Reply::empty(404),
    });
    site.start()
}

#[test]
fn a_header_goes_to_the_named_origin_alone_and_is_never_stored() {
    let (site, other) = (private_site(), Site::named("other.test").at("/", page()).start());
    let work =
        folder(&[("headers", "\u{FEFF}# For the docs\r\n\r\nAuthorization: Bearer s3cret\r\n")]);
    let [file, cache, headers] =
        ["crawl.db", "cache", "headers"].map(|it| work.path().join(it).display().to_string());
    let flags =
        ["--allow-net=127.0.0.1", "--cache-dir", &cache, "-v", "--header", &format!("@{headers}")];
    for command in [
        &["fetch", "http://site.test/away"][..],
        &["search", "http://site.test", "private"],
        &["crawl", "http://site.test", "--db", &file],
    ] {
        let run = run_against(&[&site, &other], &[command, &flags].concat()).succeeded();
        assert!(command[0] == "search" || !(run.stdout + &run.stderr).contains("s3cret"));
    }
    assert!(other.seen().iter().any(|seen| seen.path == "/"));
    assert!(other.seen().iter().all(|seen| seen.header("authorization").is_empty()));
    for entry in
        walkdir::WalkDir::new(work.path()).into_iter().flatten().filter(|it| it.path().is_file())
    {
        let text = String::from_utf8_lossy(&std::fs::read(entry.path()).unwrap()).into_owned();
        assert_eq!(text.contains("s3cret"), entry.file_name() == "headers", "{entry:?}");
        assert_eq!(text.contains("confidential"), entry.file_name() == "crawl.db", "{entry:?}");
    }
}

#[test]
fn a_header_that_cannot_be_sent_is_refused_without_its_value() {
    let site = private_site();
    for (line, cause) in [
        ("Bearer s3cret", "a name, a colon"),
        ("Authorization:", "has no value"),
        ("Host: s3cret", "leave it out"),
    ] {
        let run = as_agent(&site, &["fetch", "http://site.test/", "-H", line]);
        run.assert_refused(cause);
        assert!(!run.stderr.contains("s3cret"));
    }
    as_agent(&site, &["mcp", "--header=A: b"]).assert_refused("--header-origin");
}

#[test]
fn an_apis_error_keeps_the_start_of_its_body() {
    as_agent(&private_site(), &["fetch", "http://site.test/"])
        .assert_refused(r#"401 (unauthorized): { "error": "token expired\u{1b}[2J" }"#);
}
