//! `gatepost fetch`

use gatepost_testweb::{Raw, Reply, Site};
use serde_json::{Value, json};

use crate::harness::*;

fn manual() -> Site {
    let section = |name: &str| {
        format!("<h2>{name}</h2>{}", format!("<p>Ünïcode words about {name}.").repeat(20))
    };
    let html = format!(
        "<nav><a href=/>Home</a></nav><h1>Manual</h1>{}{}",
        section("Install"),
        section("Errors")
    );
    with_robots("User-agent: * | Disallow: /cart | Content-Usage: train-ai=n")
        .at("/manual", Reply::typed("text/html", html))
        .start()
}

fn fetch(site: &Site, path: &str, flags: &[&str]) -> Run {
    as_agent(site, &[&["fetch", &site.url(path)], flags].concat())
}

#[test]
fn the_page_goes_to_standard_output_and_what_is_known_to_standard_error() {
    let site = manual();
    let (text, json) = (
        fetch(&site, "/manual", &[]).succeeded(),
        fetch(&site, "/manual#x", &["--format=json"]).json(),
    );
    assert!(text.stdout.starts_with("# Manual\n\n## Install\n") && json["content"] == text.stdout);
    let (tokens, saved) = (&json["tokens"], &json["tokens_saved"]);
    assert_eq!(
        text.stderr,
        format!(
            "source: html; {tokens} tokens, {saved} saved\nterms: train-ai: disallow\nllms.txt: http://site.test/llms.txt\n"
        )
    );
    assert_eq!(
        Value::from_iter(["allowed", "source", "final_url", "usage"].map(|key| json[key].clone())),
        json!([true, "html", "http://site.test/manual", {"train-ai": "disallow", "ai-use": "unknown", "search": "unknown"}])
    );
    assert_eq!(
        fetch(&site, "/manual", &["--format=som"]).json()["regions"][0]["role"],
        "navigation"
    );
    assert!(fetch(&site, "/manual", &["--raw"]).stdout.starts_with("<nav>"));
}

#[test]
fn a_refusal_is_one_line_and_status_1() {
    let site = manual();
    for (path, flags, rule) in [
        ("/cart", &[][..], "`Disallow: /cart` on line 2"),
        ("/manual", &["--purpose=train-ai"], "`Content-Usage: train-ai=n` on line 3"),
    ] {
        let run = fetch(&site, path, flags);
        assert!(
            (run.code, run.stdout.as_str(), run.stderr.lines().count()) == (1, "", 1)
                && run.stderr.contains(rule),
            "{}",
            run.stderr
        );
        let run = fetch(&site, path, &[flags, &["--format=json"]].concat());
        assert_eq!(
            (run.code, &run.json()["allowed"], &run.json()["content"]),
            (1, &json!(false), &json!(null))
        );
    }
}

#[test]
fn a_page_is_read_in_parts_by_outline_section_or_budget() {
    let site = manual();
    let (whole, outline) =
        (fetch(&site, "/manual", &[]).stdout, fetch(&site, "/manual", &["--outline"]).stdout);
    assert_eq!(
        Vec::from_iter(outline.lines().map(|line| line.split(" (").next().unwrap())),
        ["# Manual", "## Install", "## Errors"]
    );
    assert_eq!(
        fetch(&site, "/manual", &["--section=errors"]).stdout,
        whole[whole.find("## Errors").unwrap()..]
    );
    fetch(&site, "/manual", &["--section=prices"])
        .assert_refused(r#"the page has "Manual", "Install" and "Errors""#);
    fetch(&site, "/manual", &["--start-index=99999"]).assert_refused("no more content");

    let (mut joined, mut start) = (String::new(), Some("0".to_owned()));
    while let Some(index) = start {
        let part =
            fetch(&site, "/manual", &["--max-tokens=150", "--start-index", &index]).succeeded();
        start = part
            .stderr
            .split_once("continue with --start-index ")
            .map(|(_, index)| index.trim().to_owned());
        assert!(part.stdout.ends_with('\n') && part.stdout.len() < whole.len());
        joined += &part.stdout;
    }
    assert_eq!(joined, whole);
}

#[test]
fn json_has_the_metadata_of_the_page_and_of_the_response_that_gave_it() {
    let html = "<html lang=en><title>Tea</title><link rel=canonical href=/tea><div id=app></div><script></script>";
    let validated = |reply: Reply| reply.header("etag", "\"1\"").header("last-modified", "then");
    let site = healthy()
        .at("/app", validated(Reply::typed("text/html", html)))
        .at(
            "/b",
            Reply::typed(
                "text/html",
                format!("{html}<link rel=alternate type=text/markdown href=/b.md>"),
            ),
        )
        .at("/b.md", Reply::typed("text/markdown", "---\ntitle: 'B'\n---\nWords."))
        .start();
    let metadata = |path| {
        let page = fetch(&site, path, &["--format=json"]).json();
        let keys = [
            "title",
            "lang",
            "canonical",
            "needs_script",
            "status",
            "content_type",
            "etag",
            "last_modified",
        ];
        Value::from_iter(keys.map(|key| page[key].clone()))
    };
    let canonical = "http://site.test/tea";
    assert_eq!(
        metadata("/app"),
        json!(["Tea", "en", canonical, true, 200, "text/html", "\"1\"", "then"])
    );
    assert_eq!(
        metadata("/b"),
        json!(["Tea", "en", canonical, false, 200, "text/markdown", null, null])
    );
    assert_eq!(
        metadata("/b.md"),
        json!(["B", null, null, false, 200, "text/markdown", null, null])
    );
    assert!(fetch(&site, "/app", &[]).succeeded().stderr.contains("needs JavaScript"));
}

#[test]
fn a_fragment_gives_the_whole_page_and_a_note_on_how_to_get_its_part() {
    let site = manual();
    let run = fetch(&site, "/manual#errors", &[]).succeeded();
    assert!(
        run.stdout.starts_with("# Manual") && run.stderr.contains(r##"--section "#errors""##),
        "{}",
        run.stderr
    );
    assert!(fetch(&site, "/manual", &["--section=#errors"]).stdout.starts_with("## Errors"));
    assert!(fetch(&site, "/manual#none", &[]).stderr.contains("no part of the page is named"));
    let outline = as_agent(&site, &["fetch", "--outline", &site.url("/manual")]).succeeded();
    assert_eq!(outline.stdout.lines().count(), 3);
}

#[test]
fn the_cache_folder_spares_requests_unless_it_is_turned_off_or_unusable() {
    let (site, folder) = (manual(), folder(&[("file", "")]));
    let requests = |name: &str, flags: &[&str]| {
        let (before, cache) =
            (site.seen().len(), format!("--cache-dir={}", folder.path().join(name).display()));
        let run = run_against(
            &[&site],
            &[&["fetch", &site.url("/manual"), "--allow-net=127.0.0.1", &cache], flags].concat(),
        );
        (site.seen().len() - before, run.succeeded().stderr.contains("nothing is cached"))
    };
    let counts = [
        requests("cache", &[]),
        requests("cache", &[]),
        requests("cache", &["--no-cache"]),
        requests("file", &[]),
    ];
    assert_eq!(counts, [(5, false), (1, false), (5, false), (5, true)]);
}

#[test]
fn what_cannot_be_read_ends_with_a_clear_message() {
    let endless = Raw::dripping("HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n", "<p>more");
    let site = healthy()
        .at("/deep", Reply::typed("text/html", "<div>".repeat(200_000)))
        .at("/huge", Reply::typed("text/html", "<p>words".repeat(3 << 20)))
        .start();
    fetch(&site, "/deep", &[]).assert_refused("nested deeper than the limit of 2,000");
    fetch(&site, "/huge", &[]).assert_refused("larger than the limit of 16 MiB");
    fetch(&site, "/gone", &[]).assert_refused("answered 404");
    run_against(&[&site], &["fetch", &site.url("/"), "--no-cache"]).assert_refused("--allow-net");
    // Its robots.txt has no end either.
    let run = as_agent(&site, &["fetch", &format!("http://{}/", endless.address), "--timeout=0.5"]);
    assert!(run.code == 1 && run.stderr.contains("robots.txt is unreachable"), "{}", run.stderr);
}

#[test]
fn a_pages_text_cannot_command_a_terminal() {
    let site = healthy().at("/b.md", Reply::markdown("a\u{1b}[2J\rb\r\n")).start();
    assert_eq!(fetch(&site, "/b.md", &[]).stdout, "a\\u{1b}[2J\\rb\r\n");
    assert_eq!(fetch(&site, "/b.md", &["--format=json"]).json()["content"], "a\u{1b}[2J\rb\r\n");
}
