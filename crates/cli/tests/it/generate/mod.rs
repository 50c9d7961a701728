//! `gatepost generate`

mod editions;
mod real_sites;
mod sections;
mod twins;

use std::path::Path;

use gatepost_testweb::Reply;
use serde_json::json;
use tempfile::TempDir;

use crate::harness::*;

fn generate(folder: &Path, flags: &[&str]) -> Run {
    let has_base = flags.iter().any(|flag| flag.starts_with("--base-url"));
    let base: &[&str] = if has_base { &[] } else { &["--base-url=https://a.test"] };
    run_in(folder, &[&["generate", ".", "--format=json"], base, flags].concat(), b"")
}

fn read(folder: &Path, name: &str) -> String {
    std::fs::read_to_string(folder.join(name)).unwrap()
}

fn html(title: &str, more: &str) -> String {
    format!(
        "<title>{title} | Acme</title><nav><a href=/>Home</a></nav><main><h1>{title}</h1><p>All that there is to know about {title}, in brief. More follows.{more}</main>"
    )
}

/// A folder of `(name, html)` pairs.
fn site_of(pages: impl IntoIterator<Item = (String, String)>) -> TempDir {
    let pages = Vec::from_iter(pages);
    folder(&Vec::from_iter(pages.iter().map(|(name, html)| (name.as_str(), html.as_str()))))
}

fn set_policy(folder: &Path, llms: &str) {
    std::fs::write(folder.join("gatepost.toml"), format!("[policy.llms]\n{llms}")).unwrap();
}

/// Each section of an index, as `Name: path path`, without the twins' endings and llms-full.txt.
fn outline(folder: &Path, name: &str) -> Vec<String> {
    let path = |link: &gatepost_llms::Link| {
        let path = link
            .url
            .splitn(4, '/')
            .last()
            .unwrap()
            .trim_end_matches(".md")
            .trim_end_matches(".html");
        Some(format!(" /{}", path.trim_end_matches("index")))
            .filter(|it| !it.ends_with("llms-full.txt"))
    };
    let sections = gatepost_llms::LlmsTxt::parse(read(folder, name)).sections.into_iter();
    let lines = sections
        .map(|it| format!("{}:{}", it.name, String::from_iter(it.links.iter().filter_map(path))));
    lines.filter(|line| line != "Optional:").collect()
}

#[test]
fn pages_that_lose_a_part_or_need_scripts_are_listed() {
    let site = folder(&[
        ("index.html", &html("Home", "")),
        ("tea.html", &html("Tea", "<footer><h2>More</h2></footer>")),
        ("app.html", "<title>App</title><p>Loading…</p>"),
    ]);
    let report = generate(site.path(), &[]).json();
    assert_eq!(report["left_out"], json!({"tea.html": "1 heading (\"More\")"}));
    assert_eq!(report["skipped"], json!({"needs-script": ["app.html"]}));
    let text = run_in(site.path(), &["generate", ".", "--base-url=https://a.test"], b"").stdout;
    assert!(
        text.contains("needs-script: app.html") && text.contains("tea.html: 1 heading"),
        "{text}"
    );
}

#[test]
fn a_site_with_no_config_is_indexed_by_its_folders_and_passes_check() {
    let site = folder(&[
        ("index.html", &html("Home", "")),
        ("guides/index.html", &html("How to", "")),
        ("guides/a b.html", &html("Tea [hot]", "")),
        ("tags/x.html", &html("Tag", "")),
        ("404.html", &html("Lost", "")),
        ("old.html", "<meta http-equiv=refresh content='0; url=/'>"),
        ("draft.html", &html("Draft", "<meta name=robots content='NoIndex, follow'>")),
        ("print.html", &html("One", "<h1>Two</h1>")),
        (".git/x.html", &html("Secret", "")),
    ]);
    let skipped = json!({"noindex": ["draft.html"], "redirect": ["old.html"], "print-all": ["print.html"], "error": ["404.html"]});
    assert_eq!(generate(site.path(), &[]).json()["skipped"], skipped);
    let link = |title: &str, path: &str| {
        format!(
            "- [{title}](https://a.test/{path}.html.md): All that there is to know about {title}, in brief.\n"
        )
    };
    let expected = format!(
        "# Acme\n\n> All that there is to know about Home, in brief.\n\n## Overview\n\n{}\n## How to\n\n{}{}\n## Optional\n\n{}\
        - [Full text](https://a.test/llms-full.txt): the pages above in one file\n",
        link("Home", "index"),
        link("How to", "guides/index"),
        link(r"Tea \[hot\]", "guides/a%20b"),
        link("Tag", "tags/x"),
    );
    assert_eq!(read(site.path(), "llms.txt"), expected);
    run_in(site.path(), &["check", ".", "--base-url=https://a.test", "--deny=warnings"], b"")
        .succeeded();
}

#[test]
fn twins_are_named_by_the_published_url_and_link_only_to_what_exists() {
    let site = folder(&[
        (
            "setup/index.html",
            &html("Setup", " <a href='../faq/#top'>FAQ</a> <a href=../gone/>Gone</a>"),
        ),
        ("faq/index.html", &html("FAQ", "")),
        ("start/index.html", &html("Start", "<link rel=canonical href=/docs/start>")),
    ]);
    generate(site.path(), &["--base-url=https://a.test/docs"]).succeeded();
    assert!(read(site.path(), "setup/index.html.md").contains(
        "[FAQ](https://a.test/docs/faq/index.html.md#top) [Gone](https://a.test/docs/gone/)"
    ));
    assert!(
        read(site.path(), "llms.txt").contains("(https://a.test/docs/start.md)")
            && site.path().join("start.md").exists()
    );
    generate(site.path(), &["--no-twins"]).succeeded();
    assert!(
        !read(site.path(), "llms.txt").contains(".md") && !site.path().join("start.md").exists()
    );
}

#[test]
fn the_owners_files_are_kept_and_obeyed_and_check_sees_what_is_stale() {
    let site = folder(&[
        ("a.html", &html("A", "")),
        ("b.html", &html("B", "")),
        ("c.html", &html("C", "")),
        ("a.md", "Mine"),
        ("robots.txt", "User-agent: *\nDisallow: /b"),
    ]);
    let path = site.path();
    assert_eq!((generate(path, &["--check"]).code, path.join("llms.txt").exists()), (1, false));
    let first = generate(path, &[]).json();
    assert_eq!(
        (&first["kept"], &first["skipped"]),
        (&json!(["robots.txt", "a.md"]), &json!({"disallowed": ["b.html"]}))
    );
    generate(path, &["--check"]).succeeded();

    std::fs::remove_file(path.join("c.html")).unwrap();
    std::fs::write(path.join("llms.txt"), "# Edited").unwrap();
    assert_eq!(
        generate(path, &[]).json()["changes"],
        json!({"c.html.md": "removed", "llms-full.txt": "changed"})
    );
    assert_eq!(read(path, "llms.txt"), "# Edited");
    generate(path, &["--force", "--out=out"]).succeeded();
    assert!(
        read(path, "out/llms.txt").contains("b.html.md") && read(path, "llms.txt") == "# Edited"
    );
}

#[test]
fn a_large_site_gets_a_short_file_and_one_for_each_long_section() {
    let pages = Vec::from_iter((0..400).map(|nth| {
        (
            format!("{}/p{nth}.html", ["api", "blog", "news", "news"][nth % 4]),
            html(&format!("P{nth}"), ""),
        )
    }));
    let policy = "[policy.llms]\ntitle = 'Mine'\noptional = ['/blog/']\nsections = [{ name = 'Latest', paths = ['/news/'] }]";
    let site = folder(&Vec::from_iter(
        pages
            .iter()
            .map(|(name, html)| (name.as_str(), html.as_str()))
            .chain([("gatepost.toml", policy)]),
    ));
    generate(site.path(), &[]).succeeded();
    let links = |name: &str| read(site.path(), name).matches("\n- [").count();
    assert_eq!(
        ["llms.txt", "llms-latest.txt", "llms-api.txt", "llms-other.txt"].map(links),
        [152, 200, 100, 100]
    );
    assert!(read(site.path(), "llms.txt").starts_with("# Mine\n\n## Latest\n"));
}

#[test]
fn a_live_sites_sitemaps_give_an_llms_txt() {
    let entries = |paths: &[&str]| {
        String::from_iter(
            paths.iter().map(|path| format!("<url><loc> http://site.test{path} </loc></url>")),
        )
    };
    let site = with_robots("User-agent: * | Disallow: /cart | Sitemap: http://site.test/all.xml")
        .at(
            "/all.xml",
            Reply::text(format!("<sitemapindex>{}", entries(&["/pages.xml", "/all.xml"]))),
        )
        .at("/pages.xml", Reply::text(entries(&["/a", "/b", "/cart", "/gone"])))
        .at(
            "/a",
            Reply::typed(
                "text/html",
                html("A", "<link rel=alternate type=text/markdown href=/a.md>"),
            ),
        )
        .at(
            "/b",
            Reply::typed(
                "text/html",
                html("B", "<link rel=alternate type=text/markdown href=/gone.md>"),
            ),
        )
        .start();
    let llms_txt = run_against(&[&site], &["generate", &site.url("/")]).succeeded().stdout;
    let urls = Vec::from_iter(
        gatepost_llms::LlmsTxt::parse(&llms_txt).links().map(|link| link.url.clone()),
    );
    assert_eq!(urls, ["http://site.test/a.md", "http://site.test/b"]);
    assert!(!site.requests().concat().contains("/cart"));
}

#[test]
fn a_live_sites_sitemaps_are_read_as_xml_and_what_is_left_out_is_reported() {
    let sitemap = "<urlset><!-- <url><loc>http://site.test/old</loc></url> -->
        <url><loc>http://site.test/&#97;</loc></url><url><loc>http://site.test/paid.html</loc></url>
        <url><loc>/relative</loc></url><url><loc>http://other.test/</loc></url></urlset>";
    let site = with_robots("Sitemap: http://site.test/pages.xml | Sitemap: http://site.test/map")
        .at("/pages.xml", Reply::text(sitemap))
        .otherwise(|seen| Reply::typed("text/html", format!("<html>{}", html(&seen.path, ""))))
        .start();
    let config = folder(&[("gatepost.toml", "[policy]\nrequire-signature = ['/paid$']")]);
    let config = format!("--config={}", config.path().join("gatepost.toml").display());
    let run = run_against(&[&site], &["generate", &site.url("/"), &config]).succeeded();
    let llms_txt = gatepost_llms::LlmsTxt::parse(&run.stdout);
    assert_eq!(Vec::from_iter(llms_txt.links().map(|link| &link.url)), ["http://site.test/a"]);
    assert_eq!(
        Vec::from_iter(run.stderr.lines().map(|line| line.trim_start_matches("warning: "))),
        [
            r#"the sitemap http://site.test/pages.xml: skipped 1 entry with no absolute http or https URL: "/relative""#,
            "the sitemap http://site.test/map was not read: it is an HTML page",
            "left out for lying outside http://site.test/: 1 page",
            "left out for require-signature: 1 page",
        ]
    );
}

#[test]
fn robots_txt_names_the_folders_sitemap_only_if_it_is_one() {
    let site = folder(&[
        ("index.html", &html("Home", "")),
        ("sitemap-index.xml", "<!doctype html><title>Not found</title>"),
        ("sitemap.xml", "<urlset/>"),
    ]);
    assert_eq!(
        generate(site.path(), &[]).json()["notes"],
        json!(["sitemap-index.xml is not taken for a sitemap: it is an HTML page"])
    );
    assert!(read(site.path(), "robots.txt").ends_with("\nSitemap: https://a.test/sitemap.xml\n"));
}

#[test]
fn check_does_not_take_a_feed_for_an_html_page() {
    let feed = "<feed><entry><link href='http://site.test/'/></entry></feed>";
    let site = with_robots("User-agent: * | Disallow: /cart | Sitemap: http://site.test/feed")
        .at("/feed", Reply::typed("application/atom+xml", feed))
        .start();
    assert_eq!(check(&[&site], &[]).findings(), [""; 0]);
}

#[test]
#[ignore = "needs the toolchain's rust-docs component"]
fn rusts_books_are_indexed_by_their_chapters_and_pass_check() {
    for (book, chapter) in [
        (
            "book",
            "- [What is Ownership?](https://a.test/ch04-01-what-is-ownership.html.md): Ownership is",
        ),
        ("reference", "\n## Lexical structure\n"),
    ] {
        let (out, source) = (folder(&[]), rust_docs().join(book));
        run_in(
            out.path(),
            &["generate", source.to_str().unwrap(), "--base-url=a.test", "--out=."],
            b"",
        )
        .succeeded();
        assert!(read(out.path(), "llms.txt").contains(chapter));
        run_in(out.path(), &["check", ".", "--base-url=a.test", "--deny=warnings"], b"")
            .succeeded();
    }
}
