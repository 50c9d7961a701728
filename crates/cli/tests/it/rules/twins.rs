//! The rules that look behind llms.txt: linked indexes, twins, coverage and negotiation.

use gatepost_testweb::{Reply, Site, SiteBuilder};
use serde_json::json;

use crate::harness::*;

const PROSE: &str = "Stand the kettle on a flat surface, fill it to the mark, and keep its lid closed until it stops.";

fn html_page() -> Reply {
    Reply::typed(
        "text/html",
        format!(
            "<!doctype html><title>Boil</title><main><h1>Boil</h1><p>{PROSE}<h2>Care</h2><pre>kettle descale --all</pre><a href=/old>Old</a></main>"
        ),
    )
}

fn twin_findings(twin: &str) -> Vec<String> {
    let site = healthy().at("/a/", html_page()).at("/a.md", Reply::markdown(twin)).start();
    check(&[&site], &[]).findings()
}

/// The words of [`html_page`], in other markup.
fn source() -> String {
    format!("---\ntitle: Boil\n---\n\n*{PROSE}*\n\n**Care**\n\n    $ kettle descale --all\n")
}

#[test]
fn twin_parity() {
    let source = source();
    assert_eq!(twin_findings(&source), [""; 0]);
    for part in [PROSE, "**Care**", "kettle descale --all"] {
        assert_eq!(twin_findings(&source.replace(part, "x")), ["warning twin-parity"], "{part}");
    }
}

#[test]
fn parity_sees_a_cut_block_and_allows_for_numbers_badges_and_emoji() {
    let words = |count: usize| String::from_iter((0..count).map(|nth| format!("word{nth} ")));
    for (html, twin, is_whole) in [
        (format!("<p>{}", words(100)), words(60), false),
        (format!("<pre>{}</pre>", words(100)), format!("```\n{}\n```", words(60)), false),
        (
            "<h2>1.1 Changes</h2><p>A<h2>1.2 Changes</h2><p>A".into(),
            "## 1.1 Changes\nA".into(),
            false,
        ),
        ("<h2>Install</h2><p>A<h2>Install Linux</h2><p>A".into(), "## Install\nA".into(), false),
        (
            "<h2>2. Options <b>beta</b></h2><p>A<h2>🚀 Start</h2><p>A".into(),
            "## 2. Options\nA\n## :rocket: Start".into(),
            true,
        ),
    ] {
        let site = healthy()
            .at("/a", Reply::html("Tea", &html))
            .at("/a.md", Reply::markdown(twin))
            .start();
        assert_eq!(check(&[&site], &[]).findings().is_empty(), is_whole, "{html}");
    }
}

#[test]
fn twin_broken() {
    let source = source();
    for (more, finding) in [
        ("\n<Tabs>\n<Tab title=\"a\">\n</Tab>\n</Tabs>\n", "warning twin-broken:12"),
        ("\n~~~\nopen\n```\n", "warning twin-broken:11"),
        ("\n```sh\nmake\n\nThen:\n\n```sh\nrun\n```\n\nDone.\n", "warning twin-broken:11"),
        ("\n<FAQ />\n", "warning twin-broken:11"),
        ("\n{% include note.html %}\n", "warning twin-broken:11"),
        ("\n[Next](next.md)\n", "warning twin-broken"),
        ("\n[Old](/old)\n", "note twin-broken"),
        (&"word ".repeat(50_000), "note twin-broken"),
    ] {
        assert_eq!(twin_findings(&format!("{source}{more}")), [finding]);
    }
    for empty in ["", " \n", "---\ntitle: Boil\n---\n"] {
        assert_eq!(twin_findings(empty), ["error twin-broken"], "{empty:?}");
    }
}

#[test]
fn links_are_checked_in_linked_indexes_but_not_in_the_full_text() {
    let site = with_links(&["/llms-api.txt", "/llms-full.txt"])
        .at("/llms-api.txt", Reply::text(listing(&["/a.md", "/v1/llms.txt", "/llms.txt"])))
        .at("/v1/llms.txt", Reply::text(listing(&["/llms-api.txt", "/gone.md"])))
        .at("/llms-full.txt", Reply::text(format!("# Acme\n\n{PROSE}\n\n- [Old](/never.md)\n")))
        .start();
    let run = check(&[&site], &[]);
    assert_eq!(
        (run.findings(), run.text(0, "url")),
        (vec!["error link-broken:5".to_owned()], site.url("/v1/llms.txt"))
    );
}

#[test]
fn a_large_live_site_is_sampled_within_bounds_and_the_report_says_so() {
    let twins = Vec::from_iter((0..100).map(|nth| format!("/docs/{nth}.html.md")));
    let site = with_links(&["/llms-docs.txt"])
        .at(
            "/llms-docs.txt",
            Reply::text(listing(&Vec::from_iter(twins.iter().map(String::as_str)))),
        )
        .otherwise(|seen| match seen.path.trim_end_matches(".md").strip_suffix(".html") {
            Some(stem)
                if stem.ends_with(|c: char| c.is_ascii_digit()) && seen.path.ends_with(".md") =>
            {
                page()
            }
            Some(stem) if stem.ends_with(|c: char| c.is_ascii_digit()) => {
                Reply::html("A page", "Words.")
            }
            _ => Reply::empty(404),
        })
        .start();
    let report = check(&[&site], &["--max-pages=5"]).json();
    let samples = [
        "20 of 100 further links in the linked indexes",
        "5 of 20 twins, to compare with their pages",
    ];
    assert_eq!((&report["sampled"], &report["twins_compared"]), (&json!(samples), &json!(5)));
    assert!(site.requests().iter().filter(|it| it.contains("/docs/")).count() < 45);
}

#[test]
fn llms_coverage() {
    let with_sitemap = |paths: &[&str]| {
        let paths =
            ["/a", "/b", "/fr/a", "/fr/b", "/tags/x", "/tags/y", "/cart/1", "/hidden", "/moved"]
                .iter()
                .chain(paths);
        let sitemap = String::from_iter(paths.map(|path| format!("http://site.test{path}\n")));
        let site = with_links(&["/a.md", "/b.md"])
            .at("/b.md", page())
            .at("/sitemap.xml", Reply::text(sitemap))
            .at("/hidden", Reply::html("Hidden", PROSE).header("x-robots-tag", "noindex"))
            .at("/moved", Reply::redirect(301, "/"))
            .at("/api/x", Reply::html("X", PROSE))
            .at("/api/y", Reply::html("Y", PROSE));
        site.start()
    };
    assert_eq!(check(&[&with_sitemap(&[])], &[]).findings(), [""; 0]);
    let site = with_sitemap(&["/api/x", "/api/y"]);
    assert_eq!(
        check(&[&site], &[]).text(0, "message"),
        "no index has 2 of the sitemap's 4 pages: 2 in /api/ such as /api/x"
    );
    assert_eq!(check(&[&site], &["--ignore-url=/api/"]).findings(), [""; 0]);
}

#[test]
fn without_a_sitemap_coverage_goes_by_the_links_of_the_twins() {
    let site = healthy()
        .at("/a", Reply::html("A page", "Words."))
        .at("/a.md", Reply::markdown("# A page\n\nWords. [X](/api/x) [Y](/api/y)\n"))
        .at("/api/x", Reply::html("X", PROSE))
        .at("/api/y", Reply::html("Y", PROSE))
        .start();
    assert!(
        check(&[&site], &[]).text(0, "message").starts_with("no index has 2 of the site's 3 pages")
    );
}

#[test]
fn markdown_negotiation() {
    let negotiating = |vary: &'static str, error_status: u16| -> SiteBuilder {
        with_links(&["/guide"]).otherwise(move |seen| {
            match (&*seen.path, seen.header("accept").starts_with("text/markdown")) {
                ("/guide", true) => page().header("vary", vary),
                ("/guide", false) => html_page(),
                (_, true) => Reply::markdown("# Sorry\n").status(error_status),
                (_, false) => Reply::empty(404),
            }
        })
    };
    let findings = |site: SiteBuilder| check(&[&site.start()], &[]).findings();
    assert_eq!(findings(negotiating("Accept", 404)), [""; 0]);
    assert_eq!(findings(negotiating("Accept", 200)), ["warning markdown-negotiation"]);
    assert_eq!(
        findings(negotiating("Accept-Encoding", 404)),
        ["warning markdown-negotiation", "note link-not-markdown:4"]
    );
}

#[test]
fn a_preview_is_asked_for_the_links_that_name_production() {
    let production = Site::named("live.test").start();
    for (base, folder) in [("", ""), ("/docs", "/docs"), ("/docs", ""), ("", "/pr-7")] {
        let links = ["a.md", "gone.md"].map(|name| format!("https://live.test{base}/{name}"));
        let preview = healthy()
            .at(
                &format!("{folder}/"),
                Reply::html("Acme", "Welcome").header("link", "<llms.txt>; rel=describedby"),
            )
            .at(&format!("{folder}/llms.txt"), Reply::text(listing(&[&links[0], &links[1]])))
            .at(&format!("{folder}/a.md"), page())
            .start();
        let flags = [
            "check",
            &preview.url(&format!("{folder}/")),
            "--format=json",
            "--allow-net=127.0.0.1",
            &format!("--base-url=https://live.test{base}"),
        ];
        let run = run_against(&[&preview, &production], &flags);
        assert_eq!(
            (run.findings(), run.text(0, "link")),
            (vec!["error link-broken:5".to_owned()], preview.url(&format!("{folder}/gone.md")))
        );
    }
    assert_eq!(production.connections(), 0);
}

#[test]
fn link_needs_script() {
    let shell = Reply::typed(
        "text/html",
        "<!doctype html><title>App</title><div id=root></div><script src=app.js></script>",
    );
    let site = with_links(&["/app"]).at("/app", shell).start();
    assert_eq!(check(&[&site], &[]).findings(), ["warning link-needs-script:4"]);
}
