//! Which pages a crawl finds, and which it leaves out.

use super::*;
use crate::pdf::{TEXT, pdf};

#[test]
fn pages_are_found_by_links_frames_sitemaps_and_llms_txt_under_the_path() {
    let links = [
        "frame",
        "a?utm_source=x",
        "a",
        "index.html",
        "/outside",
        "private",
        "logo.png",
        "paper.pdf",
        "dead",
        "old",
    ];
    let crawl = Crawl::of([
        ("/robots.txt", robots("Disallow: /docs/private\nSitemap: http://site.test/map.txt")),
        ("/map.txt", Reply::text("https://www.site.test/docs/mapped\nhttp://site.test/shop")),
        ("/llms.txt", Reply::text(listing(&["/docs/llms-more.txt"]))),
        ("/docs/llms-more.txt", Reply::text(listing(&["/docs/listed.md"]))),
        ("/docs", Reply::redirect(301, "/docs/")),
        ("/docs/", linking("Home", &links)),
        ("/docs/old", Reply::redirect(301, "/docs/a")),
        ("/docs/frame", Reply::typed("text/html", "<frameset><frame src=framed></frameset>")),
        ("/docs/a", Reply::html("A", "<p>Words. <a rel=nofollow href=ad>An ad</a>")),
        (
            "/docs/framed",
            Reply::typed(
                "text/html",
                "<meta name=robots content=nofollow><p>Words. <a href=b>B</a>",
            ),
        ),
        ("/docs/mapped", linking("Mapped", &[])),
        ("/docs/listed.md", page()),
        ("/docs/paper.pdf", Reply::typed("application/pdf", pdf(TEXT))),
    ]);
    let run = crawl.run("/docs", &["--format=jsonl"]).succeeded();
    let pages = "/docs/ new, /docs/a new, /docs/framed new, /docs/listed.md new, /docs/mapped new, /docs/paper.pdf new";
    assert_eq!(changes_in(&run), pages);
    for words in [
        "left out 1 URL disallowed by robots.txt\n  http://site.test/docs/private: robots.txt disallows it for gatepost by `Disallow: /docs/private`",
        "left out 1 URL not found\n  http://site.test/docs/dead",
        "left out 2 URLs linked only as nofollow",
        "left out 1 URL outside the path",
    ] {
        assert!(run.stderr.contains(words), "{}", run.stderr);
    }
    let never = ["/outside", "/shop", "/docs/private", "/docs/logo.png", "/docs/ad", "/docs/b"];
    assert!(crawl.site.seen().iter().all(|seen| !never.contains(&&*seen.path)));
}

#[test]
fn a_page_and_its_twin_count_once_and_the_twin_gives_the_text() {
    let twin = |title: &str| Reply::markdown(format!("# {title}\n\nFrom the twin.\n"));
    let crawl = Crawl::of([
        ("/robots.txt", robots("Disallow: /closed.html")),
        (
            "/llms.txt",
            Reply::text(listing(&["/index.md", "/a.md", "/b.html.md", "/c.md", "/closed.md"])),
        ),
        ("/", linking("Home", &["a", "a.md", "a.html"])),
        ("/index.md", twin("Home")),
        ("/a", linking("A", &["b.html"])),
        ("/a.html", linking("A", &[])),
        ("/a.md", twin("A")),
        ("/b.html", linking("B", &[])),
        ("/b.html.md", twin("B")),
        ("/c.md", twin("C")),
        ("/closed.md", twin("Closed")),
    ]);
    let run = crawl.run("/", &["--format=jsonl"]);
    assert_eq!(changes_in(&run), "/ new, /a new, /b.html new, /c.md new");
    assert!(
        run.json_lines()
            .iter()
            .all(|page| page["content"].as_str().unwrap().contains("From the twin"))
    );
    crawl.take_downloads();
    assert_eq!(crawl.changes(&[]), "/ same, /a same, /b.html same, /c.md same");
    assert_eq!(crawl.take_downloads(), ["/robots.txt", "/llms.txt"]);
}

#[test]
fn negotiated_markdown_does_not_hide_the_links_of_the_menu() {
    let site = Site::named("site.test").handle("/", |seen| {
        match seen.header("accept").starts_with("text/markdown") {
            true => Reply::markdown("# Home\n\nNegotiated.\n"),
            false => linking("Home", &["a"]),
        }
    });
    let run =
        Crawl::of_site(site.at("/a", linking("A", &[])).start()).run("/", &["--format=jsonl"]);
    assert_eq!(
        (&*changes_in(&run), &run.json_lines()[0]["content"]),
        ("/ new, /a new", &"# Home\n\nNegotiated.\n".into())
    );
}

#[test]
fn patterns_a_purpose_and_a_limit_narrow_the_crawl() {
    for (flags, expected) in [
        (&["--include=/api/", "--exclude=old"][..], "/api/a new"),
        (&["--exclude=http://site.test/api/*"], "/ new, /noai new"),
        (&["--purpose=train-ai"], "/ new, /api/a new"),
        (&["--max-pages=2"], "/ new, /api/a new"),
    ] {
        let crawl = Crawl::of([
            ("/robots.txt", robots("Content-Usage: /api/old train-ai=n")),
            ("/", linking("Home", &["api/a", "api/old", "noai"])),
            ("/api/a", linking("A", &[])),
            ("/api/old", linking("Old", &[])),
            ("/noai", linking("Art", &[]).header("x-robots-tag", "noai")),
        ]);
        assert_eq!(crawl.changes(flags), expected);
    }
}

/// Each page has its own URL in its text, and `links` makes its links from the last number in that.
fn pages_of_series(
    first: &'static str,
    links: fn(usize) -> Vec<String>,
    flags: &[&str],
) -> (u64, Value) {
    let site = Site::named("site.test").at("/", linking("Home", &[first])).otherwise(move |seen| {
        let number = seen.path.split(|c: char| !c.is_ascii_digit()).rfind(|it| !it.is_empty());
        let links = links(number.map_or(0, |it| it.parse().unwrap()));
        let is_page = seen.path.starts_with("/s") && !seen.path.ends_with(".xml");
        if is_page {
            linking(&seen.path, &Vec::from_iter(links.iter().map(String::as_str)))
        } else {
            Reply::empty(404)
        }
    });
    let summary =
        Crawl::of_site(site.start()).run("/", &[&["--format=json"], flags].concat()).json();
    (summary["pages"].as_u64().unwrap(), summary["skipped"][0]["reason"].clone())
}

#[test]
fn it_ends_on_calendars_endless_queries_and_growing_paths() {
    type Links = fn(usize) -> Vec<String>;
    let months: Links = |year| {
        vec![format!("/s/calendar/01/{}", year + 1), format!("/s/calendar/01/{}", year.abs_diff(1))]
    };
    let facets: Links =
        |at| Vec::from_iter((1..4).map(|step| format!("/s?colour={}", at * 3 + step)));
    let deeper: Links = |_| vec!["more/".to_owned(), "again/".to_owned()];
    for (first, links) in
        [("/s/calendar/01/2026", months), ("/s?colour=0", facets), ("/s/", deeper)]
    {
        let (pages, reason) = pages_of_series(first, links, &[]);
        assert!(pages < 100 && reason == "endless", "{first}: {pages} {reason}");
    }
    assert_eq!(
        pages_of_series("/s?colour=0", facets, &["--allow-endless", "--max-pages=120"]).0,
        120
    );
    let chapters: Links = |at| Vec::from_iter((at < 120).then(|| format!("/s/{}", at + 1)));
    assert_eq!(pages_of_series("/s/1", chapters, &[]).0, 121);
}

#[test]
fn a_site_that_gives_no_page_fails_with_the_cause() {
    let run = Crawl::of([("/robots.txt", robots("Disallow: /"))]).run("/", &[]);
    assert!(run.code == 1 && run.stderr.contains("Disallow: /"), "{}", run.stderr);
    let run = Crawl::of([("/", Reply::empty(403))]).run("/", &[]);
    assert!(run.code == 2 && run.stderr.contains("403"), "{}", run.stderr);
}
