//! Running a crawl again.

use std::time::Duration;

use super::*;
use crate::search::found;

fn crawled() -> Crawl {
    let pages =
        ["/a", "/b", "/c"].map(|path| (path, linking(&format!("Topic{}", &path[1..]), &[])));
    let crawl = Crawl::of([("/", linking("Home", &["a", "b", "c"]))].into_iter().chain(pages));
    assert_eq!(crawl.changes(&[]), "/ new, /a new, /b new, /c new");
    crawl.take_downloads();
    crawl
}

#[test]
fn a_refresh_downloads_only_what_changed_and_reports_each_change() {
    let crawl = crawled();
    assert_eq!(crawl.changes(&[]), "/ same, /a same, /b same, /c same");
    assert_eq!(crawl.take_downloads(), [""; 0]);

    crawl.set("/a", Some(linking("Oolong", &["d"])));
    crawl.set("/b", None);
    crawl.set("/c", Some(Reply::redirect(301, "/e")));
    crawl.set("/d", Some(linking("D", &[])));
    crawl.set("/e", Some(linking("E", &[])));
    assert_eq!(
        crawl.changes(&[]),
        "/ same, /a changed, /b gone (not-found), /c gone (moved), /d new, /e new"
    );
    assert_eq!(crawl.take_downloads().len(), 3);
    assert_eq!(found(&crawl.search(&["oolong topica topicb"])), ["/a"]);
    assert_eq!(crawl.changes(&[]), "/ same, /a same, /d same, /e same");
    assert_eq!(crawl.take_downloads(), [""; 0]);
}

#[test]
fn an_outage_is_never_gone() {
    let (crawl, all_same) = (crawled(), "/ same, /a same, /b same, /c same");
    for status in [500, 503, 403] {
        crawl.set("/b", Some(Reply::empty(status)));
        assert!(crawl.changes(&[]).contains("/b same ("), "{status}");
    }
    crawl.set("/b", Some(linking("Topicb", &[])));
    for outage in [Reply::empty(502), Reply::empty(404), Reply::redirect(302, "/login")] {
        crawl.set("*", Some(outage));
        let run = crawl.run("/", &["--format=jsonl"]);
        assert_eq!(
            (run.code, changes_in(&run).matches("same (").count()),
            (2, 4),
            "{}",
            run.stdout
        );
    }
    crawl.set("*", None);
    crawl.set("/robots.txt", Some(Reply::empty(503)));
    assert!(crawl.run("/", &["--no-cache"]).stderr.contains("robots.txt is unreachable"));
    crawl.set("/robots.txt", None);
    assert_eq!(crawl.changes(&[]), all_same);

    crawl.set("/robots.txt", Some(robots("Disallow: /login")));
    crawl.set("/b", Some(Reply::redirect(302, "/login")));
    assert!(crawl.changes(&[]).contains("/b same (redirected)"));

    for (path, id) in ["/", "/a", "/b", "/c"].into_iter().zip(1..) {
        crawl.set(
            path,
            Some(Reply::html("Maintenance", &format!("<p>We will be back soon. Request {id}f"))),
        );
    }
    assert!(crawl.changes(&[]).ends_with("/a same (failed), /b same (failed), /c same (failed)"));
}

#[test]
fn a_twin_that_is_down_is_kept_or_tried_again() {
    let crawl = Crawl::of([
        (
            "/",
            linking("Home", &[]).header("link", "</index.md>; rel=alternate; type=text/markdown"),
        ),
        ("/index.md", Reply::empty(503)),
    ]);
    for (twin, expected) in [
        (Reply::empty(503), "/ new"),
        (page(), "/ changed"),
        (Reply::empty(503), "/ same (failed)"),
        (page(), "/ same"),
    ] {
        crawl.set("/index.md", Some(twin));
        assert_eq!(crawl.changes(&[]), expected);
    }
}

#[test]
fn a_page_that_is_now_closed_is_removed_at_once() {
    let crawl = crawled();
    crawl.set("/robots.txt", Some(robots("Disallow: /c\nContent-Usage: /a train-ai=n")));
    assert_eq!(crawl.changes(&[]), "/ same, /a same, /b same, /c gone (disallowed)");
    assert_eq!(crawl.search(&["topicc"]).code, 1);
    assert!(
        !String::from_utf8_lossy(&std::fs::read(crawl.work.path().join("crawl.db")).unwrap())
            .contains("about Topicc")
    );
    assert_eq!(crawl.search(&["topica"]).json()["results"][0]["usage"]["train-ai"], "disallow");
    assert_eq!(crawl.search(&["topica", "--purpose=train-ai"]).code, 1);
    assert_eq!(crawl.changes(&["--purpose=train-ai"]), "/ same, /a gone (purpose), /b same");
    crawl.set("/robots.txt", None);
    let without_purpose = crawl.run("/", &["--format=jsonl"]);
    assert_eq!(changes_in(&without_purpose), "/ same, /a new, /b same, /c new");
    assert!(without_purpose.stderr.contains("differs from the file's last one in --purpose,"));
}

#[test]
fn killed_ten_times_it_ends_with_the_pages_of_a_clean_run() {
    let site = || {
        Site::named("site.test").otherwise(|seen| {
            let Ok(number) = seen.path.trim_matches('/').parse::<usize>() else {
                return if seen.path == "/" { linking("Home", &["1"]) } else { Reply::empty(404) };
            };
            let links = [number * 2, number * 2 + 1, number * 7 % 300].map(|it| format!("/{it}"));
            let name =
                String::from_iter(number.to_string().bytes().map(|digit| char::from(digit + 49)));
            linking(&name, &links.each_ref().map(String::as_str))
                .after(Duration::from_millis(20 + number as u64 % 3 * 15))
        })
    };
    let flags = ["--format=jsonl", "--max-pages=400"];
    let (clean, killed) = (Crawl::of_site(site().start()), Crawl::of_site(site().start()));
    for kill in 1..=10 {
        let (mut child, before) =
            (killed.command("/", &flags).spawn().unwrap(), killed.site.seen().len());
        while killed.site.seen().len() < before + 3 + 4 * kill {
            assert!(child.try_wait().unwrap().is_none(), "it ended before kill {kill}");
            std::thread::sleep(Duration::from_millis(2));
        }
        child.kill().and_then(|()| child.wait()).unwrap();
    }
    let before = killed.site.seen().len();
    let (resumed, whole) =
        (killed.run("/", &flags).succeeded(), clean.run("/", &flags).succeeded());
    assert_eq!((resumed.json_lines().len(), &resumed.stdout), (400, &whole.stdout));
    assert!(killed.site.seen().len() - before < 400, "it did not resume");
}

#[test]
fn a_run_stops_when_the_site_goes_down_and_the_next_resumes() {
    let paths = Vec::from_iter((0..30).map(|nth| format!("/p{nth}")));
    let crawl =
        Crawl::of([("/", linking("Home", &Vec::from_iter(paths.iter().map(String::as_str))))]);
    paths
        .iter()
        .for_each(|path| crawl.set(path, Some(Reply::empty(429).header("retry-after", "3600"))));
    let run = crawl.run("/", &["--no-cache"]);
    assert!(run.code == 2 && run.stderr.contains("again to resume"), "{}", run.stderr);
    paths.iter().for_each(|path| crawl.set(path, Some(linking(path, &[]))));
    crawl.run("/", &["--no-cache"]).succeeded().assert_says("31 new");
}
